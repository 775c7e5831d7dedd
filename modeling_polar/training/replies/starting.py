"""The first weights of a new linker."""

import random
from collections.abc import Sequence

import torch
from torch import nn

from tokenization import DialogueTokenizer

from ...models import ReplyLinker
from ...runtime import load_model
from .data import Stretch

_SAMPLE = 3000
_QUIET = 0.2


@torch.no_grad()
def start_linker(
    model: ReplyLinker, tokenizer: DialogueTokenizer, stretches: Sequence[Stretch], ranker: str | None
) -> None:
    """Fit the encoder's projection to the training texts, and take over the passes of the linker `ranker`."""
    texts = sorted({cue.text for one in stretches for cue in one.log.cues[one.start : one.end]})
    if model.encoder.projection is not None and texts:
        _whiten(model, tokenizer, random.Random(0).sample(texts, min(len(texts), _SAMPLE)))
    if ranker:
        borrow_ranker(model, ranker)


def _whiten(model: ReplyLinker, tokenizer: DialogueTokenizer, texts: Sequence[str]) -> None:
    """A lower layer's vectors all point one way. Centred and evened out, their cosines tell texts apart."""
    projection, model.encoder.projection = model.encoder.projection, None
    vectors = torch.from_numpy(model.runner(tokenizer).encode(texts).vectors)
    model.encoder.projection = projection
    assert isinstance(projection, nn.Linear)
    variances, axes = torch.linalg.eigh(vectors.T.cov(correction=0))
    projection.weight.copy_((axes * (variances + variances.mean() + 1e-8).rsqrt()) @ axes.T)
    projection.bias.copy_(-projection.weight @ vectors.mean(0))


@torch.no_grad()
def borrow_ranker(model: ReplyLinker, name: str) -> None:
    """What a ranker knows of speakers, times and names holds for any encoder. The rest starts quietly."""
    source, _ = load_model(name, task="reply-linking")
    for field in ("ranker_size", "text_size"):
        if getattr(model.config, field) != (size := getattr(source.config, field)):
            raise ValueError(f"data.ranker: {name} has a {field} of {size}; set model.{field} to the same")
    source.first_pass.text = model.first_pass.text
    model.first_pass.load_state_dict(source.first_pass.state_dict())
    model.second_pass.load_state_dict(source.second_pass.state_dict())
    new = [model.first_pass.text]
    if model.reading and model.third_pass:
        new += [model.reading.pair, model.reading.as_child, model.reading.as_parent, model.third_pass.heads]
    for layer in new:
        layer.weight.mul_(_QUIET)
