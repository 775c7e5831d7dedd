"""Lays out turns as MPC-BERT's inputs. Turns are shortened, never dropped, so labels keep their places."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from .configuration_mpc import MpcBertConfig
from .text_tokenizer import TurnTokenizer

Window = Sequence[Mapping[str, Any]]  # {speaker, text} and optionally `reply_to`, an index or -1
Encoding = dict[str, list[int]]

# The fields of an encoding, and what each holds at a padded position. No padded token is ever seen.
PADDING = {
    "input_ids": 0,
    "attention_mask": 0,
    "speaker_ids": 0,
    "turn_ids": -1,
    "token_type_ids": 0,
    "reply_ids": -1,
    "candidate_ids": -1,
}


class Turn(NamedTuple):
    tokens: tuple[int, ...]
    speaker: int
    reply_to: int = -1


class TurnLayout:
    """Makes the encodings that a model with this config reads, from a `DialogueTokenizer`."""

    def __init__(self, tokenizer: TurnTokenizer, config: MpcBertConfig) -> None:
        self.tokenizer, self.config = tokenizer, config
        self.cls, self.sep = tokenizer.cls_token_id, tokenizer.sep_token_id
        self._encoded: dict[str, tuple[tuple[int, ...], int]] = {}

    def tokens(self, text: str) -> tuple[int, ...]:
        """The text's first `max_turn_tokens` tokens."""
        if text not in self._encoded:
            turn, limit = {"speaker": None, "text": text}, self.config.max_turn_tokens + 2
            row = self.tokenizer.encode_dialogue([turn], layout="mpc", max_length=limit)
            self._encoded[text] = tuple(row["input_ids"][1:-1]), row["dropped_tokens"]
        return self._encoded[text][0]

    def length(self, text: str) -> int:
        """The text's number of tokens before any shortening."""
        return len(self.tokens(text)) + self._encoded[text][1]

    def turns(self, window: Window) -> list[Turn]:
        """Speakers are numbered from 1 as they appear; `None` is the masked speaker, 0."""
        numbers: dict[Any, int] = {None: 0}
        return [
            Turn(
                self.tokens(turn["text"]),
                numbers.setdefault(turn["speaker"], len(numbers)),
                turn.get("reply_to", -1),
            )
            for turn in window
        ]

    def utterances(self, turns: Sequence[Turn]) -> Encoding:
        """`[CLS] a [CLS] b [CLS] c [SEP]`"""
        encoding = empty_encoding()
        for index, turn in enumerate(_shorten(turns, self.config.max_tokens - len(turns) - 1)):
            _extend(encoding, turn, index, [self.cls], [self.sep] * (index == len(turns) - 1))
        return encoding

    def pair(self, first: Sequence[Turn], second: Sequence[Turn]) -> Encoding:
        """`[CLS] a b [SEP] c d [SEP]` in two segments; under turn-causal attention, a [CLS] per turn."""
        count = len(first) + len(second)
        turns = _shorten([*first, *second], self.config.max_tokens - self._markers(count))
        encoding = self._first_segment(turns[: len(first)])
        for index in range(len(first), count):
            opening, closing = [self.cls] * self.config.turn_causal, [self.sep] * (index == count - 1)
            _extend(encoding, turns[index], index, opening, closing, segment=1)
        return encoding

    def responses(self, context: Sequence[Turn], candidates: Sequence[Turn]) -> list[Encoding]:
        """A `pair` for each candidate; under turn-causal attention, one encoding that holds them all.

        Candidates have room of their own, so the context is the same whichever of them come with it.
        """
        causal, room = self.config.turn_causal, min(self.config.max_turn_tokens, self.config.max_tokens // 3)
        context = _shorten(context, self.config.max_tokens - self._markers(len(context) + 1) - room)
        encodings = [self._first_segment(context) for _ in range(1 if causal else len(candidates))]
        for number, turn in enumerate(candidates):
            encoding, place = (encodings[0], number) if causal else (encodings[number], 0)
            turn = turn._replace(tokens=turn.tokens[:room])
            _extend(encoding, turn, len(context), [self.cls] * causal, [self.sep], segment=1, candidate=place)
        return encodings

    def left_out(self, window: Window, encoding: Encoding) -> int:
        """How many tokens of the window's texts are missing from its encoding."""
        kept = sum(token not in (self.cls, self.sep) for token in encoding["input_ids"])
        return sum(self.length(turn["text"]) for turn in window) - kept

    def _markers(self, turns: int) -> int:
        return turns + 1 if self.config.turn_causal else 3

    def _first_segment(self, turns: Sequence[Turn]) -> Encoding:
        encoding, causal = empty_encoding(), self.config.turn_causal
        for index, turn in enumerate(turns):
            opens, closes = causal or index == 0, not causal and index == len(turns) - 1
            _extend(encoding, turn, index, [self.cls] * opens, [self.sep] * closes)
        return encoding


def empty_encoding() -> Encoding:
    return {name: [] for name in PADDING}


def pad(encodings: Sequence[Encoding]) -> dict[str, Tensor]:
    """Tensors of shape (encodings, tokens)."""
    length = max(1, *(len(encoding["input_ids"]) for encoding in encodings))
    return {
        name: torch.tensor([row[name] + [value] * (length - len(row[name])) for row in encodings])
        for name, value in PADDING.items()
    }


def pad_groups(groups: Sequence[Sequence[Encoding]]) -> dict[str, Tensor]:
    """Tensors of shape (groups, encodings, tokens); smaller groups are filled up with empty encodings."""
    size = max(map(len, groups))
    rows = [row for group in groups for row in (*group, *[empty_encoding()] * (size - len(group)))]
    return {name: tensor.unflatten(0, (len(groups), size)) for name, tensor in pad(rows).items()}


def _shorten(turns: Sequence[Turn], room: int) -> list[Turn]:
    """Cut the ends of the longest turns, to the greatest common limit under which all fit."""
    for done, length in enumerate(sorted(len(turn.tokens) for turn in turns)):
        if length > (limit := max(room, 0) // (len(turns) - done)):
            return [turn._replace(tokens=turn.tokens[:limit]) for turn in turns]
        room -= length
    return list(turns)


def _extend(
    encoding: Encoding,
    turn: Turn,
    index: int,
    opening: list[int],
    closing: list[int],
    segment: int = 0,
    candidate: int = -1,
) -> None:
    tokens = [*opening, *turn.tokens, *closing]
    encoding["input_ids"] += tokens
    for name, value in (
        ("attention_mask", 1),
        ("speaker_ids", turn.speaker),
        ("turn_ids", index),
        ("token_type_ids", segment),
        ("reply_ids", turn.reply_to),
        ("candidate_ids", candidate),
    ):
        encoding[name] += [value] * len(tokens)
