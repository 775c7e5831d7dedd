"""Going on from a trained linker on someone's own chat, without ending worse than it began."""

import sys
from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor, nn
from transformers import TrainerCallback, TrainerControl, TrainerState, TrainingArguments

from tokenization import DialogueTokenizer

from ...models import ReplyLinker
from .logs import Log
from .teachers import link_odds

_HELD_OUT = 0.25
_MIN_LABELS = 8


def hold_out(logs: Sequence[Log], name: str) -> tuple[list[Log], list[Log]]:
    """Each log up to the last quarter of its labels, and each log with only those labels."""
    earlier, later = [], []
    for log in logs:
        labelled = [index for index, own in enumerate(log.parents) if own]
        count = round(len(labelled) * _HELD_OUT)
        end = labelled[-count] if count else len(log.cues)
        lists = {field: getattr(log, field)[:end] for field in ("cues", "parents", "addressees", "acts")}
        earlier.append(replace(log, **lists))
        if count:
            parents = [own * (index >= end) for index, own in enumerate(log.parents)]
            later.append(replace(log, parents=parents, addressees=[[] for _ in parents]))
    if (count := sum(bool(own) for log in logs for own in log.parents)) < _MIN_LABELS or not later:
        raise ValueError(
            f"{name} has {count} marked replies or messages in threads, "
            "too few to learn from and to check the result"
        )
    return earlier, later


class KeepTheBetter(TrainerCallback):
    """Scores the held-out links before and after training, and goes back to the start if training lost."""

    def __init__(
        self, model: ReplyLinker, tokenizer: DialogueTokenizer, held_out: Sequence[Log], notes: list[str]
    ) -> None:
        self.linker, self.tokenizer, self.held_out, self.notes = model, tokenizer, held_out, notes
        self.before = self._hits()
        self.start: list[tuple[nn.Parameter, Tensor]] = []

    def on_init_end(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **others: object
    ) -> None:
        """By now any adapter is in place, and no checkpoint has been resumed."""
        self.start = [(one, one.detach().clone()) for one in self.linker.parameters() if one.requires_grad]

    @torch.no_grad()
    def on_train_end(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **others: object
    ) -> None:
        before, after = (100 * sum(hits) / len(hits) for hits in (self.before, self._hits()))
        note = f"Link accuracy on {len(self.before)} held-out messages: "
        note += f"{before:.1f} before training, {after:.1f} after."
        if after < before:
            note += " Training did not help, so the saved model has the weights that it began with."
            for parameter, value in self.start:
                parameter.copy_(value)
        self.notes.append(note)
        if state.is_world_process_zero:
            print(note, file=sys.stderr)

    def _hits(self) -> list[bool]:
        runner, hits = self.linker.eval().runner(self.tokenizer), []
        for log in filter(lambda log: log.cues, self.held_out):
            vectors = torch.from_numpy(runner.encode([cue.text for cue in log.cues]).vectors)
            backs = link_odds(self.linker, log, vectors).argmax(1).tolist()
            hits += [index - backs[index] in own for index, own in enumerate(log.parents) if own]
        return hits
