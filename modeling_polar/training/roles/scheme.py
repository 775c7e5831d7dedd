"""The one role scheme that users see, and its relation to the corpora's schemes (docs/analysis.md)."""

import re

from datasets_scripts.corpus import Row
from datasets_scripts.csrl import ROLES

from ...models.polar_nodes import NodeArgument, Nodes

VERB, OTHER_PREDICATE = 1, 2
_COPULAS = ("be.01", "become.01")
_AUXILIARIES = ("be.03", "do.01", "have.01", "get.24", "become.03")
# With whom, to where and as what are participants there, numbered after the others.
_CONVERSATIONAL = {"CAU": "PRP", **dict.fromkeys(("COM", "GOL", "DIR", "PRD"), "ARG4")}


def from_propbank(frame: Row) -> Row:
    """Drop `ARGM-`, and make a copula's subject ARG0 and its complement ARG1. Other frames pass through."""

    def rename(role: str) -> str:
        if frame["sense"] in _COPULAS:
            role = re.sub(r"(?<=ARG)[12]$", lambda digit: str(int(digit[0]) - 1), role)
        return role.replace("ARGM-", "") if frame["sense"] else role

    return frame | {"arguments": [span | {"role": rename(span["role"])} for span in frame["arguments"]]}


def to_conversational(arguments: list[NodeArgument]) -> list[NodeArgument]:
    """A PropBank-trained frame as the conversational corpora would label it.

    They have one argument per role, three modifiers, and number a verb's participants from 0 without gaps.
    """
    best: dict[str, NodeArgument] = {}
    for argument in sorted(arguments, key=lambda argument: argument["score"]):
        role = _CONVERSATIONAL.get(argument["role"], argument["role"])
        if role in ROLES:
            best[role] = argument
    numbers = {
        role: f"ARG{index}" for index, role in enumerate(sorted(r for r in best if r.startswith("ARG")))
    }
    return [argument | {"role": numbers.get(role, role)} for role, argument in best.items()]


def predicate_class(row: Row, frame: Row) -> int:
    """Whether a predicate is a main verb, as far as the corpus tells, or a noun, adjective or auxiliary."""
    tags = Nodes(turn.get("pos", ()) for turn in row["turns"]).words()
    if not frame["sense"]:
        return VERB
    head = frame["head" if "head" in frame else "start"]
    is_verb = tags[head].startswith("VB") and frame["sense"] not in _AUXILIARIES
    return VERB if is_verb else OTHER_PREDICATE
