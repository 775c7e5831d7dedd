"""Reference data for the Trainer: windows with their labels, the frozen model's states, and batches."""

import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, cast

import torch
from safetensors.torch import load_file, save_file
from torch.nn.utils.rnn import pad_sequence
from tqdm.auto import tqdm

from datasets_scripts.references.rows import ReferenceBuilder, ReferenceRow
from tokenization import DialogueTokenizer

from ..._files import atomic_path
from ...models import PolarConfig, PolarForConversationalSRL
from ...models.modeling_dialogue import IGNORE
from ...models.polar_nodes import KINDS, REPLY, Nodes
from ...models.polar_pointer import MAX_WIDTH
from ...models.polar_windows import encode_window, split_windows
from ...models.text_batching import batches_by_length
from ...models.text_words import split_words
from ..corpora import CORPORA, corpus_rows

REFERENCE_CORPORA = [name for name, corpus in CORPORA.items() if issubclass(corpus.builder, ReferenceBuilder)]
_LABELLED_KINDS = {"nothing": 0, "pronouns": 1, "all": len(KINDS)}
_BATCH_TOKENS = 1024


def read_reference_rows(name: str, split: str) -> list[ReferenceRow]:
    """The rows of `corpus` or `corpus:split`."""
    if name.partition(":")[0] not in REFERENCE_CORPORA:
        raise ValueError(f"{name} is no corpus of references; choose from {', '.join(REFERENCE_CORPORA)}")
    return cast(list[ReferenceRow], corpus_rows(name, split))


def reference_examples(
    rows: Sequence[ReferenceRow], tokenizer: DialogueTokenizer, config: PolarConfig
) -> list[dict[str, Any]]:
    """One model input per window that has a labelled word, for `ReferenceCollator`.

    Every earlier occurrence of a gold phrase is right. One outside the window gets negative nodes.
    """
    return [example for row in rows for example in _examples(row, tokenizer, config)]


def _examples(
    row: ReferenceRow, tokenizer: DialogueTokenizer, config: PolarConfig
) -> Iterator[dict[str, Any]]:
    spans = [split_words(turn["text"]) for turn in row["turns"]]
    nodes = Nodes([turn["text"][a:b] for a, b in own] for turn, own in zip(row["turns"], spans, strict=True))
    words = [word.lower() for word in nodes.words()]
    last = row["turns"][-1]["speaker"]
    turns = [  # as in `analyze`, the two participants are the last speaker and everyone else
        {"speaker": turn["speaker"] == last, "words": own}
        for turn, own in zip(row["turns"], nodes.turns, strict=True)
    ]

    def covered(turn: int, start: float, end: float) -> list[int]:
        own = spans[turn] if turn >= 0 else []
        return [nodes.of_word(turn, index) for index, (a, b) in enumerate(own) if a < end and start < b]

    gold = []
    for found in row["references"]:
        place = found["place"]
        own = covered(place["turn"], 0, float("inf")) if found["kind"] == REPLY else covered(**place)
        phrase = [words[node] for node in covered(**found["phrase"])[:MAX_WIDTH]]
        gold += [(node, KINDS.index(found["kind"]), phrase) for node in own[:1]]

    for window in split_windows(tokenizer, turns, config.max_tokens):
        labelled = [0] * window.first + [
            _LABELLED_KINDS[row["turns"][nodes.turn_of(node)]["labelled"]]
            for node in window.nodes[window.first :]
        ]
        index_of = {node: index for index, node in enumerate(window.nodes) if index >= window.first}
        seen = [words[node] for node in window.nodes]
        labels = []
        for node, kind, phrase in gold:
            if (at := index_of.get(node)) is not None:
                width = len(phrase)
                starts = [
                    start
                    for start in range(at - width + 1)
                    if width and seen[start : start + width] == phrase
                ]
                labels += [(at, kind, start, start + width) for start in starts] or [(at, kind, -1, -1)]
        if any(labelled):
            inputs: dict[str, Any] = encode_window(tokenizer, window, config)
            yield inputs | {"reference_targets": labels, "known_kinds": labelled}


def add_states(
    examples: Sequence[dict[str, Any]],
    model: PolarForConversationalSRL,
    tokenizer: DialogueTokenizer,
    cache: Path,
) -> None:
    """Give each example a file with what the pointer reads, so that all epochs share one encoding."""
    frozen = hashlib.sha256()
    for name, value in model.state_dict().items():
        if name.startswith(("encoder.", "reader.")):
            frozen.update(value.cpu().contiguous().numpy())
    folder = cache / frozen.hexdigest()[:16]
    folder.mkdir(parents=True, exist_ok=True)
    missing = {}
    for example in examples:
        inputs = {name: example[name] for name in tokenizer.model_input_names}
        example["states"] = folder / f"{hashlib.sha256(repr(inputs).encode()).hexdigest()[:24]}.safetensors"
        if not example["states"].exists():
            missing[example["states"]] = inputs
    paths, model = list(missing), model.eval()
    lengths = [len(missing[path]["input_ids"]) for path in paths]
    batches = batches_by_length(lengths, model.device.type, _BATCH_TOKENS, padding=0.03, slack=3)
    for batch in tqdm(list(batches), desc="Encoding dialogues", disable=not paths):
        inputs = tokenizer.pad([missing[paths[index]] for index in batch], return_tensors="pt")
        with torch.inference_mode():
            dialogues = model.read(**inputs.to(model.device))
        for row, index in enumerate(batch):
            with atomic_path(paths[index]) as path:
                save_file({"states": dialogues.states[row, dialogues.turns[row] >= 0].half().cpu()}, path)


def pad_references(examples: Sequence[dict[str, Any]]) -> dict[str, torch.Tensor]:
    """The pointer's labels for a batch. An example without any teaches it nothing."""
    labels = [torch.tensor(example.get("reference_targets") or [[IGNORE] * 4]) for example in examples]
    kinds = [torch.tensor(one.get("known_kinds") or [0] * (max(one["node_ids"]) + 1)) for one in examples]
    return {
        "reference_targets": pad_sequence(labels, batch_first=True, padding_value=IGNORE),
        "known_kinds": pad_sequence(kinds, batch_first=True),
    }


class ReferenceCollator:
    """Pads the output of `reference_examples`, with or without `add_states`, into a batch."""

    def __init__(self, tokenizer: DialogueTokenizer) -> None:
        self.tokenizer = tokenizer

    def __call__(self, examples: list[dict[str, Any]]) -> dict[str, torch.Tensor]:
        inputs = [{name: example[name] for name in self.tokenizer.model_input_names} for example in examples]
        batch = dict(self.tokenizer.pad(inputs, return_tensors="pt"))
        batch |= pad_references(examples)
        if "states" in examples[0]:
            states = [load_file(example["states"])["states"] for example in examples]
            batch["states"] = pad_sequence(states, batch_first=True)
        return batch
