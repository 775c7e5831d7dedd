"""Features of each message paired with each earlier one in its window. None looks at a later message.

Shapes: N messages; W + 1 candidates, where candidate `d` lies `d` messages back and candidate 0 is the
message itself, standing for a new thread.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .reply_cues import BY_BOT, DETAILS, MAX_WORDS, NAMES_BOT, TRAITS, Cues
from .text_mentions import ADDRESSED

PAIR_FEATURES = 62
MESSAGE_FEATURES = TRAITS + 3
# A linker with a third pass has these after the others.
PAIR_DETAILS = 25
MESSAGE_DETAILS = DETAILS
_MAX_MENTIONS = 3
_DAY = 24 * 60


def reply_features(
    cues: Sequence[Cues], window: int, first: int = 0, *, details: bool = False
) -> dict[str, NDArray[np.generic]]:
    """The inputs of `ReplyLinker` for `cues[first:]`, whose candidates reach back before `first`.

    Returns `pair_features` (N, W + 1, PAIR_FEATURES), `candidate_speakers` (N, W + 1) with 0 for no
    message, and `message_features` for all of `cues`.
    """
    numbers: dict[str, int] = {}
    speakers = np.array([numbers.setdefault(cue.speaker, len(numbers) + 1) for cue in cues])
    named, strength = np.full((len(cues), _MAX_MENTIONS), -1), np.zeros((len(cues), _MAX_MENTIONS), int)
    words, stems = np.zeros((2, len(cues), MAX_WORDS), np.int32)
    for index, cue in enumerate(cues):
        for slot, (name, level) in enumerate(
            sorted(cue.mentions.items(), key=lambda m: -m[1])[:_MAX_MENTIONS]
        ):
            named[index, slot], strength[index, slot] = numbers.setdefault(name, len(numbers) + 1), level
        words[index, : len(cue.words)], stems[index, : len(cue.stems)] = cue.words, cue.stems
    seconds = np.array([np.nan if cue.second is None else cue.second for cue in cues], float)

    back = np.arange(window + 1)
    place = np.arange(first, len(cues))[:, None] - back
    real = place >= 0
    place = place.clip(0)
    who = speakers[place] * real
    columns = [
        back == 0,
        back == 1,
        back == 2,
        np.log1p(back) / 3,
        *_time(seconds[place] // 60, real),
        *_people(who, np.where(real[:, :, None], named[place], -1), strength[place] * real[:, :, None]),
        *_overlap(words[place] * real[:, :, None]),
    ]
    if details:
        bot = np.array([[cue.details[BY_BOT], cue.details[NAMES_BOT]] for cue in cues], bool)[place]
        columns += [
            *_rhythm(seconds[place], real),
            *_company(who, bot[..., 0] & real, bot[..., 1] & real),
            *_overlap(stems[place] * real[:, :, None]),
        ]
    pairs = np.empty((PAIR_FEATURES + details * PAIR_DETAILS, *place.shape), np.float32)
    for plane, column in zip(pairs, columns, strict=True):
        plane[:] = column
    own = [
        [
            *cue.traits,
            cue.stranger,
            bool(cue.mentions),
            ADDRESSED in cue.mentions.values(),
            *cue.details * details,
        ]
        for cue in cues
    ]
    return {
        "pair_features": np.ascontiguousarray((pairs * real).transpose(1, 2, 0)),
        "candidate_speakers": who,
        "message_features": np.array(own, np.float32),
    }


def _since(flags: NDArray[np.bool_]) -> NDArray[np.int64]:
    """For each candidate, how many flagged messages lie strictly between it and the message."""
    between = flags.copy()
    between[:, 0] = False
    return between.cumsum(1) - between


def _time(minutes: NDArray[np.float64], real: NDArray[np.bool_]) -> list[NDArray[np.generic]]:
    gap = minutes[:, :1] - minutes
    # A clock without a date starts again at midnight, or at noon if it has twelve hours.
    gap = np.where((gap < -60) & (minutes < _DAY), gap % (_DAY / 2), gap)
    known = ~np.isnan(gap) & real
    gap = np.where(known, gap, 0).clip(0, _DAY / 8)
    scaled = np.log1p(gap) / 3
    pace = gap[:, :11].max(1, keepdims=True) / np.maximum(known[:, 1:11].sum(1, keepdims=True), 1)
    return [
        known,
        scaled,
        known & (gap == 0),
        known & (gap <= 1),
        known & (gap <= 5),
        scaled[:, 1:2],
        np.log1p(pace),
        np.log1p(gap / (pace + 0.2)) / 3,
    ]


def _rhythm(seconds: NDArray[np.float64], real: NDArray[np.bool_]) -> list[ArrayLike]:
    """Time from seconds to months, and the silences around each candidate."""
    gap = seconds[:, :1] - seconds
    gap = np.where((gap < -3600) & (seconds < 60 * _DAY), gap % (30 * _DAY), gap)
    known = ~np.isnan(gap) & real
    gap = np.where(known, gap, 0).clip(0)
    timed = known & np.roll(known, -1, 1)
    timed[:, -1] = False
    before = np.log1p((np.roll(gap, -1, 1) - gap).clip(0)) * timed / 5  # the silence before each candidate
    longest = np.maximum.accumulate(np.roll(before, 1, 1), 1)  # the longest one since
    usual = before.sum(1, keepdims=True) / np.maximum(timed.sum(1, keepdims=True), 1)
    exact = (known & (gap % 60 > 0)).any(1, keepdims=True)
    return [
        np.log1p(gap) / 5,
        *(known * np.exp(-gap / scale) for scale in (3, 20, 1200, 4 * 3600, 2 * 86_400)),
        before,
        before[:, :1],
        longest,
        usual,
        exact,
    ]


def _company(
    who: NDArray[np.int64], by_bot: NDArray[np.bool_], names_bot: NDArray[np.bool_]
) -> list[ArrayLike]:
    """How many people are here, how long they have talked, and how they have dealt with the bot."""
    real = who > 0
    people = (np.diff(np.sort(who, 1), prepend=0) > 0).sum(1, keepdims=True)
    mine, count = (who == who[:, :1]) & real, real.sum(1, keepdims=True)
    answered = np.roll(by_bot, 1, 1) & ~by_bot & real  # the bot spoke next
    answered[:, :2] = False
    return [
        people <= 2,
        people == 3,
        1 / count,
        np.log1p(count) / 4,
        by_bot.sum(1, keepdims=True) / count,
        np.log1p(_since(by_bot)) / 2,
        answered,
        (answered & mine).sum(1, keepdims=True) / mine.sum(1, keepdims=True),
        (answered & ~names_bot).sum(1, keepdims=True) / np.maximum(answered.sum(1, keepdims=True), 1),
        _since(who != np.roll(who, -1, 1)) / np.maximum(np.arange(who.shape[1]), 1),
    ]


def _people(who: NDArray[np.int64], named: NDArray[np.int64], strength: NDArray[np.int64]) -> list[ArrayLike]:
    """Who wrote and who named whom. "I" is the message's speaker, and "they" are the candidate's."""
    rows, count = np.arange(len(who))[:, None], who.shape[1]
    real, earlier = who > 0, np.arange(count) > 0
    same = (who[:, :, None] == who[:, None]) & real[:, None] & earlier  # [n, d, e]: d's speaker wrote e
    level = np.zeros(same.shape, np.int8)  # [n, d, e]: how strongly e names d's speaker
    for slot in range(named.shape[2]):
        level += (who[:, :, None] == named[:, None, :, slot]) * strength[:, None, :, slot].astype(np.int8)
    names = (level > 0) & earlier
    later = np.tri(count, k=-1, dtype=bool)  # [d, e]: e is more recent than d

    mine, names_me = same[:, 0], names[:, 0]
    i_name, they_name = level[:, :, 0], level[:, 0]
    theirs_since = (same & later).sum(2)
    to_me, to_them = same & names_me[:, None], names & mine[:, None]
    target = np.where(strength[:, :, 0] > 0, named[:, :, 0], 0)  # whom each message names most clearly

    def latest(flags: NDArray[np.bool_]) -> tuple[NDArray[np.bool_], NDArray[np.int64]]:
        return np.asarray(flags.any(-1)), flags.argmax(-1)

    def nearness(flags: NDArray[np.bool_]) -> NDArray[np.float64]:
        found, distance = latest(flags)
        return found * (1 - np.log1p(distance) / 4.5)

    spoke, my_last = latest(mine[:, None])
    aimed, their_aim = latest(same & (target > 0)[:, None])
    my_partner = aimed[:, :1] * target[rows, their_aim[:, :1]]
    their_partner = aimed * target[rows, their_aim]
    heads = real & earlier & (theirs_since == 0)
    addressed = (i_name > 0) & real & earlier
    return [
        mine,
        mine & (_since(mine) == 0),
        np.log1p(_since(mine)) / 2,
        _since(mine) == 0,
        theirs_since == 0,
        theirs_since == 1,
        np.log1p(theirs_since) / 2,
        np.log1p(same.sum(2)) / 3,
        ~(same & later.T).any(2),
        spoke,
        nearness(mine[:, None]),
        np.log1p(mine.sum(1, keepdims=True)) / 3,
        spoke & (np.arange(count) == my_last - 1),
        spoke & (np.arange(count) == my_last + 1),
        *(i_name == kind for kind in (1, 2, 3)),
        *(they_name == kind for kind in (1, 2, 3)),
        addressed.any(1, keepdims=True),
        np.log1p(_since(addressed)) / 2,
        np.log1p(_since(names_me)) / 2,
        nearness(names_me[:, None]),
        (names_me & (_since(mine) == 0)).any(1, keepdims=True),
        (target > 0) & (they_name == 0),
        (target > 0) & (target == target[:, :1]) & earlier,
        nearness(to_me),
        nearness(to_them),
        np.log1p(to_me.sum(2) + to_them.sum(2)) / 2,
        (to_me & later).any(2),
        (to_them & later).any(2),
        (to_me & later.T).any(2),
        (names & later).any(2),
        nearness(names),
        my_partner == who,
        my_partner > 0,
        (my_partner > 0) & (my_partner == target),
        their_partner == who[:, :1],
        (their_partner > 0) & (their_partner != who[:, :1]),
        (their_partner > 0) & (their_partner == target[:, :1]),
        np.log1p(_since(heads)) / 2,
        np.log1p(heads[:, :11].sum(1, keepdims=True)) / 2,
        np.log1p(heads.sum(1, keepdims=True)) / 3,
        (target > 0).sum(1, keepdims=True) / real.sum(1, keepdims=True),
        (who == np.roll(who, -1, 1)) & real,
    ]


def _overlap(words: NDArray[np.int32]) -> list[NDArray[np.generic]]:
    """Shared words, counting more the fewer messages of the window have them."""
    own = words[:, :1]
    shared = np.zeros(words.shape, bool)  # [n, d, w]: candidate d has the message's word w
    for slot in range(int((words > 0).sum(2).max())):
        shared |= own == words[:, :, slot : slot + 1]
    shared &= own > 0
    shared[:, 0] = False
    rarity = (shared / np.maximum(shared.sum(1, keepdims=True), 1)).sum(2)
    return [
        np.log1p(shared.sum(2)),
        np.log1p(rarity),
        shared.sum(2) / np.maximum((own > 0).sum(2), 1),
        np.log1p(rarity.max(1, keepdims=True)),
    ]
