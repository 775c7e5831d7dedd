"""Runs POLar over dialogues of any length, in windows and batches. Spans count a dialogue's nodes."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import torch
from torch.nn.utils.rnn import pad_sequence

from .role_windows import Window, encode_window, split_windows

Frame = dict[str, Any]
_BATCH_TOKENS = 1536


class Request(NamedTuple):
    """
    Args:
        turns: `{speaker, words}` mappings.
        predicates: the (start, end) nodes to label, or None to find them.
        first: the first node at which to look for predicates.
    """

    turns: Sequence[Mapping[str, Any]]
    predicates: Sequence[tuple[int, int]] | None = None
    first: int = 0


class Prediction(NamedTuple):
    """`frames` in the order of the request or of the text; `found` has each node that seems a predicate."""

    frames: list[Frame]
    found: list[int]


@torch.inference_mode()
def predict_roles(
    model: Any,
    tokenizer: Any,
    requests: Sequence[Request],
    *,
    all_predicates: bool = False,
    threshold: float = 0.5,
    progress: Callable[[float], None] | None = None,
) -> list[Prediction]:
    """Label the given predicates, or else the verbs found; `all_predicates` adds nouns and adjectives."""
    work = [
        (
            number,
            window,
            encode_window(tokenizer, window, model.config),
        )
        for number, request in enumerate(requests)
        for window in split_windows(tokenizer, request.turns, model.config.max_tokens)
        if window.nodes[-1] >= request.first
    ]
    frames: list[dict[tuple[int, int], Frame]] = [{} for _ in requests]
    found: list[list[int]] = [[] for _ in requests]
    for batch in _batches(work):
        inputs = [encoding for _, _, encoding in batch]
        dialogues = model.read(**tokenizer.pad(inputs, return_tensors="pt").to(model.device))
        classes = (
            model.predicate_head(dialogues.nodes).float().softmax(-1) * ~dialogues.is_speaker[:, :, None]
        )
        chosen = []
        for (number, window, _), (_, verb, other) in zip(
            batch, classes.transpose(1, 2).tolist(), strict=True
        ):
            request = requests[number]
            own = [i for i in range(window.first, len(window.nodes)) if window.nodes[i] >= request.first]
            likely = [i for i in own if verb[i] + other[i] > threshold]
            found[number] += [window.nodes[i] for i in likely]
            wanted = request.predicates
            if wanted is None:
                wanted = [
                    (window.nodes[i], window.nodes[i] + 1)
                    for i in likely
                    if all_predicates or verb[i] > other[i]
                ]
            place = {window.nodes[i]: i for i in own}
            spans = {
                span: (place[span[0]], place.get(span[1] - 1, place[span[0]]) + 1)
                for span in wanted
                if span[0] in place
            }
            for (start, end), (i, _) in spans.items():
                frames[number][start, end] = {
                    "start": start,
                    "end": end,
                    "score": verb[i] + other[i],
                    "arguments": [],
                }
            chosen.append(spans)

        tables = [torch.tensor([*spans.values(), (-1, -1)], device=model.device) for spans in chosen]
        output = model.tag(dialogues, pad_sequence(tables, batch_first=True, padding_value=-1))
        for (number, window, _), spans, rows, scores in zip(
            batch, chosen, output["arguments"].tolist(), output["scores"].tolist(), strict=True
        ):
            targets = [frames[number][span]["arguments"] for span in spans]
            for (slot, role, start, end), score in zip(rows, scores, strict=True):
                if slot >= 0:
                    span = {"start": window.nodes[start], "end": window.nodes[end - 1] + 1}
                    targets[slot].append({"role": model.config.roles[role], **span, "score": score})
        if progress:
            progress(len(batch) / len(work))
    return [
        Prediction(
            [by_span[span] for span in (sorted(by_span) if r.predicates is None else r.predicates)],
            sorted(nodes),
        )
        for r, by_span, nodes in zip(requests, frames, found, strict=True)
    ]


def _batches(
    work: list[tuple[int, Window, dict[str, Any]]],
) -> Iterator[list[tuple[int, Window, dict[str, Any]]]]:
    """Windows of similar length, up to a budget of tokens."""
    batch: list[tuple[int, Window, dict[str, Any]]] = []
    for item in sorted(work, key=lambda item: len(item[2]["input_ids"])):
        length = len(item[2]["input_ids"])
        if batch and (
            length * (len(batch) + 1) > _BATCH_TOKENS or length > 1.03 * len(batch[0][2]["input_ids"]) + 3
        ):
            yield batch
            batch = []
        batch.append(item)
    if batch:
        yield batch
