"""Random changes that make a stretch of one corpus resemble other chats."""

import random
from dataclasses import dataclass

from ...models.reply_cues import ADDRESSES, BY_BOT, HAS_BOT, NAMES_BOT, Cues
from .logs import Log


@dataclass(frozen=True)
class Variations:
    """The share of stretches that each change is made to.

    Args:
        hide_times: it loses its timestamps; as many more run on a slower clock.
        hide_mentions: it loses many of its names, or no longer says who the bot is.
        small_groups: it is cut down to a few of its threads.
        other_rhythms: its gaps are stretched or evened out, and half of the time cut to whole minutes.
        move_threads: its threads are moved against each other, so that they interleave anew.
        silent_bots: it gains a bot that nobody talks to, as most rooms with a bot are most of the time.
    """

    hide_times: float = 0.15
    hide_mentions: float = 0.25
    small_groups: float = 0.25
    other_rhythms: float = 0.0
    move_threads: float = 0.0
    silent_bots: float = 0.0

    def vary(
        self, log: Log, kept: list[int], start: int, rng: random.Random
    ) -> tuple[list[int], list[Cues], int]:
        """The messages to train on in their new order, their cues, and the first whose labels count."""
        linked = log.can_open and all(log.parents[index] or index in log.guesses for index in kept[-3:])
        if rng.random() < self.small_groups and linked:
            kept, start = _few_threads(log, kept, start, rng) or kept, 0
        cues = [log.cues[index] for index in kept]
        if rng.random() < self.move_threads and linked:
            kept = _move_threads(log, kept, rng)
            cues = [
                log.cues[index]._replace(second=cue.second) for index, cue in zip(kept, cues, strict=True)
            ]
        cues = self._hide_names(self._change_times(cues, rng), rng)
        if rng.random() < self.silent_bots and not log.bot:
            cues = [_with(cue, 1, HAS_BOT) for cue in cues]
        return kept, cues, start

    def _change_times(self, cues: list[Cues], rng: random.Random) -> list[Cues]:
        if rng.random() < self.hide_times:
            return [cue._replace(second=None) for cue in cues]
        if rng.random() < self.hide_times:
            slower = rng.choice([2, 4, 8])
            return [cue._replace(second=cue.second and cue.second * slower + 6e7) for cue in cues]
        times = [cue.second for cue in cues if cue.second is not None]
        if rng.random() >= self.other_rhythms or len(times) < len(cues):
            return cues
        power, usual, noise = rng.uniform(0.3, 1.1), 60 * rng.lognormvariate(0, 0.5), rng.uniform(0, 0.8)
        step, clock, changed = rng.choice([1, 60]), 1e9, []
        for cue, before, now in zip(cues, [times[0], *times], times, strict=False):
            clock += usual * (max(now - before, 1) / 60) ** power * rng.lognormvariate(0, noise)
            changed.append(cue._replace(second=clock // step * step))
        return changed

    def _hide_names(self, cues: list[Cues], rng: random.Random) -> list[Cues]:
        if rng.random() >= self.hide_mentions:
            return cues
        if cues[0].details[HAS_BOT]:
            return [_with(cue, 0, HAS_BOT, NAMES_BOT, BY_BOT) for cue in cues]
        share = rng.choice([0.5, 0.8, 1.0])
        return [
            _with(cue, 0, ADDRESSES)._replace(mentions={}, stranger=False) if rng.random() < share else cue
            for cue in cues
        ]


def _with(cue: Cues, value: float, *details: int) -> Cues:
    return cue._replace(details=[value if index in details else old for index, old in enumerate(cue.details)])


def _few_threads(log: Log, kept: list[int], start: int, rng: random.Random) -> list[int]:
    """The messages of a quieter channel: threads of the stretch, of which only one to three run at a time."""
    members: dict[int, list[int]] = {}
    for index in kept:
        members.setdefault(log.threads[index], []).append(index)
    threads = [
        thread
        for thread in members.values()
        if thread[-1] >= start and (log.parents[thread[-1]] or thread[-1] in log.guesses)
    ]
    threads.sort(key=lambda thread: -(rng.random() ** (1 / len(thread))))
    at_once = rng.choice([1, 1, 2, 3])
    chosen: list[list[int]] = []
    for thread in threads:
        if sum(other[0] < thread[-1] and thread[0] < other[-1] for other in chosen) < at_once:
            chosen.append(thread)
    return sorted(index for thread in chosen for index in thread)


def _move_threads(log: Log, kept: list[int], rng: random.Random) -> list[int]:
    """Each thread comes a few messages earlier or later. Within it, the order stays."""
    shifts = {thread: rng.gauss(0, 2.5) for thread in sorted({log.threads[index] for index in kept})}
    places = {index: place + shifts[log.threads[index]] for place, index in enumerate(kept)}
    return sorted(kept, key=places.__getitem__)
