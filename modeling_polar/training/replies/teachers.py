"""Trained linkers label the messages of a log whose parents nobody labelled."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor
from tqdm.auto import tqdm

from ...models import ReplyLinker
from ...models.reply_features import reply_features
from ...runtime.loading import Loaded
from .logs import Log
from .vectors import log_vectors

_PART = 256


def taught(logs: Sequence[Log], teachers: Sequence[Loaded], cache: Path) -> list[Log]:
    """`logs`, with the teachers' mean probabilities as `guesses`."""
    odds: list[list[Tensor]] = []
    for model, tokenizer in teachers:
        vectors = log_vectors(logs, model, tokenizer, cache)
        progress = tqdm(logs, desc="Labelling")
        odds.append([link_odds(model, *pair) for pair in zip(progress, vectors, strict=True)])
    guesses = [torch.stack(own).mean(0) for own in zip(*odds, strict=True)]
    return [
        replace(log, guesses={index: row for index, row in enumerate(own) if not log.parents[index]})
        for log, own in zip(logs, guesses, strict=True)
    ]


@torch.no_grad()
def link_odds(model: ReplyLinker, log: Log, vectors: Tensor) -> Tensor:
    """(messages, candidates), computed in parts."""
    window, count = model.config.window, len(log.cues)
    result, history = torch.empty(count, window + 1), None
    for start in range(0, count, _PART):
        seen = slice(max(start - window, 0), min(start + _PART, count))
        features = reply_features(log.cues[seen], window, start - seen.start, details=model.config.third_pass)
        inputs = {name: torch.from_numpy(value) for name, value in features.items()}
        inputs["embeddings"] = vectors[seen]
        output = model(
            **{name: value[None].to(model.device) for name, value in inputs.items()}, history=history
        )
        first = output.first_logits.softmax(-1)
        history = (first if history is None else torch.cat([history, first], 1))[:, -window:]
        result[start : seen.stop] = output.logits[0].softmax(-1)
    return result
