"""Unlabelled two-party dialogues, for pronoun post-training."""

import json
from collections.abc import Iterator
from pathlib import Path

import datasets

from .corpus import CorpusBuilder, CorpusError, Row, numbered_lines
from .csrl import CROSS_LINGUAL

_FILES = {
    "dialogues-zh": ("duconv.dev.txt", "062c894b33d9a11dadef2a5cd0349258e18c4d1f"),
    "dialogues-en": ("persona.dev.txt", "d46c0bcf325ae9fe159c872ad81eb20a233deb40"),
}


class Dialogues(CorpusBuilder):
    """DuConv and Persona-Chat dialogues, split into words by Wu et al. (2022)."""

    FEATURES = datasets.Features(
        {
            "id": datasets.Value("string"),
            "turns": datasets.List(
                {"speaker": datasets.Value("string"), "words": datasets.List(datasets.Value("string"))}
            ),
        }
    )
    LICENSE = "Apache-2.0"
    BUILDER_CONFIGS = [datasets.BuilderConfig(name=name) for name in _FILES]

    def splits(self) -> list[str]:
        return ["train"]

    def rows(self, split: str) -> Iterator[Row]:
        name, blob = _FILES[self.config.name]
        yield from read_dialogues(
            self.folder / name if self.folder else CROSS_LINGUAL.file(f"data/dialog_data/{name}", blob)
        )


def read_dialogues(path: Path) -> Iterator[Row]:
    """JSON Lines of `{"conversation": [text, ...]}`, with alternating speakers and spaces between words."""
    for number, line in numbered_lines(path):
        try:
            texts = json.loads(line)["conversation"]
            if not isinstance(texts, list) or not texts:
                raise ValueError("no turns")
            turns = [{"speaker": "AB"[index % 2], "words": text.split()} for index, text in enumerate(texts)]
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise CorpusError(
                f'{path}, line {number}: not {{"conversation": ["first turn", ...]}}'
            ) from error
        yield {"id": str(number), "turns": turns}
