"""The `roles` task: fine-tuning POLar."""

from pathlib import Path
from typing import Any

from accelerate import PartialState
from transformers import TrainerCallback

from datasets_scripts.corpus import Row
from datasets_scripts.csrl import ROLES
from tokenization import DialogueTokenizer

from ..metrics.role_scores import role_metrics
from ..models import PolarForConversationalSRL
from ..starters import load_model
from .job import Job
from .pronouns import read_dialogue_rows, without_overlap
from .recipe import FIRST_STAGE, Recipe
from .role_data import RoleCollator, count_unreachable, read_role_rows, role_examples
from .self_training import label_chats, linked_dialogues
from .sentence_dialogues import sentence_dialogues


class AlphaLogger(TrainerCallback):
    """Adds the graph's learned alpha to each entry of the Trainer's log history."""

    def on_log(self, args: Any, state: Any, control: Any, model: Any, **kwargs: Any) -> None:
        if state.log_history and model.alpha is not None:
            state.log_history[-1]["alpha"] = model.alpha


def _model_labelled(recipe: Recipe, data: dict[str, Any], tagged: list[Row]) -> tuple[list[Row], list[str]]:
    """Rows made of `data.unlabelled` with the first stage's model, and a note on them."""
    if not (teacher := Path(recipe.output) / FIRST_STAGE).is_dir():
        raise ValueError("data.unlabelled belongs under `then`: the first stage's model labels it")
    everything = read_dialogue_rows(data["unlabelled"])
    kept = without_overlap(everything, [row for name in data["exclude"] for row in read_role_rows(name)])
    model, tokenizer = load_model(teacher, device=str(PartialState().device))
    rows = linked_dialogues(label_chats(kept, model, tokenizer, tagged), recipe.seed)
    return rows, [
        f"{len(rows)} stretches of {len(kept)} dialogues are model-labelled; "
        f"{len(everything) - len(kept)} more dialogues were left out as excluded data."
    ]


def prepare(recipe: Recipe) -> Job:
    data = recipe.data_options(sentence_dialogues=0, unlabelled=None, exclude=[])
    roles = recipe.model.get("roles", ROLES)
    rows = read_role_rows(data["train"], "train", None if roles == "from-data" else roles)
    if roles == "from-data":
        roles = sorted(
            {span["role"] for row in rows for frame in row["frames"] for span in frame["arguments"]}
        )
    held_out = read_role_rows(data["validation"], "validation", roles) if data["validation"] else []
    chats, notes = _model_labelled(recipe, data, rows) if data["unlabelled"] else ([], [])
    if data["sentence_dialogues"]:
        rows = sentence_dialogues(rows, data["sentence_dialogues"], recipe.seed)

    tokenizer = DialogueTokenizer.from_backbone(recipe.backbone)
    model = PolarForConversationalSRL.from_backbone(
        recipe.backbone, backbone_options=recipe.backbone_options, **recipe.model | {"roles": roles}
    )
    train, validation = (role_examples(part, tokenizer, model.config) for part in (rows + chats, held_out))
    notes += [
        f"{count} gold arguments of the {name} data lie beyond max_tokens or outside the role set; "
        "they count as misses."
        for name, examples in (("training", train), ("validation", validation))
        if (count := count_unreachable(examples))
    ]
    return Job(
        model,
        tokenizer,
        train,
        validation or None,
        RoleCollator(tokenizer),
        role_metrics,
        [AlphaLogger()],
        notes,
    )
