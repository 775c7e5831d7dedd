"""Where `polar report` gets its analyses: from a saved file, or from the cheapest run that will do."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, cast

from ...chats import ChatError, to_message
from ...chats.json_values import Node, parse_json_line
from ...chats.source import Source
from ..stream import Stream, _RoleWork
from ..types import Analysis

_SCORES = ("reply_score", "addressee_score", "act_score")
_TEXTS = ("act", "addressee", "resolved_text")


def read_saved(source: Source) -> list[Analysis]:
    """The analyses in a file that `polar analyze --json` wrote. Any other file gives none."""
    try:
        first = json.loads(next(source.filled_lines(), (0, ""))[1])
    except (ValueError, RecursionError):
        return []
    if not (isinstance(first, dict) and ("reply_score" in first or {"frames", "kind"} <= first.keys())):
        return []
    return [_checked(line, str(index), source.place(index)) for index, line in source.filled_lines()]


def _checked(line: str, default_id: str, place: str) -> Analysis:
    node = Node.of(parse_json_line(line, place), place)
    fields = node.fields
    if "reply_score" not in fields:
        raise ChatError(
            f"{place}: the analysis has no reply fields, which a report needs; "
            "give the chat itself, or analyse it without --only roles"
        )
    for name in _SCORES:
        if not (isinstance(score := fields.get(name, 1), int | float) and 0 <= score <= 1):
            raise ChatError(f'{place}: "{name}" must be a number from 0 to 1')
    for frame in (*node.children("frames", "frame"), *node.children("implied_frames", "implied frame")):
        for argument in frame.children("arguments", "argument"):
            argument.text("text")
            if not isinstance(argument.fields.get("role"), str):
                raise ChatError(f'{argument.place}: the argument has no "role"')
    texts = {name: node.text(name) or None for name in _TEXTS if name in fields}
    return cast(Analysis, {**fields, **texts, **to_message(fields, default_id, place)})


class CommitmentStream(Stream):
    """Links every message, and seeks roles in the offers alone, all at once at the end."""

    def extend(self, messages: Iterable[Mapping[str, Any]]) -> Iterator[Analysis]:
        """The offers among the analyses get their frames only when the last one has been yielded."""
        self._offers: _RoleWork = defaultdict(list)
        yield from super().extend(messages)
        super()._add_roles([], self._offers)

    def _add_roles(self, analyses: list[Analysis], work: _RoleWork) -> list[Analysis]:
        for language, items in work.items():
            for item in items:
                if item[0].get("act") == "offer":
                    self._offers[language].append(item)
        return analyses

    def _warn_of_language(self, message: object) -> None:
        """A report does without roles: its commitments then keep their own words."""
