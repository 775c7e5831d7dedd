"""A chat with awkward names and text, written in each format, reads back the same."""

import random
from datetime import UTC, datetime, timedelta

import pytest
from chats.support import read
from chats.writers import WRITERS, Turn

from modeling_polar.chats import FORMATS

pytestmark = pytest.mark.filterwarnings("error::modeling_polar.chats.ChatWarning")

NAMES = [
    *("Zoë", "小林", "O'Neil", "Dr. Eva van der Berg", "Lee, Kim", "+1 555 0100", "Mia 🌻", "علي", "R&D"),
    *("user_7", "PM", "Kim (she/her)", "null", "From", "Left", "7"),
]
PIECES = [
    *(
        "ok",
        "déjà vu",
        "好的：走吧",
        "👍🏽",
        "a < b && c > d",
        '"quoted"',
        'about 30"',
        "it's",
        "a,b;c|d",
        "\\n",
    ),
    *("see https://a.example/?x=1&copy=2", "at 10:30", "note: this", "&amp;", "<b>bold</b>", "{x}", "[red]"),
    *(
        "* waves",
        "14/03/2025",
        "a\tb",
        "a\u2028b",
        "e\u0301",
        "-->",
        "Ã©",
        "=1+1",
        "null",
        "name, text",
        "\u200e",
    ),
]
# No format marks where a text ends, so a later line must not look like that format's first.
LATER_LINES = ["then this", "name, email, message", '"so" it goes', "- a list", "2025", "👍", "{}"]
WITHOUT_DATES = ("irc", "webvtt", "zoom")
SEEDS = 25


def chat(format, seed):
    rng = random.Random(seed)
    names = rng.sample(NAMES, 3)
    if format in ("wechat", "qq"):  # There, "9:00:00 PM" can only be a time.
        names = [name.replace("PM", "PM2") for name in names]
    if format == "irc":
        names = [name.replace(" ", "_").lstrip("+") for name in names]
    time = datetime(2024, 6, 20, 22, tzinfo=UTC)
    turns = []
    for _ in range(rng.randint(2, 6)):
        time += timedelta(minutes=rng.choice([0, 1, 90, 700]))
        lines = [" ".join(rng.choices(PIECES, k=rng.randint(1, 4)))]
        lines += rng.choices(LATER_LINES, k=0 if format == "irc" else rng.choice([0, 0, 1, 2]))
        turns.append(Turn(rng.choice(names), "\n".join(lines), time))
    return turns


@pytest.mark.parametrize("format", FORMATS)
def test_a_written_chat_reads_back(tmp_path, format):
    for seed in range(SEEDS):
        turns = chat(format, seed)
        messages = [m for m in read(tmp_path, WRITERS[format](turns)) if m["kind"] == "message"]
        assert [(m["speaker"], m["text"]) for m in messages] == [turn[:2] for turn in turns], seed
        shape = "%H:%M:%S" if format in WITHOUT_DATES else "%Y-%m-%dT%H:%M:%S"
        times = [None if format == "transcript" else turn.time.strftime(shape) for turn in turns]
        assert [m["timestamp"] and m["timestamp"].removesuffix("+00:00") for m in messages] == times, seed
