"""The type of a tokenizer. A checkpoint's model code cannot import `DialogueTokenizer` by its package."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from transformers import BatchEncoding


class TurnTokenizer(Protocol):
    """What the models use of a `DialogueTokenizer`."""

    model_input_names: list[str]
    cls_token_id: int
    sep_token_id: int
    pad_token_id: int
    mask_token_id: int
    all_special_ids: list[int]

    def __len__(self) -> int: ...

    def encode_dialogue(
        self, turns: Sequence[Mapping[str, Any]], *, layout: str | None = None, max_length: int | None = None
    ) -> dict[str, Any]: ...

    def word_lengths(self, words: Sequence[str]) -> list[tuple[int, int]]: ...

    def pad(self, encoded_inputs: Sequence[Mapping[str, Any]], *, return_tensors: str) -> BatchEncoding: ...
