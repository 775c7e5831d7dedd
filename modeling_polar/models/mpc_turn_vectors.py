"""Has the backbone read each turn by itself, for `MpcBertConfig.turn_layers`."""

from collections.abc import Iterable, Mapping, Sequence

import torch
from torch import Tensor, nn

from .modeling_dialogue import DialogueEncoder
from .text_batching import batches_by_length

Tokens = tuple[int, ...]  # a turn between its [CLS] and its [SEP]

_BATCH_TOKENS = 1024


def turn_slots(turn_ids: Tensor, candidate_ids: Tensor | None) -> Tensor:
    """As `turn_ids`, but the candidates for the last turn are numbered one after another."""
    return turn_ids if candidate_ids is None else turn_ids + candidate_ids.clamp(min=0)


def text_slots(input_ids: Tensor, slots: Tensor) -> tuple[Tensor, Tensor]:
    """`slots` with -1 at each [CLS] and [SEP], and those two, which start and end every layout: (rows, 2)."""
    last = ((slots >= 0).sum(1, keepdim=True) - 1).clamp(min=0)
    markers = torch.cat([input_ids[:, :1], input_ids.gather(1, last)], 1)
    return slots.masked_fill((input_ids[:, :, None] == markers[:, None]).any(2), -1), markers


def split_turns(input_ids: Tensor, slots: Tensor) -> list[list[Tokens]]:
    """The turns of each row of (rows, tokens)."""
    rows = []
    fields = (input_ids, *text_slots(input_ids, slots), slots.amax(1))
    for tokens, owners, (start, end), last in zip(*(field.tolist() for field in fields), strict=True):
        turns: list[list[int]] = [[] for _ in range(last + 2)]  # one more, for slot -1
        for token, slot in zip(tokens, owners, strict=True):
            turns[slot].append(token)
        rows.append([(start, *turn, end) for turn in turns[:-1]])
    return rows


def read_alone(encoder: DialogueEncoder, turns: Iterable[Tokens]) -> dict[Tokens, Tensor]:
    """The (tokens, size) states of each distinct turn."""
    distinct, device, states = list(dict.fromkeys(turns)), encoder.device, {}
    for batch in batches_by_length([len(turn) for turn in distinct], device.type, _BATCH_TOKENS, 0.2, 2):
        ids = nn.utils.rnn.pad_sequence([torch.tensor(distinct[i]) for i in batch], True, -1).to(device)
        output = encoder.encode(encoder.embed(ids.clamp(min=0), None), (ids >= 0)[:, None])
        for index, row in zip(batch, output.last_hidden_state, strict=True):
            states[distinct[index]] = row[: len(distinct[index])]
    return states


def unit_means(states: Mapping[Tokens, Tensor]) -> dict[Tokens, Tensor]:
    return {turn: nn.functional.normalize(tokens.mean(0), dim=0) for turn, tokens in states.items()}


def stack_turns(rows: Sequence[Sequence[Tokens]], vectors: Mapping[Tokens, Tensor], empty: Tensor) -> Tensor:
    """(rows, turns, size), filled up with `empty`."""
    count = max(1, *map(len, rows))
    flat = [
        vector for row in rows for vector in (*map(vectors.__getitem__, row), *[empty] * (count - len(row)))
    ]
    return torch.stack(flat).unflatten(0, (len(rows), count))


class TurnVectors:
    """Adds `turn_vectors` to batches, reading no turn twice. The backbone must not change meanwhile."""

    def __init__(self, encoder: DialogueEncoder) -> None:
        self.encoder = encoder
        self.known: dict[Tokens, Tensor] = {}

    @torch.no_grad()
    def read(self, turns: Iterable[Tokens]) -> None:
        if new := [turn for turn in turns if turn not in self.known]:
            backbone = self.encoder.backbone
            training = backbone.training
            backbone.eval()
            vectors = unit_means(read_alone(self.encoder, new))
            backbone.train(training)
            self.known |= {turn: vector.float().cpu() for turn, vector in vectors.items()}

    def __call__(self, batch: dict[str, Tensor]) -> dict[str, Tensor]:
        ids, slots = batch["input_ids"], turn_slots(batch["turn_ids"], batch.get("candidate_ids"))
        rows = split_turns(ids.flatten(0, -2), slots.flatten(0, -2))
        self.read(turn for row in rows for turn in row)
        vectors = stack_turns(rows, self.known, torch.zeros(self.encoder.config.hidden_size))
        return batch | {"turn_vectors": vectors.unflatten(0, ids.shape[:-1])}
