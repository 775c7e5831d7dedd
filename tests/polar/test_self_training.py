"""Model-labelled chats, and recipes with a second stage."""

import json

import pytest
import torch
from samples import DIALOGUES_FILE, ROLES_FILE, SMALL_HEAD, quick_recipe

from modeling_polar import load_model
from modeling_polar.training.dialogue_rules import Word, dialogue_row
from modeling_polar.training.recipe import FIRST_STAGE
from modeling_polar.training.self_training import link_turns, linked_dialogues
from modeling_polar.training.trainer import train

SMALL = [f"model.{name}={value}" for name, value in SMALL_HEAD.items()]


def sentence(tagged, verb, **arguments):
    words, tags = zip(*(pair.split("/") for pair in tagged.split()), strict=True)
    spans = [{"role": role, "start": start + 2, "end": end + 2} for role, (start, end) in arguments.items()]
    frame = {"start": verb + 2, "end": verb + 3, "sense": "", "arguments": spans}
    return {"turns": [{"words": words, "pos": tags}], "frames": [frame]}


CHAT = [
    [sentence("my/PRP$ sister/NN grows/VBZ tomatoes/NNS", 2, ARG0=(0, 2), ARG1=(3, 4))],
    [
        sentence("sounds/VBZ fun/JJ", 0, ARG2=(1, 2)),
        sentence("does/VBZ she/PRP sell/VB them/PRP", 2, ARG0=(1, 2), ARG1=(3, 4)),
    ],
    [sentence("do/VB not/RB buy/VB it/PRP", 2, ARG1=(3, 4))],
]


def arguments(row):
    nodes = ["<>", *(word for turn in row["turns"] for word in [f"<{turn['speaker']}>", *turn["words"]])]
    return {
        nodes[frame["head"]]: {a["role"]: " ".join(nodes[a["start"] : a["end"]]) for a in frame["arguments"]}
        for frame in row["frames"]
    }


def test_pronouns_and_missing_subjects_are_linked():
    listener = Word()
    assert arguments(dialogue_row("chat", link_turns(CHAT, listener), listener)) == {
        "grows": {"ARG0": "my sister", "ARG1": "tomatoes"},
        "sounds": {"ARG1": "tomatoes", "ARG2": "fun"},
        "sell": {"ARG0": "sister", "ARG1": "tomatoes"},
        "buy": {"ARG0": "<B>", "ARG1": "it"},  # nothing before it is one thing
    }


def test_varied_stretches_keep_their_links_and_others_are_left_out():
    rows = linked_dialogues([CHAT] * 30, seed=0)
    assert len({str(row["turns"]) for row in rows}) > 2
    assert [arguments(row)["sell"] for row in rows] == [{"ARG0": "sister", "ARG1": "tomatoes"}] * 30
    assert linked_dialogues([CHAT[:1]], seed=0) == []


@pytest.mark.parametrize("adapter", ["null", "{r: 2}"])
def test_a_second_stage_starts_from_the_first(bert, tmp_path, adapter, capsys):
    then = {"data": {"unlabelled": DIALOGUES_FILE}, "training": {"learning_rate": 0.0}}
    settings = [f"data.train={ROLES_FILE}", f"adapter={adapter}", f"then={json.dumps(then)}"]
    train(quick_recipe("own-roles.yaml", bert, tmp_path, *SMALL, *settings, "backbone_learning_rate=null"))
    first, second = (load_model(folder)[0] for folder in (tmp_path / FIRST_STAGE, tmp_path))
    assert first.encoder.speaker_embeddings.weight.any()
    torch.testing.assert_close(second.state_dict(), first.state_dict())
    assert "model-labelled" in (tmp_path / "README.md").read_text()


@pytest.mark.parametrize(
    ("setting", "cause"),
    [("then.backbone=x", "cannot change backbone"), (f"data.unlabelled={DIALOGUES_FILE}", "under `then`")],
)
def test_a_misplaced_stage_setting_is_an_error(bert, tmp_path, setting, cause):
    with pytest.raises(ValueError, match=cause):
        train(quick_recipe("own-roles.yaml", bert, tmp_path, f"data.train={ROLES_FILE}", setting))
