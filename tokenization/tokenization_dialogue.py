"""`DialogueTokenizer`. This file ships inside checkpoints, so it imports nothing from the project."""

import json
from collections.abc import Mapping, Sequence
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from tokenizers import Tokenizer
from transformers import AutoTokenizer, BatchEncoding, PreTrainedTokenizerFast
from transformers.utils import logging

logger = logging.get_logger(__name__)

Turn = Mapping[str, Any]

LAYOUTS = ("polar", "mpc")
# Speaker tokens are symbols that every vocabulary has, so a backbone needs no new embedding rows.
SPEAKER_SYMBOLS = "@#$%&*+="
# A word given in `words` is represented by its first tokens; the rest of a long URL says nothing new.
MAX_WORD_TOKENS = 24
_REMEMBERED_WORDS = 20_000
_LAYOUT_TOKENS = ("cls_token", "sep_token", "pad_token", "unk_token", "mask_token")
# What each per-token field holds at a padded position.
PADDING: dict[str, Any] = {
    "attention_mask": 0,
    "speaker_ids": 0,
    "turn_ids": -1,
    "word_ids": -1,
    "node_ids": -1,
    "token_type_ids": 0,
    "offset_mapping": (0, 0),
}


class _Token(NamedTuple):
    id: int
    word: int = -1
    offsets: tuple[int, int] = (0, 0)


class _Word(NamedTuple):
    ids: list[int]
    offsets: list[tuple[int, int]]


class DialogueTokenizer(PreTrainedTokenizerFast):
    """Encodes conversations; called with strings, it is the backbone's tokenizer.

    A turn is `{"speaker": ..., "text": ...}` or `{"speaker": ..., "words": [...]}`. The two layouts:

        polar   [CLS] B A a1 a2 [SEP] B b1 [SEP]    the listener's token, then a speaker token per turn
        mpc     [CLS] a1 a2 [CLS] b1 [SEP]          a [CLS] per turn

    The class defines no `__init__`: with one, transformers reloads it without its normalizer.
    """

    _auto_class = "AutoTokenizer"
    model_input_names = ["input_ids", "attention_mask", "speaker_ids", "turn_ids", "node_ids"]

    @classmethod
    def from_backbone(cls, name: str, *, layout: str = "polar", **kwargs: Any) -> "DialogueTokenizer":
        """Wrap the tokenizer of a Hub model, a folder or a starter; `kwargs` go to `AutoTokenizer`."""
        if config := _starter_config(name):
            name, kwargs = config["backbone_name"], kwargs | {"revision": config.get("backbone_revision")}
        return cls.from_tokenizer(AutoTokenizer.from_pretrained(name, **kwargs), layout=layout)

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **kwargs: Any) -> Any:
        """As in transformers; it also takes a starter, which has its backbone's vocabulary."""
        if config := _starter_config(pretrained_model_name_or_path):
            layout = "polar" if config["model_type"] in ("polar", "codiabert") else "mpc"
            return cls.from_backbone(pretrained_model_name_or_path, layout=kwargs.get("layout", layout))
        return super().from_pretrained(pretrained_model_name_or_path, *args, **kwargs)

    @classmethod
    def from_tokenizer(cls, base: PreTrainedTokenizerFast, *, layout: str = "polar") -> "DialogueTokenizer":
        """Wrap a fast tokenizer that has the special tokens of an encoder."""
        _check_layout(layout)
        special = {name: getattr(base, name) for name in _LAYOUT_TOKENS}
        if missing := [name for name, token in special.items() if token is None]:
            raise ValueError(f"{base.name_or_path} has no {', '.join(missing)}: use an encoder such as BERT")
        backend = _private_copy(base.backend_tokenizer)
        limit = min(base.model_max_length, 8192)
        return cls(tokenizer_object=backend, model_max_length=limit, layout=layout, **special)

    @property
    def default_layout(self) -> str:
        return str(self.init_kwargs.get("layout", "polar"))

    def __call__(self, text: Any = None, *args: Any, **kwargs: Any) -> BatchEncoding:
        """Encode one dialogue or a list of dialogues with the options of `encode_dialogue` and `pad`."""
        if _is_dialogue(text):
            batch = self._encode_batch([text], **kwargs)
            return (
                batch if kwargs.get("return_tensors") else BatchEncoding({k: v[0] for k, v in batch.items()})
            )
        if isinstance(text, list | tuple) and any(map(_is_dialogue, text)):
            return self._encode_batch(text, **kwargs)
        return super().__call__(text, *args, **kwargs)

    def encode_dialogue(
        self, turns: Sequence[Turn], *, layout: str | None = None, max_length: int | None = None
    ) -> dict[str, Any]:
        """Encode one dialogue, dropping its oldest turns, then the end of its last, to fit `max_length`.

        Returns, with one entry per token:
            input_ids, attention_mask
            speaker_ids: from 1 by first appearance in the kept turns; 0 for a speaker of `None`.
            turn_ids: from 0 over the kept turns. Add `dropped_turns` to index `turns`.
            word_ids: the word's index in its turn; -1 for special and speaker tokens.
            node_ids: words and speaker tokens numbered through the dialogue; -1 for special tokens.
            offset_mapping: code points in the turn's `text`, or in `" ".join(words)`.
        and two counts: `dropped_turns`, and `dropped_tokens` (all text tokens left out).
        """
        layout = layout or self.default_layout
        _check_layout(layout)
        if not turns:
            raise ValueError("a dialogue needs at least one turn")
        fixed, per_turn = (2, 2) if layout == "polar" else (1, 1)
        room = (self.model_max_length if max_length is None else max_length) - fixed
        if room <= per_turn:
            raise ValueError(f"max_length={max_length} leaves no room for text")

        encoded = [self._encode_turn(turn, index) for index, turn in enumerate(turns)]
        bodies = [tokens for tokens, _ in encoded]
        first, size = 0, sum(len(body) + per_turn for body in bodies)
        while size > room and first < len(bodies) - 1:
            size -= len(bodies[first]) + per_turn
            first += 1
        bodies = [body[: room - per_turn] for body in bodies[first:]]

        numbers: dict[Any, int] = {None: 0}
        speakers = [numbers.setdefault(turn["speaker"], len(numbers)) for turn in turns[first:]]
        return self._lay_out(bodies, speakers, layout) | {
            "dropped_turns": first,
            "dropped_tokens": sum(length for _, length in encoded) - sum(map(len, bodies)),
        }

    def word_lengths(self, words: Sequence[str]) -> list[tuple[int, int]]:
        """For each word, the number of tokens that stand for it and the number left out."""
        lengths = [max(len(encoding.ids), 1) for encoding in self._encode_words(words)]
        return [(min(length, MAX_WORD_TOKENS), max(length - MAX_WORD_TOKENS, 0)) for length in lengths]

    def _pad(self, encoded_inputs: Any, *args: Any, **kwargs: Any) -> dict[str, Any]:
        if "turn_ids" in encoded_inputs:
            kwargs["padding_side"] = "right"  # positions count from the first token
        padded: dict[str, Any] = super()._pad(encoded_inputs, *args, **kwargs)
        for key in PADDING.keys() & padded.keys():
            padded[key] = [*padded[key], *[PADDING[key]] * (len(padded["input_ids"]) - len(padded[key]))]
        return padded

    def _encode_batch(
        self,
        dialogues: Sequence[Sequence[Turn]],
        *,
        layout: str | None = None,
        max_length: int | None = None,
        truncation: bool = True,
        padding: bool | str = False,
        return_tensors: str | None = None,
    ) -> BatchEncoding:
        rows = [self.encode_dialogue(turns, layout=layout, max_length=max_length) for turns in dialogues]
        if tokens := sum(row["dropped_tokens"] for row in rows):
            loss = f"{sum(row['dropped_turns'] for row in rows)} oldest turns and {tokens} tokens in all"
            if not truncation:
                raise ValueError(f"{loss} do not fit; raise max_length or allow truncation")
            logger.warning(f"Dropped {loss}; see `dropped_turns` and `dropped_tokens`.")
        length = max_length if padding == "max_length" else None
        return self.pad(rows, padding=padding, max_length=length, return_tensors=return_tensors)

    @cached_property
    def _plain(self) -> Tokenizer:
        """The backend with no settings to switch between calls, so threads can share it."""
        backend = _private_copy(self.backend_tokenizer)
        added = backend.get_added_tokens_decoder()
        if own := [token for index, token in added.items() if token.special and index not in self._reserved]:
            state, contents = json.loads(backend.to_str()), {token.content for token in own}
            for token in state["added_tokens"]:
                token["special"] &= token["content"] not in contents
            backend = Tokenizer.from_str(json.dumps(state))
        backend.encode_special_tokens = True  # "[SEP]" typed by a user is text; an added token is itself
        return backend

    @cached_property
    def _reserved(self) -> dict[int, Any]:
        """A SentencePiece vocabulary can spell a layout's token itself; text never gets to be one."""
        return {getattr(self, f"{name}_id"): self.unk_token_id for name in _LAYOUT_TOKENS}

    def _add_tokens(self, *args: Any, **kwargs: Any) -> int:
        for name in ("_plain", "_reserved", "_speaker_tokens", "_known_words"):
            self.__dict__.pop(name, None)
        return int(super()._add_tokens(*args, **kwargs))

    @cached_property
    def _speaker_tokens(self) -> list[int]:
        return [encoding.ids[-1] for encoding in self._encode_words(SPEAKER_SYMBOLS)]

    @cached_property
    def _known_words(self) -> dict[str, _Word]:
        return {}

    def _encode_words(self, words: Sequence[str]) -> list[_Word]:
        """A turn is encoded for each window that holds it, so the encodings of short words are kept."""
        known = self._known_words
        if len(known) > _REMEMBERED_WORDS:
            known.clear()
        return [known.get(word) or self._encode_word(word) for word in words]

    def _encode_word(self, word: str) -> _Word:
        # Byte-level vocabularies mark a word's start with the space before it.
        encoding = self._plain.encode(f" {word}", add_special_tokens=False)
        result = _Word(encoding.ids, encoding.offsets)
        if len(word) <= MAX_WORD_TOKENS:
            self._known_words[word] = result
        return result

    def _encode_turn(self, turn: Turn, index: int) -> tuple[list[_Token], int]:
        """A turn's tokens, and how many there were before long words were shortened."""
        if not isinstance(turn, Mapping) or "speaker" not in turn:
            raise ValueError(f"turn {index} needs a `speaker`, and `text` or `words`")
        tokens: list[_Token] = []
        if (words := turn.get("words")) is not None:
            if isinstance(words, str):
                raise ValueError(f"turn {index}: `words` must be a list; give a string as `text`")
            start = length = 0
            for number, (word, encoding) in enumerate(zip(words, self._encode_words(words), strict=True)):
                pieces = [
                    _Token(piece, number, (start + max(left - 1, 0), start + max(right - 1, 0)))
                    for piece, (left, right) in zip(encoding.ids, encoding.offsets, strict=True)
                ] or [_Token(self.unk_token_id, number, (start, start + len(word)))]
                tokens += pieces[:MAX_WORD_TOKENS]
                length += len(pieces)
                start += len(word) + 1
        elif isinstance(turn.get("text"), str):
            whole = self._plain.encode(turn["text"], add_special_tokens=False)
            tokens = list(map(_Token._make, zip(whole.ids, whole.word_ids, whole.offsets, strict=True)))
            length = len(tokens)
        else:
            raise ValueError(f"turn {index} needs `text` (a string) or `words` (a list of strings)")
        reserved = self._reserved
        return [t._replace(id=reserved[t.id]) if t.id in reserved else t for t in tokens], length

    def _speaker_token(self, speaker: int) -> _Token:
        symbols = self._speaker_tokens
        return _Token(symbols[(speaker - 1) % len(symbols)] if speaker else self.mask_token_id)

    def _lay_out(self, bodies: list[list[_Token]], speakers: list[int], layout: str) -> dict[str, Any]:
        rows: list[tuple[_Token, int, int, int]] = []  # token, speaker, turn, node
        cls, sep = _Token(self.cls_token_id), _Token(self.sep_token_id)
        node = -1
        if layout == "polar":
            # The listener is always speaker 2, so that no later turn changes the start of the sequence.
            node = 0
            rows += [(cls, speakers[0], 0, -1), (self._speaker_token(2), 2, 0, node)]
        for turn, (body, speaker) in enumerate(zip(bodies, speakers, strict=True)):
            if layout == "polar":
                node += 1
                rows.append((self._speaker_token(speaker), speaker, turn, node))
            else:
                rows.append((cls, speaker, turn, -1))
            word = -1
            for token in body:
                node += token.word != word
                word = token.word
                rows.append((token, speaker, turn, node))
            if layout == "polar" or turn == len(bodies) - 1:
                rows.append((sep, speaker, turn, -1))
        tokens, speaker_ids, turn_ids, node_ids = zip(*rows, strict=True)
        return {
            "input_ids": [token.id for token in tokens],
            "attention_mask": [1] * len(tokens),
            "speaker_ids": list(speaker_ids),
            "turn_ids": list(turn_ids),
            "word_ids": [token.word for token in tokens],
            "node_ids": list(node_ids),
            "offset_mapping": [token.offsets for token in tokens],
        }


def _starter_config(name: str | Path) -> dict[str, Any] | None:
    """The config of the starter with this path or, if modeling-polar is installed, with this name."""
    package = find_spec("modeling_polar")
    installed = [Path(package.origin).parent / "starters" / name] if package and package.origin else []
    for folder in (*installed, Path(name)):
        if (folder / "starter.safetensors").is_file():
            return dict(json.loads((folder / "config.json").read_bytes()))
    return None


def _private_copy(backend: Tokenizer) -> Tokenizer:
    """A copy with neither truncation nor padding, which some published tokenizers have switched on.

    It shares the vocabulary, as a large one takes seconds and hundreds of megabytes to copy.
    """
    copy = Tokenizer(backend.model)
    for step in ("normalizer", "pre_tokenizer", "post_processor", "decoder"):
        setattr(copy, step, getattr(backend, step))
    copy.add_tokens([token for _, token in sorted(backend.get_added_tokens_decoder().items())])
    return copy


def _is_dialogue(value: Any) -> bool:
    return isinstance(value, list | tuple) and bool(value) and isinstance(value[0], Mapping)


def _check_layout(layout: str) -> None:
    if layout not in LAYOUTS:
        raise ValueError(f"unknown layout {layout!r}; choose from {', '.join(LAYOUTS)}")
