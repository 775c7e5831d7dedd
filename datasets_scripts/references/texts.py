"""The dialogues that the project's own labels point into, by their ids."""

import json
from pathlib import Path
from typing import NamedTuple

from ..corpus import Source, numbered_lines
from ..dialogues import Dialogues
from ..logs.everyday import LABELLED, Everyday
from .rows import source_files

_TOPICAL = Source("alexa/Topical-Chat", "7c939229cbcf6f55f6977b341a5a2f2fe982d53f")
_TOPICAL_CHECKSUM = "5ef6a83a91d7970766b98cff32c208c1daa0f6993e842892bda0abdc44e7386a"
_TOPICAL_FILES = ("conversations/valid_freq.json", "conversations/valid_rare.json")
_KDCONV = Source("thu-coai/KdConv", "653db76432de09a004ba708a68f8bbd5500e6bec")
_KDCONV_CHECKSUM = "bdc254131f5189ae7c2cf48c8daeddc9a9cd1ad2f70e8a090ec0050942e58023"
_KDCONV_FILES = {f"data/{subject}/dev.json": subject for subject in ("film", "music", "travel")}
_UNLABELLED = {"persona": "dialogues-en", "duconv": "dialogues-zh"}


class Line(NamedTuple):
    speaker: str
    text: str
    parent: int | None = None


Chats = dict[str, list[Line]]


def read_chats(corpus: str, folder: Path | None) -> Chats:
    """`folder` holds the public corpora; without it they are downloaded."""
    if corpus == "everyday":
        return _everyday()
    if corpus == "small-talk":
        return _small_talk()
    if corpus in _UNLABELLED:
        return _unlabelled(_UNLABELLED[corpus], folder)
    return {"topical": _topical, "kdconv": _kdconv}[corpus](folder)


def first_lines(chats: Chats, name: str, count: int) -> list[Line]:
    if len(chats.get(name, ())) < count:
        raise ValueError(f"the corpus has no dialogue {name} of {count} turns")
    return chats[name][:count]


def _everyday() -> Chats:
    builder = Everyday()
    return {
        row["id"]: [
            Line(message["speaker"] or "", message["text"], min(set(message["parents"]) - {i}, default=None))
            for i, message in enumerate(row["messages"])
        ]
        for split in builder.splits()
        for row in builder.rows(split)
    }


def _small_talk() -> Chats:
    chats: Chats = {}
    for _, line in numbered_lines(LABELLED / "roles" / "small-talk.tsv"):
        name, speaker, text = line.split("\t")
        chats.setdefault(name, []).append(Line(speaker, text))
    return chats


def _unlabelled(config: str, folder: Path | None) -> Chats:
    rows = Dialogues(config_name=config, data_dir=folder and str(folder)).rows("train")
    return {row["id"]: [Line(one["speaker"], " ".join(one["words"])) for one in row["turns"]] for row in rows}


def _topical(folder: Path | None) -> Chats:
    wanted = _TOPICAL_FILES.__contains__
    files = source_files(folder, "topical-chat.tar.xz", _TOPICAL, _TOPICAL_CHECKSUM, wanted)
    return {
        name: [Line(turn["agent"], turn["message"]) for turn in chat["content"]]
        for content in files.values()
        for name, chat in json.loads(content).items()
    }


def _kdconv(folder: Path | None) -> Chats:
    files = source_files(folder, "kdconv.tar.xz", _KDCONV, _KDCONV_CHECKSUM, _KDCONV_FILES.__contains__)
    return {
        f"{_KDCONV_FILES[name]}-{number}": [
            Line("AB"[index % 2], turn["message"]) for index, turn in enumerate(chat["messages"])
        ]
        for name, content in files.items()
        for number, chat in enumerate(json.loads(content))
    }
