"""`implied_frames` and `resolved_text`, from predictions that are written out here."""

import re

import pytest

from modeling_polar.analysis.implied import implied_frame
from modeling_polar.analysis.resolved import resolved_text
from modeling_polar.models.pipeline_roles import RoleContext
from modeling_polar.models.polar_prediction import Prediction
from modeling_polar.models.text_words import split_words


class Chat:
    """Ana and Bo take turns. Phrases are named by their words, and found at their first occurrence."""

    def __init__(self, *texts):
        names = ["Ana", "Bo"]
        self.context = RoleContext(
            [
                {"id": str(i), "speaker": names[i % 2], "addressee": names[1 - i % 2], "text": text}
                for i, text in enumerate(texts)
            ],
            first=len(texts) - 1,
        )

    def span(self, phrase):
        words, wanted = self.context.nodes.words(), [phrase[a:b] for a, b in split_words(phrase)] or [""]
        start = next(i for i in range(len(words)) if words[i : i + len(wanted)] == wanted)
        return {"start": start, "end": start + len(wanted), "score": 0.9}

    def frame(self, verb, **roles):
        return self.span(verb) | {"arguments": [self.span(text) | {"role": r} for r, text in roles.items()]}

    def pronoun(self, word, phrase):
        return self.span(phrase) | {"node": self.span(word)["start"], "kind": "pronoun"}

    def reply(self, phrase):
        return self.span(phrase) | {"node": self.context.nodes.starts[-2] + 1, "kind": "reply"}

    def resolved(self, *references, frames=()):
        text = resolved_text(self.context, Prediction(list(frames), [], list(references), {}))
        assert re.sub(r" \[[^][]*\]", "", text) == self.context.messages[-1]["text"]
        return text


def test_a_pronoun_is_followed_by_its_phrase_once():
    chat = Chat("I have the drill", "Oh,  it's mine! Return that 🙏")
    references = chat.pronoun("it", "drill"), chat.pronoun("that", "drill")
    assert chat.resolved(*references) == "Oh,  it's [the drill] mine! Return that 🙏"


def test_a_phrase_of_the_same_message_is_not_borrowed():
    chat = Chat("hi", "I have a drill. Take it")
    assert chat.resolved(chat.pronoun("it", "drill")) == "I have a drill. Take it"


def test_brackets_and_line_breaks_stay_out_of_an_addition():
    chat = Chat("see list[0]\nagain", "Fix it")
    assert chat.resolved(chat.pronoun("it", "list[0] again")) == "Fix it [list0 again]"


def test_a_reply_spells_out_the_pronouns_of_its_verb_phrase():
    chat = Chat("I wrote the report", "Send it to me", "Will do, thanks")
    references = chat.pronoun("it", "report"), chat.reply("Send it to me")
    assert chat.resolved(*references) == "Will do [Send the report to Bo], thanks"


@pytest.mark.parametrize(
    ("texts", "verb", "role", "phrase", "expected"),
    [
        (["Is the report out?", "Sending now"], "Sending", "ARG1", "report", "Sending [the report] now"),
        (["I bake bread", "Sounds tasty!"], "Sounds", "ARG0", "bake bread", "Sounds tasty [bake bread]!"),
        (["你知道周星驰吗", "他是导演"], "是", "ARG0", "周星驰", "他 [周星驰]是导演"),
        (["I bake bread", "Sounds tasty"], "Sounds", "ARG0", "", "Sounds tasty"),
    ],
)
def test_an_argument_of_an_earlier_message_is_added(texts, verb, role, phrase, expected):
    chat = Chat(*texts)
    assert chat.resolved(frames=[chat.frame(verb, **{role: phrase})]) == expected


@pytest.mark.parametrize(
    ("earlier", "reply", "verb", "roles", "expected"),
    [
        ("Can you pay?", "Will do", "pay", {"MOD": "Can", "ARG0": "you"}, {"ARG0": (None, "Bo")}),
        ("Can someone pay?", "on it", "pay", {"ARG0": "someone"}, {"ARG0": (None, "Bo")}),
        ("Pay Sam", "Done", "Pay", {"ARG2": "Sam"}, {"ARG0": (None, "Bo"), "ARG2": ("Sam", None)}),
        ("I ski", "me too", "ski", {"ARG0": "I"}, {"ARG0": ("me", "Bo")}),
        ("Shall I pay?", "yes please", "pay", {"ARG0": "I"}, {"ARG0": ("I", "Ana")}),
        ("Did Sam pay?", "not yet", "pay", {"ARG0": "Sam"}, {"ARG0": ("Sam", None), "NEG": ("not", None)}),
        ("Can you pay?", "no problem", "pay", {"ARG0": "you"}, {"ARG0": (None, "Bo")}),
        ("Who paid?", "me", "paid", {"ARG0": "Who"}, {"ARG0": ("me", "Bo")}),
        ("When is it?", "at nine, sadly", "is", {"TMP": "When"}, {"TMP": ("at nine", None)}),
    ],
)
def test_a_reply_changes_the_frame_that_it_takes_over(earlier, reply, verb, roles, expected):
    chat = Chat(earlier, reply)
    frame = implied_frame(chat.context, chat.reply(verb), chat.frame(verb, **roles))
    assert {found["role"]: (found["text"], found["speaker"]) for found in frame["arguments"]} == expected
    assert (frame["predicate"]["message"], frame["predicate"]["text"]) == ("0", verb)
    for span in (frame["predicate"], *frame["arguments"]):
        if span["text"] is not None:
            assert [earlier, reply][int(span["message"])][span["start"] : span["end"]] == span["text"]
