"""Made-up analyses for the views' tests."""

from typing import Any

Json = dict[str, Any]

HOSTILE = '</script><script>window.ran=1</script><img src=x onerror="window.ran=1"> {{ 7*7 }} [red]x :smile:'
CONTROLS = "\x1b[2J\x9b\x07\r\u202eabc\ud83d"
CONTROLS_SHOWN = r"\x1b[2J\x9b\x07\r\u202eabc\ud83d"


def said(id: int, speaker: str, text: str, parent: Json | None = None, **fields: Any) -> Json:
    """A message that answers `parent`, or opens a thread."""
    return {
        "id": str(id),
        "speaker": speaker,
        "text": text,
        "timestamp": f"2031-03-04T09:{10 + id % 50}:00",
        "kind": "message",
        "reply_to": parent and parent["id"],
        "reply_score": 0.93,
        "reply_source": "model",
        "addressee": parent["speaker"] if parent and parent["speaker"] != speaker else None,
        "addressee_score": 0.95,
        "thread": parent["thread"] if parent else str(id),
        "frames": [],
        **fields,
    }


def span(message: Json, words: str, **fields: Any) -> Json:
    """The first occurrence of `words` in `message`, as an argument without its role."""
    start = message["text"].index(words)
    place = {"message": message["id"], "start": start, "end": start + len(words)}
    return {"text": words, **place, "score": 0.97, **fields}


def omitted(speaker: str) -> Json:
    return {"text": None, "start": None, "end": None, "message": None, "speaker": speaker, "score": 0.9}


def framed(message: Json, predicate: str, **roles: str | Json) -> Json:
    """Add a frame to `message`. A plain string is an argument in the message itself."""
    arguments = [
        {"role": role.replace("_", "-"), **(span(message, value) if isinstance(value, str) else value)}
        for role, value in roles.items()
    ]
    place = span(message, predicate)
    head = {name: place[name] for name in ("text", "start", "end")}
    message["frames"].append({"predicate": head, "arguments": arguments})
    return message


def team_chat() -> list[Json]:
    """Three interleaved threads, with arguments in earlier turns, doubts, and Chinese."""
    build = said(0, "ana", "🔥🔥 The nightly build failed again")
    framed(build, "failed", ARG1="The nightly build", TMP="again")
    lunch = said(1, "cy", "Who wants dumplings at noon?")
    framed(lunch, "wants", ARG0="Who", ARG1="dumplings", TMP="at noon")
    fix = said(2, "bo", "Already fixed this morning", build)
    framed(fix, "fixed", ARG0=omitted("bo"), ARG1=span(build, "The nightly build"), TMP="this morning")
    joined = said(3, "", "mei joined", kind="system") | {"speaker": None}
    busy = said(4, "dev", "Well, I can't come today", lunch)
    framed(busy, "come", DIS="Well", ARG0=span(busy, "I", speaker="dev"), MOD="ca", NEG="n't", TMP="today")
    film = said(5, "mei", "你看过《小城之春》吗？", language="zh")
    ask = said(6, "cy", "Is it the same error as last week?", build, reply_score=0.41, addressee_score=0.5)
    framed(ask, "Is", ARG0="it", ARG1=span(ask, "the same error as last week", score=0.44))
    seen = said(7, "ana", "看过，但是我不太喜欢", film, language="zh")
    framed(seen, "喜欢", ARG0=span(seen, "我", speaker="ana"), ARG1=span(film, "小城之春"))
    log = said(8, "bo", "No, the disk was full", ask, left_out=["the last 480 lines"])
    framed(log, "was", ARG0="the disk", ARG1="full")
    log |= {"for_bot": 1.0, "for_bot_reason": "reply"}
    return [build, lunch, fix, joined, busy, film, ask, seen, log]


def long_chat(length: int) -> list[Json]:
    """Sixty people in threads of ten messages, three threads at a time."""
    chat: list[Json] = []
    for number in range(length):
        parent = chat[number - 3] if number % 30 >= 3 else None
        text = f"I moved ticket {number} " + "further along the board " * (number % 7)
        message = said(number, f"user{number * 7 % 60}", text, parent)
        chat.append(framed(message, "moved", ARG0="I", ARG1=span(parent or message, "ticket")))
    return chat


def acted(id: int, speaker: str, act: str, text: str, parent: Json | None = None, **fields: Any) -> Json:
    return said(id, speaker, text, parent, **{"act": act, "act_score": 0.9, **fields})


def club_chat() -> list[Json]:
    """An open question with a reminder, an answered one, a kept promise and one that is not, and a bot."""
    key = acted(0, "Zoë", "question", "who\u2019s got the café key")
    drill = acted(1, "bo", "request", "Please return the drill by Friday")
    framed(drill, "return", ARG1="the drill", TMP="by Friday")
    will = acted(2, "cy", "offer", "Will do", drill, resolved_text="Will do [return the drill]")
    arguments = [{"role": "ARG0", **omitted("cy")}, *drill["frames"][0]["arguments"]]
    will["implied_frames"] = [{"predicate": span(drill, "return"), "arguments": arguments}]
    same = acted(3, "bo", "statement", "same here", key)
    build = acted(
        4, "github", "statement", "1 new commit (https://example.org/a_(b)?c=1). javascript:alert(1)"
    )
    again = acted(5, "Zoë", "question", "anyone?", key)
    cake = acted(6, "Zoë", "offer", "I'll bake a cake", act_score=0.55)
    done = acted(7, "Zoë", "statement", "it's in the fridge", cake, timestamp="2031-03-04T12:00:00")
    return [key, drill, will, same, build, again, cake, done]
