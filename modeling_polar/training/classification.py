"""The `turn-classification` and `sequence-classification` tasks."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NotRequired, TypedDict

import torch
from sklearn.metrics import f1_score
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from transformers import EvalPrediction

from datasets_scripts.corpus import CorpusError, numbered_lines
from tokenization import DialogueTokenizer

from .. import models
from ..models.configuration_dialogue import DialogueConfig
from ..models.modeling_dialogue import IGNORE
from ..models.text_starters import stored_config
from .corpora import corpus_rows, is_corpus
from .job import Job
from .recipe import Recipe

_INPUTS = ("input_ids", "attention_mask", "speaker_ids", "turn_ids")
Example = dict[str, list[int] | int]


class LabelledMessage(TypedDict):
    speaker: str
    text: str
    label: NotRequired[str | None]


class LabelledChat(TypedDict):
    messages: list[LabelledMessage]
    label: NotRequired[str | None]


def read_labelled_chats(source: str, split: str = "train") -> list[LabelledChat]:
    """A JSON Lines file, or `corpus:split`, where a message's label is its act if the corpus settles that."""
    if not is_corpus(source):
        return [_chat(f"{source}, line {number}", line) for number, line in numbered_lines(Path(source))]
    logs = corpus_rows(source, split)
    if not any(message.get("acts") for log in logs for message in log.get("messages", ())):
        raise CorpusError(f"{source} has no dialogue acts; use ami, or a file of your own")
    return [
        {
            "messages": [
                {
                    "speaker": m["speaker"],
                    "text": m["text"],
                    "label": m["acts"][0] if len(m["acts"]) == 1 else None,
                }
                for m in log["messages"]
            ]
        }
        for log in logs
    ]


def _chat(place: str, line: str) -> LabelledChat:
    try:
        chat: LabelledChat = json.loads(line)
    except json.JSONDecodeError as error:
        raise CorpusError(f"{place}: not valid JSON ({error.msg})") from error
    messages = chat.get("messages") if isinstance(chat, dict) else None
    if not (messages and isinstance(messages, list)) or not all(
        isinstance(one, dict) and "speaker" in one and isinstance(one.get("text"), str) for one in messages
    ):
        raise CorpusError(f"{place}: expected `messages`, a list of objects with `speaker` and `text`")
    if not all(isinstance(one.get("label"), str | None) for one in (chat, *messages)):
        raise CorpusError(f"{place}: a `label` must be a string")
    return chat


def classification_examples(
    chats: Sequence[LabelledChat],
    tokenizer: DialogueTokenizer,
    config: DialogueConfig,
    turns: int | None = None,
    dropped: Counter[str] | None = None,
) -> list[Example]:
    """An example for each labelled chat or, with `turns`, for each run of that many labelled messages.

    What is left out is counted in `dropped`.
    """
    dropped, examples = Counter() if dropped is None else dropped, []
    numbers = {None: IGNORE} | {label: index for index, label in config.id2label.items()}
    for messages, labels in _parts(chats, turns):
        if unknown := sorted(map(str, set(labels) - numbers.keys())):
            raise ValueError(f"the label {unknown[0]} is not among {', '.join(config.id2label.values())}")
        row = tokenizer.encode_dialogue(messages, max_length=config.max_tokens)
        ids = [numbers[label] for label in labels][row["dropped_turns"] if turns else 0 :]
        if set(ids) == {IGNORE}:
            dropped["conversations with no label"] += 1
            continue
        dropped["tokens beyond max_tokens"] += row["dropped_tokens"]
        examples.append({name: row[name] for name in _INPUTS} | {"labels": ids if turns else ids[0]})
    return examples


def _parts(
    chats: Sequence[LabelledChat], turns: int | None
) -> Iterator[tuple[list[LabelledMessage], list[str | None]]]:
    for chat in chats:
        if turns is None:
            yield chat["messages"], [chat.get("label")]
            continue
        for start in range(0, len(chat["messages"]), turns):
            messages = chat["messages"][start : start + turns]
            yield messages, [message.get("label") for message in messages]


@dataclass
class ClassificationCollator:
    """Pads the items of `classification_examples`."""

    tokenizer: DialogueTokenizer

    def __call__(self, examples: Sequence[Example]) -> dict[str, Tensor]:
        inputs = [{name: example[name] for name in _INPUTS} for example in examples]
        labels = [torch.tensor(example["labels"]) for example in examples]
        stacked = pad_sequence(labels, True, IGNORE) if labels[0].ndim else torch.stack(labels)
        return dict(self.tokenizer.pad(inputs, return_tensors="pt")) | {"labels": stacked}


def classification_metrics(evaluation: EvalPrediction) -> dict[str, float]:
    """`compute_metrics` for either head, beside the accuracy of always giving the commonest label."""
    scored = evaluation.label_ids != IGNORE
    gold, predicted = evaluation.label_ids[scored], evaluation.predictions.argmax(-1)[scored]
    return {
        "accuracy": float(100 * (gold == predicted).mean()),
        "macro_f1": float(100 * f1_score(gold, predicted, average="macro")),
        "commonest_label_accuracy": 100 * max(Counter(gold.tolist()).values()) / len(gold),
    }


def prepare(recipe: Recipe) -> Job:
    by_turn = recipe.task == "turn-classification"
    data = recipe.data_options(encoder=None, **({"turns": 7} if by_turn else {}))
    if by_turn and not (isinstance(data["turns"], int) and data["turns"] > 0):
        raise ValueError(f"data.turns is {data['turns']!r}; it must be a whole number, 1 or more")
    backbone = stored_config(recipe.backbone, recipe.model.get("backbone_revision"))
    encoder = data["encoder"] or ("codiabert" if isinstance(backbone, models.CoDiaBertConfig) else "mpc-bert")
    if not (family := {"mpc-bert": "MpcBert", "codiabert": "CoDiaBert"}.get(encoder)):
        raise ValueError(f"data.encoder is {encoder!r}; choose from mpc-bert, codiabert")
    model_class = getattr(models, f"{family}For{'Turn' if by_turn else 'Sequence'}Classification")

    chats = {
        split: read_labelled_chats(data[split], split) for split in ("train", "validation") if data[split]
    }
    found = {label for _, labels in _parts(chats["train"], data.get("turns")) for label in labels if label}
    found.update(model_class._inherited_settings(backbone).get("id2label", {}).values())
    if len(found) < 2:
        holder = "messages" if by_turn else "lines"
        raise ValueError(f"{data['train']}: its {holder} need a `label`, and two different ones at least")
    settings = {"id2label": dict(enumerate(sorted(found)))} | recipe.model
    model = model_class.from_backbone(recipe.backbone, backbone_options=recipe.backbone_options, **settings)
    tokenizer = DialogueTokenizer.from_backbone(
        recipe.backbone, layout="mpc" if family == "MpcBert" else "polar"
    )

    examples, notes = {}, []
    for split, part in chats.items():
        dropped: Counter[str] = Counter()
        examples[split] = classification_examples(part, tokenizer, model.config, data.get("turns"), dropped)
        notes += [f"The {split} split left out {count} {reason}." for reason, count in (+dropped).items()]
    collator = ClassificationCollator(tokenizer)
    validation = examples.get("validation") or None
    return Job(model, tokenizer, examples["train"], validation, collator, classification_metrics, notes=notes)
