"""The chat file that Zoom saves with a meeting or a recording."""

import re

from ..message import Message, make_event
from ..source import Source
from ..stamps import DATE, DAY_PART
from .blocks import Opening, read_blocks
from .quotes import Quotes

_STAMP = rf"((?:{DATE} )?\d{{1,2}}:\d\d:\d\d(?:\s{DAY_PART})?)"
_SAVED = re.compile(rf"{_STAMP}\s{{1,4}}From\s{{1,4}}([^:]{{1,200}}):")
_RECORDED = re.compile(rf"{_STAMP} ?\t([^\t:]{{1,100}})(?::?\t|: |:$)")
_ROUTE = re.compile(r"(.+)\s[Tt]o\s(.+)")
# "De Ana" may be a name, so in other languages a header must also name a recipient.
_TRANSLATED = re.compile(
    rf"{_STAMP}\s{{1,4}}(?:Von|De|Da|Van|从)\s{{1,4}}([^:]{{1,100}})\s(?:an|à|para|a|aan|到)\s([^:]{{1,100}}):"
)
_PRIVATE = re.compile(
    r"\((?:direct message|privately|direktnachricht|privat|mensaje directo|message direct|mensagem direta)\)",
    re.IGNORECASE,
)

# Each sender's own program words its replies and reactions, so one file may mix languages.
_QUOTE = r"[\"“„«「]\s?(.{0,200}?)\s?[\"”“»」]"
_REPLY = re.compile(
    r"(?:Replying to|Antwort(?:en)? auf|Respond(?:iendo|er|endo) a|(?:En r|R)épon(?:dre|se) à"
    r"|(?:In r|R)ispo(?:sta|ndendo) a|Antwoord(?:en)? op|Ответ на|(?:正在)?回[复覆]|(?=.{1,200}に返信))"
    rf"\s?{_QUOTE}(?:\s?に返信(?:しています|中)?)?\s?[:：]?(?:\n\s*+|$)",
    re.DOTALL,
)
_EMOJI = r"(?:[^\w\s\x00-\x7f]\S{0,15}|[\d#*]\ufe0f?\u20e3)"
_REACTION = re.compile(
    r"(?:Reacted to|Hat auf|(?:Se ha r|Ha r|R)eaccion(?:ado|ó) a|A réagi à|Reagiu a|Ha reagito a"
    rf"|Heeft gereageerd op)\s{_QUOTE}\s\w{{1,6}}\s{_EMOJI}(?: reagiert\.?)?"
    rf"|Removed an? \S{{1,16}} (?:reaction )?from {_QUOTE}",
    re.DOTALL,
)


def parse_line(line: str) -> Opening | None:
    """The message that starts on this line, if one does. A direct message mentions its recipient."""
    if header := _SAVED.match(line):
        route = _ROUTE.match(header[2])
        speaker, recipient = route.groups() if route else (header[2], "")
    elif header := _TRANSLATED.match(line):
        speaker, recipient = header[2], header[3]
    elif header := _RECORDED.match(line):
        speaker, recipient = header[2], ""
    else:
        return None
    mentions = (_PRIVATE.sub("", recipient).strip(),) if _PRIVATE.search(recipient) else ()
    return Opening(header[1], speaker, line[header.end() :], mentions)


def read(source: Source) -> list[Message]:
    """Read a chat. Zoom indents the lines of a message with a tab. A reaction is an event."""
    messages = read_blocks(source, parse_line, indent="\t")
    quotes = Quotes()
    for message in messages:
        text = message["text"]
        if message["speaker"] and _REACTION.fullmatch(text):
            make_event(message, f"{message['speaker']}: {text}")
        elif reply := _REPLY.match(text):
            message["reply_to"], message["text"] = quotes.find(reply[1]), text[reply.end() :]
        quotes.add(message)
    quotes.report(source.name)
    return messages
