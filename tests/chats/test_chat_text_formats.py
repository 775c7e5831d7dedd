"""IRC logs, transcripts, WhatsApp, Zoom and WebVTT."""

from pathlib import Path

import pytest
from chats.support import read, turns

from modeling_polar.chats import ChatError, ChatWarning

pytestmark = pytest.mark.filterwarnings("error::modeling_polar.chats.ChatWarning")


@pytest.mark.parametrize(
    ("line", "speaker", "timestamp"),
    [
        ("[08:15] <mia> kim: try 3.2", "mia", "08:15:00"),
        ("08:15 < mia> kim: try 3.2", "mia", "08:15:00"),
        ("[08:15:09] <@mia> kim: try 3.2", "mia", "08:15:09"),
        ("<mia> kim: try 3.2", "mia", None),
        ("[08:15] <[mia] _> kim: try 3.2", "[mia]_", "08:15:00"),
        ("[08:15] -mia:#lab- kim: try 3.2", "mia", "08:15:00"),
        ("[08:15] -mia- kim: try 3.2", "mia", "08:15:00"),
        ("[08:15]  * mia kim: try 3.2", "mia", "08:15:00"),
        ("[08:15] *mia \tkim: try 3.2", "mia", "08:15:00"),
        ("2024-06-20 08:15:09\t+mia\tkim: try 3.2", "mia", "2024-06-20T08:15:09"),
        ("2024-06-20T08:15:09Z <mia> kim: try 3.2", "mia", "2024-06-20T08:15:09+00:00"),
        ("[06/20/2024 8:15 PM] <mia> kim: try 3.2", "mia", "2024-06-20T20:15:00"),
        ("lab 2024-06-20 [08:15:09] <mia>\t kim: try 3.2  ", "mia", "2024-06-20T08:15:09"),
        ("Jun 20 08:15:09 <mia>\tkim: try 3.2", "mia", "08:15:09"),
        (
            "**** BEGIN LOGGING AT Thu Jun 20 08:00:00 2024\nJun 21 08:15:09 <mia>\tkim: try 3.2",
            "mia",
            "2024-06-21T08:15:09",
        ),
        ("--- Day changed Thu Jun 20 2024\n08:15 <mia> kim: try 3.2", "mia", "2024-06-20T08:15:00"),
    ],
)
def test_irc_layouts(tmp_path: Path, line: str, speaker: str, timestamp: str | None) -> None:
    message = read(tmp_path, line)[-1]
    assert (message["speaker"], message["text"], message["timestamp"]) == (speaker, "kim: try 3.2", timestamp)


@pytest.mark.parametrize(
    "event",
    [
        "=== kim is now known as kim_",
        "08:16 -!- kim [k@host] has joined #lab",
        "[08:16:00] *** Quits: kim (bye)",
        "[08:16] * kim (k@host) has joined #lab",
        "[08:16] -NickServ- you are identified",
        "2024-06-20 08:16:00\t<--\tkim has quit",
    ],
)
def test_irc_events_have_no_speaker(tmp_path: Path, event: str) -> None:
    message = read(tmp_path, f"[08:15] <mia> hi\n{event}\n")[1]
    assert (message["id"], message["speaker"], message["kind"]) == ("1", None, "system")


def test_irc_ids_count_only_real_line_ends(tmp_path: Path) -> None:
    messages = read(tmp_path, "[08:15] <mia> a\u2028b\x0cc\r\n\r\n[08:16] <kim>\r\n")
    assert [(m["id"], m["text"]) for m in messages] == [("0", "a\u2028b\x0cc"), ("2", "")]


def test_unknown_irc_lines_are_kept_under_one_warning(tmp_path: Path) -> None:
    with pytest.warns(ChatWarning, match="line 2, line 3") as caught:
        messages = read(tmp_path, "[08:15] <mia> hi\nstray\nanother\n")
    assert len(caught) == 1
    assert [m["text"] for m in messages] == ["hi", "stray", "another"]


def test_transcript_turns_run_over_lines(tmp_path: Path) -> None:
    text = "Stand-up\n\nDr. Wu: see\nhttps://a.example at 10:30\n  todo: ship\n"
    text += "**Lee, Kim:** fine\n小王：好的：走吧\n[bot]: noted\n"
    assert turns(read(tmp_path, text)) == [
        (None, "Stand-up"),
        ("Dr. Wu", "see\nhttps://a.example at 10:30\n  todo: ship"),
        ("Lee, Kim", "fine"),
        ("小王", "好的：走吧"),
        ("[bot]", "noted"),
    ]


@pytest.mark.parametrize("line", ["[9:30 PM] Mia: hi", "21:30 Mia: hi", "Mia (21:30): hi"])
def test_transcript_times(tmp_path: Path, line: str) -> None:
    (message,) = read(tmp_path, line)
    assert (message["speaker"], message["text"], message["timestamp"]) == ("Mia", "hi", "21:30:00")


def test_a_transcript_may_quote_a_log(tmp_path: Path) -> None:
    messages = read(tmp_path, "Mia: look\n[08:15] <bot> down\nKim: ouch\n")
    assert turns(messages) == [("Mia", "look\n[08:15] <bot> down"), ("Kim", "ouch")]


@pytest.mark.parametrize(
    "header",
    [
        "6/20/24, 7:45\u202fPM - ",
        "20/06/2024, 7:45 p.\u00a0m. - ",
        "20.06.24, 19:45 - ",
        "20.06.24, 7:45 abends - ",
        "20/06/2024 à 19:45 - ",
        "20.6.2024 klo 19.45 - ",
        "20.06.24 г., 19:45 ч. - ",
        "2024-06-20 19 h 45 - ",
        "2024/6/20 晚上7:45 - ",
        "2024. 6. 20. 오후 7:45 - ",
        "20/6/2567 19:45 - ",
        "٢٠\u200f/٦\u200f/٢٠٢٤، ٧:٤٥ م - ",
        "\u200e[20/06/2024, 19:45:00] ",
        "[2024/6/20 下午7:45:00] ",
        "[7:45 pm, 20/06/2024] ",
    ],
)
def test_whatsapp_locales(tmp_path: Path, header: str) -> None:
    (message,) = read(tmp_path, f"{header}Mia: plan: walk\nthen eat\n")
    assert turns([message]) == [("Mia", "plan: walk\nthen eat")]
    assert message["timestamp"] == "2024-06-20T19:45:00"


def test_whatsapp_android_events_and_pasted_headers(tmp_path: Path) -> None:
    text = (
        '20/06/24, 19:45 - Mia changed the group name from "a" to "b: c"\n'
        '20/06/24, 19:46 - Kim "K" Lee: fwd\n[19/06/24, 10:00] Zed: old\n'
    )
    assert [m["speaker"] for m in read(tmp_path, text)] == [None, 'Kim "K" Lee']


def test_whatsapp_ios_events_attachments_and_mentions(tmp_path: Path) -> None:
    messages = read(
        tmp_path,
        "[20/06/24, 19:45:00] Hikers: \u200eMia added you\n"
        "\u200e[20/06/24, 19:46:00] Mia: \u200eBild weggelassen\n"
        "[20/06/24, 19:47:00] \u202a+1 555\u202c: @\u2068Mia\u2069 nice\n",
    )
    assert turns(messages) == [(None, "Mia added you"), ("Mia", "Bild weggelassen"), ("+1 555", "@Mia nice")]
    assert messages[2]["mentions"] == ["Mia"]


@pytest.mark.parametrize(
    "text",
    [
        "09:00:05\tMia Wu:\tone\ntwo\n",
        "09:00:05\t From  Mia Wu : one\ntwo\n",
        "09:00:05 From Mia Wu to Everyone:\n\tone\n\ttwo\n",
    ],
)
def test_zoom_layouts(tmp_path: Path, text: str) -> None:
    (message,) = read(tmp_path, text)
    assert (message["speaker"], message["text"], message["timestamp"]) == ("Mia Wu", "one\ntwo", "09:00:05")
    assert "mentions" not in message


def test_a_zoom_direct_message_mentions_its_recipient(tmp_path: Path) -> None:
    (message,) = read(tmp_path, "2024-06-20 09:00:05 From Mia To Kim(direct message):\n\tpsst\n")
    assert (message["speaker"], message["mentions"]) == ("Mia", ["Kim"])


def test_webvtt_voices(tmp_path: Path) -> None:
    messages = read(
        tmp_path,
        "WEBVTT\n\nNOTE x\n\ncue-1\n01:02.500 --> 01:04.000\n"
        "<v.loud Mia>Plan: <i>a</i> &lt; b\nand c</v> <v Kim>no</v><v Mia>yes</v>\n",
    )
    assert turns(messages) == [("Mia", "Plan: a < b\nand c"), ("Kim", "no"), ("Mia", "yes")]
    assert [m["id"] for m in messages] == ["6", "7", "7.2"]
    assert messages[0]["timestamp"] == "00:01:02.500"


def test_webvtt_keeps_cues_without_a_name(tmp_path: Path) -> None:
    text = "WEBVTT\n\n1\n00:00:01.000 --> 00:00:02.000\nMia: hi\n2\n00:00:03.000 --> 00:00:04.000\nhm\n"
    with pytest.warns(ChatWarning, match="line 8"):
        assert turns(read(tmp_path, text)) == [("Mia", "hi"), ("Unknown", "hm")]


def test_webvtt_refuses_a_broken_timing(tmp_path: Path) -> None:
    with pytest.raises(ChatError, match="line 3: not a cue's timing"):
        read(tmp_path, "WEBVTT\n\nsoon --> later\nMia: hi\n")
