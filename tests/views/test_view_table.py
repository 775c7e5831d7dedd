import csv
import re
from pathlib import Path

import pytest
from view_samples import Json, acted, club_chat, framed, said, team_chat

from modeling_polar.views import write_csv, write_messages_csv


def rows_of(analyses: list[Json], path: Path) -> list[dict[str, str]]:
    write_csv(iter(analyses), path)
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_a_row_per_frame_with_participants_by_name(tmp_path: Path) -> None:
    rows = rows_of(team_chat(), tmp_path / "out.csv")
    assert [(row["who"], row["action"], row["negated"], row["what"], row["when"]) for row in rows] == [
        ("", "failed", "no", "The nightly build", "again"),
        ("Who", "wants", "no", "dumplings", "at noon"),
        ("bo", "fixed", "no", "The nightly build", "this morning"),
        ("dev", "can't come", "yes", "", "today"),
        ("it", "Is", "no", "the same error as last week", ""),
        ("ana", "不太喜欢", "yes", "小城之春", ""),
        ("the disk", "was", "no", "full", ""),
    ]
    assert rows[2]["from_earlier"] == "what: message 0"
    assert rows[4]["confidence"] == "0.44"
    assert rows[6]["left_out"] == "the last 480 lines"


def test_excel_sees_utf8_and_a_header_even_without_frames(tmp_path: Path) -> None:
    assert rows_of([{"speaker": "ana", "text": "hi"}], tmp_path / "out.csv") == []
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbftimestamp,")


@pytest.mark.parametrize(
    "text", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "\r=1", "＝1", "a;=1", 'a;"=1', "a\n=1", "a\t=1"]
)
@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_no_cell_is_a_formula(tmp_path: Path, text: str, separator: str) -> None:
    message = said(0, text, text, channel=text, thread=text, addressee=text, timestamp=text, left_out=[text])
    write_csv([framed(message | {"id": text}, text, ARG0=text, **{text: text})], tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = [cell for row in csv.reader(file, delimiter=separator) for cell in row]
    assert not [cell for cell in cells if re.match(r'[\s"]*[=+\-@＝]', cell)]


def test_long_ids_and_long_texts_survive_a_spreadsheet(tmp_path: Path) -> None:
    message = framed(said(1234567890123456789, "ana", "see " + "😀" * 40_000), "see")
    [row] = rows_of([message], tmp_path / "out.csv")
    assert row["message"] == "'1234567890123456789"
    assert len(row["text"].encode("utf-16-le")) // 2 <= 32_767


def test_a_row_per_message_and_a_row_for_an_implied_action(tmp_path: Path) -> None:
    def read() -> list[dict[str, str]]:
        with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    chat = [*club_chat(), acted(8, "=cmd()", "social", "+1", reply_score=0.0)]
    write_messages_csv(chat, tmp_path / "out.csv")
    rows = read()
    assert [row["id"] for row in rows] == [message["id"] for message in chat]
    assert [rows[2][name] for name in ("act", "act_score", "reply_to", "for_bot")] == [
        "offer",
        "0.9",
        "1",
        "",
    ]
    assert [rows[8][name] for name in ("speaker", "text", "reply_score")] == ["'=cmd()", "'+1", "0.0"]
    write_csv(chat, tmp_path / "out.csv")
    assert [(row["who"], row["action"], row["implied_from"], row["resolved_text"]) for row in read()] == [
        ("", "return", "", ""),
        ("cy", "return", "1", "Will do [return the drill]"),
    ]
