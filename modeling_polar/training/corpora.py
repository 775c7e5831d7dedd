"""Finds the builder for a corpus name, in the folder named by `POLAR_DATA` or by download."""

import os
from pathlib import Path
from typing import Any, NamedTuple

from datasets_scripts import (
    Ami,
    CorpusError,
    Csrl,
    DiaAsq,
    Dialogues,
    Everyday,
    Ewt,
    Gitter,
    Hu,
    Irc,
    IrcThreads,
    Molweni,
    MolweniLogs,
    Mrmp,
    Ouchi,
    Zulip,
)
from datasets_scripts.corpus import CorpusBuilder, Row
from datasets_scripts.labelled_roles import LabelledRoles
from datasets_scripts.references import Canard, Gecor, Gum, LabelledReferences


class Corpus(NamedTuple):
    builder: type[CorpusBuilder]
    folder: str  # under `POLAR_DATA`; empty if the corpus ships with the project
    config: str | None = None


CORPORA = {
    **{config.name: Corpus(Csrl, "csrl", config.name) for config in Csrl.BUILDER_CONFIGS},
    **{config.name: Corpus(Dialogues, "dialogues", config.name) for config in Dialogues.BUILDER_CONFIGS},
    "ewt": Corpus(Ewt, "ewt"),
    "irc": Corpus(Irc, "irc"),
    "irc-threads": Corpus(IrcThreads, "irc"),
    "molweni": Corpus(Molweni, "molweni"),
    "hu": Corpus(Hu, "hu"),
    **{config.name: Corpus(Ouchi, "ouchi", config.name) for config in Ouchi.BUILDER_CONFIGS},
    **{config.name: Corpus(Ami, "ami", config.name) for config in Ami.BUILDER_CONFIGS},
    **{config.name: Corpus(Gitter, "gitter", config.name) for config in Gitter.BUILDER_CONFIGS},
    "diaasq": Corpus(DiaAsq, "diaasq"),
    "everyday": Corpus(Everyday, ""),
    "molweni-logs": Corpus(MolweniLogs, "molweni"),
    "mrmp": Corpus(Mrmp, "mrmp"),
    "zulip": Corpus(Zulip, "zulip"),
    **{
        f"references-{config.name}": Corpus(LabelledReferences, "dialogues", config.name)
        for config in LabelledReferences.BUILDER_CONFIGS
    },
    **{
        f"frames-{config.name}": Corpus(LabelledRoles, "dialogues", config.name)
        for config in LabelledRoles.BUILDER_CONFIGS
    },
    "gum": Corpus(Gum, "gum"),
    "canard": Corpus(Canard, "rewrites"),
    "gecor": Corpus(Gecor, "rewrites"),
}


def is_corpus(name: str) -> bool:
    """Whether `name` is `corpus` or `corpus:split`, and no file."""
    return name.partition(":")[0] in CORPORA and not Path(name).is_file()


def corpus_rows(name: str, default_split: str = "test") -> list[Row]:
    """The rows of `corpus:split`."""
    name, _, split = name.partition(":")
    corpus = CORPORA[name]
    folder = Path(root) / corpus.folder if (root := os.environ.get("POLAR_DATA")) and corpus.folder else None
    return builder_rows(corpus.builder, folder, split or default_split, config_name=corpus.config)


def builder_rows(builder: type[CorpusBuilder], folder: Path | None, split: str, **options: Any) -> list[Row]:
    built = builder(data_dir=folder and str(folder), **options)
    if split not in (splits := built.splits()):
        found = f"it has {', '.join(splits)}" if splits else "it holds no file of that corpus"
        raise CorpusError(f"{folder or builder.__name__}: no {split} split; {found}")
    return [dict(row) for row in built.rows(split)]
