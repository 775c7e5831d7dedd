"""The `addressee`, `speaker` and `response` tasks: fine-tuning MPC-BERT."""

from ...metrics.mpc_scores import matching_metrics, response_metrics
from ...models import (
    MpcBertForAddresseeRecognition,
    MpcBertForResponseSelection,
    MpcBertForSpeakerIdentification,
)
from ..job import Job
from ..recipe import Recipe
from .collators import MpcMatchingCollator, MpcResponseCollator
from .setup import OPTIONS, set_up

MODELS = {
    "addressee": MpcBertForAddresseeRecognition,
    "speaker": MpcBertForSpeakerIdentification,
    "response": MpcBertForResponseSelection,
}


def prepare(recipe: Recipe) -> Job:
    selects = recipe.task == "response"
    data = recipe.data_options(**OPTIONS, **({"negatives": 1} if selects else {}))
    setup = set_up(recipe, MODELS[recipe.task], data)
    collator: MpcResponseCollator | MpcMatchingCollator = (
        MpcResponseCollator(
            setup.layout, setup.train, setup.validation, negatives=data["negatives"], seed=recipe.seed
        )
        if selects
        else MpcMatchingCollator(setup.layout, recipe.task)
    )
    collator.vectors = setup.vectors
    metrics = response_metrics if selects else matching_metrics
    validation = setup.validation or None
    return Job(
        setup.model, setup.layout.tokenizer, setup.train, validation, collator, metrics, notes=setup.notes
    )
