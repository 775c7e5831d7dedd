"""Frames as people read them: roles in plain words, participants by name, negation kept."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from .fields import Analysis
from .negation import NEGATION, negation_beside
from .text import one_line

TextOf = Callable[[str | None], str | None]

# In reading order. Other roles follow these, under their own names.
_LABELS = {
    "ARG0": "who",
    "ARG1": "what",
    **dict.fromkeys(("ARG2", "ARG3", "ARG4", "ARG5"), "other"),
    "TMP": "when",
    "LOC": "where",
    "PRP": "why",
    "CAU": "why",
    "MNR": "how",
    "EXT": "how much",
    "DIR": "direction",
    "GOL": "goal",
    "COM": "with",
    "PRD": "as",
    "PRR": "what",
    "ADV": "detail",
    "ADJ": "detail",
    "CXN": "detail",
    "MOD": "modal",
    "NEG": "negation",
    "DIS": "aside",
    "LVB": "light verb",
    "REC": "each other",
}
_ORDER = {role: rank for rank, role in enumerate(_LABELS)}
_IN_FULL = {"n't": "not", "nt": "not", "'ll": "will"}  # where the word before is not part of the action
_NOISE = frozenset({"DIS", "LVB"})


@dataclass(frozen=True, slots=True)
class Argument:
    """One argument. `text`, `start` and `end` are None for an omitted participant."""

    role: str
    text: str | None
    start: int | None
    end: int | None
    message: str | None
    earlier: bool = False
    speaker: str | None = None
    score: float | None = None

    @property
    def label(self) -> str:
        """The role in plain words."""
        role = self.role[2:] if self.role.startswith(("R-", "C-")) else self.role
        return _LABELS.get(role) or one_line(role)

    @property
    def value(self) -> str:
        """The participant's name where it is known, and otherwise the words."""
        return one_line(self.speaker or self.text or "")

    @property
    def is_noise(self) -> bool:
        """Whether a summary loses nothing without it, as with "well" or "which"."""
        return (self.role in _NOISE or self.role.startswith("R-")) and not NEGATION.search(self.text or "")


@dataclass(frozen=True, slots=True)
class Frame:
    """A predicate and its arguments, in reading order. An implied frame's predicate is `earlier`."""

    predicate: Argument
    arguments: tuple[Argument, ...]

    @property
    def negated(self) -> bool:
        """Whether the predicate itself is negated."""
        return any(argument.role == "NEG" for argument in self.arguments)

    @property
    def action(self) -> str:
        """The predicate with its modals, negation and particle, such as "can't deploy" or "不喜欢"."""
        words = [self.predicate, *filter(self._shapes_action, self.arguments)]
        phrase, end = "", None
        for word in sorted(words, key=lambda word: (word.earlier, word.start or 0)):
            text = word.text or ""
            is_joined = (word.message, word.start) == end
            phrase += text if is_joined else " " + _IN_FULL.get(text.replace("\u2019", "'"), text)
            end = word.message, word.end
        return one_line(phrase)

    def summary(self) -> list[Argument]:
        """The arguments worth reading after `action`, each joined to its continuation."""
        kept: list[Argument] = []
        for argument in self.arguments:
            if self._shapes_action(argument) or argument.is_noise:
                continue
            head = next((i for i, other in enumerate(kept) if _continues(argument, other)), None)
            if head is None:
                kept.append(argument)
            else:
                kept[head] = replace(kept[head], text=f"{kept[head].value} … {argument.value}", speaker=None)
        return kept

    def _shapes_action(self, argument: Argument) -> bool:
        """Whether it is read with the predicate, as "can", "not" and the "up" of "fill it up" are."""
        near = not argument.earlier or argument.message == self.predicate.message
        return argument.role in ("MOD", "NEG", "C-V") and argument.start is not None and near


def frames_of(analysis: Analysis, earlier_text: TextOf = lambda id: None) -> list[Frame]:
    """The frames of one message, and then its implied ones; none where roles were not asked for.

    `earlier_text` gives the text of a message of the same channel, where an implied frame's negation lies.
    """
    frames = [*(analysis.get("frames") or ()), *(analysis.get("implied_frames") or ())]
    return [_frame(frame, analysis, earlier_text) for frame in frames]


def _frame(frame: Mapping[str, Any], analysis: Analysis, earlier_text: TextOf) -> Frame:
    predicate = _argument({**frame["predicate"], "role": "V"}, analysis)
    arguments = [_argument(argument, analysis) for argument in frame.get("arguments") or ()]
    if not any(argument.role == "NEG" for argument in arguments):
        text = earlier_text(predicate.message) if predicate.earlier else analysis.get("text")
        arguments += _unlabelled_negation(text or "", predicate, arguments)
    arguments.sort(key=lambda argument: _ORDER.get(argument.role, len(_ORDER)))
    return Frame(predicate, tuple(arguments))


def _argument(fields: Mapping[str, Any], analysis: Analysis) -> Argument:
    own_id = analysis.get("id")
    message = own_id if fields.get("message") is None else fields["message"]
    return Argument(
        role=fields["role"].replace("ARGM-", ""),
        text=fields.get("text"),
        start=fields.get("start"),
        end=fields.get("end"),
        message=message,
        earlier=message != own_id and fields.get("text") is not None,
        speaker=fields.get("speaker"),
        score=fields.get("score"),
    )


def _unlabelled_negation(text: str, predicate: Argument, arguments: list[Argument]) -> list[Argument]:
    """The negation beside the predicate, less any modal it starts with, unless an argument holds it."""
    span = negation_beside(text, predicate.start or 0, predicate.end or 0)
    if span is None:
        return []
    start, end = span
    for argument in arguments:
        if argument.message == predicate.message and (argument.start or 0) <= start < (argument.end or 0):
            start = argument.end or 0
    negation = Argument("NEG", text[start:end], start, end, predicate.message, predicate.earlier)
    return [negation] if start < end else []


def _continues(argument: Argument, head: Argument) -> bool:
    return argument.role == f"C-{head.role}" and argument.message == head.message
