"""Continuing from a run or a starter keeps it, and the result packs over the public backbone."""

import json
import warnings

import pytest
import torch
from mpc_samples import shaken
from safetensors.torch import load_file
from samples import CHAT, ROLES_FILE, SMALL_HEAD, quick_recipe, write_irc

from modeling_polar import (
    DialogueTokenizer,
    MpcBertForSpeakerIdentification,
    MpcBertModel,
    PolarForConversationalSRL,
    ReplyLinker,
    load_model,
)
from modeling_polar.hub.packing import pack
from modeling_polar.training.recipe import Recipe
from modeling_polar.training.roles import prepare
from modeling_polar.training.trainer import train


def saved(model, folder):
    model.save_pretrained(folder)
    DialogueTokenizer.from_backbone(model.config.backbone_name).save_pretrained(folder)
    return folder


def test_a_starter_s_name_gives_its_config_and_every_weight():
    starter, tokenizer = load_model("replies-en")
    with warnings.catch_warnings(action="error", category=UserWarning):
        continued = ReplyLinker.from_backbone("replies-en")
    for model in (continued, ReplyLinker.from_pretrained("replies-en")):
        assert model.config.ranker_size == starter.config.ranker_size != type(starter.config)().ranker_size
        torch.testing.assert_close(model.state_dict(), starter.state_dict(), atol=0, rtol=0)
    assert DialogueTokenizer.from_backbone("replies-en")(CHAT) == tokenizer(CHAT)


def test_roles_are_matched_by_name(bert, tmp_path):
    old = shaken(PolarForConversationalSRL.from_backbone(bert, roles=["A", "B", "C"], **SMALL_HEAD))
    with pytest.warns(UserWarning, match="afresh: B-NEW, I-NEW in tagger.classifier. Left out: B-B, I-B in"):
        new = PolarForConversationalSRL.from_backbone(saved(old, tmp_path), roles=["C", "NEW", "A"])
    inputs = DialogueTokenizer.from_backbone(bert)(CHAT, return_tensors="pt")
    before, after = (
        model(**inputs, predicates=torch.tensor([[[4, 5]]]), output_logits=True).logits
        for model in (old, new)
    )
    torch.testing.assert_close(after[..., [0, 1, 2, 5, 6]], before[..., [0, 5, 6, 1, 2]])

    def roles(**model):
        recipe = Recipe("roles", str(tmp_path), "unused", {"train": ROLES_FILE}, model)
        return prepare(recipe).model.config.roles

    with pytest.warns(UserWarning, match="B-ITEM"):
        assert roles(roles="from-data") == ["A", "B", "C", "ITEM", "PLACE", "WHO"]
    with pytest.raises(ValueError, match="A, B, C"):
        roles()


def test_what_starts_afresh_is_named(bert, tmp_path):
    base = shaken(MpcBertModel.from_backbone(bert, max_speakers=2, max_turns=4))
    with pytest.warns(
        UserWarning, match="afresh: encoder.gift; speaker_head; speaker 3 in encoder.speaker_e"
    ):
        model = MpcBertForSpeakerIdentification.from_backbone(
            saved(base, tmp_path), max_speakers=3, gift=True
        )
    assert model.config.max_turns == 4
    assert torch.equal(model.encoder.speaker_embeddings.weight[:3], base.speaker_embeddings.weight)


def test_a_chain_of_runs_packs_over_the_public_backbone(bert, tmp_path):
    data = write_irc(tmp_path / "irc")
    write_irc(data / "train"), write_irc(data / "dev")

    def run(name, backbone, *settings):
        common = [f"data.train={data}", "data.validation=null", "data.teacher_seeds=[]", "model.window=4"]
        train(quick_recipe("replies-en.yaml", backbone, tmp_path / name, *common, *settings))
        return tmp_path / name

    def packed_ranks(folder):
        pack(folder, starter := folder.with_suffix(".starter"))
        assert json.loads((starter / "config.json").read_text())["backbone_name"] == bert
        card = (starter / "README.md").read_text()
        assert f"base_model: {bert}" in card and f"built on `{bert}`" in card
        trained, packed = (load_model(path)[0].state_dict() for path in (folder, starter))
        torch.testing.assert_close(packed, trained, atol=1e-3, rtol=1e-3)
        weights = load_file(starter / "starter.safetensors")
        return {len(value) for name, value in weights.items() if name.endswith(".down")}

    adapter = ["backbone_learning_rate=null", "adapter.r=2", "training.learning_rate=0.05"]
    first = run("first", bert, *adapter, "adapter.use_rslora=true")
    assert packed_ranks(first) == packed_ranks(run("frozen", first)) == {2}
    assert packed_ranks(run("further", first, *adapter, "training.seed=1")) == {4}
    assert packed_ranks(run("on-starter", first.with_suffix(".starter"), *adapter, "training.seed=1")) == {4}

    whole = run("whole", bert, "backbone_learning_rate=0.01")
    with pytest.raises(ValueError, match=r"changed encoder\.backbone.*only low-rank"):
        pack(run("after-whole", whole), tmp_path / "refused")
    assert not (tmp_path / "refused").exists()
    with pytest.raises(ValueError, match="holds only an adapter"):
        ReplyLinker.from_backbone(first / "adapter")
