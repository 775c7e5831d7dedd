"""The `roles` task: fine-tuning POLar."""

import random
from typing import Any

from transformers import TrainerCallback

from datasets_scripts.corpus import Row
from datasets_scripts.csrl import ROLES
from datasets_scripts.references.rows import ReferenceRow
from tokenization import DialogueTokenizer

from ...metrics.role_scores import role_metrics
from ...models import PolarForConversationalSRL
from ...models.text_starters import stored_config
from ..job import Job
from ..pronouns.job import read_dialogue_rows, without_overlap
from ..recipe import Recipe
from ..references.data import REFERENCE_CORPORA, read_reference_rows, reference_examples
from .data import RoleCollator, count_repeated_roles, count_unreachable, read_role_rows, role_examples
from .self_training import labelled_by
from .sentence_dialogues import sentence_dialogues
from .unspoken import unspoken_subjects
from .varied_dialogues import varied_dialogues


class AlphaLogger(TrainerCallback):
    """Adds the graph's learned alpha to each entry of the Trainer's log history."""

    def on_log(
        self, args: Any, state: Any, control: Any, model: PolarForConversationalSRL, **kwargs: Any
    ) -> None:
        if state.log_history and model.alpha is not None:
            state.log_history[-1]["alpha"] = model.alpha


def prepare(recipe: Recipe) -> Job:
    data = recipe.data_options(
        sentence_dialogues=0, varied_dialogues=0, unspoken_subjects=0, also={}, unlabelled=None, exclude=[]
    )
    if not isinstance(share := data["unspoken_subjects"], int | float) or not 0 <= share <= 1:
        raise ValueError(f"data.unspoken_subjects is {share!r}; give a share from 0 to 1")
    known = getattr(stored_config(recipe.backbone, recipe.model.get("backbone_revision")), "roles", [])
    roles = recipe.model.get("roles", known or ROLES)
    rows = read_role_rows(data["train"], "train", None if roles == "from-data" else roles)
    further, references = _further_rows(data["also"], None if roles == "from-data" else roles)
    if roles == "from-data":
        found = {
            span["role"] for row in rows + further for frame in row["frames"] for span in frame["arguments"]
        }
        roles = sorted(found.union(known))
    held_out = read_role_rows(data["validation"], "validation", roles) if data["validation"] else []
    raw = read_dialogue_rows(data["unlabelled"]) if data["unlabelled"] else []
    excluded = (row for name in data["exclude"] for row in read_role_rows(name))
    unseen = without_overlap(raw, [*rows, *further, *held_out, *excluded]) if raw else []
    if data["sentence_dialogues"]:
        rows = sentence_dialogues(rows, data["sentence_dialogues"], recipe.seed)
    if data["varied_dialogues"]:
        rows = varied_dialogues(rows, data["varied_dialogues"], recipe.seed)
    if share:
        rows, further = (unspoken_subjects(part, share, recipe.seed) for part in (rows, further))

    tokenizer = DialogueTokenizer.from_backbone(recipe.backbone)
    model = PolarForConversationalSRL.from_backbone(
        recipe.backbone, backbone_options=recipe.backbone_options, **recipe.model | {"roles": roles}
    )
    train, validation = (role_examples(part, tokenizer, model.config) for part in (rows, held_out))
    # Beside a corpus that labels nouns and adjectives too, a word that the others pass by may still be one.
    only_verbs = any(frame["sense"] for row in rows for frame in row["frames"])
    train += role_examples(further, tokenizer, model.config, all_predicates=not only_verbs)
    notes = [
        f"{count} gold arguments of the {name} data lie beyond max_tokens or outside the role set; "
        "they count as misses."
        for name, examples in (("training", train), ("validation", validation))
        if (count := count_unreachable(examples))
    ]
    if model.config.span_softmax and (count := count_repeated_roles(train)):
        notes.append(
            f"{count} training arguments repeat a role of their frame; span_softmax learns the last."
        )
    if references:
        if model.pointer is None:
            raise ValueError("data.also has references, which need a pointer; set model.pointer_size")
        train += reference_examples(references, tokenizer, model.config)

    def second_round() -> list[dict[str, Any]]:
        """The model's own labels, and as many of the gold examples."""
        guessed = labelled_by(model, tokenizer, unseen)
        notes.append(
            f"It then trained on {len(guessed)} model-labelled dialogues. Of {len(raw)}, "
            f"{len(raw) - len(unseen)} overlap labelled data and {len(unseen) - len(guessed)} had no frame."
        )
        gold = random.Random(recipe.seed).sample(train, min(len(guessed), len(train))) or train
        if data["varied_dialogues"]:
            guessed = varied_dialogues(guessed, 1, recipe.seed)
        return gold + role_examples(guessed, tokenizer, model.config)

    return Job(
        model,
        tokenizer,
        train,
        validation or None,
        RoleCollator(tokenizer),
        role_metrics,
        [AlphaLogger()],
        notes,
        second_round if raw else None,
    )


def _further_rows(sources: object, roles: list[str] | None) -> tuple[list[Row], list[ReferenceRow]]:
    """Those with frames, and those with references."""
    if not isinstance(sources, dict) or not all(isinstance(n, int) and n >= 0 for n in sources.values()):
        raise ValueError(f"data.also is {sources!r}; give lines such as `frames-kdconv: 2`")
    frames: list[Row] = []
    references: list[ReferenceRow] = []
    for name, times in sources.items():
        if times and name.partition(":")[0] in REFERENCE_CORPORA:
            references += read_reference_rows(name, "train") * times
        elif times:
            frames += read_role_rows(name, "train", roles) * times
    return frames, references
