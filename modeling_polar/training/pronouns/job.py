"""The `pronouns` task: CoDiaBERT's pronoun-based speaker prediction, on unlabelled two-party dialogues.

Two leaks would make the task trivial. A visible speaker gives away its "I" and "you", so the turns asked
about lose their speaker. And speakers alternate, so turns are split at sentence ends and some are dropped.
"""

import random
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence

from datasets_scripts.corpus import Row
from datasets_scripts.dialogues import read_dialogues
from tokenization import DialogueTokenizer

from ...models import CoDiaBertForPreTraining
from ...models.modeling_dialogue import IGNORE
from ...models.polar_windows import SENTENCE_ENDS, split_windows
from ...models.text_words import FIRST_PERSON, SECOND_PERSON
from ..corpora import corpus_rows, is_corpus
from ..job import Job, SamplingCollator, check_columns
from ..recipe import Recipe
from ..roles.data import read_role_rows


class PronounCollator(SamplingCollator):
    """Makes inputs and labels from rows with `id` and `turns`. Rows marked `fixed` always get the same.

    Args:
        hide: the share of turns with a pronoun that are asked about.
        drop: the share of turns left out, to break the alternation of speakers.
    """

    def __init__(
        self,
        tokenizer: DialogueTokenizer,
        *,
        max_tokens: int = 512,
        hide: float = 0.4,
        drop: float = 0.2,
        seed: int = 0,
    ) -> None:
        super().__init__(seed)
        self.tokenizer, self.max_tokens, self.hide, self.drop = tokenizer, max_tokens, hide, drop

    def __call__(self, rows: list[Row]) -> dict[str, torch.Tensor]:
        check_columns(rows, "turns")
        inputs, labels = zip(*map(self._encode, rows), strict=True)
        batch = dict(self.tokenizer.pad(list(inputs), return_tensors="pt"))
        return batch | {"labels": pad_sequence(list(labels), batch_first=True, padding_value=IGNORE)}

    def sample(self, row: Row) -> list[Row]:
        """The turns as the model sees them; `true_speaker` keeps what a `speaker` of None hides."""
        rng = self.random_for(row["id"], fixed=row.get("fixed", False))
        pieces = [piece for turn in row["turns"] for piece in _sentences(turn, rng)]
        pieces = [piece for piece in pieces if rng.random() >= self.drop] or pieces[:1]
        # Splitting adds tokens, and the sample must still fit with its first turn, which anchors the ids.
        turns = split_windows(self.tokenizer, pieces, self.max_tokens)[0].turns
        for index, turn in enumerate(turns):
            turn["true_speaker"] = turn["speaker"]
            if index and _pronouns(turn) and rng.random() < self.hide:
                turn["speaker"] = None
        return turns

    def _encode(self, row: Row) -> tuple[dict[str, Any], torch.Tensor]:
        turns = self.sample(row)
        encoding = self.tokenizer.encode_dialogue(turns, layout="polar", max_length=self.max_tokens)
        asked = {
            (index, word): int((turn["true_speaker"] == turns[0]["speaker"]) != is_self)
            for index, turn in enumerate(turns)
            if turn["speaker"] is None
            for word, is_self in _pronouns(turn)
        }
        labels = [
            asked.pop(place, IGNORE) for place in zip(encoding["turn_ids"], encoding["word_ids"], strict=True)
        ]
        return {name: encoding[name] for name in self.tokenizer.model_input_names}, torch.tensor(labels)


def _pronouns(turn: Row) -> list[tuple[int, bool]]:
    """Each pronoun's index, and whether it means the speaker."""
    words = enumerate(word.lower() for word in turn["words"])
    return [
        (index, word in FIRST_PERSON)
        for index, word in words
        if word in FIRST_PERSON or word in SECOND_PERSON
    ]


def _sentences(turn: Row, rng: random.Random) -> list[Row]:
    words = turn["words"]
    cuts = [
        i + 1
        for i, word in enumerate(words[:-1])
        if word in SENTENCE_ENDS or (word == "，" and rng.random() < 0.7)
    ]
    pieces = [words[start:end] for start, end in zip([0, *cuts], [*cuts, len(words)], strict=True)]
    # Closing punctuation would show which pieces end a turn.
    return [
        {"speaker": turn["speaker"], "words": piece[:-1] if piece[-1] in {*SENTENCE_ENDS, "，"} else piece}
        for piece in pieces
        if piece
    ]


def rule_accuracies(collator: PronounCollator, rows: Sequence[Row]) -> dict[str, float]:
    """How often each rule that reads no words names a pronoun's referent, on the collator's samples."""
    hits: Counter[str] = Counter()
    total = 0
    for row in rows:
        turns = collator.sample(row)
        first = [
            None if turn["speaker"] is None else turn["speaker"] == turns[0]["speaker"] for turn in turns
        ]
        for index, turn in enumerate(turns):
            if first[index] is None:
                before = next(i for i in range(index, -1, -1) if first[i] is not None)
                after = next((i for i in range(index, len(turns)) if first[i] is not None), before)
                guesses = {
                    "the first speaker": True,
                    "alternate from the start": index % 2 == 0,
                    "the previous visible speaker": first[before],
                    "the next visible speaker": first[after],
                    "alternate from the previous visible speaker": first[before]
                    == ((index - before) % 2 == 0),
                }
                count = len(_pronouns(turn))
                total += count
                truth = turn["true_speaker"] == turns[0]["speaker"]
                hits.update({rule: count * (guess == truth) for rule, guess in guesses.items()})
    accuracies = {rule: 100 * right / total for rule, right in hits.items()}
    return {
        rule if score >= 50 else f"the opposite of: {rule}": max(score, 100 - score)
        for rule, score in accuracies.items()
    }


def pronoun_metrics(evaluation: Any) -> dict[str, float]:
    """`compute_metrics` for `CoDiaBertForPreTraining`."""
    asked = evaluation.label_ids != IGNORE
    hits = (np.argmax(evaluation.predictions, -1) == evaluation.label_ids) & asked
    return {"accuracy": float(100 * hits.sum() / max(asked.sum(), 1))}


def read_dialogue_rows(name: str) -> list[Row]:
    """Rows from a corpus name, or from JSON Lines of `{"conversation": [text, ...]}`."""
    return corpus_rows(name, "train") if is_corpus(name) else list(read_dialogues(Path(name)))


def without_overlap(rows: Sequence[Row], held_out: Sequence[Row]) -> list[Row]:
    """The rows that share no two successive turns with `held_out`. Turns are compared by their endings."""

    def exchanges(row: Row) -> set[tuple[str, str]]:
        endings = ["".join(turn["words"])[-12:] for turn in row["turns"]]
        return {pair for pair in pairwise(endings) if len("".join(pair)) >= 16}

    seen = set().union(*map(exchanges, held_out))
    return [row for row in rows if not exchanges(row) & seen]


def prepare(recipe: Recipe) -> Job:
    data = recipe.data_options(exclude=[], held_out=0.1, hide=0.4, drop=0.2)
    everything = read_dialogue_rows(data["train"])
    rows = without_overlap(everything, [row for name in data["exclude"] for row in read_role_rows(name)])
    notes = [f"Left out {len(everything) - len(rows)} of {len(everything)} dialogues as excluded data."]
    cut = len(rows) if data["validation"] else len(rows) - int(len(rows) * data["held_out"])
    parts = rows[:cut], read_dialogue_rows(data["validation"]) if data["validation"] else rows[cut:]

    tokenizer = DialogueTokenizer.from_backbone(recipe.backbone)
    model = CoDiaBertForPreTraining.from_backbone(
        recipe.backbone, backbone_options=recipe.backbone_options, **recipe.model
    )
    limit = model.config.max_tokens
    train, validation = (
        [
            {"id": f"{row['id']}/{number}", "turns": window.turns, "fixed": fixed}
            for row in part
            for number, window in enumerate(split_windows(tokenizer, row["turns"], limit))
        ]
        for part, fixed in zip(parts, (False, True), strict=True)
    )
    collator = PronounCollator(
        tokenizer, max_tokens=limit, hide=data["hide"], drop=data["drop"], seed=recipe.seed
    )
    if rules := rule_accuracies(collator, validation):
        best = max(rules, key=rules.__getitem__)
        notes.append(f"The best simple rule ({best}) has a validation accuracy of {rules[best]:.1f}.")
    return Job(model, tokenizer, train, validation or None, collator, pronoun_metrics, notes=notes)
