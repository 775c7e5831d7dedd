"""A conversation worked out on paper, and helpers around the tiny backbones."""

from functools import cache

import torch

from modeling_polar import DialogueTokenizer, MpcBertConfig
from modeling_polar.models.mpc_inputs import TurnLayout
from modeling_polar.training.mpc.collators import MpcPreTrainingCollator
from modeling_polar.training.mpc.examples import conversation_examples


def conversation(*turns, name="0"):
    """A row from (speaker, text, parent) triples."""
    return {
        "id": name,
        "thread": name,
        "turns": [
            {
                "speaker": speaker,
                "text": text,
                "reply_to": parent,
                "addressee": turns[parent][0] if parent >= 0 else None,
            }
            for speaker, text, parent in turns
        ],
    }


#   0 ana ─┬─ 1 bo ── 3 ana ── 5 bo
#          ├─ 2 cy ── 4 ana
#          └─ 6 dee
WORKED = conversation(
    ("ana", "the build broke", -1),
    ("bo", "try again", 0),
    ("cy", "the disk", 0),
    ("ana", "i did", 1),
    ("ana", "no", 2),
    ("bo", "fixed it", 3),
    ("dee", "hello", 0),
)
OTHER = conversation(("x", "see film", -1), ("y", "yes", 0), ("z", "thanks", 0), name="1")


@cache
def tokenizer_of(backbone):
    return DialogueTokenizer.from_backbone(backbone, layout="mpc")


def layout_of(backbone, **settings):
    return TurnLayout(tokenizer_of(backbone), MpcBertConfig(**settings))


def pretraining_batches(layout, rows, **options):
    """A function from an epoch to the batch of all `rows`."""
    examples = conversation_examples(rows, layout)
    collator = MpcPreTrainingCollator(layout, examples, **options)

    def batch(epoch, part=slice(None)):
        collator.set_epoch(epoch)
        return collator(examples[part])

    return batch


def shaken(model):
    """The model with noise on its new weights, some of which start where they have no effect."""
    generator = torch.Generator().manual_seed(0)
    with torch.no_grad():
        for name, parameter in model.named_parameters():
            if "backbone" not in name:
                parameter += 0.3 * torch.randn(parameter.shape, generator=generator)
    return model
