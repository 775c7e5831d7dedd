"""IRC logs as irssi, WeeChat, HexChat, mIRC, ZNC and public archives write them: a message a line."""

import re
from datetime import date
from itertools import islice

from ..errors import warn_once
from ..message import Message, new_message
from ..source import Source
from ..stamps import DATE, parse_stamp
from . import dircproxy

_CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:\.\d{1,6})?)?(?: ?[AaPp][Mm]\b|Z| ?[+-]\d\d:?\d\d)?"
_PREFIX = re.compile(
    rf"(?:(?P<channel>[^\s<\[]{{1,64}}) (?=\d{{4}}-\d\d-\d\d [\[=]))?"
    rf"[\[(]?(?:(?P<day>{DATE})[\]T, ]{{1,3}}|"
    r"(?P<month_day>[A-Z][a-z]{2} [ \d]?\d|[ \d]?\d [A-Z][a-z]{2})(?: (?P<year>\d{4}))? )?"
    rf"(?:\[?(?P<clock>{_CLOCK})[\])]?)?"
)
_MODES = "@+%~&"
_SPEECH = re.compile(
    rf"<[ {_MODES}]?(?P<nick>[^\s<>-][^<>]{{0,63}})>(?=\s|$)"
    r"|-(?P<notice>[^\s:/!.-][^\s:/.]{0,63})(?<!Serv)(?:[:/][@+]?#\S{1,64})?- "
    r"|\((?P<aside>[^\s/]{1,64})/#\S{1,64}\) "
)
_ACTION = re.compile(r"\*(?:[ \t]{1,4}|(?=\S{1,64} ?\t))(\S+)")
_COLUMNS = re.compile(r"\t([^\s:]{1,64})\t")
_EVENT = re.compile(r"={3}|-!-|\*{3,4}|<?-{2,3}>?|=!=|Session (?=\w{4,5}:)|-\S{1,64}-(?=\s)")
_FORMATTING = re.compile(
    r"\x03(?:\d\d?(?:,\d\d?)?)?|\x04(?:[\da-fA-F]{6}(?:,[\da-fA-F]{6})?)?|[\x02\x0f\x11\x16\x1d-\x1f]"
)
_CTCP_ACTION = re.compile(r"\s?\x01ACTION ([^\x01]*)\x01?")
# mIRC and HexChat put a star before events as well as actions, so events are told by their exact wording.
_STARRED_EVENT = re.compile(
    r"\S+ (?:\(\S{1,200}@\S{1,200}\) |(?:\(\S{1,200}\) )?"
    r"(?:has (?:joined|left|quit)(?: [#&(]| IRC|$)|Quit \()"
    r"|is now known as \S+$|sets modes?:? [+\[-]|was kicked (?:by \S+|from #\S+(?: by \S+)?)(?: \(|$)"
    r"|has kicked \S+ from [#&]|changes topic to '|has changed the topic to:"
    r"|(?:gives|removes) (?:voice|channel (?:half-)?operator status"
    r"|channel (?:owner|admin)\w*(?: status)?) (?:to|from) \S+$"
    r"|(?:sets|removes) (?:ban|quiet|exempt|invite(?: exempt)?) on \S+[!@:]\S+$"
    r"|sets channel (?:keyword|limit) to \S+$|removes (?:channel keyword|user limit)$|is already in use)"
    r"|Now talking (?:in|on) [#&]|Topic (?:is '|for [#&])|Set by \S+ on |Channel [#&]|Users on [#&]"
    r"|Cannot join [#&]"
    r"|You(?: are| have| were|'re|'ve) |Disconnected\b|Connect(?:ed\.|ing to |ion (?:failed|complete))"
    r"|Looking up "
    r"|(?:Attempting to rejoin|Rejoined) channel |Received a CTCP |Retrieving [#&]|Loaded log from "
    r"|No ping reply "
    r"|Capabilities \w+: |DCC (?:CHAT|SEND|RECV) |[#&]|[*-]+ "
)
# Logs with these marks keep the star for actions.
_OWN_EVENT_MARK = re.compile(r"\s*+(?:-!-|={3}|\*{3} |<--|-->)| {2}\* ")
_HOST = re.compile(r"\S+ \(\S{1,200}@\S{1,200}\) ")
_SAMPLE_LINES = 5000
_NEW_DAY = re.compile(
    r"(?:--- (?:Log opened|Day changed)|\*{4} BEGIN LOGGING AT|Session (?:Start|Time):) (.{1,40})$"
)


def is_speech(line: str) -> bool:
    """Whether somebody speaks on this line in a way that only IRC logs write."""
    prefix, body = _split(_clean(line))
    if speech := _SPEECH.match(body.lstrip()):
        nick, text = speech["nick"], body[speech.end() :].strip()
        return bool(prefix["clock"] or (nick and " " not in nick and text))
    return bool(
        prefix["clock"] and (_ACTION.match(body.lstrip()) or (prefix["day"] and _COLUMNS.match(body)))
    )


def read(source: Source) -> list[Message]:
    """Read a log. Every line that is not blank is kept, with its zero-based number as its id."""
    messages, unknown = [], []
    today: date | None = None
    sample = (_split(_clean(line))[1] for _, line in islice(source.filled_lines(), _SAMPLE_LINES))
    starred_event = _HOST if any(map(_OWN_EVENT_MARK.match, sample)) else _STARRED_EVENT
    for index, written in source.filled_lines():
        line = _clean(written)
        prefix, body = _split(line)
        today = _day_announced(line) or today
        if not (parts := _parse_body(body, bool(prefix["clock"]), starred_event)):
            unknown.append(f"line {index + 1}")
        speaker, text = parts or (None, body)
        timestamp = source.times.read(_stamp(prefix, today))
        messages.append(
            new_message(
                source.place(index),
                str(index),
                speaker,
                text.strip(" \t"),
                timestamp,
                channel=prefix["channel"],
            )
        )
    warn_once(source.name, "lines in no known IRC layout are kept as system messages", unknown)
    return messages


def _clean(line: str) -> str:
    """A line without the codes for colour, bold and the like."""
    return dircproxy.in_common_layout(_FORMATTING.sub("", line))


def _split(line: str) -> tuple[dict[str, str | None], str]:
    """The channel, date and time that start a line, and the rest."""
    prefix = _PREFIX.match(line)
    assert prefix is not None, "every part of the prefix is optional"
    return prefix.groupdict(), line[prefix.end() :] if prefix["clock"] or prefix["day"] else line


def _parse_body(body: str, stamped: bool, starred_event: re.Pattern[str]) -> tuple[str | None, str] | None:
    """The speaker, which an event lacks, and the text."""
    bare = body.lstrip(" \t")
    if speech := _SPEECH.match(bare):
        # Some archives put a space after each "]" in a nick, though nicks hold none.
        nick = (speech["nick"] or speech["notice"] or speech["aside"]).replace("] ", "]")
        raw_action = _CTCP_ACTION.fullmatch(bare, speech.end())
        return nick.strip(), raw_action[1] if raw_action else bare[speech.end() :]
    if event := _EVENT.match(bare):
        return None, bare[event.end() :]
    if action := _ACTION.match(bare):
        text = bare[action.end() :].lstrip(" \t")
        if action[1].endswith(":") or starred_event.match(f"{action[1].lstrip(_MODES)} {text}"):
            return None, bare[1:]
        return action[1].lstrip(_MODES), text
    if stamped and (column := _COLUMNS.match(body)):
        return column[1].lstrip(_MODES), body[column.end() :]
    return None


def _day_announced(line: str) -> date | None:
    announced = _NEW_DAY.match(line)
    stamp = parse_stamp(announced[1]) if announced else None
    return stamp.day if stamp and isinstance(stamp.day, date) else None


def _stamp(prefix: dict[str, str | None], today: date | None) -> str | None:
    """A line's time, with the date from the line itself or from the last change of day."""
    if not (clock := prefix["clock"]):
        return None
    if prefix["year"]:
        return f"{prefix['month_day']} {prefix['year']} {clock}"
    if prefix["month_day"] and today:
        new_year = today.month > 1 and "Jan" in prefix["month_day"]
        return f"{prefix['month_day']} {today.year + new_year} {clock}"
    day = prefix["day"] or today
    return f"{day} {clock}" if day else clock
