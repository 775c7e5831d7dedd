"""Samples the examples of each pre-training objective from one conversation (Section 3)."""

from collections import Counter
from collections.abc import Sequence
from random import Random

from ...models.modeling_dialogue import IGNORE
from ...models.mpc_inputs import Encoding, Turn

Pointer = tuple[int, int]  # a turn and the one it replies to


def sample_replies(turns: Sequence[Turn], generator: Random, count: int) -> dict[int, list[int]]:
    """RUR: up to `count` turns that reply to another, each with that turn as its gold."""
    replies = [index for index, turn in enumerate(turns) if turn.reply_to >= 0]
    return {index: [turns[index].reply_to] for index in _some(replies, generator, count)}


def sample_speakers(turns: Sequence[Turn], generator: Random, count: int) -> dict[int, list[int]]:
    """ISS: up to `count` turns whose speaker is to be masked, each with all that speaker's earlier turns."""
    earlier = [[j for j in range(i) if turns[j].speaker == turn.speaker] for i, turn in enumerate(turns)]
    return {i: earlier[i] for i in _some([i for i, gold in enumerate(earlier) if gold], generator, count)}


def sample_pointers(
    turns: Sequence[Turn], generator: Random, count: int
) -> list[tuple[Pointer, Pointer, Pointer]]:
    """PCD: up to `count` times two pointers from one speaker to one addressee, and a third that differs."""
    people = {
        (index, turn.reply_to): (turn.speaker, turns[turn.reply_to].speaker)
        for index, turn in enumerate(turns)
        if turn.reply_to >= 0
    }
    if len(set(people.values())) < 2:
        return []
    pairs = [
        (first, second)
        for first in people
        for second in people
        if first != second and people[first] == people[second]
    ]
    return [
        (first, second, generator.choice([other for other in people if people[other] != people[first]]))
        for first, second in generator.sample(pairs, min(count, len(pairs)))
    ]


def shared_turns(turns: Sequence[Turn]) -> list[int]:
    """The turns with two replies or more, earliest first."""
    replies = Counter(turn.reply_to for turn in turns)
    return [index for index in range(len(turns)) if replies[index] > 1]


def mask_turn(encoding: Encoding, places: Sequence[int], turn: int, mask_token: int, limit: int) -> list[int]:
    """MSUR: masks the turn's first `limit` tokens among the text's `places`; returns labels."""
    labels = [IGNORE] * len(encoding["input_ids"])
    for place in [place for place in places if encoding["turn_ids"][place] == turn][:limit]:
        labels[place], encoding["input_ids"][place] = encoding["input_ids"][place], mask_token
    return labels


def sub_conversations(turns: Sequence[Turn]) -> list[list[Turn]]:
    """SND: the two largest branches under the top shared turn, in the order they start; none without one."""
    if not (shared := shared_turns(turns)):
        return []
    branch_of: dict[int, int] = {}
    for index, turn in enumerate(turns):
        if turn.reply_to == shared[0] or turn.reply_to in branch_of:
            branch_of[index] = branch_of.get(turn.reply_to, index)
    largest = sorted(branch for branch, _ in Counter(branch_of.values()).most_common(2))
    return [
        [turns[i]._replace(reply_to=-1) for i in branch_of if branch_of[i] == branch] for branch in largest
    ]


def mask_tokens(
    encoding: Encoding,
    places: Sequence[int],
    generator: Random,
    mask_token: int,
    words: Sequence[int],
    limit: int,
) -> list[int]:
    """MLM: of 15% of the text's `places`, masks 80% and swaps 10% for one of `words`; returns labels."""
    tokens = encoding["input_ids"]
    labels = [IGNORE] * len(tokens)
    for place in _some(places, generator, min(max(round(0.15 * len(places)), 1), limit)):
        labels[place], draw = tokens[place], generator.random()
        if draw < 0.9:
            tokens[place] = mask_token if draw < 0.8 else generator.choice(words)
    return labels


def _some(items: Sequence[int], generator: Random, count: int) -> list[int]:
    return sorted(generator.sample(items, min(count, len(items))))
