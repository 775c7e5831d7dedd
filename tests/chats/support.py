"""Helpers and a small sample of each format, shared by the reader tests."""

import io
import json
import zipfile
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from chats.writers import WRITERS, Turn

from modeling_polar.chats import Message, read_chat


def read(folder: Path, content: object, **options: Any) -> list[Message]:
    """Read bytes, text or a JSON value from a file whose name says nothing of its format."""
    path = folder / "chat"
    path.write_bytes(to_bytes(content))
    return read_chat(path, **options)


def to_bytes(content: object) -> bytes:
    if isinstance(content, bytes):
        return content
    return (content if isinstance(content, str) else json.dumps(content, indent=1)).encode()


def zipped(members: dict[str, object]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), to_bytes(content), zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def json_lines(*records: object) -> str:
    return "".join(json.dumps(record) + "\n" for record in records)


def turns(messages: list[Message]) -> list[tuple[str | None, str]]:
    return [(message["speaker"], message["text"]) for message in messages]


def spoken(messages: list[Message]) -> list[tuple[str | None, str]]:
    return turns([message for message in messages if message["kind"] == "message"])


TURNS = [("Renée", "déjà vu, no?"), ("Kim", "yes")]
ASK, ANSWER = (text for _, text in TURNS)

SAMPLES: dict[str, object] = {
    "irc": f"[08:15] <Renée> {ASK}\n[08:16] <Kim> {ANSWER}\n",
    "transcript": f"Renée: {ASK}\nKim: {ANSWER}\n",
    "whatsapp": f"20/06/24, 8:15 pm - Renée: {ASK}\n21/06/24, 8:16 am - Kim: {ANSWER}\n",
    "zoom": f"08:15:00 From Renée to Everyone:\n\t{ASK}\n08:16:00 From Kim to Everyone:\n\t{ANSWER}\n",
    "webvtt": f"WEBVTT\n\n00:01.000 --> 00:02.000\n<v Renée>{ASK}\n\n"
    f"00:02.000 --> 00:03.000\n<v Kim>{ANSWER}\n",
    "csv": f'date,speaker,text\n"Jun 20, 2024 8:15 PM +0200",Renée,"{ASK}"\n21/06/24 08:16,Kim,{ANSWER}\n',
    "tsv": f"id\tspeaker\ttext\treply_to\n1\tRenée\t{ASK}\t\n2\tKim\t{ANSWER}\t1\n",
    "jsonl": json_lines(
        {"id": 7, "speaker": "Renée", "text": ASK, "timestamp": "2024-06-20T08:15:00Z"},
        {"speaker": "Kim", "text": ANSWER, "reply_to": 7, "mentions": ["Renée"], "timestamp": 1718871400},
    ),
    "json": {
        "messages": [
            {"role": "Renée", "content": ASK},
            {"author": {"id": 7, "name": "Kim"}, "content": [{"text": ANSWER}]},
        ]
    },
    "convokit": json_lines(
        {"id": "b", "conversation_id": "a", "speaker": "Kim", "text": ANSWER, "reply-to": "a"},
        {"id": "a", "conversation_id": "a", "speaker": "Renée", "text": ASK, "reply-to": None},
    ),
    "slack": [
        {
            "type": "message",
            "ts": "1718871300.1",
            "user": "U1",
            "user_profile": {"name": "Renée"},
            "text": ASK,
        },
        {"type": "message", "ts": "1718871400.1", "username": "Kim", "attachments": [{"text": ANSWER}]},
    ],
    "discord": {
        "guild": {},
        "channel": {"name": "lab"},
        "messages": [
            {"id": "1", "timestamp": "2024-06-20T08:15:00", "author": {"name": "Renée"}, "content": ASK},
            {"id": "2", "type": "Reply", "author": {"name": "Kim"}, "embeds": [{"title": ANSWER}]},
        ],
    },
    "telegram": {
        "name": "Lab",
        "messages": [
            {"id": 1, "type": "message", "from": "Renée", "from_id": "user1", "text": [{"text": ASK}]},
            {"id": 2, "type": "message", "date": "2024-06-20T08:15:00", "from": "Kim", "text": ANSWER},
        ],
    },
}
_TIMED = [Turn(*turn, datetime(2024, 6, 20 + day, 8, 15, tzinfo=UTC)) for day, turn in enumerate(TURNS)]
SAMPLES |= {format: write(_TIMED) for format, write in WRITERS.items() if format not in SAMPLES}
