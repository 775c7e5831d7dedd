"""The report in the terminal, and the notes under a message."""

import io

import pytest
from rich.cells import cell_len
from rich.console import Console
from view_samples import CONTROLS, HOSTILE, acted, club_chat, framed, omitted, said, span

from modeling_polar.analysis.reporting.posts import posts_of
from modeling_polar.views import TerminalView
from modeling_polar.views.notes import resolved_note, unread_notes
from modeling_polar.views.terminal_report import print_report

CUT = "replies: only the first 62 tokens were read"


def printed(chat, width=80, height=24):
    output = io.StringIO()
    print_report(posts_of(chat), "club.txt", Console(file=output, width=width, height=height))
    return output.getvalue().splitlines()


def test_the_report():
    assert printed(club_chat())[:-1] == [
        "club.txt · 8 messages · 4 threads · 4 people",
        "",
        "Open questions: 1",
        "  75% 09:10 Zoë: who\u2019s got the café key (asked 2 times)",
        "",
        "Commitments: 2, of which 1 reported done",
        "  90% 09:12 cy → bo: Will do [return the drill] · by Friday",
        "  55% 09:16 Zoë: I'll bake a cake ✓ done",
        "",
        "Who answers: 1 question answered, typically in 1 min",
        "  cy: 1 answer, typically in 1 min, to bo (1)",
    ]


def test_a_follow_up_that_asks_something_new_keeps_its_line():
    chat = club_chat()
    chat[5]["text"] = "and where is the ladder?"
    assert printed(chat)[2:4] == ["Open questions: 2", "  90% 09:15 Zoë: and where is the ladder?"]


@pytest.mark.parametrize(("width", "height"), [(80, 24), (40, 15), (200, 60)])
def test_a_long_report_fits_the_screen_and_counts_the_rest(width, height):
    chat = []
    for number in range(0, 300, 3):
        asked = acted(number, f"问{number}" * 9, "request", f"{CONTROLS}\n{HOSTILE} 请修好 " * 9)
        offer = acted(number + 1, f"{CONTROLS}{number}", "offer", "I'll do it " * 30, asked)
        chat += [asked, offer, acted(number + 2, "ana", "question", f"{number} {HOSTILE}{CONTROLS}")]
    lines = printed(chat, width, height)
    assert len(lines) == height - 2
    assert max(map(cell_len, lines)) <= width
    assert all(line.isprintable() for line in lines)
    shown = sum("ana: " in line for line in lines)
    assert lines[2] == f"Open questions: 100 ({100 - shown} not shown)"
    assert "ana: 297 " in lines[3]


def test_the_terminal_shows_what_a_reply_borrows_with_its_negation():
    first = said(0, "mei", "我不喜欢这部电影")
    second = said(1, "lin", "我也是", first, resolved_text="我也是 [不喜欢这部电影]")
    arguments = [{"role": "ARG0", **omitted("lin")}, {"role": "ARG1", **span(first, "这部电影")}]
    second["implied_frames"] = [{"predicate": span(first, "喜欢"), "arguments": arguments}]
    output = io.StringIO()
    view = TerminalView(Console(file=output, width=80))
    for analysis in (framed(first, "喜欢", ARG0="我"), second):
        view.show(analysis)
    assert output.getvalue().splitlines()[-2:] == [
        "   │   = 我也是 [不喜欢这部电影]",
        "   │   ▸ 不喜欢 ↑ from mei  who: (lin) · what: 这部电影",
    ]


def test_a_long_resolved_text_is_quoted_around_its_addition():
    text = "a" * 100 + " it " + "b" * 100
    note = resolved_note({"text": text, "resolved_text": text.replace("it", "it [the drill]")})
    assert note == f"…{'a' * 36} it [the drill] {'b' * 40}…"
    assert resolved_note({"text": text, "resolved_text": text}) == ""


@pytest.mark.parametrize(
    ("part", "fields", "words"),
    [
        (CUT, {}, None),
        (CUT, {"reply_score": 0.4, "text": f"see https://a.org/{'b/' * 90}"}, None),
        (CUT, {"text": "and so " * 40}, None),
        (CUT, {"reply_score": 0.4, "text": "and so " * 40}, "may answer another"),
        (CUT, {"text": "… why?"}, "question is not counted"),
        (CUT, {"text": "… why?", "act": "question"}, None),
        ("roles: only the start of the word at 3-90 was read", {}, None),
        ("roles: only the first 20,000 characters were read", {}, "first 20,000 characters"),
    ],
)
def test_unread_text_is_mentioned_only_where_it_matters(part, fields, words):
    notes = unread_notes(acted(1, "bo", "statement", "so", said(0, "ana", "hi"), left_out=[part]) | fields)
    assert [words in note for note in notes] == ([True] if words else [])
