"""IRC logs, transcripts, WhatsApp, Zoom, WebVTT and Element's text."""

from pathlib import Path

import pytest
from chats.support import read, spoken, turns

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


def test_irc_formatting_codes_are_removed(tmp_path: Path) -> None:
    log = "\x0303[08:15] <\x0312mia\x03> \x02a\x02 \x0304,01b\x0f \x1dc\x1d \x04ff0000d, 5\n"
    log += "[08:16] <kim> \x01ACTION nods\x01"
    assert turns(read(tmp_path, log)) == [("mia", "a b c d, 5"), ("kim", "nods")]


@pytest.mark.parametrize(
    ("starred", "speaker"),
    [
        ("mia removes ban on *!*@host", None),
        ("mia gives channel half-operator status to kim", None),
        ("mia sets mode: +o kim", None),
        ("kim was kicked by mia (spam)", None),
        ("kim (k@host) Quit (Ping timeout)", None),
        ("You are now known as mia_", None),
        ("Topic for #lab is: tea", None),
        ("Set by mia on Thu Jun 20", None),
        ("kim was kicked by a horse", "kim"),
        ("kim gives voice to his doubts", "kim"),
        ("kim is now known as the tea boy", "kim"),
        ("kim is 'working'", "kim"),
    ],
)
def test_irc_stars_mark_both_events_and_actions(tmp_path: Path, starred: str, speaker: str | None) -> None:
    assert read(tmp_path, f"[08:15] <mia> hi\n[08:16] * {starred}\n")[1]["speaker"] == speaker


def test_a_log_with_its_own_event_mark_keeps_stars_for_actions(tmp_path: Path) -> None:
    log = "[08:15:00] *** Joins: kim (k@host)\n[08:16:00] * kim has left\n"
    assert spoken(read(tmp_path, log)) == [("kim", "has left")]


@pytest.mark.parametrize(
    ("shape", "timestamp"),
    [
        ("[20 Jun 08:15] {} {}", "08:15:00"),
        ("{} [08:15] {}", "08:15:00"),
        ("@1718871300 {} {}", "2024-06-20T08:15:00+00:00"),
    ],
)
def test_dircproxy_layouts(tmp_path: Path, shape: str, timestamp: str) -> None:
    lines = [("<mia!n=m@host>", "hi"), ("[kim!~k@host]", "ACTION nods"), ("-irc.example.net-", "kim left")]
    messages = read(tmp_path, "\n".join(shape.format(*line) for line in lines))
    assert turns(messages) == [("mia", "hi"), ("kim", "nods"), (None, "kim left")]
    assert {m["timestamp"] for m in messages} == {timestamp}


def test_turns_with_no_space_after_the_colon(tmp_path: Path) -> None:
    text = "Q:I wonder\nhttps://a.example\nA:5 or 6\nC:\\temp\nQ:?\n"
    expected = [("Q", "I wonder\nhttps://a.example"), ("A", "5 or 6\nC:\\temp"), ("Q", "?")]
    assert turns(read(tmp_path, text)) == expected
    assert turns(read(tmp_path, "Mia: mix\nRatio:2\nMia:3 then\n")) == [
        ("Mia", "mix\nRatio:2"),
        ("Mia", "3 then"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Mia: we need\nname, text\n",
        "Mia: we need\nauthor;message\nKim: fine; done\n",
        "Mia：要\nname,text\nKim：好\n",
        "Mia:first, name, text\nKim:ok\n",
    ],
)
def test_a_list_in_a_turn_is_no_header(tmp_path: Path, text: str) -> None:
    assert read(tmp_path, text) == read(tmp_path, text, format="transcript")


def test_where_two_formats_fit_the_choice_is_named(tmp_path: Path) -> None:
    text = "Mia: here\nname,text\na,b\nc,d\nMia: done\n"
    with pytest.warns(ChatWarning, match="both transcript and csv, and was read as transcript"):
        assert len(read(tmp_path, text)) == 2


@pytest.mark.parametrize(
    "header",
    ["6/20/24, 7:45:00 PM: ", "20/06/24 7:45:00 p. m.: ", "20.06.24, 19:45:00: ", "7:45 PM: ", "7:45 p.m. "],
)
def test_the_time_of_day_is_no_speaker(tmp_path: Path, header: str) -> None:
    messages = read(tmp_path, f"{header}Mia: plan: walk\n{header.rstrip(' :')}: Kim joined\n")
    assert turns(messages) == [("Mia", "plan: walk"), (None, "Kim joined")]
    assert str(messages[0]["timestamp"]).endswith("19:45:00")


def test_numbered_speakers_with_no_space(tmp_path: Path) -> None:
    text = "Speaker 1:so\nRoom 10:30\nGreat:)\nSpeaker 2:I agree\n"
    assert turns(read(tmp_path, text)) == [("Speaker 1", "so\nRoom 10:30\nGreat:)"), ("Speaker 2", "I agree")]


def test_a_date_above_a_transcript_is_its_title(tmp_path: Path) -> None:
    assert spoken(read(tmp_path, "2024-06-20 Thu\n10:00 Mia Wu: hi\n")) == [("Mia Wu", "hi")]


def test_pm_may_be_a_speaker(tmp_path: Path) -> None:
    assert turns(read(tmp_path, "10:00 PM: agenda\n10:01 UI: ready\n")) == [("PM", "agenda"), ("UI", "ready")]


@pytest.mark.parametrize(
    ("text", "is_event"),
    [
        ("Kim left", True),
        ("Mia added Kim", True),
        ("You removed Kim and +1 555", True),
        ("Mia deleted the group description", True),
        ("Kim poistui ryhmästä", True),
        ("Du hast die Gruppe „a“ erstellt.", True),
        ("Missed voice call, \u200eTap to call back", True),
        ("see you at eight", False),
        ("I left", False),
        ("Mia added salt", False),
        ("Mia left her keys", False),
        ("Kim here, new phone", False),
        ("who added you?", False),
        ("Diese Nachricht wurde gelöscht.", False),
        ("Tämä viesti on poistettu.", False),
    ],
)
def test_whatsapp_ios_marks_prove_nothing(tmp_path: Path, text: str, is_event: bool) -> None:
    messages = read(tmp_path, f"[20/06/24, 19:45:00] Mia: hi\n[20/06/24, 19:46:00] Kim: \u200e{text}\n")
    assert turns(messages)[1] == (None if is_event else "Kim", text.replace("\u200e", ""))


def test_all_that_stands_under_a_whatsapp_group_name_is_an_event(tmp_path: Path) -> None:
    lines = ["Hikers: \u200eMia added you", "Mia: hi", "Hikers: \u200eSomething new happened", "Kim: yo"]
    messages = read(tmp_path, "".join(f"[20/06/24, 19:45:00] {line}\n" for line in lines))
    assert [m["speaker"] for m in messages] == [None, "Mia", None, "Kim"]


@pytest.mark.parametrize(
    ("name", "is_event"),
    [
        ("Zed added you to a group in the community", True),
        ("Zed te añadió a un grupo de la comunidad", True),
        ("Mia lisäsi sinut ryhmään tässä uudessa yhteisössä", True),
        ("Mia from the office", False),
    ],
)
def test_whatsapp_android_events_with_a_colon(tmp_path: Path, name: str, is_event: bool) -> None:
    messages = read(tmp_path, f"20/06/24, 19:45 - {name}: Hikers\n20/06/24, 19:46 - Mia: hi\n")
    assert turns(messages)[0] == ((None, f"{name}: Hikers") if is_event else (name, "Hikers"))


@pytest.mark.parametrize(
    ("reply", "reaction"),
    [
        ('Replying to "Who has the big blue..."', 'Reacted to "Who has the big blue..." with 👍'),
        ("Replying to “Who has the big blue…”:", 'Removed a 👍 reaction from "no"'),
        ('Antwort auf "Who has the big blue..."', 'Hat auf "no" mit ❤️ reagiert'),
    ],
)
def test_zoom_replies_and_reactions(tmp_path: Path, reply: str, reaction: str) -> None:
    said = [
        ("Mia", "Who has the big blue box?"),
        ("Kim", "no"),
        ("Zed", reaction),
        ("Zed", f"{reply}\n\t\n\tme"),
    ]
    messages = read(tmp_path, "".join(f"09:00:05 From {who} to Everyone:\n\t{text}\n" for who, text in said))
    assert turns(messages)[2:] == [(None, f"Zed: {reaction}"), ("Zed", "me")]
    assert messages[3]["reply_to"] == "0"


def test_a_quotation_of_nothing_earlier_is_reported(tmp_path: Path) -> None:
    with pytest.warns(ChatWarning, match="quote no earlier message.*'gone'"):
        (message,) = read(tmp_path, '09:00:05\tMia:\tReplying to "gone"\n\nyes\n')
    assert (message["text"], message["reply_to"]) == ("yes", None)


def test_webvtt_takes_any_name_that_is_one(tmp_path: Path) -> None:
    cues = ["eva | acme, hq: a", "Prof. Eva Maria van der Berg (she/her): b", "eva | acme, hq: c"]
    cues += ["and so the thing to remember is this: d", "e"]
    text = "WEBVTT\tSync\n\n" + "".join(f"00:01.000 --> 00:02.000\n{cue}\n\n" for cue in cues)
    with pytest.warns(ChatWarning, match="name no speaker"):
        assert turns(read(tmp_path, text)) == [
            *(tuple(cue.split(": ")) for cue in cues[:3]),
            *(("Unknown", cue) for cue in cues[3:]),
        ]


@pytest.mark.parametrize(
    "stamp", ["6/20/2024, 7:45:00 PM", "20.6.2024, 19:45:00", "Thu, Jun 20, 2024, 19:45:00"]
)
def test_element_text(tmp_path: Path, stamp: str) -> None:
    lines = [
        "@mia:hs.example: who has the key to the shed behind the hall?",
        "Zed left the room: bye",
        'Kim: <@mia:hs.example "who has the key to the shed behi..."> me\nsince May',
        "* Kim nods",
    ]
    messages = read(tmp_path, "".join(f"{stamp} - {line}\n" for line in lines))
    assert [m["speaker"] for m in messages] == ["@mia:hs.example", None, "Kim", "Kim"]
    assert (messages[2]["text"], messages[2]["reply_to"]) == ("me\nsince May", "0")
    assert messages[0]["timestamp"] == "2024-06-20T19:45:00"
