"""Tokenizes single messages as `DialogueTokenizer` does, but without transformers."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer
from tokenizers.models import WordLevel

from ..models.reply_runner import Tokens

_PIECES, _SPLITTER = "onnx/pieces.model", "onnx/splitter.json"


def write_pieces(tokenizer: Tokenizer, folder: Path) -> None:
    """Store a unigram vocabulary for sentencepiece too, beside a tokenizer that only splits text into words.

    For 250,000 pieces, `tokenizers` takes 300 MB and over a second to load; sentencepiece takes far less.
    """
    from sentencepiece.sentencepiece_model_pb2 import ModelProto

    description = json.loads(tokenizer.to_str())
    model, added = description["model"], description["added_tokens"]
    if (
        model["type"] != "Unigram"
        or model.get("byte_fallback")
        or not all(token["special"] for token in added)
    ):
        return
    pieces = ModelProto()
    rules = pieces.normalizer_spec
    rules.add_dummy_prefix = rules.remove_extra_whitespaces = rules.escape_whitespaces = False
    for piece, score in model["vocab"]:
        pieces.pieces.add(piece=piece, score=score)
    pieces.pieces.add(piece="<no such piece>", type=ModelProto.SentencePiece.UNKNOWN)
    (folder / _PIECES).write_bytes(pieces.SerializeToString())
    splitter = Tokenizer(WordLevel({token["content"]: token["id"] for token in added}, unk_token=""))
    splitter.normalizer, splitter.pre_tokenizer = tokenizer.normalizer, tokenizer.pre_tokenizer
    splitter.save(str(folder / _SPLITTER))


class MessageTokenizer:
    """Gives each text as `[CLS] text [SEP]`, in at most `max_tokens` tokens."""

    def __init__(self, folder: Path, max_tokens: int) -> None:
        has_pieces = (folder / _PIECES).exists()
        self._room = max_tokens - 2
        self._plain = Tokenizer.from_file(str(folder / (_SPLITTER if has_pieces else "tokenizer.json")))
        self._plain.no_truncation()
        self._plain.no_padding()
        self._plain.encode_special_tokens = True  # "[SEP]" typed by a user is text
        names = json.loads((folder / "tokenizer_config.json").read_bytes())
        special: list[Any] = [
            self._plain.token_to_id(names[f"{role}_token"]) for role in ("cls", "sep", "pad", "unk", "mask")
        ]
        self._cls, self._sep, self.pad_id, unknown, _ = special
        self._reserved = dict.fromkeys(special, unknown)
        self._pieces = None
        if has_pieces:
            from sentencepiece import SentencePieceProcessor

            self._pieces = SentencePieceProcessor(model_file=str(folder / _PIECES))
            self._reserved[len(self._pieces) - 1] = unknown

    def __call__(self, texts: Sequence[str]) -> list[Tokens]:
        return [
            Tokens(
                [self._cls, *(self._reserved.get(token, token) for token in row[: self._room]), self._sep],
                max(len(row) - self._room, 0),
            )
            for row in map(self._ids, texts)
        ]

    def _ids(self, text: str) -> list[int]:
        if self._pieces is None:
            return self._plain.encode(text, add_special_tokens=False).ids
        normalizer, splitter = self._plain.normalizer, self._plain.pre_tokenizer
        text = normalizer.normalize_str(text) if normalizer else text
        words = [word for word, _ in splitter.pre_tokenize_str(text)] if splitter else [text]
        return [token for word in words for token in self._pieces.encode(word)]
