"""What the reply linker knows about one message apart from its embedding: who, when, names and wording."""

import math
import re
import unicodedata
import zlib
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime, time
from typing import Any, NamedTuple

from .text_mentions import ADDRESSED, COMMON_WORDS, NAMED, addressed_names, read_mentions
from .text_words import HAN

ACTS = ("question", "request", "offer", "answer", "acknowledgement", "social", "statement")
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
# The shape of a message, in any language.
_SHAPES = [
    re.compile(pattern)
    for pattern in (
        r"[?？¿؟]",
        r"[?？؟]\W*$",
        r"[.。]\s*$",
        r"[!！]\W*$",
        r"(?:\.\.|[…,，:：])\s*$",
        r"\w[.!?。！？]\s*\w",
        r"\d",
        r"[`\n]",
        r"^\W*$",
        r"^\s*[<\[].*[>\]]\s*$",
    )
]
DETAILS = len(_SHAPES) + 7
ADDRESSES, HAS_BOT, NAMES_BOT, BY_BOT = range(DETAILS - 4, DETAILS)
# A Chinese character, a Japanese loan word, two Korean syllables, or the first four letters of another word.
_STEM = re.compile(rf"[{HAN}]|[ァ-ー]{{2,}}|\b[가-힣]{{2}}|(?<![^\W{HAN}ぁ-ー])[^\W{HAN}ぁ-ー가-힣]{{4}}")
# Whole messages that share a question, or give up on it. Meetings and forums label them as answers.
NO_ANSWER = re.compile(
    r"\W*(?:(?:i have (?:the )?)?same(?: here| problem| issue| question| for me)*|no (?:idea|clue)|dunno"
    r"|not sure|i don['’]?t know|idk|good question|ni idea|keine ahnung|aucune idée|不知道|同问)"
    r"(?:\W+(?:sorry|tbh|either|lol))?\W*",
    re.IGNORECASE,
)
_ACCENT = re.compile("[\u0300-\u036f]")


class Cues(NamedTuple):
    """
    Args:
        second: the time in seconds since 1970 or, with no date, since midnight.
        mentions: how strongly each other participant is named.
        addressed: those whom the platform or the wording leaves no doubt about.
        stranger: the message opens with a name that is no known participant's.
        text: the text without the names that open it.
        words, stems: hashes of its content words, and of shorter parts that other forms of them share.
        traits, details: its wording; and its shape, and what it has to do with the bot.
        bot: the name that the channel's bot had at the time.
    """

    speaker: str
    second: float | None
    mentions: dict[str, int]
    addressed: list[str]
    stranger: bool
    text: str
    words: list[int]
    traits: list[float]
    stems: list[int]
    details: list[float]
    bot: str | None


class CueReader:
    """Reads one channel's messages in order, remembering the most recent speakers' names and the bot's."""

    def __init__(self, bot: Sequence[str] = ()) -> None:
        self.bot = list(bot)
        self.names: dict[str, None] = {}

    def is_bot(self, name: str) -> bool:
        return any(name.casefold() == alias.casefold() for alias in self.bot)

    def remember(self, speaker: str) -> None:
        self.names.pop(speaker, None)
        self.names[speaker] = None
        if len(self.names) > _REMEMBERED_NAMES:
            del self.names[next(iter(self.names))]

    def read(self, message: Mapping[str, Any]) -> Cues:
        speaker, second = str(message["speaker"]), _second(message.get("timestamp"))
        self.names.pop(speaker, None)
        whole, by_bot = message["text"][:_MAX_CHARACTERS], self.is_bot(speaker)
        mentions, stranger, text = read_mentions(whole, [*([] if by_bot else self.bot), *self.names])
        addressed = [name for name in message.get("mentions") or () if name != speaker] or addressed_names(
            whole, (name for name in mentions if name.lower() not in COMMON_WORDS or self.is_bot(name))
        )
        names_bot = any(map(self.is_bot, [*mentions, *addressed]))
        # The bot goes by the name under which it last spoke.
        bot = next(filter(self.is_bot, reversed(self.names)), self.bot[0]) if self.bot else None
        if bot and names_bot:
            addressed = [bot if self.is_bot(name) else name for name in addressed]
            mentions = {bot if self.is_bot(name) else name: level for name, level in mentions.items()}
            if bot not in addressed:  # only its words tell "max is slow" from "max is it late"
                mentions[bot], text = NAMED, whole
        mentions |= dict.fromkeys(addressed, ADDRESSED)
        self.remember(speaker)
        words = dict.fromkeys(
            pair or word.removesuffix("s")
            for pair, word in _WORD.findall(text.lower())
            if word not in _STOP_WORDS
        )
        stems = _STEM.findall(
            unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", text.lower())))
        )
        size = len(text.encode())
        traits = [float(bool(pattern.search(text))) for pattern in _WORDING] + [
            min(size, 40) / 40,
            min(size, 240) / 240,
        ]
        details = [
            *(bool(pattern.search(text)) for pattern in _SHAPES),
            text[:1].isupper(),
            text[:1].islower(),
            math.log1p(size) / 5,
            bool(addressed),
            bool(self.bot),
            names_bot,
            by_bot,
        ]
        return Cues(
            speaker,
            second,
            mentions,
            addressed,
            stranger,
            text,
            _hashes(words),
            traits,
            _hashes(stems),
            details,
            bot,
        )


def _hashes(words: Iterable[str]) -> list[int]:
    return [zlib.crc32(word.encode()) >> 1 | 1 for word in list(dict.fromkeys(words))[:MAX_WORDS]]


def is_system(message: Mapping[str, Any]) -> bool:
    return message.get("kind") == "system" or message["speaker"] is None


def _second(timestamp: str | datetime | None) -> float | None:
    if timestamp is None:
        return None
    try:
        if isinstance(timestamp, str) and timestamp[2:3] == ":":
            clock = time.fromisoformat(timestamp)
            return 3600 * clock.hour + 60 * clock.minute + clock.second
        moment = timestamp if isinstance(timestamp, datetime) else datetime.fromisoformat(timestamp)
    except (TypeError, ValueError) as error:
        raise ValueError(f"the timestamp {timestamp!r} is not in ISO 8601 form") from error
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
