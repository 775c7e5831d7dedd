"""What the reply tracker asks of a `ReplyLinker`, in numpy, so that any back end can answer."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .text_backend import Arrays, Backend
from .text_batching import batches_by_length

_BATCH_TOKENS = 1024
_WORTH_WORKERS = 64  # fewer texts are encoded before the workers would be ready


class Tokens(NamedTuple):
    """A message's token ids, special ones included, and how many more its text has."""

    ids: list[int]
    dropped: int


class Encoded(NamedTuple):
    """The (messages, size) vectors of some texts, and how many tokens of each went unread."""

    vectors: NDArray[np.float32]
    dropped: list[int]


def pad_messages(messages: Sequence[Tokens], pad_id: int) -> Arrays:
    lengths = np.array([len(message.ids) for message in messages])
    real = np.arange(lengths.max()) < lengths[:, None]
    input_ids = np.full(real.shape, pad_id, np.int64)
    input_ids[real] = [token for message in messages for token in message.ids]
    return {"input_ids": input_ids, "attention_mask": real.astype(np.int64)}


@dataclass(frozen=True)
class ReplyRunner:
    """A reply model, ready to run. It is only read, so many trackers and threads can share it.

    Args:
        settings: the model's config, as `config.json` holds it.
        device: the type of the back end's device, which decides how texts are batched.
    """

    backend: Backend
    tokenize: Callable[[Sequence[str]], list[Tokens]]
    pad_id: int
    settings: Mapping[str, Any]
    device: str = "cpu"

    def encode(self, texts: Sequence[str]) -> Encoded:
        """The vectors of one or more texts, computed in batches of similar length."""
        messages = self.tokenize(texts)
        lengths = [len(message.ids) for message in messages]
        batches = list(batches_by_length(lengths, self.device, _BATCH_TOKENS, padding=0.15, slack=1))
        groups = [[messages[index] for index in batch] for batch in batches]
        spread = self.backend.map if len(texts) >= _WORTH_WORKERS else map
        vectors = np.concatenate(list(spread(self._vectors, groups)))
        return Encoded(vectors[np.concatenate(batches).argsort()], [message.dropped for message in messages])

    def rank(self, inputs: Arrays) -> Arrays:
        """The "ranker" part for one log, so its inputs and outputs have no batch axis."""
        outputs = self.backend.run("ranker", {name: value[None] for name, value in inputs.items()})
        return {name: value[0] for name, value in outputs.items()}

    def _vectors(self, messages: Sequence[Tokens]) -> NDArray[np.float32]:
        batch = pad_messages(messages, self.pad_id)
        real = batch["attention_mask"].astype(bool)
        inputs = self.backend.run("embeddings", {"input_ids": batch["input_ids"]})
        outputs = self.backend.run("encoder", inputs | {"visible": real[:, None].repeat(real.shape[1], 1)})
        if "vectors" in outputs:
            return outputs["vectors"]
        # The graphs that version 0.1 exported end before the pooling.
        sums = (outputs["states_0"] * real[:, :, None]).sum(1)
        return sums / np.linalg.norm(sums, axis=-1, keepdims=True)
