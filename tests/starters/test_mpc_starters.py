"""The MPC-BERT starters, and the starters as the defaults of pipelines and of `polar evaluate`."""

import json

import pytest
import torch
from samples import TEAM_FILE, quick_recipe
from transformers import pipeline
from transformers.pipelines import PIPELINE_REGISTRY

from modeling_polar import MpcBertForSpeakerIdentification, load_model
from modeling_polar.runtime.sources import FOLDER
from modeling_polar.training.tasks import TASKS
from modeling_polar.training.trainer import train

CHAT = [
    {"speaker": "ana", "text": "my wifi drops every few minutes"},
    {"speaker": "bo", "text": "which card is it?"},
    {"speaker": "cy", "text": "ana: try turning off power saving"},
    {"speaker": "ana", "text": "the card is an intel one"},
]


def test_pipelines_with_no_model_named_answer_from_the_starters():
    assert pipeline("addressee-recognition")(CHAT)[3]["addressee"] == "bo"
    model, tokenizer = load_model("speaker-en")
    by_name = pipeline("speaker-identification", model, tokenizer=tokenizer)
    assert pipeline("speaker-identification")(CHAT) == by_name(CHAT)
    ranked = pipeline("response-selection")(CHAT, candidates=["I like pizza", "try a newer wifi driver"])
    assert ranked[0]["index"] == 1
    assert pipeline("reply-linking")(CHAT)[2]["addressee"] == "ana"


@pytest.mark.parametrize("task", sorted({task.pipeline for task in TASKS.values() if task.pipeline}))
def test_every_pipeline_s_default_is_a_pinned_starter(task):
    folder, _ = PIPELINE_REGISTRY.check_task(task)[1]["default"]["model"]
    assert (FOLDER / folder).parent == FOLDER
    assert len(json.loads((FOLDER / folder / "config.json").read_text())["backbone_revision"]) == 40


def test_evaluate_scores_the_starter_by_default(polar):
    scores = json.loads(polar("evaluate", "speaker", TEAM_FILE, "--json")[1])
    assert scores["model"] == "speaker-en" and "p_at_1" in scores["rule"]


def test_a_frozen_run_reads_each_turn_once_and_hands_its_vectors_on(bert, tmp_path):
    data = [
        f"data.train={TEAM_FILE}",
        f"data.validation={TEAM_FILE}",
        "data.exclude=[]",
        "data.int8_vectors=false",
    ]
    train(quick_recipe("mpc-en.yaml", bert, tmp_path / "first", *data))
    train(quick_recipe("speaker-en.yaml", tmp_path / "first", tmp_path / "second", *data))
    assert list(tmp_path.glob("first/_cache/*")) and not list(tmp_path.glob("second/_cache/*"))
    first, second = (load_model(tmp_path / name)[0] for name in ("first", "second"))
    assert type(second) is MpcBertForSpeakerIdentification and second.config.turn_layers == 3
    assert not torch.equal(first.encoder.turn_layers.pair.weight, second.encoder.turn_layers.pair.weight)
