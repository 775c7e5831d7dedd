"""The logs of the IRC proxy dircproxy, whose lines are rewritten in the layout that `irc` reads."""

import re
from datetime import UTC, datetime

_SENDER = r"(?P<sender><[^\s<>]{1,200}>|\[[^\s!]{1,64}!\S{1,200}\]|-\S{1,200}-)"
# Version 1.0 starts a line with Unix time, or puts the time of day after the sender.
_UNIX_TIME = re.compile(r"@(\d{9,10}) ")
_SENDER_FIRST = re.compile(rf"(?=-|\S{{1,64}}!){_SENDER} (?P<time>\[[^\[\]]{{0,16}}\d\d:\d\d\]) ")
_SPEECH = re.compile(
    r"(?P<time>\[[^\[\]]{4,40}\] )?(?P<open>[<\[-])(?P<nick>[^\s!<>]{1,64})![^\s@]{1,64}@\S{1,200}[>\]-]"
    r"(?: |$)"
)


def in_common_layout(line: str) -> str:
    """Put the time first, and the bare nick in place of nick!user@host. Other lines stay as they are."""
    if unix := _UNIX_TIME.match(line):
        line = f"[{datetime.fromtimestamp(int(unix[1]), UTC).isoformat()}] {line[unix.end() :]}"
    elif late := _SENDER_FIRST.match(line):
        line = f"{late['time']} {late['sender']} {line[late.end() :]}"
    if not (speech := _SPEECH.match(line)):
        return line
    time, text = speech["time"] or "", line[speech.end() :]
    if speech["open"] == "<":
        return f"{time}<{speech['nick']}> {text}"
    if speech["open"] == "-":
        return f"{time}-{speech['nick']}- {text}"
    if text.startswith("ACTION "):
        return f"{time} * {speech['nick']} {text.removeprefix('ACTION ')}"
    return f"{time}*** {speech['nick']}: {text}"
