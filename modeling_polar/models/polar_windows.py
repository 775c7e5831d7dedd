"""Cuts a dialogue of any length into windows that fit the encoder, looking only backwards."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

from .configuration_polar import PolarConfig
from .polar_nodes import LISTENER, Nodes
from .text_tokenizer import TurnTokenizer
from .text_words import SECOND_PERSON

SENTENCE_ENDS = frozenset(".!?。！？")
_WINDOW_OVERHEAD = _TURN_OVERHEAD = 2
# Each predicate costs the square of its window, and a pasted text has a great many predicates.
_LONG_TURN_ROOM = 96


class Window(NamedTuple):
    """`nodes` gives the dialogue's number for each node here. Nodes before `first` are only context."""

    turns: list[dict[str, Any]]
    nodes: list[int]
    first: int


class _Piece(NamedTuple):
    speaker: Hashable
    words: Sequence[str]
    nodes: list[int]
    tokens: int
    room: int


def split_windows(
    tokenizer: TurnTokenizer, turns: Sequence[Mapping[str, Any]], max_tokens: int
) -> list[Window]:
    """Every word is labelled in exactly one window, after as many earlier turns as half a window holds.

    A turn longer than that half is read as several, in short windows, cut at sentence ends if it has any.
    """
    pieces, numbering = [], Nodes(turn["words"] for turn in turns)
    for index, turn in enumerate(turns):
        lengths = [kept for kept, _ in tokenizer.word_lengths(turn["words"])]
        room = max_tokens - _WINDOW_OVERHEAD
        if sum(lengths) > room // 2 - _TURN_OVERHEAD:
            room = min(room, _LONG_TURN_ROOM)
        for start, end in _cut(turn["words"], lengths, room // 2 - _TURN_OVERHEAD):
            nodes = [numbering.starts[index], *(numbering.of_word(index, word) for word in range(start, end))]
            size = sum(lengths[start:end]) + _TURN_OVERHEAD
            pieces.append(_Piece(turn["speaker"], turn["words"][start:end], nodes, size, room))

    windows, begin, own, size = [], 0, 0, 0
    for index, piece in enumerate(pieces):
        if size + piece.tokens > piece.room and index > own:
            windows.append(_window(pieces, begin, own, index))
            own = index
            while size > min(piece.room // 2, piece.room - piece.tokens) and begin < index:
                size -= pieces[begin].tokens
                begin += 1
        size += piece.tokens
    return [*windows, _window(pieces, begin, own, len(pieces))] if pieces else []


def encode_window(tokenizer: TurnTokenizer, window: Window, config: PolarConfig) -> dict[str, list[int]]:
    """A window as the token fields that the model takes."""
    encoding = tokenizer.encode_dialogue(window.turns, layout="polar", max_length=config.max_tokens)
    if config.pronoun_speakers:
        for token, (turn, word) in enumerate(zip(encoding["turn_ids"], encoding["word_ids"], strict=True)):
            if word >= 0 and window.turns[turn]["words"][word].lower() in SECOND_PERSON:
                encoding["speaker_ids"][token] = 2 if encoding["speaker_ids"][token] == 1 else 1
    return {name: encoding[name] for name in tokenizer.model_input_names}


def _cut(words: Sequence[str], lengths: list[int], room: int) -> list[tuple[int, int]]:
    cuts, size, sentence = [0], 0, 0
    for index, length in enumerate(lengths):
        while size + length > room and index > cuts[-1]:
            cuts.append(sentence if sentence > cuts[-1] else index)
            size = sum(lengths[cuts[-1] : index])
        size += length
        if words[index] in SENTENCE_ENDS:
            sentence = index + 1
    return list(zip(cuts, [*cuts[1:], len(words)], strict=True))


def _window(pieces: list[_Piece], begin: int, own: int, end: int) -> Window:
    others = (
        pieces[i].nodes[0] for i in reversed(range(begin)) if pieces[i].speaker != pieces[begin].speaker
    )
    return Window(
        turns=[{"speaker": piece.speaker, "words": piece.words} for piece in pieces[begin:end]],
        nodes=[next(others, LISTENER), *(node for piece in pieces[begin:end] for node in piece.nodes)],
        first=1 + sum(len(piece.nodes) for piece in pieces[begin:own]),
    )
