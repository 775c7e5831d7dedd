"""Writes a chat as each exporter would, for the round-trip test, the fuzzer and the memory benchmark."""

import csv
import html
import io
import json
from datetime import datetime
from typing import NamedTuple


class Turn(NamedTuple):
    speaker: str
    text: str
    time: datetime  # In UTC, on a whole minute.


def each(shape, head="", escape=str):
    """A writer that fills `shape` once for each turn."""
    return lambda turns: (
        head
        + "".join(shape.format(s=escape(s), x=escape(x), t=t, n=n) for n, (s, x, t) in enumerate(turns, 1))
    )


def document(entry, indent, ensure_ascii=False, step=1, **head):
    """A writer of a JSON object whose messages are made by `entry`."""

    def write(turns):
        entries = [entry(n, *turn) for n, turn in enumerate(turns, 1)][::step]
        return json.dumps({**head, "messages": entries}, indent=indent, ensure_ascii=ensure_ascii)

    return write


def lines(entry):
    return lambda turns: "".join(
        json.dumps(entry(n, *turn), ensure_ascii=False) + "\n" for n, turn in enumerate(turns, 1)
    )


def table(header, row, separator=","):
    def write(turns):
        stream = io.StringIO()
        csv.writer(stream, delimiter=separator, lineterminator="\n").writerows(
            [header.split(), *(row(*turn) for turn in turns)]
        )
        return stream.getvalue()

    return write


def plain_row(s, x, t):
    return [t.isoformat(), s, x]


def record(n, s, x, t):
    return {"speaker": s, "text": x, "timestamp": t.isoformat()}


def utterance(n, s, x, t):
    return {"id": n, "conversation_id": 1, "reply-to": n - 1 or None, **record(n, s, x, t)}


def slack(n, s, x, t):
    ts, text = f"{t.timestamp():.0f}.{n:06}", html.escape(x, quote=False)
    return {"type": "message", "ts": ts, "user": s, "user_profile": {"real_name": s}, "text": text}


def discord(n, s, x, t):
    author = {"id": s, "name": "user", "nickname": s, "isBot": False}
    return {"id": str(n), "type": "Default", "timestamp": t.isoformat(), "content": x, "author": author}


def telegram(n, s, x, t):
    times = {"date": f"{t:%Y-%m-%dT%H:%M:%S}", "date_unixtime": f"{t.timestamp():.0f}"}
    texts = {"text": x, "text_entities": [{"type": "plain", "text": x}]}
    return {"id": n, "type": "message", **times, "from": s, "from_id": f"user{s}", **texts}


def messenger(n, s, x, t):
    s, x = (text.encode().decode("latin-1") for text in (s, x))
    return {"sender_name": s, "timestamp_ms": int(t.timestamp() * 1000), "content": x}


def google_chat(n, s, x, t):
    date = f"{t:%A, %B %d, %Y at %I:%M:%S\u202f%p} UTC"
    return {"creator": {"name": s}, "created_date": date, "text": x, "topic_id": n, "message_id": f"a/{n}"}


def element(turns):
    def event(kind, s, t, id, **content):
        time = int(t.timestamp() * 1000)
        return {
            "type": kind,
            "sender": f"@{s}:hs",
            "origin_server_ts": time,
            "event_id": id,
            "content": content,
        }

    people = dict.fromkeys(turn.speaker for turn in turns)
    joins = [event("m.room.member", s, turns[0].time, s, membership="join", displayname=s) for s in people]
    said = [
        event("m.room.message", s, t, f"${n}", msgtype="m.text", body=x) for n, (s, x, t) in enumerate(turns)
    ]
    return json.dumps({"room_name": "Lab", "messages": joins + said}, indent=2, ensure_ascii=False)


def element_text(turns):
    return each("{t:%m/%d/%Y, %I:%M:%S %p} - {s}: {x}\n", "6/20/2024, 1:00:00 AM - Zed joined the room\n")(
        turns
    )


def zoom(turns):
    return each("{t:%H:%M:%S} From {s} to Everyone:\n\t{x}\n", escape=lambda x: x.replace("\n", "\n\t"))(
        turns
    )


def line(turns):
    parts, today = ["[LINE] Chat history in Lab\nSaved on: 2024/07/01 10:00\n"], None
    for s, x, t in turns:
        if t.date() != today:
            today = t.date()
            parts.append(f"\n{t:%Y/%m/%d(%a)}\n")
        cell = '"' + x.replace('"', '""') + '"' if "\n" in x else x
        parts.append(f"{t:%H:%M}\t{s}\t{cell}\n")
    return "".join(parts)


def qq(turns):
    numbers = {}
    body = (
        f"{t:%Y-%m-%d %H:%M:%S} {s}({numbers.setdefault(s, 20000 + len(numbers))})\n{x}\n\n"
        for s, x, t in turns
    )
    rule = "=" * 64 + "\n"
    return (
        f"消息记录（此消息记录为文本格式，不支持重新导入）\n\n{rule}消息分组:群\n{rule}消息对象:Lab\n{rule}\n"
        + "".join(body)
    )


TELEGRAM_HTML = (
    '<div class="message default clearfix" id="message{n}">\n<div class="body">\n'
    '<div class="pull_right date details" title="{t:%d.%m.%Y %H:%M:%S} UTC+00:00">\n{t:%H:%M}\n</div>\n'
    '<div class="from_name">\n{s}\n</div>\n<div class="text">\n{x}\n</div>\n</div>\n</div>\n'
)

WRITERS = {
    "irc": each("[{t:%H:%M}] <{s}> {x}\n"),
    "transcript": each("{s}: {x}\n"),
    "whatsapp": each("{t:%d/%m/%Y, %H:%M} - {s}: {x}\n"),
    "slack": document(slack, 4),
    "discord": document(discord, 2, guild={}, channel={"name": "lab"}),
    "telegram": document(telegram, 1, name="Lab"),
    "webvtt": each("{t:%H:%M:%S}.000 --> {t:%H:%M:%S}.900\n<v {s}>{x}</v>\n\n", "WEBVTT\n\n", html.escape),
    "zoom": zoom,
    "csv": table("time speaker text", plain_row),
    "tsv": table("time speaker text", plain_row, "\t"),
    "jsonl": lines(record),
    "json": document(record, None),
    "convokit": lines(utterance),
    "telegram-html": each(TELEGRAM_HTML, "<!DOCTYPE html>\n", lambda x: html.escape(x).replace("\n", "<br>")),
    "messenger": document(messenger, 2, ensure_ascii=True, step=-1, title="Lab"),
    "google-chat": document(google_chat, 2),
    "element": element,
    "element-text": element_text,
    "wechat": each("{t:%Y-%m-%d %H:%M:%S} {s}\n{x}\n\n"),
    "wechat-table": table(
        "Type StrContent StrTime Remark", lambda s, x, t: [1, x, f"{t:%Y-%m-%d %H:%M:%S}", s]
    ),
    "qq": qq,
    "line": line,
}
