"""The Ubuntu IRC benchmark of Ouchi and Tsuboi (2016), as shared by Le et al. (2019)."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import datasets

from .conversation_rows import SPLIT_NAMES, ConversationBuilder, read_json
from .corpus import CorpusError
from .rows import ConversationRow, ConversationTurn


class Ouchi(ConversationBuilder):
    """A conversation a row. `data_dir` holds `5.json`, `10.json` and `15.json`, or is one file."""

    BUILDER_CONFIGS = [datasets.BuilderConfig(name=f"ouchi-{length}") for length in (5, 10, 15)]
    DEFAULT_CONFIG_NAME = "ouchi-5"

    def splits(self) -> list[str]:
        return list(self._conversations)

    def rows(self, split: str) -> Iterator[ConversationRow]:
        for number, conversation in enumerate(self._conversations[split], 1):
            if not (isinstance(conversation, list) and conversation and all(map(_is_turn, conversation))):
                raise CorpusError(
                    f"{self._path}, {split} conversation {number}: a turn must be [speaker, text, addressee]"
                )
            turns: list[ConversationTurn] = []
            latest: dict[str, int] = {}
            for speaker, text, addressee in conversation:
                to = None if addressee == "-" else addressee
                turns.append(
                    {"speaker": speaker, "text": text, "addressee": to, "reply_to": latest.get(to or "", -1)}
                )
                latest[speaker] = len(turns) - 1
            yield {"id": str(number), "thread": str(number), "turns": turns}

    @property
    def _path(self) -> Path:
        if self.folder is None:
            raise CorpusError(
                "the Ouchi corpus has no download: give `data_dir`, or put it in $POLAR_DATA/ouchi"
            )
        return (
            self.folder
            if self.folder.is_file()
            else self.folder / f"{self.config.name.removeprefix('ouchi-')}.json"
        )

    @cached_property
    def _conversations(self) -> dict[str, list[Any]]:
        content = read_json(self._path)
        if not isinstance(content, dict) or not all(isinstance(part, list) for part in content.values()):
            raise CorpusError(
                f"{self._path}, line 1: expected an object with a list of conversations per split"
            )
        return {
            split: content[name] for split, names in SPLIT_NAMES.items() for name in names if name in content
        }


def _is_turn(turn: Any) -> bool:
    return isinstance(turn, list) and len(turn) == 3 and all(isinstance(part, str) for part in turn)
