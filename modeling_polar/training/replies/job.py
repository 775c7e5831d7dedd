"""The `replies` task: training a `ReplyLinker`."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from tokenization import DialogueTokenizer

from ...metrics.reply_scores import reply_metrics
from ...models import ReplyLinker, ReplyLinkerConfig
from ...models.text_starters import stored_config
from ...runtime import load_model
from ..job import Job
from ..recipe import Recipe
from .data import ReplyCollator, Stretch, examples_of, repeated, stretches_of
from .logs import Log, is_chat_file, prepare_log, read_reply_rows
from .own_chats import KeepTheBetter, hold_out
from .starting import start_linker
from .teachers import taught
from .variations import Variations
from .vectors import log_vectors


def prepare(recipe: Recipe) -> Job:
    data = recipe.data_options(
        **asdict(Variations()),
        stretch=125,
        lead_in=None,
        pack=0,
        ranker=None,
        int8=False,
        teacher_seeds=[],
        teacher_settings={},
    )
    tokenizer = DialogueTokenizer.from_backbone(recipe.backbone, layout="mpc")
    model = ReplyLinker.from_backbone(
        recipe.backbone, backbone_options=recipe.backbone_options, **recipe.model
    )
    window, continues = model.config.window, isinstance(stored_config(recipe.backbone), ReplyLinkerConfig)
    teachers = [load_model(teacher.output) for teacher in recipe.teachers()]

    def read(name: str, split: str, *, whole: bool = False) -> list[Log]:
        return [prepare_log(row, window, whole=whole) for row in read_reply_rows(name, split)]

    def cut(logs: Sequence[Log]) -> list[Stretch]:
        return stretches_of(logs, data["stretch"], window if data["lead_in"] is None else data["lead_in"])

    held_out = [log for name in _sources(data, "validation") for log in read(name, "validation")]
    groups, notes, splits_itself = [], [], not held_out
    guarded = continues and any(map(is_chat_file, _sources(data, "train")))
    for name, times in _sources(data, "train").items():
        own = continues and is_chat_file(name)
        logs = read(name, "train", whole=bool(teachers) or own)
        if own and splits_itself:
            logs, later = hold_out(logs, name)
            held_out += later
        if beyond := sum(max(up) < n - window for log in logs for n, up in enumerate(log.parents) if up):
            notes.append(
                f"In {_short(name)}, {beyond} labelled parents lie beyond the window and add no loss."
            )
        if teachers or own:  # a linker that goes on learning keeps to its own view of the unmarked messages
            logs = taught(logs, teachers or [(model, tokenizer)], recipe.cache)
            count = sum(len(log.guesses) for log in logs)
            notes.append(f"It also trained on {count} model-labelled messages of the same logs.")
        groups.append(repeated(cut(logs), times))

    train, validation = [stretch for group in groups for stretch in group], cut(held_out)
    if not continues:
        start_linker(model, tokenizer, train, data["ranker"])
    if recipe.adapter is None and recipe.backbone_learning_rate == 0:
        for group in filter(None, [*groups, validation]):
            logs = list({id(stretch.log): stretch.log for stretch in group}.values())
            used = {cue.text for stretch in group for cue in stretch.log.cues[stretch.lead : stretch.end]}
            vectors = log_vectors(logs, model, tokenizer, recipe.cache, used, int8=data["int8"])
            for log, own_vectors in zip(logs, vectors, strict=True):
                log.embeddings = own_vectors
    variations = Variations(**{name: data[name] for name in asdict(Variations())})
    return Job(
        model,
        tokenizer,
        examples_of(train, data["pack"]),
        examples_of(validation, data["pack"], fixed=True) or None,
        ReplyCollator(tokenizer, model.config, variations, recipe.seed),
        reply_metrics,
        [KeepTheBetter(model, tokenizer, held_out, notes)] if guarded else [],
        notes,
    )


def _sources(data: dict[str, Any], split: str) -> dict[str, float]:
    """One source's name, or several names, each with how many times an epoch goes through it."""
    given = data[split] or {}
    sources = {given: 1} if isinstance(given, str) else given
    if not isinstance(sources, dict) or not all(
        isinstance(n, int | float) and n >= 0 for n in sources.values()
    ):
        raise ValueError(f"data.{split} is {given!r}; give one source, or lines such as `irc:train: 0.5`")
    return {name: times for name, times in sources.items() if times}


def _short(name: str) -> str:
    """A card names no folder of the machine that it was trained on."""
    return name.rstrip("/").rpartition("/")[2]
