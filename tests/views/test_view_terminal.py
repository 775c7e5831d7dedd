import io
import pickle
from collections.abc import Iterable
from typing import Any

import pytest
from rich.cells import cell_len
from rich.console import Console
from view_samples import CONTROLS, CONTROLS_SHOWN, HOSTILE, Json, framed, long_chat, said, span, team_chat

from modeling_polar.views import TerminalView, terminal


def render(analyses: Iterable[Json], width: int = 80, **options: Any) -> str:
    output = io.StringIO()
    options.setdefault("color_system", None)
    view = TerminalView(Console(file=output, width=width, **options))
    for analysis in analyses:
        view.show(analysis)
    view.finish()
    return output.getvalue()


def test_a_chat_reads_without_colour() -> None:
    assert render(team_chat()).splitlines() == [
        "── 2031-03-04 ──",
        " A ● 09:10 ana: 🔥🔥 The nightly build failed again",
        "   │   ▸ failed  what: The nightly build · when: again",
        " B ● 09:11 cy: Who wants dumplings at noon?",
        "   │   ▸ wants  who: Who · what: dumplings · when: at noon",
        " A │ 09:12 bo → ana: Already fixed this morning",
        "   │   ▸ fixed  who: (bo) · what: The nightly build ↑ from ana",
        "   │       when: this morning",
        "   · 09:13 mei joined",
        " B │ 09:14 dev → cy: Well, I can't come today",
        "   │   ▸ can't come  who: dev · when: today",
        " C ● 09:15 mei: 你看过《小城之春》吗？",
        " A │ 09:16 cy → ana(?): Is it the same error as last week?",
        "   │   ↳ answers(?) ana: “🔥🔥 The nightly build failed again”",
        "   │   ▸ Is  who: it · what: the same error as last week(?)",
        " C │ 09:17 ana → mei: 看过，但是我不太喜欢",
        "   │   ▸ 不太喜欢  who: ana · what: 小城之春 ↑ from mei",
        " A │ 09:18 bo → cy: No, the disk was full",
        "   │   @ for bot 100%, reply",
        "   │   ! not read: the last 480 lines",
        "   │   ▸ was  who: the disk · what: full",
        "8 messages · 3 threads · 7 actions · 2 reaching back (↑) · 3 unsure (?)",
    ]


def test_each_message_is_printed_at_once() -> None:
    output = io.StringIO()
    TerminalView(Console(file=output)).show(said(0, "ana", "hello"))
    assert "hello" in output.getvalue()


@pytest.mark.parametrize("width", [30, 80])
def test_no_line_is_wider_than_the_terminal(width: int) -> None:
    wide = said(9, "名字" * 40, "很长的句子" * 30 + "https://example.org/" + "x" * 3000)
    text = render([*team_chat(), framed(wide, "句子", ARG1="x" * 3000)], width)
    assert max(map(cell_len, text.splitlines()[:-1])) <= width
    assert "more lines" in text


@pytest.mark.parametrize("text", [HOSTILE, CONTROLS])
def test_markup_and_controls_stay_text_in_every_field(text: str) -> None:
    first = said(0, text, text, channel=text, left_out=[text], for_bot=1, for_bot_reason=text)
    second = framed(
        said(1, "bo", text, first, channel=text, reply_score=0.1), text, **{text: span(first, text)}
    )
    output = render([first, second, said(2, "", text, kind="system")], width=400)
    assert (HOSTILE if text == HOSTILE else CONTROLS_SHOWN) in output
    assert output.replace("\n", "").isprintable()


def test_threads_differ_in_colour() -> None:
    output = render(team_chat(), force_terminal=True, color_system="standard", no_color=False)
    assert "\x1b[1;36mana" in output
    assert "\x1b[1;35mcy" in output


def test_channels_do_not_share_ids() -> None:
    here, there = said(0, "ana", "the kettle", channel="a"), said(0, "bo", "the server", channel="b")
    answer = framed(said(1, "cy", "fixed", here, channel="a"), "fixed", ARG1=span(here, "the kettle"))
    output = render([here, there, answer])
    assert " B ● 09:10 bo" in output
    assert " A │ 09:11 cy → ana" in output
    assert "the kettle ↑ from ana" in output


def test_missing_messages_and_missing_fields() -> None:
    gone = said(0, "ana", "the kettle")
    answer = framed(said(1, "bo", "fixed", gone), "fixed", ARG1=span(gone, "the kettle"))
    output = render([answer, {"id": "2", "speaker": "cy", "text": ""}])
    assert "↳ answers an earlier message" in output
    assert "the kettle ↑ from earlier" in output
    assert "cy:" in output
    assert render([]) == "No messages\n"


def test_a_terminal_without_unicode_gets_plain_marks() -> None:
    output = io.TextIOWrapper(raw := io.BytesIO(), encoding="ascii")
    view = TerminalView(Console(file=output, width=80))
    for analysis in team_chat():
        view.show(analysis)
    assert b"bo > ana" in raw.getvalue()


def test_memory_is_bounded(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(terminal, "_REMEMBERED", 10)
    view, sizes = TerminalView(Console(file=io.StringIO())), []
    for analysis in long_chat(400):
        view.show(analysis)
        sizes.append(len(pickle.dumps({**vars(view), "console": None})))
    assert sizes[-1] < 1.1 * sizes[119]  # the texts are equally long every 7 messages
