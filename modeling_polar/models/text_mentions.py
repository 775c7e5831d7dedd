"""Finds participants' names in a message, and tells addressing someone from using the same word."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

from .text_words import HAN

# How a message refers to a person, weakest first.
NEAR_MISS, NAMED, ADDRESSED = 1, 2, 3

_CALLS = "hi|hey|hello|yo|thanks|hola|oye|gracias|olá|oi|salut|bonjour|merci|hallo|danke|ciao|привет|你好"
_GREETING = rf"(?:{_CALLS}|thank you|thx|ty|ok|okay|yes|no|sorry|morning|ping|谢谢)"
_SEPARATOR = r"[:,;>：，、]"
_OPENING = re.compile(rf"[\s@]*(?:{_GREETING}[\s,!，]*@?)?", re.IGNORECASE)
_HELLO = re.compile(rf"\s*(?:{_CALLS})[\s,!，]*", re.IGNORECASE)
_MORE_NAMES = re.compile(r"\s*(?:[,:&+/，、]|and\b)?\s*@?")
_AFTER_ADDRESS = re.compile(rf"\s*(?:{_SEPARATOR}|[-–—]+\s|[?!.？！。]*\s*$|[?!？！]|[请請你您]|帮我|麻烦)")
_VOCATIVE_END = re.compile(r"[\s.?!。？！]*$")
_PAUSE = re.compile(r"\s*(?:[,.:;!?，。：！？\n]|\W*$)")
_FIRST_WORD = re.compile(rf"\s*(@)?([^\s:,;>：，]{{2,32}})\s?({_SEPARATOR}(?!//))?")
# A name is a word of its own: not part of `max_ci`, `max-1`, a path, an address or a file name.
_WORD_START = re.compile(rf"(?=[{HAN}])|(?<![^\W{HAN}])(?<![/\\.=#~$-])(?<!\w@)")
_WORD_END = re.compile(rf"(?<=[{HAN}])|(?![^\W{HAN}]|[-./@=]\w|\()")
# Code and quotations speak to no one. A quoted line has a space after its `>`, unlike the face ">_<".
_SHOWN = re.compile(r"```.*?(?:```|\Z)|(?<!\w)`[^`\n]+`|^>>> .*|^> [^\n]*", re.DOTALL | re.MULTILINE)
_LINK = re.compile(r"(?<!\S)\S+(?:@\w+\.\w|\.\w+/)\S*")
_ZULIP_MENTION = re.compile(r"@(_?)\*\*([^*|\n]+)(?:\|\d+)?\*\*")
# What stands beside a name that is a sentence's subject or object. "max is it late" asks max something.
_AS_SUBJECT = re.compile(
    r"['’]s\b|\s+(?:(?:is|was|has|does|did)(?:n['’]?t\b|\s+(?!(?:i|it|you|we|s?he|they|there|th[ei]s?e?|that"
    r"|my|our|any\w*)\b)[^?]*$)|\w\w+[^e\s]ed\b|(?:said|says|told|thinks|keeps|seems|never|always|won['’]?t)\b)",
    re.IGNORECASE,
)
_AS_OBJECT = re.compile(
    r"\b(?:ask(?:ed|ing)?|tell|told|use[ds]?|using|to|from|with|without|about|of|by|than|our|the)\s+$",
    re.IGNORECASE,
)
_COMMAND_TO = re.compile(r"^(\s*/\w+)@(?=\w)")


def _plain_mentions(text: str) -> str:
    """Zulip's `@**max**` and Telegram's `/start@max` as `@max`. Zulip's silent mention is a bare name."""
    text = _ZULIP_MENTION.sub(lambda match: "@" * (not match[1]) + match[2], text)
    return _COMMAND_TO.sub(r"\1 @", text)


def _occurrences(text: str, names: Iterable[str]) -> list[tuple[int, int, str]]:
    """Where each person is named, in order. "Ana Lee" is also "Ana" unless someone else is."""
    lower = _SHOWN.sub(lambda match: " " * len(match[0]), _lower(text))
    forms: dict[str, str | None] = {}
    full = {}
    for name in names:
        form = _lower(name).strip()
        if form and form in lower:
            full[form] = name
        if " " in form and len(short := form.partition(" ")[0]) > 1 and short in lower:
            forms[short] = None if short in forms else name
    found = [
        (*match.span(), owner)
        for form, owner in (forms | full).items()
        if owner
        for match in re.finditer(re.escape(form), lower)
        if _WORD_START.match(text, match.start()) and _WORD_END.match(text, match.end())
    ]
    kept: list[tuple[int, int, str]] = []
    for occurrence in sorted(found, key=lambda item: (item[0], -item[1])):
        if not kept or occurrence[0] >= kept[-1][1]:
            kept.append(occurrence)
    return kept


def _lower(text: str) -> str:
    return text.replace("İ", "I").lower()  # the one letter whose lower case is longer


def _opening(text: str, occurrences: list[tuple[int, int, str]]) -> list[tuple[int, int, str]]:
    """The names with which the text starts, perhaps after a greeting."""
    run: list[tuple[int, int, str]] = []
    for start, end, name in occurrences:
        if not (
            _MORE_NAMES.fullmatch(text, run[-1][1], start) if run else _OPENING.fullmatch(text, 0, start)
        ):
            break
        run.append((start, end, name))
    return run


def addressed_names(text: str, names: Iterable[str]) -> list[str]:
    """The names that the text clearly speaks to: "max: hi", "hey max", "@max" or "are you there, max?"."""
    text = _plain_mentions(_SHOWN.sub(lambda match: "" if match[0].startswith(">") else match[0], text))
    occurrences = _occurrences(text, names)
    opening = _opening(text, occurrences)
    if opening and not _HELLO.fullmatch(text, 0, opening[0][0]):
        while opening and not _AFTER_ADDRESS.match(text, opening[-1][1]):
            opening.pop()
    return list(
        dict.fromkeys(
            name
            for start, end, name in occurrences
            if (start, end, name) in opening
            or text[start - 1 : start] == "@"
            or (
                text[max(start - 2, 0) : start].rstrip().endswith((",", "，"))
                and _VOCATIVE_END.match(text, end)
            )
        )
    )


def spoken_of(text: str, names: Iterable[str]) -> bool:
    """Whether the text names someone only to talk about them, or only in code, a quotation or an address.

    A name is talked about in mid-sentence, and as a sentence's subject or object.
    """
    names = list(names)
    occurrences = _occurrences(text, names)
    opening = _opening(text, occurrences)
    for start, end, name in occurrences:
        if (start, end, name) in opening:
            if not _AS_SUBJECT.match(text, end):
                return False
        elif not _AS_OBJECT.search(text, 0, start) and (
            _PAUSE.match(text, end) or _PAUSE.match(text[:start][::-1])
        ):
            return False
    shown = _lower(" ".join(_SHOWN.findall(text) + _LINK.findall(text)))
    return bool(occurrences) or any(re.search(rf"\b{re.escape(_lower(name))}\b", shown) for name in names)


def strip_address(text: str, names: Iterable[str]) -> str:
    """The text without the names that open it. A greeting before them stays."""
    if not (opening := _opening(text, _occurrences(text, names))):
        return text
    rest = re.sub(rf"^\s*(?:{_SEPARATOR}|[-–—]+\s)?\s*", "", text[opening[-1][1] :])
    return f"{text[: opening[0][0]].strip(' @,')} {rest}".strip()


def read_mentions(text: str, names: Iterable[str]) -> tuple[dict[str, int], bool, str]:
    """For the reply linker: how strongly each person is named, whether a stranger is, and the bare text."""
    text, names = _plain_mentions(text), list(names)
    occurrences = _occurrences(text, names)
    strengths = {name: NAMED for _, _, name in occurrences}
    named = list(strengths)
    strengths |= dict.fromkeys(addressed_names(text, named), ADDRESSED)
    if opening := _opening(text, occurrences):
        strengths |= {name: ADDRESSED for _, _, name in opening if name.lower() not in COMMON_WORDS}
        return strengths, False, strip_address(text, named)
    if not (first := _FIRST_WORD.match(text)):
        return strengths, False, text
    word, marked = first[2].lower().strip("_`^|."), bool(first[1] or first[3])
    if len(word) < 3 or word in COMMON_WORDS:
        return strengths, False, text
    # People shorten and mistype names.
    lowered = {name.lower().strip("_`^|"): name for name in names}
    close = [low for low in lowered if low.startswith(word) and (marked or len(word) >= max(4, len(low) / 2))]
    if close := close or (get_close_matches(word, lowered, 1, 0.8) if marked else []):
        return (
            {lowered[close[-1]]: NEAR_MISS} | strengths,
            False,
            text[first.end() :].lstrip() if marked else text,
        )
    return strengths, bool(first[1]) or first[3] in (":", "："), text


COMMON_WORDS = frozenset(
    re.findall(
        r"\w+",
        "the and but you yes yeah yep nope not now how what who why well will can this that just also "
        "okay ok hey hello hi thanks sorry help some someone anyone all guys hmm lol btw cool good me i a "
        "it so no try use then sure right note error question",
    )
)
