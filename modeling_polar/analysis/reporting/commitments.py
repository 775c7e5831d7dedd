"""Who took on what, for whom and by when, and whether they have reported it done."""

import re
from collections.abc import Sequence

from .posts import Post
from .types import Commitment

# Sooner than this, and with nobody between, a message is the rest of the promise.
_PAUSE_SECONDS = 120
_FINISHED = re.compile(
    r"\b(?:done|sent|fixed|pushed|merged|booked|paid|ordered|finished|sorted|listo|hecho|fait|erledigt|fatto"
    r"|feito|готово)\b|好了|搞定|已|[✅✔]",
    re.IGNORECASE,
)
_UNFINISHED = re.compile(
    r"\b(?:not|cannot|\w+n['\u2019]t|cant|didnt|havent|still|yet|sorry|forgot|will|\w+['\u2019]ll"
    r"|going to|working on|todavía|aún|pas encore|noch nicht|ainda|non ancora)\b|还没|还在|忘了|まだ",
    re.IGNORECASE,
)


def commitments_of(posts: Sequence[Post]) -> list[Commitment]:
    kept: dict[Post, Post] = {}
    for post in posts:
        if promise := _kept_by(post):
            kept.setdefault(promise, post)
    return [
        {
            "id": post.id,
            "channel": post.channel,
            "speaker": post.speaker,
            "to": _promised_to(post),
            "text": post.analysis.get("resolved_text") or post.text,
            "when": _when(post),
            "done": kept[post].id if post in kept else None,
            "score": round(post.act_score, 4),
        }
        for post in posts
        if post.act == "offer"
    ]


def _promised_to(promise: Post) -> str | None:
    parent = promise.parent
    asker = parent.speaker if parent and parent.asks and parent.speaker != promise.speaker else None
    return promise.analysis.get("addressee") or asker


def _when(promise: Post) -> str | None:
    """The words of its first time argument, or of the one that it takes over from a request."""
    frames = [*(promise.analysis.get("frames") or ()), *(promise.analysis.get("implied_frames") or ())]
    arguments = (argument for frame in frames for argument in frame.get("arguments") or ())
    times = (argument.get("text") for argument in arguments if argument["role"].endswith("TMP"))
    return next(filter(None, times), None)


def _kept_by(news: Post) -> Post | None:
    """The promise of its speaker's that `news` reports as kept."""
    if news.act not in ("statement", "answer") or _UNFINISHED.search(news.text):
        return None
    own = (post for post in news.ancestors() if post.speaker == news.speaker and post.act == "offer")
    promise = next(own, None)
    if promise is None or _FINISHED.search(news.text):
        return promise
    seconds = news.seconds_since(promise)
    paused = promise.later is not news if seconds is None else seconds >= _PAUSE_SECONDS
    return promise if paused and news.parent is promise else None
