"""Molweni's dialogues as logs, with the acts that their discourse relations imply."""

import json
from collections.abc import Iterator
from typing import Any

from ..conversation_rows import read_json
from ..corpus import Source
from ..molweni import FILES, SOURCE
from ..rows import LogRow
from . import ACTS, LogBuilder, log_message

_TRAINING = Source("EricLee8/MPD_EMVI", "164d238cb607b8f8ff4274a68549c2da2c39a488")
_ACTS = {
    "QAP": ("answer",),
    "Clarification_question": ("question", "request"),
    "Q-Elab": ("question",),
    "Acknowledgement": ("acknowledgement", "social"),
}
_NO_ANSWER = tuple(act for act in ACTS if act != "answer")
_DISTINCTIVE_WORDS = 6


class MolweniLogs(LogBuilder):
    """A dialogue a row. An answer's parents are its questions.

    The training split is read from a `data_dir` only, less any dialogue with a held-out sentence.
    """

    LICENSE = "Apache-2.0"
    SOURCE = _TRAINING
    wanted = "data/molweni/train.json".__eq__

    def splits(self) -> list[str]:
        return super().splits() if self.folder else list(FILES)

    def logs(self, split: str) -> Iterator[LogRow]:
        if split != "train":
            yield from map(_log, self._held_out(split))
            return
        seen = {unit["text"] for other in FILES for one in self._held_out(other) for unit in one["edus"]}
        seen = {text for text in seen if len(text.split()) >= _DISTINCTIVE_WORDS}
        for number, one in enumerate(json.loads(self.read("data/molweni/train.json"))["data"]["dialogues"]):
            if seen.isdisjoint(unit["text"] for unit in one["edus"]):
                yield _log({"id": number} | one)

    def _held_out(self, split: str) -> Any:
        path, blob = FILES[split]
        return read_json(self.folder / path.removeprefix("DP/") if self.folder else SOURCE.file(path, blob))


def _log(dialogue: dict[str, Any]) -> LogRow:
    messages = []
    for index, unit in enumerate(dialogue["edus"]):
        links = [link for link in dialogue["relations"] if link["x"] < link["y"] == index]
        links = [link for link in links if link["type"] == "QAP"] or links
        parents = sorted({link["x"] for link in links}) if index else [0]
        acts = _ACTS.get(links[0]["type"], _NO_ANSWER) if links else _NO_ANSWER
        messages.append(log_message(unit["speaker"], unit["text"], parents=parents, acts=acts))
    return {"id": str(dialogue["id"]), "bot": None, "messages": messages}
