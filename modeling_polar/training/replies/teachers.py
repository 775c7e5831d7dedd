"""Trained linkers label the messages that come before a log's first gold label."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor
from tqdm.auto import tqdm

from ...models import ReplyLinker
from ...models.reply_features import reply_features
from ...runtime import load_model
from .data import Log, first_labelled
from .vectors import log_vectors

_PART = 256


def taught(logs: Sequence[Log], teachers: Sequence[str], cache: Path) -> list[Log]:
    """`logs`, with the teachers' mean probabilities as `guesses`, and their likeliest parents."""
    odds: list[list[Tensor]] = []
    for name in teachers:
        model, tokenizer = load_model(name)
        vectors = log_vectors(logs, model, tokenizer, cache)
        progress = tqdm(logs, desc=f"Labelling with {name}")
        odds.append([_probabilities(model, *pair) for pair in zip(progress, vectors, strict=True)])
    guesses = [torch.stack(own).mean(0) for own in zip(*odds, strict=True)]
    return [
        replace(
            log,
            parents=[[i - back] for i, back in enumerate(own.argmax(1).tolist())] + log.parents[len(own) :],
            guesses=own,
        )
        for log, own in zip(logs, guesses, strict=True)
    ]


@torch.no_grad()
def _probabilities(model: ReplyLinker, log: Log, vectors: Tensor) -> Tensor:
    """(unlabelled messages, candidates), computed in parts."""
    window, count = model.config.window, first_labelled(log.parents)
    result, history = torch.empty(count, window + 1), None
    for start in range(0, count, _PART):
        seen = slice(max(start - window, 0), min(start + _PART, count))
        features = reply_features(log.cues[seen], window, start - seen.start)
        inputs = {name: torch.from_numpy(value) for name, value in features.items()}
        inputs["embeddings"] = vectors[seen]
        output = model(
            **{name: value[None].to(model.device) for name, value in inputs.items()}, history=history
        )
        first = output.first_logits.softmax(-1)
        history = (first if history is None else torch.cat([history, first], 1))[:, -window:]
        result[start : seen.stop] = output.logits[0].softmax(-1)
    return result
