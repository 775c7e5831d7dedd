"""The row that all role corpora share, and a reader for users' own data.

Spans count nodes through the dialogue: node 0 is the listener, then come each turn's speaker token and
its words. An omitted participant is an argument on a speaker token.
"""

import json
from collections.abc import Iterator
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

from datasets import Features, List, Value

from .corpus import CorpusError, Row, numbered_lines

_SPAN = {"start": Value("int32"), "end": Value("int32")}
ROLE_FEATURES = Features(
    {
        "id": Value("string"),
        "turns": List(
            {"speaker": Value("string"), "words": List(Value("string")), "pos": List(Value("string"))}
        ),
        "frames": List(
            {
                **_SPAN,
                "sense": Value("string"),
                "line": Value("int32"),
                "arguments": List({"role": Value("string"), **_SPAN}),
            }
        ),
    }
)


def turn_starts(turns: list[Row]) -> list[int]:
    """The node of each turn's speaker token, and then the number of nodes."""
    return list(accumulate((1 + len(turn["words"]) for turn in turns), initial=1))


def node_words(turns: list[Row]) -> list[str]:
    """Each node's word; the listener and the speaker tokens have none."""
    return ["", *(word for turn in turns for word in ["", *turn["words"]])]


def read_role_jsonl(path: Path, roles: list[str] | None = None) -> Iterator[Row]:
    """One dialogue a line, with spans as `turn`, `start` and `end` in words; see docs/training.md."""
    for number, line in numbered_lines(path):
        try:
            yield _dialogue(json.loads(line), number, roles)
        except KeyError as error:
            raise CorpusError(f"{path}, line {number}: the field {error} is missing") from error
        except (ValueError, TypeError, AttributeError) as error:
            raise CorpusError(f"{path}, line {number}: {error}") from error


def check_role(role: str, roles: list[str] | None) -> str:
    if roles is not None and role not in roles:
        raise ValueError(f"unknown role {role!r}; the roles are {', '.join(roles)}")
    return role


def _dialogue(record: Any, line: int, roles: list[str] | None) -> Row:
    turns = [{"speaker": str(turn["speaker"]), "words": turn["words"], "pos": []} for turn in record["turns"]]
    if not turns or not all(
        isinstance(t["words"], list) and all(isinstance(w, str) for w in t["words"]) for t in turns
    ):
        raise ValueError("`turns` must hold at least one turn, each with a list of `words`")
    starts = turn_starts(turns)

    def nodes(span: Any, what: str, last_turn: int) -> Row:
        turn, start, end = span["turn"], span["start"], span["end"]
        if not (0 <= turn <= last_turn and 0 <= start < end <= len(turns[turn]["words"])):
            raise ValueError(f"{what} out of range: turn {turn}, words {start} to {end}")
        return {"start": starts[turn] + 1 + start, "end": starts[turn] + 1 + end}

    frames = []
    for frame in record["frames"]:
        predicate = nodes(frame["predicate"], "predicate", len(turns) - 1)
        turn, arguments = frame["predicate"]["turn"], []
        for argument in frame["arguments"]:
            if "start" in argument:
                span = nodes(argument, "argument", turn)
            else:
                spoken = (
                    starts[i] for i in range(turn, -1, -1) if turns[i]["speaker"] == argument["speaker"]
                )
                node = next(spoken, 0)
                span = {"start": node, "end": node + 1}
            arguments.append({"role": check_role(argument["role"], roles), **span})
        spans = sorted((span["start"], span["end"]) for span in [predicate, *arguments])
        if any(left[1] > right[0] for left, right in pairwise(spans)):
            raise ValueError("two spans of one frame overlap")
        frames.append({**predicate, "sense": "", "line": line, "arguments": arguments})
    return {"id": str(record.get("id", line)), "turns": turns, "frames": frames}
