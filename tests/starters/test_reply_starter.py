"""The default reply starter on everyday chats that are in none of its corpora."""

import pytest

from modeling_polar import analyze

BOT = ["max", "max_bot"]


def linked(*lines, **options):
    """A line is `speaker: text`, after `[time]` in a chat that has times."""
    chat = []
    for line in lines:
        time, _, line = line[1:].partition("] ") if line.startswith("[") else ("", "", line)
        speaker, _, text = line.partition(": ")
        chat.append({"speaker": speaker, "text": text, "timestamp": f"2025-05-{time}" if time else None})
    return analyze(chat, only="replies", **options)


@pytest.mark.parametrize(
    "text", ["/start@max_bot", "@**max**", "max, are you there?", "any idea, max?", "max请问几点开会"]
)
def test_calling_a_bot_that_has_not_spoken(text):
    last = linked("bo: the printer is stuck again", f"ana: {text}", bot=BOT)[-1]
    assert (last["for_bot"], last["for_bot_reason"], last["addressee"]) == (1, "mention", "max")


@pytest.mark.parametrize(
    "text",
    [
        "type `@max help` to see them",
        "like this:\n```\n@max deploy\n```",
        "> max, restart it\nthat was yesterday",
        "see https://example.org/@max/status",
        "write to max@example.org",
        "max is slow today",
        "did anyone ask max?",
    ],
)
def test_showing_a_bots_name_or_talking_about_it_is_not_for_it(text):
    for before in ([], ["bo: the printer is stuck again"]):
        last = linked(*before, f"ana: {text}", bot=BOT)[-1]
        assert last["for_bot"] < 0.5 and last["for_bot_reason"] == "model"


ANSWERED = ("ana: max, what's the weather today?", "max: It is sunny, with a high of 21 degrees.")


def test_a_follow_up_reaches_the_bot_past_other_talk():
    others = ("bo: did you finish the slides, cy?", "cy: almost, give me ten minutes")
    assert linked(*ANSWERED, *others, "ana: and tomorrow?", bot=BOT)[-1]["for_bot"] > 0.5


def test_a_bystanders_remark_on_the_bots_answer_is_not_for_it():
    assert linked(*ANSWERED, "bo: told you so", bot=BOT)[-1]["for_bot"] < 0.5


TWO_MATTERS = [
    (
        "[03T18:00] Ines: Which suitcase did you take?",
        "[03T18:02] Omar: The blue one",
        "[03T18:03] Ines: ok",
        "[03T18:09] Omar: The plumber is coming on Friday at nine, can you be home?",
        "[03T18:11] Ines: Yes, I'll stay in",
    ),
    (
        "[03T18:00] Inés: ¿Qué maleta te llevaste?",
        "[03T18:02] Omar: La azul",
        "[03T18:03] Inés: vale",
        "[03T18:09] Omar: El fontanero viene el viernes a las nueve, ¿puedes estar en casa?",
        "[03T18:11] Inés: Sí, me quedo yo",
    ),
    (
        "[03T18:00] 小林: 你拿了哪个箱子？",
        "[03T18:02] 阿明: 蓝色的那个",
        "[03T18:03] 小林: 好",
        "[03T18:09] 阿明: 水管工周五九点来，你能在家等一下吗？",
        "[03T18:11] 小林: 可以，我来等他",
    ),
]


@pytest.mark.parametrize("lines", TWO_MATTERS, ids=["en", "es", "zh"])
def test_two_people_and_two_matters(lines):
    result = linked(*lines)
    assert [one["reply_to"] for one in result] == [None, "0", "1", None, "3"]
    assert [result[index]["act"] for index in (0, 1, 2, 4)] == [
        "question",
        "answer",
        "acknowledgement",
        "offer",
    ]


AS_A_QUESTION = pytest.mark.xfail(
    strict=True, reason="a request that is worded as a question after some news is taken for a question"
)


@pytest.mark.parametrize(
    "lines",
    [
        pytest.param(TWO_MATTERS[0], marks=AS_A_QUESTION, id="en"),
        pytest.param(TWO_MATTERS[1], marks=AS_A_QUESTION, id="es"),
        pytest.param(TWO_MATTERS[2], id="zh"),
    ],
)
def test_a_request_worded_as_a_question(lines):
    assert linked(*lines)[3]["act"] == "request"


def test_a_question_needs_no_mark_and_same_here_is_no_answer():
    result = linked(
        "ana: anyone know how to get the scanner working", "bo: same here", "cy: unplug it and wait a minute"
    )
    assert [one["act"] for one in result] == ["question", "statement", "answer"]
