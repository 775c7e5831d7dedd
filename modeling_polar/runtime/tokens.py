"""Tokenizes single messages as `DialogueTokenizer` does, but without transformers."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

from ..models.reply_runner import Tokens


class MessageTokenizer:
    """Gives each text as `[CLS] text [SEP]`, in at most `max_tokens` tokens."""

    def __init__(self, folder: Path, max_tokens: int) -> None:
        self._room = max_tokens - 2
        self._plain = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._plain.no_truncation()
        self._plain.no_padding()
        self._plain.encode_special_tokens = True  # "[SEP]" typed by a user is text
        names = json.loads((folder / "tokenizer_config.json").read_bytes())
        special: list[Any] = [
            self._plain.token_to_id(names[f"{n}_token"]) for n in ("cls", "sep", "pad", "unk", "mask")
        ]
        self._cls, self._sep, self.pad_id, unknown, _ = special
        self._reserved = dict.fromkeys(special, unknown)

    def __call__(self, texts: Sequence[str]) -> list[Tokens]:
        rows = (self._plain.encode(text, add_special_tokens=False).ids for text in texts)
        return [
            Tokens(
                [self._cls, *(self._reserved.get(token, token) for token in row[: self._room]), self._sep],
                max(len(row) - self._room, 0),
            )
            for row in rows
        ]
