"""The rows of multi-party corpora: a short conversation each, with who addresses whom."""

import json
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from datasets import Features, List, Value

from .corpus import CorpusBuilder, CorpusError
from .rows import ConversationTurn

SPLIT_NAMES = {"train": ("train",), "validation": ("dev", "valid", "validation"), "test": ("test",)}
_LEADING_WORD = re.compile(r"\s*(@)?([^\s:,;>]+)\s*([:,;>]+(?!/)|-+\s)?\s*")


class ConversationBuilder(CorpusBuilder):
    """A turn's `reply_to` indexes a turn by its `addressee`, or is -1. Rows of one `thread` may overlap."""

    FEATURES = Features(
        {
            "id": Value("string"),
            "thread": Value("string"),
            "turns": List(
                {
                    **{name: Value("string") for name in ("speaker", "text", "addressee")},
                    "reply_to": Value("int32"),
                }
            ),
        }
    )

    @cached_property
    def dropped(self) -> Counter[str]:
        """What `rows` has left out so far, by reason."""
        return Counter()

    def split_file(self, split: str) -> Path | None:
        """The JSON file under `data_dir` that is named after a split. A single file is the test split."""
        if self.folder is None or self.folder.is_file():
            return self.folder if split == "test" else None
        paths = (
            self.folder / f"{name}{ending}" for name in SPLIT_NAMES[split] for ending in (".json", ".jsonl")
        )
        return next(filter(Path.is_file, paths), None)


def address_turns(messages: Sequence[Mapping[str, Any]], parents: Sequence[int]) -> list[ConversationTurn]:
    """Turns from messages and their parents (-1 for none).

    A turn addresses the first other speaker up its chain of parents, and replies to that speaker's message.
    """
    turns: list[ConversationTurn] = []
    for message, parent in zip(messages, parents, strict=True):
        if parent >= 0 and turns[parent]["speaker"] == message["speaker"]:
            parent = turns[parent]["reply_to"]
        addressee = turns[parent]["speaker"] if parent >= 0 else None
        turns.append(
            {
                "speaker": message["speaker"],
                "text": message["text"],
                "addressee": addressee,
                "reply_to": parent,
            }
        )
    return turns


def select_turns(turns: Sequence[ConversationTurn], indices: Sequence[int]) -> list[ConversationTurn]:
    """Some of the turns, with `reply_to` renumbered; -1 where the parent is not among them."""
    places = {index: place for place, index in enumerate(indices)}
    return [{**turns[index], "reply_to": places.get(turns[index]["reply_to"], -1)} for index in indices]


def last_turns(turns: Sequence[ConversationTurn], count: int) -> list[ConversationTurn]:
    return select_turns(turns, range(len(turns))[-count:])


def strip_names(text: str, participants: Collection[str], bystanders: Collection[str] = ()) -> str:
    """The text without its leading names, which would give the addressee away. Names are given in lower case.

    Before a colon or a comma, or after @, the start of a participant's name and a bystander's name also go.
    """
    while match := _LEADING_WORD.match(text):
        word, marked = match[2].lower().rstrip(".?!"), bool(match[1] or match[3])
        shortened = marked and len(word) > 2 and any(name.startswith(word) for name in participants)
        if not (word in participants or shortened or (marked and word in bystanders)):
            break
        text = text[match.end() :]
    return text


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except OSError as error:
        raise CorpusError(f"{path}: {error.strerror}") from error
    except json.JSONDecodeError as error:
        raise CorpusError(f"{path}, line {error.lineno}: not valid JSON ({error.msg})") from error
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise CorpusError(f"{path}, line {line}: not UTF-8; save the file as UTF-8") from error


def field(record: Any, name: str, kind: type, items: type | None = None) -> Any:
    """A field of a JSON object, checked for its type and that of its items."""
    value = record.get(name) if isinstance(record, dict) else None
    if not isinstance(value, kind) or (items and not all(isinstance(item, items) for item in record[name])):
        raise ValueError(
            f"`{name}` must be of type {kind.__name__}" + (f" of {items.__name__}" if items else "")
        )
    return value
