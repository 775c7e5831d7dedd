"""Damaged input gives sound messages or a one-line error, and never takes long."""

import json
import time
from pathlib import Path
from typing import Any

import pytest
from chats.support import SAMPLES, read, to_bytes, zipped
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from modeling_polar.chats import FORMATS, ChatError, to_message

pytestmark = pytest.mark.filterwarnings("ignore::modeling_polar.chats.ChatWarning")

seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)

JSON_FORMATS = [
    format for format, sample in SAMPLES.items() if to_bytes(sample)[:2] in (b"{\n", b"[\n", b'{"')
]
FRAGMENTS = [*'\n\r\t\0 ,;:"<>[]{}-/.*09：²\u200e', "99", "\\ud800", "-->", "null", "9" * 5000]
EDITS = st.lists(
    st.tuples(
        st.integers(0, 999),
        st.integers(0, 8),
        st.sampled_from([b"", b"\xff", *(fragment.encode() for fragment in FRAGMENTS)]),
    ),
    min_size=1,
    max_size=4,
)
WRONG_VALUES = [
    *(None, True, -1, 10**400, float("inf"), float("nan"), "", " ", "\ud800", "a\nb"),
    *([], [None], [[]], {}, {"id": []}),
]
VALUES = st.sampled_from(WRONG_VALUES)


def damage(data: bytes, edits: list[tuple[int, int, bytes]]) -> bytes:
    for position, length, insert in edits:
        start = position % (len(data) + 1)
        data = data[:start] + insert + data[start + length :]
    return data


def slots(value: Any) -> list[tuple[Any, Any]]:
    """Every container in a JSON value, with each of its keys."""
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    return [slot for key in keys for slot in [(value, key), *slots(value[key])]]


def check(folder: Path, content: object, format: str | None) -> None:
    try:
        messages = read(folder, content, format=format)
    except ChatError as error:
        assert str(error).lstrip("'").startswith(str(folder)) and str(error).isprintable()
        return
    json.dumps(messages, ensure_ascii=False).encode()
    seen = set()
    for message in messages:
        assert to_message(message, "", "") == message
        assert message["reply_to"] is None or (message.get("channel"), message["reply_to"]) in seen
        assert (message.get("channel"), message["id"]) not in seen
        seen.add((message.get("channel"), message["id"]))


@pytest.mark.parametrize("format", FORMATS)
@seeded
@given(edits=EDITS)
def test_damaged_bytes(tmp_path: Path, format: str, edits: list[tuple[int, int, bytes]]) -> None:
    data = damage(to_bytes(SAMPLES[format]), edits)
    check(tmp_path, data, None)
    check(tmp_path, data, format)


@seeded
@given(edits=EDITS)
def test_damaged_archives(tmp_path: Path, edits: list[tuple[int, int, bytes]]) -> None:
    overwrites = [(position, len(insert), insert) for position, _, insert in edits]
    check(tmp_path, damage(zipped({"lab/2024-06-20.json": SAMPLES["slack"]}), overwrites), None)


@pytest.mark.parametrize("format", JSON_FORMATS)
@seeded
@given(position=st.integers(0, 99), value=VALUES)
def test_values_of_the_wrong_type(tmp_path: Path, format: str, position: int, value: object) -> None:
    sample = SAMPLES[format]
    documents = json.loads(json.dumps([sample]))
    if isinstance(sample, str):
        texts = sample.splitlines() if format in ("jsonl", "convokit") else [sample]
        documents = [json.loads(text) for text in texts]
    places = slots(documents)
    container, key = places[position % len(places)]
    container[key] = value
    check(tmp_path, "\n".join(map(json.dumps, documents)), format)


@pytest.mark.parametrize("format", ["irc", "transcript", "whatsapp", "zoom", "webvtt", "tsv", "slack"])
def test_long_runs_take_linear_time(tmp_path: Path, format: str) -> None:
    text = to_bytes(SAMPLES[format]).decode()
    start = time.process_time()
    for unit in (" ", "1", "<", "<v ", "<a|", '"a', "1/", "@\u2068", "&"):
        run = unit * 50_000
        check(
            tmp_path,
            text.replace("yes", json.dumps(run)[1:-1] if format == "slack" else f"{run}\n{run}"),
            None,
        )
    assert time.process_time() - start < 5
