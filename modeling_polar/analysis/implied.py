"""`implied_frames`: an earlier message's frame as a reply such as "Will do" or "me too" means it."""

import re

from ..models.pipeline_roles import RoleContext
from ..models.polar_frames import Argument
from ..models.polar_nodes import NodeFrame, NodeReference
from ..models.text_words import CLAUSE_ENDS, FIRST_PERSON, SECOND_PERSON
from .types import ImpliedFrame

_ANYONE = re.compile(r"(any|some|every)(one|body)\b.*|有人|大家", re.IGNORECASE)
_ASKED = re.compile(r"(\w+ )?(who|what|which|when|where|why|how)\b.*|.*(谁|什么|哪|几|多少).*", re.IGNORECASE)
_LIKEWISE = frozenset(["same", "ditto", "likewise"])
_NEGATION = re.compile(
    r"no|nope|nah|not|never|n['’]t|(ca|wo|do|did|have)nt|cannot|neither|nor|还?[不没][有行是]?"
)
_NO_REFUSAL = re.compile(r"no (prob|worries|bother)|why not|没 ?问题")


def reply_clause(context: RoleContext) -> list[str]:
    """The words of the last message's first clause, in lower case."""
    words = [word.lower() for word in context.words[-1]]
    ends = (i for i, word in enumerate(words) if i and (word[0] in CLAUSE_ENDS or word in ("and", "but")))
    return words[: next(ends, len(words))]


def implied_frame(context: RoleContext, reply: NodeReference, earlier: NodeFrame) -> ImpliedFrame:
    """The earlier frame, with what the last message changes: who does it, whether, and what was asked for."""
    source, own = context.messages[context.nodes.turn_of(earlier["start"])], context.messages[-1]
    frame, words, score = context.frame(earlier), reply_clause(context), round(reply["score"], 4)

    def said(role: str, first: int, last: int, speaker: str | None = None) -> Argument:
        start, end = context.spans[-1][first][0], context.spans[-1][last][1]
        text = own["text"][start:end]
        return Argument(
            role=role, text=text, message=own["id"], start=start, end=end, score=score, speaker=speaker
        )

    me = next((index for index, word in enumerate(words) if word in FIRST_PERSON), None)

    def replier(role: str) -> Argument:
        if me is not None:
            return said(role, me, me, own["speaker"])
        return Argument(
            role=role, text=None, message=own["id"], start=None, end=None, score=score, speaker=own["speaker"]
        )

    denial = next((index for index, word in enumerate(words) if _NEGATION.fullmatch(word)), None)
    if _NO_REFUSAL.search(" ".join(words)):
        denial = None
    dropped = ("MOD", "DIS") if denial is None else ("MOD", "DIS", "NEG")
    arguments = [argument for argument in frame["arguments"] if argument["role"] not in dropped]
    subject = _subject(arguments, frame["predicate"]["start"])
    joins = me is not None or not _LIKEWISE.isdisjoint(words)
    if source["speaker"] != own["speaker"]:
        if subject is None:
            if joins or earlier["start"] == context.nodes.of_word(context.nodes.turn_of(earlier["start"]), 0):
                arguments.insert(0, replier("ARG0"))
        elif _passes_to_replier(subject, source["speaker"], joins):
            arguments[arguments.index(subject)] = replier(subject["role"])
    asked = [argument for argument in arguments if _ASKED.fullmatch(argument["text"] or "")]
    if denial is not None:
        arguments.append(said("NEG", denial, denial))
    elif asked:
        arguments[arguments.index(asked[0])] = said(asked[0]["role"], 0, len(words) - 1)
    return {
        "predicate": {**frame["predicate"], "score": score, "message": source["id"]},
        "arguments": arguments,
    }


def _subject(arguments: list[Argument], verb: int) -> Argument | None:
    """`ARG0` or, as in "has the parcel arrived", an `ARG1` that does not follow its verb."""
    subjects = [argument for argument in arguments if argument["role"] == "ARG0"] or [
        argument for argument in arguments if argument["role"] == "ARG1" and (argument["start"] or 0) < verb
    ]
    return subjects[0] if subjects else None


def _passes_to_replier(subject: Argument, asker: str, joins: bool) -> bool:
    """ "You" and "someone" do. "I" and "who" do if the reply speaks of its own speaker."""
    text = (subject["text"] or "").lower()
    if subject["speaker"] == asker or text in ("who", "谁", "we"):
        return joins
    return not text or text in SECOND_PERSON or bool(_ANYONE.fullmatch(text))
