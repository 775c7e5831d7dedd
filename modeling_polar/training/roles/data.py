"""Role data for the Trainer: reading it, cutting it into windows, and batching it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

import torch
from torch.nn.utils.rnn import pad_sequence

from datasets_scripts import Ewt
from datasets_scripts.corpus import Row, numbered_lines
from datasets_scripts.csrl import read_csrl
from datasets_scripts.labelled_roles import LabelledRoles, TextRoleRow
from datasets_scripts.role_rows import read_role_jsonl
from tokenization import DialogueTokenizer

from ...models import PolarConfig
from ...models.modeling_dialogue import IGNORE
from ...models.polar_windows import encode_window, split_windows
from ..corpora import CORPORA, builder_rows, corpus_rows, is_corpus
from ..references.data import pad_references
from .scheme import from_propbank, predicate_class
from .text_rows import in_words


def read_role_rows(name: str, split: str = "test", roles: list[str] | None = None) -> list[Row]:
    """Rows in the library's role scheme, from a corpus name, an EWT folder, or a file in either format."""
    path = Path(name)
    if is_corpus(name):
        rows = corpus_rows(name, split)
        if CORPORA[name.partition(":")[0]].builder is LabelledRoles:
            rows = [in_words(cast(TextRoleRow, row)) for row in rows]
    elif path.is_dir():
        rows = builder_rows(Ewt, path, split)
    else:
        rows = read_csrl(path, roles) if is_csrl_file(name) else list(read_role_jsonl(path, roles))
    return [row | {"frames": [from_propbank(frame) for frame in row["frames"]]} for row in rows]


def is_csrl_file(name: str) -> bool:
    """Whether `name` is a file in the benchmark's line format, and not a corpus or JSON Lines."""
    if is_corpus(name) or Path(name).is_dir():
        return False
    return not next(numbered_lines(Path(name)), (0, ""))[1].lstrip().startswith("{")


def role_examples(
    rows: Sequence[Row], tokenizer: DialogueTokenizer, config: PolarConfig, *, all_predicates: bool = True
) -> list[dict[str, Any]]:
    """One model input per window of each row, for `RoleCollator`.

    A gold argument that lies before its predicate's window, or has a role that the model lacks, stays
    in `labels` with negative nodes. `count_unreachable` counts those, and measures score them as misses.
    Without `all_predicates`, a word that has no frame is not taught to be no predicate.
    """
    role_ids = {role: index for index, role in enumerate(config.roles)}
    examples = []
    for row in rows:
        for window in split_windows(tokenizer, row["turns"], config.max_tokens):
            place = {node: index for index, node in enumerate(window.nodes)}
            classes = [IGNORE] * window.first + [0 if all_predicates else IGNORE] * (
                len(window.nodes) - window.first
            )
            predicates: list[tuple[int, int]] = []
            labels = []
            for frame in row["frames"]:
                if place.get(frame["start"], -1) < window.first:
                    continue
                for argument in frame["arguments"]:
                    role = role_ids.get(argument["role"], len(role_ids))
                    start, last = place.get(argument["start"]), place.get(argument["end"] - 1)
                    span = (
                        (-1, -1)
                        if start is None or last is None or role == len(role_ids)
                        else (start, last + 1)
                    )
                    labels.append((len(predicates), role, *span))
                start = place[frame["start"]]
                predicates.append((start, place.get(frame["end"] - 1, start) + 1))
                classes[place.get(frame.get("head"), start)] = predicate_class(row, frame)
            inputs: dict[str, Any] = encode_window(tokenizer, window, config)
            examples.append(
                inputs | {"predicates": predicates, "labels": labels, "predicate_labels": classes}
            )
    return examples


def count_unreachable(examples: Sequence[dict[str, Any]]) -> int:
    return sum(start < 0 for example in examples for _, _, start, _ in example["labels"])


def count_repeated_roles(examples: Sequence[dict[str, Any]]) -> int:
    return sum(len(example["labels"]) - len({row[:2] for row in example["labels"]}) for example in examples)


class RoleCollator:
    """Pads the output of `role_examples` into a batch for `PolarForConversationalSRL`.

    Examples with references may stand among them, and then teach the model's pointer.
    """

    def __init__(self, tokenizer: DialogueTokenizer) -> None:
        self.tokenizer = tokenizer

    def __call__(self, examples: list[dict[str, Any]]) -> dict[str, torch.Tensor]:
        inputs = [{name: example[name] for name in self.tokenizer.model_input_names} for example in examples]
        batch = dict(self.tokenizer.pad(inputs, return_tensors="pt"))
        for name, empty in (
            ("predicates", [[IGNORE] * 2]),
            ("labels", [[IGNORE] * 4]),
            ("predicate_labels", [IGNORE] * (int(batch["node_ids"].max()) + 1)),
        ):
            tables = [torch.tensor(example.get(name) or empty) for example in examples]
            batch[name] = pad_sequence(tables, batch_first=True, padding_value=IGNORE)
        if any("known_kinds" in example for example in examples):
            batch |= pad_references(examples)
        return batch
