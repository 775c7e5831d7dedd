"""`resolved_text`: a message with what it borrows from earlier ones, each phrase once, in brackets."""

import re
from collections.abc import Iterator, Mapping

from ..models.pipeline_roles import RoleContext
from ..models.polar_nodes import PRONOUN, REPLY, NodeArgument, NodeFrame, NodeSpan
from ..models.polar_prediction import Prediction
from ..models.text_words import CLAUSE_ENDS, FIRST_PERSON, SECOND_PERSON
from .implied import reply_clause

_DETERMINERS = frozenset(["a", "an", "the", "his", "her", "their"])
_CHINESE_PRONOUN = re.compile("[他她它]们?|[这那][个部位]?")


def resolved_text(context: RoleContext, prediction: Prediction) -> str:
    """The last message's text. Each addition is a space and a bracket, straight after a word."""
    text: str = context.messages[-1]["text"]
    first = context.nodes.of_word(len(context.messages) - 1, 0)
    added: dict[int, str] = {}
    for node, phrase in _Borrowed(context, prediction).phrases():
        phrase = " ".join(re.sub(r"[\[\]]", "", phrase).split())
        if phrase and not any(re.search(rf"\b{re.escape(phrase)}\b", other) for other in added.values()):
            added.setdefault(context.spans[-1][node - first][1], phrase)
    for place in sorted(added, reverse=True):
        text = f"{text[:place]} [{added[place]}]{text[place:]}"
    return text


class _Borrowed:
    def __init__(self, context: RoleContext, prediction: Prediction) -> None:
        self.context, self.prediction = context, prediction
        self.words = [word.lower() for word in context.nodes.words()]
        self.own = context.nodes.starts[-2]
        self.pronouns = {found["node"]: found for found in prediction.references if found["kind"] == PRONOUN}

    def phrases(self) -> Iterator[tuple[int, str]]:
        """Each phrase, with the node after which it belongs."""
        for found in self.prediction.references:
            if found["kind"] == REPLY and found["node"] > self.own:
                yield self.own + len(reply_clause(self.context)), self._verb_phrase(found)
        linked = set()
        for node, found in sorted(self.pronouns.items()):
            if found["end"] <= self.own < node:
                linked.add(found["start"])
                is_kind = self.words[node] in ("one", "ones")  # "the green one" is not "the tent"
                clitic = (
                    self.words[node + 1 : node + 2]
                    and self.words[node + 1][0] in "'’"
                    and len(self.words[node + 1]) > 1
                )
                yield node + bool(clitic), self._quote(found, {}) if is_kind else self._noun_phrase(found)
        for frame in self.prediction.frames:
            for argument in frame["arguments"]:
                start = argument["start"]
                is_person = (
                    not self.words[start] or self._quote(argument, {}).lower() in FIRST_PERSON | SECOND_PERSON
                )
                if start < self.own and start not in linked and not is_person:
                    yield self._gap(frame, argument), self._noun_phrase(argument)

    def _gap(self, frame: NodeFrame, argument: NodeArgument) -> int:
        """A Chinese pronoun on the argument's side of the verb, an object's verb, or the clause's end."""
        start = end = frame["start"]
        while self._in_clause(start - 1):
            start -= 1
        while self._in_clause(end + 1):
            end += 1
        side = range(start, frame["start"]) if argument["role"] == "ARG0" else range(frame["end"], end + 1)
        taken = {node for span in frame["arguments"] for node in range(span["start"], span["end"])}
        pronouns = (
            node for node in side if node not in taken and _CHINESE_PRONOUN.fullmatch(self.words[node])
        )
        return next(
            pronouns, frame["end"] - 1 if argument["role"] == "ARG1" and self.words[end].isascii() else end
        )

    def _in_clause(self, node: int) -> bool:
        word = self.words[node] if node < len(self.words) else ""
        return bool(word) and word[0] not in CLAUSE_ENDS and word not in ("and", "but")

    def _noun_phrase(self, span: NodeSpan) -> str:
        start = span["start"] - (self.words[span["start"] - 1] in _DETERMINERS)
        return self._quote({"start": start, "end": span["end"]}, {})

    def _verb_phrase(self, span: NodeSpan) -> str:
        """With its pronouns spelt out, and "me" and "your" turned round if someone else said them."""
        speaker = self.context.messages[self.context.nodes.turn_of(span["start"])]["speaker"]
        turned = {"me": speaker, "my": f"{speaker}'s", "your": "my"}
        changes = {}
        for node in range(span["start"], span["end"]):
            word, found = self.words[node], self.pronouns.get(node)
            if word in turned and speaker != self.context.messages[-1]["speaker"]:
                changes[node] = turned[word]
            elif (
                found and found["end"] <= span["start"] and word in ("it", "them", "they", "he", "him", "she")
            ):
                changes[node] = self._noun_phrase(found)
        return self._quote(span, changes)

    def _quote(self, span: NodeSpan, changes: Mapping[int, str]) -> str:
        turn = self.context.nodes.turn_of(span["start"])
        text, places = (
            self.context.messages[turn]["text"],
            self.context.spans[turn][self.context.nodes.word_range(span)],
        )
        quoted, done = "", places[0][0]
        for node, (start, end) in enumerate(places, span["start"]):
            quoted += text[done:start] + changes.get(node, text[start:end])
            done = end
        return quoted
