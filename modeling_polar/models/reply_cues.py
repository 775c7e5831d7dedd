"""What the reply linker knows about one message apart from its embedding: who, when, names and wording."""

import re
import zlib
from collections.abc import Mapping
from datetime import UTC, datetime, time
from typing import Any, NamedTuple

from .text_mentions import ADDRESSED, COMMON_WORDS, addressed_names, read_mentions
from .text_words import HAN

MAX_WORDS = 20
_REMEMBERED_NAMES = 200
# Cues come from the start of a message, so that a pasted log costs no more than a paragraph.
_MAX_CHARACTERS = 1000
_WORD = re.compile(rf"(?=([{HAN}]{{2}}))|([^\W{HAN}][^\W{HAN}]{{2,}})")
_STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        "the and you that for have with not can but what this how are there was just your its any get from "
        "don use all know will does like one would out when about they then some has should want need now "
        "why where which been had did http https www com org",
    )
)
_WORDING = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"[?？]|[吗呢]\W*$",
        r"https?://|www\.",
        r"^\s*[!/.#\[][a-z]",
        r"^\W*(hi|hello|hey|hiya|yo|howdy|greetings|(good )?(morning|evening|afternoon))\b"
        r"|大家好|你好|早上好",
        r"\b(anyone|anybody|someone|somebody|everyone|everybody|guys|folks|all\W*$)|大家|有人",
        r"\b(thanks?|thx|ty|cheers)\b|谢谢",
        r"^\W*(yes|yeah|yep|yup|no|nope|sure|ok|okay|k|right|true|exactly|\+1)\b|^[好对是嗯不]",
        r"^\W*(and|but|or|so|also|then|because|though|well|oh|ah)\b",
        r"\b(you|your|u)\b|[你您]",
        r"\b(i|my|me|im)\b|我",
        r"\b(lol|haha\w*|hehe?|lmao)\b|[:;]-?[)(DP]|哈哈|[\U0001f300-\U0001faff]",
        r"^\W*(how|what|why|where|which|who|when|is|are|does|do|did|can)\b",
        r"^\W*\w{0,12}\W*$",
        r"^\*\w|\w\*$|^s/",
    )
]
TRAITS = len(_WORDING) + 2


class Cues(NamedTuple):
    """
    Args:
        minute: whole minutes since 1970 or, with no date, since midnight.
        mentions: how strongly each other participant is named.
        addressed: those whom the platform or the wording leaves no doubt about.
        stranger: the message opens with a name that is no known participant's.
        text: the text without the names that open it.
        words: hashes of its content words.
    """

    speaker: str
    minute: float | None
    mentions: dict[str, int]
    addressed: list[str]
    stranger: bool
    text: str
    words: list[int]
    traits: list[float]


class CueReader:
    """Reads one channel's messages in order, remembering the most recent speakers' names."""

    def __init__(self) -> None:
        self.names: dict[str, None] = {}

    def remember(self, speaker: str) -> None:
        self.names.pop(speaker, None)
        self.names[speaker] = None
        if len(self.names) > _REMEMBERED_NAMES:
            del self.names[next(iter(self.names))]

    def read(self, message: Mapping[str, Any]) -> Cues:
        speaker, minute = str(message["speaker"]), _minute(message.get("timestamp"))
        self.names.pop(speaker, None)
        mentions, stranger, text = read_mentions(message["text"][:_MAX_CHARACTERS], self.names)
        addressed = [name for name in message.get("mentions") or () if name != speaker] or addressed_names(
            message["text"][:_MAX_CHARACTERS], (name for name in mentions if name.lower() not in COMMON_WORDS)
        )
        mentions |= dict.fromkeys(addressed, ADDRESSED)
        self.remember(speaker)
        words = dict.fromkeys(
            pair or word.removesuffix("s")
            for pair, word in _WORD.findall(text.lower())
            if word not in _STOP_WORDS
        )
        hashes = [zlib.crc32(word.encode()) >> 1 | 1 for word in words][:MAX_WORDS]
        size = len(text.encode())
        traits = [float(bool(pattern.search(text))) for pattern in _WORDING] + [
            min(size, 40) / 40,
            min(size, 240) / 240,
        ]
        return Cues(speaker, minute, mentions, addressed, stranger, text, hashes, traits)


def is_system(message: Mapping[str, Any]) -> bool:
    return message.get("kind") == "system" or message["speaker"] is None


def _minute(timestamp: str | datetime | None) -> float | None:
    if timestamp is None:
        return None
    try:
        if isinstance(timestamp, str) and timestamp[2:3] == ":":
            clock = time.fromisoformat(timestamp)
            return 60 * clock.hour + clock.minute
        moment = timestamp if isinstance(timestamp, datetime) else datetime.fromisoformat(timestamp)
    except (TypeError, ValueError) as error:
        raise ValueError(f"the timestamp {timestamp!r} is not in ISO 8601 form") from error
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() // 60
