"""The `conversational-srl` pipeline: who did what to whom, as spans of the messages' own text."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from .pipeline_conversation import Conversation, ConversationPipeline
from .polar_frames import Argument, Frame, Predicate, RoleFields
from .polar_nodes import NodeArgument, NodeFrame, Nodes, NodeSpan
from .polar_prediction import Request, predict_roles
from .text_mentions import strip_address
from .text_tokenizer import TurnTokenizer
from .text_words import FIRST_PERSON, SECOND_PERSON, split_words

_PREPOSITIONS = frozenset(
    ["to", "for", "with", "at", "from", "by", "about", "给", "跟", "对", "向", "和", "为"]
)


def _word_spans(message: Mapping[str, Any]) -> list[tuple[int, int]]:
    text = message["text"]
    rest = strip_address(text, message.get("names", ()))
    skip = text.rfind(rest) if rest and text.rstrip().endswith(rest) else 0
    return [span for span in split_words(text) if span[0] >= skip]


class RoleContext:
    """One conversation on its way through the model: its words going in, and its frames coming out.

    A message's listener is its `addressee`, if it has that key, or else the last other speaker.
    Frames are found in the messages from `first` on; earlier ones are context. The names with which a
    message opens, if it lists them under `names`, are not read as words.
    """

    def __init__(self, messages: Sequence[Mapping[str, Any]], first: int = 0) -> None:
        self.messages, self.first = messages, first
        self.spans = [_word_spans(message) for message in messages]
        self.words = [
            [message["text"][start:end] for start, end in spans]
            for message, spans in zip(messages, self.spans, strict=True)
        ]
        self.nodes = Nodes(self.words)
        self.listeners: list[str | None] = []
        other = None
        for index, message in enumerate(messages):
            if index and messages[index - 1]["speaker"] != message["speaker"]:
                other = messages[index - 1]["speaker"]
            self.listeners.append(message.get("addressee", other))

    def request(self, speakers: Sequence[Hashable] | None = None) -> Request:
        """The model's input, in which `speakers` may stand in for the messages' own."""
        speakers = speakers or [message["speaker"] for message in self.messages]
        turns = [
            {"speaker": speaker, "words": words} for speaker, words in zip(speakers, self.words, strict=True)
        ]
        return Request(turns, first=self.nodes.starts[self.first])

    def results(self, frames: list[NodeFrame], tokenizer: TurnTokenizer) -> list[RoleFields]:
        """`frames`, and `left_out` where the model did not read all, for each message from `first` on."""
        results: list[RoleFields] = [{"frames": []} for _ in self.messages]
        for frame in frames:
            if (found := self.frame(frame))["arguments"]:
                results[self.nodes.turn_of(frame["start"])]["frames"].append(found)
        for turn in range(self.first, len(self.messages)):
            lengths = tokenizer.word_lengths(self.words[turn])
            if cut := [span for span, (_, dropped) in zip(self.spans[turn], lengths, strict=True) if dropped]:
                results[turn]["left_out"] = [
                    f"roles: only the start of the word at {a}-{b} was read" for a, b in cut
                ]
        return results[self.first :]

    def frame(self, frame: NodeFrame) -> Frame:
        """A frame as spans of the messages' own text."""
        turn = self.nodes.turn_of(frame["start"])
        text, start, end = self._text(frame, turn)
        return {
            "predicate": Predicate(text=text, start=start, end=end, score=round(frame["score"], 4)),
            "arguments": [found for span in frame["arguments"] if (found := self._argument(span, turn))],
        }

    def _text(self, span: NodeSpan, turn: int) -> tuple[str, int, int]:
        words = self.spans[turn][self.nodes.word_range(span)]
        start, end = words[0][0], words[-1][1]
        return self.messages[turn]["text"][start:end], start, end

    def _argument(self, argument: NodeArgument, own: int) -> Argument | None:
        """An argument of a predicate in message `own`; None for an omitted listener whom nobody knows."""
        turn = self.nodes.turn_of(argument["start"])
        speaker = self.messages[own]["speaker"]
        if turn < 0 or argument["start"] == self.nodes.starts[turn]:
            is_own = (self.messages[max(turn, 0)]["speaker"] == speaker) != (turn < 0)
            person = speaker if is_own else self.listeners[own]
            if person is None:
                return None
            turn, text, start, end = own, None, None, None
        else:
            text, start, end = self._text(argument, turn)
            words = [word.lower() for word in self.words[turn][self.nodes.word_range(argument)]]
            name = "".join(words[words[0] in _PREPOSITIONS :])
            person = self.messages[turn]["speaker"] if name in FIRST_PERSON else None
            person = self.listeners[turn] if name in SECOND_PERSON else person
        return {
            "role": argument["role"],
            "text": text,
            "message": self.messages[turn]["id"],
            "start": start,
            "end": end,
            "score": round(argument["score"], 4),
            "speaker": person,
        }


class ConversationalSrlPipeline(ConversationPipeline):
    """Returns `{id, frames}` for each message.

    Options: `threshold`, the probability above which a word is a predicate; and `all_predicates`, to
    add nouns and adjectives to the verbs where the model knows the difference.
    """

    TASK = "conversational-srl"
    OPTIONS = ("threshold", "all_predicates")

    def run(self, conversations: list[Conversation], options: list[dict[str, Any]]) -> list[Any]:
        contexts = [RoleContext(conversation) for conversation in conversations]
        predictions = predict_roles(self.model, self.tokenizer, [c.request() for c in contexts], **options[0])
        return [
            [
                {"id": message["id"], **result}
                for message, result in zip(
                    context.messages, context.results(prediction.frames, self.tokenizer), strict=True
                )
            ]
            for context, prediction in zip(contexts, predictions, strict=True)
        ]
