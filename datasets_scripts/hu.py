"""The Ubuntu IRC benchmark of Hu et al. (2019)."""

import json
from collections.abc import Iterator
from typing import Any

from .conversation_rows import SPLIT_NAMES, ConversationBuilder, field
from .corpus import CorpusError, numbered_lines
from .rows import ConversationRow, ConversationTurn


class Hu(ConversationBuilder):
    """A conversation a row. `data_dir` holds `train.json`, `dev.json` and `test.json`, or is one file.

    A turn may address its own speaker, and be linked to itself, which is read as no link.
    """

    def splits(self) -> list[str]:
        if self.folder is None:
            raise CorpusError("the Hu corpus has no download: give `data_dir`, or put it in $POLAR_DATA/hu")
        return [split for split in SPLIT_NAMES if self.split_file(split)]

    def rows(self, split: str) -> Iterator[ConversationRow]:
        if not (path := self.split_file(split)):
            raise CorpusError(f"{self.folder}: no {split} split")
        for number, line in numbered_lines(path):
            try:
                turns = _turns(json.loads(line))
            except json.JSONDecodeError as error:
                raise CorpusError(f"{path}, line {number}: not valid JSON ({error.msg})") from error
            except ValueError as error:
                raise CorpusError(f"{path}, line {number}: {error}") from error
            yield {"id": str(number), "thread": str(number), "turns": turns}


def _turns(record: Any) -> list[ConversationTurn]:
    texts = [*field(record, "context", list, str), field(record, "answer", str)]
    speakers = [*field(record, "ctx_spk", list, int), field(record, "ans_spk", int)]
    addressees = [*field(record, "ctx_adr", list, int), field(record, "ans_adr", int)]
    if not len(texts) == len(speakers) == len(addressees):
        raise ValueError("`context`, `ctx_spk` and `ctx_adr` differ in length")
    parents = [-1] * len(texts)
    for link in [*field(record, "relation_at", list, list), [len(texts) - 1, field(record, "ans_idx", int)]]:
        if (
            len(link) != 2
            or not all(isinstance(end, int) for end in link)
            or not (-1 <= link[1] <= link[0] < len(texts) and link[0] >= 0)
        ):
            raise ValueError(f"the link {link} does not lead from a turn to an earlier one")
        parents[link[0]] = -1 if link[1] == link[0] else link[1]
    return [
        {"speaker": str(speaker), "text": text, "addressee": None if to < 0 else str(to), "reply_to": parent}
        for speaker, text, to, parent in zip(speakers, texts, addressees, parents, strict=True)
    ]
