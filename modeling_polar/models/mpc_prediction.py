"""Runs MPC-BERT's task models over windows of at most `max_turns` turns, for pipelines and evaluation."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .modeling_dialogue import DialoguePreTrainedModel
from .mpc_heads import RULED_OUT
from .mpc_inputs import Encoding, TurnLayout, Window, pad
from .mpc_turn_vectors import TurnVectors
from .text_batching import batches_by_length
from .text_tokenizer import TurnTokenizer

Ranking = list[tuple[Any, float]]  # speakers and their probabilities, best first

BATCH_TOKENS = 2048
# Attention is quadratic in the length, so more candidates than this get another copy of the context.
SHARED_CANDIDATES = 16


class MpcPredictor:
    """A model with its layout. `left_out` counts the tokens cut from its inputs so far."""

    def __init__(self, model: DialoguePreTrainedModel, tokenizer: TurnTokenizer) -> None:
        self.model, self.layout = model, TurnLayout(tokenizer, model.config)
        self.left_out = 0
        self._vectors = TurnVectors(model.base_model) if model.config.turn_layers else None

    def rank_speakers(self, windows: Sequence[Window]) -> list[list[Ranking]]:
        """For each turn of each window, its possible addressees or speakers; empty if it is not scored.

        Training gives each of a person's turns the same probability, so a person's score is not their sum
        but the best one.
        """
        encodings = [self.layout.utterances(self.layout.turns(window)) for window in windows]
        self.left_out += sum(map(self.layout.left_out, windows, encodings))
        return [
            [_ranking(window, row) for row in logits[: len(window)].tolist()]
            for window, logits in zip(windows, self._logits(encodings), strict=True)
        ]

    def score_responses(
        self, windows: Sequence[Window], candidates: Sequence[Sequence[str]]
    ) -> list[list[float]]:
        """The logit of each candidate text in the place of its window's last turn."""
        size = SHARED_CANDIDATES if self.model.config.turn_causal else 1
        encodings: list[Encoding] = []
        owners: list[tuple[int, int]] = []
        for number, (window, texts) in enumerate(zip(windows, candidates, strict=True)):
            *context, last = self.layout.turns(window)
            for start in range(0, len(texts), size):
                part = texts[start : start + size]
                encodings += self.layout.responses(
                    context, [last._replace(tokens=self.layout.tokens(t)) for t in part]
                )
                owners.append((number, len(part)))
                self.left_out += self.layout.left_out(
                    [*window[:-1], *({"text": t} for t in part)], encodings[-1]
                )
        scores: list[list[float]] = [[] for _ in windows]
        for (number, count), logits in zip(owners, self._logits(encodings), strict=True):
            scores[number] += logits[:count].tolist()
        return scores

    @torch.inference_mode()
    def _logits(self, encodings: Sequence[Encoding]) -> list[Tensor]:
        """Each encoding's logits, computed in batches of similar length."""
        lengths = [len(encoding["input_ids"]) for encoding in encodings]
        logits: dict[int, Tensor] = {}
        for batch in batches_by_length(lengths, self.model.device.type, BATCH_TOKENS):
            inputs = pad([encodings[i] for i in batch])
            if self._vectors:
                inputs = self._vectors(inputs)
            inputs = {name: tensor.to(self.model.device) for name, tensor in inputs.items()}
            logits.update(zip(batch, self.model(**inputs).logits.cpu(), strict=True))
        return [logits[index] for index in range(len(encodings))]


def _ranking(window: Window, logits: list[float]) -> Ranking:
    best: dict[Any, float] = {}
    for turn, logit in zip(window, logits, strict=False):  # the logits run on over the batch's padding
        if logit > best.get(turn["speaker"], RULED_OUT):
            best[turn["speaker"]] = logit
    probabilities = torch.tensor(list(best.values())).softmax(0).tolist()
    return sorted(zip(best, probabilities, strict=True), key=lambda entry: -entry[1])
