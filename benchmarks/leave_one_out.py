"""How much of each kind of chat a reply linker learns from the other kinds.

It trains briefly on a sample of every corpus, then without each kind, and scores the validation splits.
The encoder stays as published, because the starter's own has seen every corpus. It takes about 30 minutes.
"""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from transformers import Trainer, TrainingArguments, set_seed

from modeling_polar import DialogueTokenizer, ReplyLinker
from modeling_polar.evaluation.replies import evaluate_replies
from modeling_polar.models.reply_runner import Encoded, ReplyRunner
from modeling_polar.training.recipe import load_recipe
from modeling_polar.training.replies.data import ReplyCollator, examples_of, repeated, stretches_of
from modeling_polar.training.replies.logs import prepare_log, read_reply_rows
from modeling_polar.training.replies.starting import borrow_ranker, start_linker
from modeling_polar.training.replies.variations import Variations

# Each kind's measure, and the share of each of its corpora to train on. The first corpus is scored.
KINDS = {
    "everyday": ("thread_f1", {"everyday": 0.6}),
    "Gitter": ("thread_f1", {"gitter-links": 0.7}),
    "Zulip": ("thread_f1", {"zulip": 0.1}),
    "IRC": ("link_accuracy", {"irc": 0.1}),
    "meetings": ("link_accuracy", {"ami": 0.04, "ami-addressees": 0.3}),
    "Japanese": ("addressee_accuracy", {"mrmp": 0.07}),
    "Molweni": ("answer_f1", {"molweni-logs": 0.05}),
}
VECTORS: dict[str, np.ndarray] = {}


@dataclass(frozen=True)
class Remembering(ReplyRunner):
    """Every run has the same encoder, so each text is encoded once."""

    def encode(self, texts: Sequence[str]) -> Encoded:
        if new := sorted(set(texts) - VECTORS.keys()):
            VECTORS.update(zip(new, super().encode(new).vectors, strict=True))
        return Encoded(np.stack([VECTORS[text] for text in texts]), [0] * len(texts))


def main() -> None:
    recipe = load_recipe(Path(__file__).parent.parent / "examples/recipes/replies/1-encoder.yaml")
    set_seed(0)
    tokenizer = DialogueTokenizer.from_backbone(recipe.backbone, layout="mpc")
    model = ReplyLinker.from_backbone(
        recipe.backbone, backbone_options=recipe.backbone_options, **recipe.model
    )
    model.encoder.requires_grad_(False)
    stretches = {
        kind: [
            stretch
            for name, share in corpora.items()
            for stretch in repeated(
                stretches_of([prepare_log(row, 50) for row in read_reply_rows(name, "train")], 125, 30), share
            )
        ]
        for kind, (_, corpora) in KINDS.items()
    }
    every = [stretch for own in stretches.values() for stretch in own]
    start_linker(model, tokenizer, every, None)
    runner = Remembering(**vars(model.runner(tokenizer)))
    for log, lead, _, end in every:
        if log.embeddings is None:
            log.embeddings = torch.zeros(len(log.cues), model.config.hidden_size)
        log.embeddings[lead:end] = torch.from_numpy(
            runner.encode([cue.text for cue in log.cues[lead:end]]).vectors
        )
    start = {
        name: value.clone() for name, value in model.state_dict().items() if not name.startswith("encoder.")
    }

    def train(without: str | None) -> None:
        model.load_state_dict(start, strict=False)
        if without != "IRC":  # that ranker learned from IRC
            borrow_ranker(model, recipe.data["ranker"])
        collator = ReplyCollator(tokenizer, model.config, Variations(other_rhythms=0.4, move_threads=0.3))
        examples = examples_of(
            [one for kind, own in stretches.items() if kind != without for one in own], 120
        )
        with tempfile.TemporaryDirectory() as folder:
            settings = {
                "learning_rate": 3e-3,
                "save_strategy": "no",
                "logging_strategy": "no",
                "disable_tqdm": True,
            }
            arguments = TrainingArguments(folder, **recipe.training | settings, remove_unused_columns=False)
            Trainer(model, arguments, collator, examples, callbacks=[collator]).train()
        model.eval()

    def scored(kind: str) -> tuple[float, float]:
        measure, corpora = KINDS[kind]
        scores, _ = evaluate_replies(read_reply_rows(next(iter(corpora)), "validation"), runner)
        return scores[measure], scores["rules"][measure]

    train(None)
    with_all = {kind: scored(kind) for kind in KINDS}
    print("| Kind | Measure | With it | Without it | Rule |\n|---|---|---|---|---|")
    for kind, (seen, rule) in with_all.items():
        train(kind)
        print(f"| {kind} | {KINDS[kind][0]} | {seen:.1f} | {scored(kind)[0]:.1f} | {rule:.1f} |", flush=True)


if __name__ == "__main__":
    main()
