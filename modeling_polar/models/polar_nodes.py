"""How a dialogue's words and speaker tokens are numbered as nodes, and frames that count in nodes.

Node 0 is the listener. Then each turn has a node for its speaker token, and one for each of its words:

    node    0         1    2  3      4   5
    holds   listener  ana  I  cook   bo  nice

`DialogueTokenizer` and the corpus builders, which import nothing from here, are tested against this file.
"""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import TypedDict

LISTENER = 0
PRONOUN, REPLY = "pronoun", "reply"
# What may borrow an earlier phrase: a pronoun, a reply's first word, or a verb that lacks one of four roles.
KINDS = (PRONOUN, REPLY, "ARG0", "ARG1", "ARG2", "LOC")


class NodeSpan(TypedDict):
    start: int
    end: int


class NodeArgument(NodeSpan):
    role: str
    score: float


class NodeFrame(NodeSpan):
    """A predicate, with the probability that it is one, and its arguments."""

    score: float
    arguments: list[NodeArgument]


class NodeReference(NodeSpan):
    """The earlier phrase that the word at `node` borrows. `kind` is one of `KINDS`."""

    node: int
    kind: str
    score: float


class Nodes:
    """The numbering for these turns' words. `starts` has each speaker token's node, and then the total."""

    def __init__(self, turns: Iterable[Sequence[str]]) -> None:
        self.turns = list(turns)
        self.starts = list(accumulate((1 + len(words) for words in self.turns), initial=LISTENER + 1))

    def words(self) -> list[str]:
        """Each node's word; the listener and the speaker tokens have an empty one."""
        return ["", *(word for words in self.turns for word in ["", *words])]

    def of_word(self, turn: int, word: int) -> int:
        return self.starts[turn] + 1 + word

    def turn_of(self, node: int) -> int:
        """The turn that holds a node, or -1 for the listener."""
        return bisect_right(self.starts, node) - 1

    def word_range(self, span: NodeSpan) -> slice:
        """Which of its turn's words a span of words covers."""
        first = self.of_word(self.turn_of(span["start"]), 0)
        return slice(span["start"] - first, span["end"] - first)
