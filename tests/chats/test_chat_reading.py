"""What holds for every format: detection, encodings, dates, narrowing and limits."""

import io
import subprocess
import sys
from datetime import date
from pathlib import Path
from typing import Any

import pytest
from chats.support import SAMPLES, TURNS, json_lines, read, spoken, to_bytes, turns, zipped

from modeling_polar.chats import FORMATS, ChatError, ChatWarning, limits, read_chat

pytestmark = pytest.mark.filterwarnings("error::modeling_polar.chats.ChatWarning")


@pytest.mark.parametrize("format", FORMATS)
def test_each_format_is_detected_however_it_is_saved(tmp_path: Path, format: str) -> None:
    text = to_bytes(SAMPLES[format]).decode()
    expected = read(tmp_path, text, format=format)
    assert spoken(expected) == TURNS
    for saved in (
        text,
        text.encode("utf-8-sig"),
        text.replace("\n", "\r\n").encode("utf-16"),
        text.replace("\n", "\r"),
        zipped({"export/chat.txt": text, "export/photo.jpg": b"\xff", "__MACOSX/._chat.txt": b"\0"}),
    ):
        assert read(tmp_path, saved) == expected
    assert spoken(read(tmp_path, f"\n\n{text}\n\n")) == TURNS
    assert read(tmp_path, json_lines(*expected)) == expected


@pytest.mark.parametrize("content", [to_bytes(SAMPLES["irc"]), zipped({"_chat.txt": SAMPLES["whatsapp"]})])
def test_standard_input(monkeypatch: pytest.MonkeyPatch, content: bytes) -> None:
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert turns(read_chat("-")) == TURNS


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("déjà vu, ça arrive", "cp1252"),
        ("次の本は決まった？候補は二冊です", "cp932"),
        ("我们明天下午去图书馆，好不好？", "gb18030"),
        ("我明天 8 点就到。", "gb18030"),
        ("내일 오후에 도서관에 같이 갈래요?", "cp949"),
        ("Привет, как твои дела сегодня?", "cp1251"),
        ("plain words", "utf-16-le"),
    ],
)
def test_a_guessed_encoding_is_reported(tmp_path: Path, text: str, encoding: str) -> None:
    data = f"Mia: {text}\n".encode(encoding)
    with pytest.warns(ChatWarning, match="--encoding"):
        assert turns(read(tmp_path, data)) == [("Mia", text)]
    assert turns(read(tmp_path, data, encoding=encoding)) == [("Mia", text)]


def test_a_stray_zero_byte_leaves_utf8_alone(tmp_path: Path) -> None:
    assert turns(read(tmp_path, "Mia: é\0")) == [("Mia", "é\0")]


@pytest.mark.parametrize("text", ["👍", "é", "好", "👍👍👍 😂😂", "a\x0cb"])
def test_short_utf8_is_no_guess(tmp_path: Path, text: str) -> None:
    assert turns(read(tmp_path, f"A: {text}")) == [("A", text)]


@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
@pytest.mark.parametrize("bad", [b"\xe9", "👍".encode()[:3]])
def test_one_bad_byte_spoils_only_itself(tmp_path: Path, mark: bytes, bad: bytes) -> None:
    data = mark + "Zoë: café\n".encode() + b"Kim: fine\n" * 300 + b"Kim: th" + bad
    with pytest.warns(ChatWarning, match="line 302: bytes that are not UTF-8"):
        messages = turns(read(tmp_path, data))
    assert (messages[0], messages[-1]) == (("Zoë", "café"), ("Kim", "th\ufffd"))
    with pytest.raises(ChatError, match="line 302: not valid utf-8"):
        read(tmp_path, data, encoding="utf-8")


def dated(folder: Path, *stamps: str, **options: Any) -> list[str | None]:
    text = "time|speaker|text\n" + "".join(f"{stamp}|Mia|hi\n" for stamp in stamps)
    return [message["timestamp"] for message in read(folder, text, **options)]


@pytest.mark.parametrize(
    ("stamp", "expected"),
    [
        ("2024-06-20 00:30", "2024-06-20T00:30:00"),
        ("2024-06-20T00:30:00.250Z", "2024-06-20T00:30:00.250+00:00"),
        ("2024/06/20 00:30 -0700", "2024-06-20T00:30:00-07:00"),
        ("6/20/2024 12:30 AM", "2024-06-20T00:30:00"),
        ("Thu, 20 June 2024 00:30:00", "2024-06-20T00:30:00"),
        ("20-Jun-24 12:30 AM", "2024-06-20T00:30:00"),
        ("2024年6月20日 00:30", "2024-06-20T00:30:00"),
        ("1718843400000", "2024-06-20T00:30:00+00:00"),
        ("12:30 pm", "12:30:00"),
        ("Thu Jun 20 2024 00:30:00 GMT+0800 (China Standard Time)", "2024-06-20T00:30:00+08:00"),
        ("Thu Jun 20 00:30:00 GMT-07:00 2024", "2024-06-20T00:30:00-07:00"),
        ("Thu Jun 20 00:30:00 +0000 2024", "2024-06-20T00:30:00+00:00"),
        ("20 June 2024 12:30 AM UTC+5:30", "2024-06-20T00:30:00+05:30"),
        ("2024-06-20 00:30 (GMT−3)", "2024-06-20T00:30:00-03:00"),
        ("20-OCT-24 00:30", "2024-10-20T00:30:00"),
        ("00:30 20-06-2024", "2024-06-20T00:30:00"),
        ("20240620003000", "2024-06-20T00:30:00"),
        ("202406200030", "2024-06-20T00:30:00"),
        ("20240620003000250", "2024-06-20T00:30:00.250"),
        ("20240620T003000Z", "2024-06-20T00:30:00+00:00"),
        ("20240620", "2024-06-20T00:00:00"),
        ("2567-02-29T00:30:00+07:00", "2024-02-29T00:30:00+07:00"),
        ("Jun 20, 2567 00:30", "2024-06-20T00:30:00"),
        ("20 มิ.ย. 2567 00:30 น.", "2024-06-20T00:30:00"),
        ("Donnerstag, 20. Juni 2024 um 00:30:00 UTC", "2024-06-20T00:30:00+00:00"),
        ("martes, 19 de marzo de 2024, 12:30:00 a. m. UTC", "2024-03-19T00:30:00+00:00"),
        ("2024年6月20日木曜日 0時30分00秒 UTC", "2024-06-20T00:30:00+00:00"),
        ("2024年6月20日星期四 UTC下午1:30:00", "2024-06-20T13:30:00+00:00"),
    ],
)
def test_date_spellings(tmp_path: Path, stamp: str, expected: str) -> None:
    assert dated(tmp_path, stamp) == [expected]


def test_a_late_date_settles_the_order_for_the_whole_file(tmp_path: Path) -> None:
    assert dated(tmp_path, "05/06/24", "05/20/24")[0] == "2024-05-06T00:00:00"
    assert dated(tmp_path, "05/06/24", "20/06/24")[0] == "2024-06-05T00:00:00"


def test_an_ambiguous_order_names_the_flag(tmp_path: Path) -> None:
    with pytest.warns(ChatWarning, match="--date-order mdy"):
        assert dated(tmp_path, "05/06/24", "05/07/24")[1] == "2024-05-07T00:00:00"
    assert dated(tmp_path, "05/06/24", date_order="dmy") == ["2024-06-05T00:00:00"]
    assert dated(tmp_path, "05/06/24", date_order="ymd") == ["2005-06-24T00:00:00"]
    with pytest.raises(ChatError, match="doesn't fit --date-order mdy"):
        dated(tmp_path, "20/06/24", date_order="mdy")


def test_unreadable_times_are_reported(tmp_path: Path) -> None:
    with pytest.warns(ChatWarning, match="'soon', 'June 20', '31/31/24'"):
        assert dated(tmp_path, "soon", "June 20", "31/31/24") == [None] * 3


@pytest.mark.parametrize("number", [45463.02, 12, 240620003000, 20241399000000])
def test_a_number_that_is_no_time_is_not_taken_for_one(tmp_path: Path, number: float) -> None:
    with pytest.warns(ChatWarning, match=str(number)):
        assert read(tmp_path, [{"speaker": "Mia", "text": "", "time": number}])[0]["timestamp"] is None


def test_a_short_buddhist_year_is_reported(tmp_path: Path) -> None:
    with pytest.warns(ChatWarning, match="Buddhist"):
        assert dated(tmp_path, "20/6/67 00:30") == ["2024-06-20T00:30:00"]


def test_order_is_judged_by_the_moment_and_not_the_clock(tmp_path: Path) -> None:
    stamps = [f"2024-06-20T{clock}" for clock in ("17:00:00+09:00", "11:00:00+02:00", "06:00:00-04:00")]
    assert dated(tmp_path, *stamps) == stamps
    with pytest.warns(ChatWarning, match="reversed"):
        assert dated(tmp_path, *stamps[::-1]) == stamps


DAYS = json_lines(
    *(
        {
            "speaker": "Mia",
            "text": f"{room}{day}",
            "channel": room,
            "timestamp": f"2024-06-0{day}T12:00+02:00",
        }
        for room in "ab"
        for day in (1, 2, 3)
    )
)


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ({"channel": "b"}, "b1 b2 b3"),
        ({"last": 1}, "a3 b3"),
        ({"since": "2024-06-02", "until": date(2024, 6, 2)}, "a2 b2"),
        ({"channel": "a", "since": "2024-06-02 11:00"}, "a2 a3"),
        ({"channel": "a", "since": "2024-06-02T11:00Z"}, "a3"),
        ({"channel": "a", "until": "2024-06-02", "last": 1}, "a2"),
    ],
)
def test_narrowing(tmp_path: Path, options: dict[str, Any], kept: str) -> None:
    assert [m["text"] for m in read(tmp_path, DAYS, **options)] == kept.split()


def test_narrowing_by_time_of_day_keeps_untimed_events_in_place(tmp_path: Path) -> None:
    log = "[08:00] <a> x\n=== one\n[09:00] <a> y\n=== two\n"
    assert [m["id"] for m in read(tmp_path, log, since="08:30")] == ["2", "3"]


@pytest.mark.parametrize(
    ("content", "options", "error"),
    [
        (" \n", {}, "chat: the file is empty"),
        ("Just some prose.\nNothing more.\n", {}, "unknown format.*--format"),
        ("<!DOCTYPE html><p>Mia: hi", {}, "formatted documents"),
        (zipped({"[Content_Types].xml": ""}), {}, "save it as CSV"),
        (zipped({"a.txt": "", "b.txt": ""}), {}, "several possible chats"),
        (zipped({"a.txt": "Mia: hi"})[:-30], {}, "damaged"),
        ("[]", {}, "no messages"),
        ('```json\n[{"speaker": "Mia", "text": ""}]\n```', {}, "line 1: JSON has no comments or code fences"),
        ("speaker,text\n", {}, "no messages"),
        ("20/06/24, 19:45 - Mia left\n", {}, "no messages, as nobody speaks in it when read as whatsapp"),
        (DAYS, {"format": "whatsapp"}, "another --format"),
        (DAYS, {"format": "fax"}, "--format 'fax'"),
        (DAYS, {"encoding": "morse"}, "--encoding 'morse'"),
        ("Mia: é", {"encoding": "ascii"}, "line 1: not valid ascii at byte 5"),
        (DAYS, {"channel": "c"}, "choose from 'a', 'b'"),
        (DAYS, {"since": "01/02/24"}, "--since '01/02/24'"),
        (DAYS, {"since": "2030-01-01"}, "no message lies in that period"),
        (DAYS, {"last": 0}, "--last"),
        (SAMPLES["irc"], {"since": "2024-06-01"}, "no dates"),
        (SAMPLES["transcript"], {"until": "2024-06-01"}, "no times"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_refusals(tmp_path: Path, content: object, options: dict[str, Any], error: str) -> None:
    with pytest.raises(ChatError, match=error):
        read(tmp_path, content, **options)


def test_a_missing_file(tmp_path: Path) -> None:
    with pytest.raises(ChatError, match=r"gone\.txt: can't be read"):
        read_chat(tmp_path / "gone.txt")


@pytest.mark.parametrize(
    ("limit", "pack"),
    [("FILE_BYTES", False), ("FILE_BYTES", True), ("UNPACKED_BYTES", True), ("MESSAGE_CHARACTERS", False)],
)
def test_limits(tmp_path: Path, monkeypatch: pytest.MonkeyPatch, limit: str, pack: bool) -> None:
    monkeypatch.setattr(limits, limit, 500)
    text = "Mia: " + "a" * 501
    with pytest.raises(ChatError, match="limit"):
        read(tmp_path, zipped({"chat.txt": text}) if pack else text)


def test_importing_loads_no_heavy_library() -> None:
    code = "import sys, modeling_polar.chats; sys.exit(bool({'torch', 'transformers'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=Path(__file__).parents[2])
