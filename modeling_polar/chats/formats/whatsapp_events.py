"""WhatsApp's events that are written like speech. A doubtful line stays its speaker's message.

iOS puts an event under a name, with a mark before the text, but speech may start with that mark too.
On Android, an event with a colon in it looks like a message from somebody with a very long name.
"""

import re
from collections import Counter
from collections.abc import Collection

from ..message import Message, make_event
from ..placeholders import is_placeholder

MARK = "\u200e"

_LONGEST = 400
_MARKS = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069]")
# Events about nobody in particular, matched at their start.
_NOTICE = re.compile(
    r"Messages (?:and calls|to this|you send to this).{0,40}end-to-end|Your security code with"
    r"|(?:Missed |Silenced )?(?:group )?(?:voice|video|group) call(?:$|[.,] )|Disappearing messages were"
    r"|You(?:'|’)re (?:now|no longer) an admin|You (?:un)?blocked this"
    r"|This (?:chat|group|business) (?:is|was|has|uses)"
    r"|You (?:were|have been) (?:added|removed)|Welcome to the community|The message timer was"
    r"|Nachrichten (?:und Anrufe|an diese).{0,40}Ende-zu-Ende"
    r"|(?:Verpasster )?(?:Sprach|Video)anruf(?:$|[.,] )"
    r"|Los mensajes y las llamadas|(?:Video)?llamada(?: de voz)?(?: perdida)?(?:$|[.,] )|Cambió tu código de"
    r"|Les messages et les appels|Appel (?:vocal|vidéo)(?: manqué)?(?:$|[.,] )|[DT]ein\w? Sicherheitsnummer"
    r"|As mensagens e (?:as )?(?:chamadas|ligações)"
    r"|(?:Chamada|Ligação) de (?:voz|vídeo)(?: perdida)?(?:$|[.,] )"
    r"|I messaggi e le chiamate|Berichten en (?:oproepen|gesprekken)|Сообщения и звонки защищены"
    r"|Mesajlar ve aramalar|Pesan dan panggilan|(?:消息|訊息)[和與及]通[话話]|メッセージと通話は",
    re.IGNORECASE,
)
# What follows the name of the one who acts, in events that nobody would mistake for speech.
_DEED = re.compile(
    r"(?:^|\s)(?:added you(?:$| to (?:a|the|this) (?:group|community))|removed you$|pinned a message"
    r"|created (?:th(?:is|e) )?(?:group|community)(?:$|\s?[\"“:])"
    r"|joined (?:a group )?(?:using|via|from) (?:th|an? |your|inv)"
    r"|(?:changed|deleted|removed|reset) (?:this group['’]s|the (?:group|community)(?:['’]s)?) "
    r"(?:icon|description|name|settings|invite|subject)|changed the (?:subject (?:from|to)|settings so)"
    r"|(?:added|removed) (?:th(?:is|e) )?group(?:$| [\"“]| (?:to|from) the community)"
    r"|changed (?:their phone number|to \+)|turned (?:on|off) (?:disappearing messages|admin approval)"
    r"|(?:is a (?:new )?contact|requested to join|started a (?:video |voice )?call)(?:\.|$)"
    r"|ha(?:s?t) (?:dich .{0,60}?(?:hinzugefügt|entfernt)"
    r"|d\w\w Gruppe\w* .{0,80}?(?:erstellt|geändert|verlassen|gelöscht)"
    r"|d\w\w Betreff)|ist (?:über|mit).{0,60} beigetreten"
    r"|te (?:añadió|agregó|eliminó)(?:$|\.| a)|cre(?:ó|aste) (?:el|este) grupo|salió del grupo"
    r"|se unió (?:usando|con|desde)"
    r"|(?:cambió|eliminó|cambiaste) (?:el|la) (?:asunto|[íi]cono|descripción|nombre|imagen|foto) de"
    r"|vous a ajouté|a(?:vez)? créé (?:le|ce) groupe"
    r"|a (?:changé|modifié|supprimé) l.{3,14} d(?:e ce|u) groupe"
    r"|adicionou você|criou (?:o|este) grupo|entrou usando o link|(?:mudou|apagou) [ao] \w+ d(?:o|este) grupo"
    r"|ti ha aggiunt[oa]|ha creato (?:il|questo) gruppo|heeft (?:u|je) toegevoegd|heeft de groep"
    r"|добавил\S* вас|создал\S* группу|menambahkan Anda|sizi ekledi)"
)
# Events that are plain sentences, and count only when all who are named in them are people.
_MOVE = re.compile(
    r"(?P<actor>.{1,80}?) (?:left|was (?:added|removed)|salió|saiu|est partie?|ha abbandonato"
    r"|(?:added|removed|añadió a|eliminó a|a ajouté|a retiré|adicionou|removeu|ha aggiunto|ha rimosso) "
    r"(?P<others>.+?)"
    r"|ha(?:s?t) (?P<more>.+) (?:hinzugefügt|entfernt))\.?"
)
_YOU = ("You", "you", "Du", "Tú", "Vous", "Você")
_LIST = re.compile(r", (?:and )?| (?:and|und|y|et|e) ")
_SPOKEN = re.compile(r"[,?!，？！]|\b(?:I|we|me|my|here)\b", re.IGNORECASE)


def mark_events(messages: list[Message], is_ios: bool) -> None:
    """Take the speaker from each message that is an event."""
    counts = Counter(message["speaker"] for message in messages if message["speaker"])
    people = {name.lstrip("~ ") for name in counts}
    group = _group_name(messages) if is_ios and len(counts) > 2 else None
    for message in messages:
        if not (speaker := message["speaker"]):
            continue
        text = message["text"]
        if is_ios and text.startswith(MARK):
            if speaker == group or _is_event(text, speaker, people):
                make_event(message, text)
        elif is_ios and (after := text[:100].partition(f": {MARK}")[2]) and _is_worded_as_event(after):
            make_event(message, text.partition(f": {MARK}")[2])  # The group's name has a colon in it.
        elif _is_sentence(speaker, counts):
            make_event(message, f"{speaker}: {text}")


def _plain(text: str) -> str:
    return " ".join(_MARKS.sub("", text[:_LONGEST]).split())


def _is_worded_as_event(text: str) -> bool:
    text = _plain(text)
    deed = _DEED.search(text)
    return bool(
        _NOTICE.match(text) or (deed and not _SPOKEN.search(text[: deed.start()]) and text[-1] != "?")
    )


def _group_name(messages: list[Message]) -> str | None:
    """The first name in a group's export, if all its lines are marked and one is clearly an event."""
    first = next(message["speaker"] for message in messages if message["speaker"])
    texts = [message["text"] for message in messages if message["speaker"] == first]
    is_silent = all(text.startswith(MARK) and not text.startswith(f"{MARK}{first} ") for text in texts)
    is_silent &= not any(map(is_placeholder, texts))
    return first if is_silent and any(map(_is_worded_as_event, texts)) else None


def _is_event(marked: str, speaker: str, people: Collection[str]) -> bool:
    if is_placeholder(marked):
        return False
    text, own = _plain(marked).lstrip("~ "), speaker.lstrip("~ ")
    if move := _MOVE.fullmatch(text):
        others = [name.lstrip("~ ") for name in _LIST.split(move["others"] or move["more"] or own)]
        are_people = all(name in people or name in _YOU or not name[:1].islower() for name in others)
        if are_people and (
            move["actor"] in people or move["actor"] in _YOU or others == [move["others"]] == [own]
        ):
            return True
    # In any language, an event stands under the name of the one it tells of.
    tells_of_speaker = text.startswith(f"{own} ") and not _SPOKEN.search(text)
    return tells_of_speaker or _is_worded_as_event(text)


def _is_sentence(name: str, counts: Counter[str]) -> bool:
    """Whether a speaker's name is the start of an event: known words, or a person and a long clause."""
    words = name.split()
    if len(words) < 3:
        return False
    if _NOTICE.match(name) or _DEED.search(name):
        return True
    starts_with_person = any(" ".join(words[:length]) in counts for length in range(1, len(words) - 4))
    return counts[name] == 1 and starts_with_person and sum(word.islower() for word in words) > 3
