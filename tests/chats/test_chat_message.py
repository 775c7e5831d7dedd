"""Messages given by users, one at a time."""

from datetime import datetime

import pytest

from modeling_polar.chats import ChatError, limits, parse_json_line, to_message


def test_only_speaker_and_text_are_required() -> None:
    assert to_message({"speaker": "mia", "text": " hi ", "likes": 3}, "4", "here") == {
        "id": "4",
        "speaker": "mia",
        "text": " hi ",
        "timestamp": None,
        "reply_to": None,
        "kind": "message",
    }


def test_values_are_normalised_once_and_for_all() -> None:
    record = {"id": 0, "reply_to": 9.0, "thread": 0, "channel": 5, "mentions": ["kim", "kim"]}
    message = to_message(
        {**record, "speaker": 1, "text": "a\ud83db", "timestamp": datetime(2024, 6, 20)}, "x", ""
    )
    assert message == {
        "id": "0",
        "speaker": "1",
        "text": "a\ufffdb",
        "timestamp": "2024-06-20T00:00:00",
        "reply_to": "9",
        "kind": "message",
        "channel": "5",
        "mentions": ["kim"],
        "thread": "0",
    }
    assert to_message(message, "x", "") == message


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({"speaker": " "}, 'no "speaker"'),
        ({"text": None}, 'no "text"'),
        ({"text": ["a"]}, '"text" must be a string'),
        ({"id": True}, '"id" must be a string'),
        ({"kind": "note"}, '"kind" is'),
        ({"mentions": "kim"}, "must be a list"),
        ({"timestamp": "05/06/2024 10:00"}, "ambiguous"),
        ({"timestamp": "soon"}, "not a time"),
        ({"text": "a" * (limits.MESSAGE_CHARACTERS + 1)}, "over the limit"),
    ],
)
def test_bad_values_are_refused(change: dict[str, object], error: str) -> None:
    with pytest.raises(ChatError, match=f"^line 7: .*{error}"):
        to_message({"speaker": "mia", "text": "hi", **change}, "0", "line 7")


def test_json_nesting_is_limited() -> None:
    assert parse_json_line("[" * limits.JSON_DEPTH + "]" * limits.JSON_DEPTH, "line 7")
    for depth in (limits.JSON_DEPTH + 1, 100_000):
        with pytest.raises(ChatError, match=r"^line 7: .*nested"):
            parse_json_line("[" * depth + "]" * depth, "line 7")
