"""Molweni: Ubuntu chat with discourse links (Li et al., 2020)."""

from collections.abc import Iterator
from typing import Any

from .conversation_rows import SPLIT_NAMES, ConversationBuilder, address_turns, field, read_json, strip_names
from .corpus import CorpusError, Source
from .rows import ConversationRow, ConversationTurn

SOURCE = Source("HIT-SCIR/Molweni", "2eb681d7e610ee3fda4ab3b4cc364554bd17ee67")
FILES = {
    "validation": ("DP/dev.json", "b2d9ad4a83bd21dcf47bfb8c565aae4b492ab851"),
    "test": ("DP/test.json", "0160eb8d5020b8fc8e5f8e4b723fd756fde52b5b"),
}


class Molweni(ConversationBuilder):
    """A dialogue a row, with leading names removed. Of several links to a turn, the nearest is its parent.

    The training split is read from a `data_dir` only.
    """

    LICENSE = "Apache-2.0"

    def splits(self) -> list[str]:
        return [split for split in SPLIT_NAMES if self.split_file(split)] if self.folder else list(FILES)

    def rows(self, split: str) -> Iterator[ConversationRow]:
        if split not in self.splits():
            raise CorpusError(f"{self.folder or 'Molweni'}: no {split} split")
        path = self.split_file(split) or SOURCE.file(*FILES[split])
        if not isinstance(dialogues := read_json(path), list):
            raise CorpusError(f"{path}, line 1: expected a list of dialogues")
        for number, dialogue in enumerate(dialogues, 1):
            try:
                turns = self._turns(dialogue)
            except ValueError as error:
                raise CorpusError(f"{path}, dialogue {number}: {error}") from error
            yield {"id": str(dialogue.get("id", number)), "thread": str(number), "turns": turns}

    def _turns(self, dialogue: Any) -> list[ConversationTurn]:
        if not (units := field(dialogue, "edus", list, dict)):
            raise ValueError("`edus` is empty")
        names = {field(unit, "speaker", str).lower() for unit in units}
        messages = [{**unit, "text": strip_names(field(unit, "text", str), names)} for unit in units]
        parents = [-1] * len(units)
        for relation in field(dialogue, "relations", list, dict):
            parent, child = field(relation, "x", int), field(relation, "y", int)
            if not (0 <= parent < len(units) and 0 <= child < len(units)):
                raise ValueError(
                    f"the relation from {parent} to {child} leaves the dialogue's {len(units)} turns"
                )
            if parent < child:
                parents[child] = max(parents[child], parent)
            else:
                self.dropped["links that point to a later turn"] += 1
        return address_turns(messages, parents)
