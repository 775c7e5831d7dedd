"""Graphs are made once, made again when they no longer fit, and run without torch."""

import json
import shutil

import pytest
import torch
from huggingface_hub import constants
from hypothesis import example, given, settings
from hypothesis import strategies as st
from samples import CHAT, TINY, close, lines, python

from modeling_polar import DialogueTokenizer, analyze, load_model
from modeling_polar.hub.publishing import export
from modeling_polar.models.modeling_dialogue import TorchBackend
from modeling_polar.models.modeling_replies import tokenize_messages
from modeling_polar.runtime import onnx_folders
from modeling_polar.runtime.replies import load_replies
from modeling_polar.runtime.tokens import MessageTokenizer, write_pieces

TEXTS = [message["text"] for message in CHAT]
WITHOUT_TORCH = """
import sys
sys.modules.update(dict.fromkeys(["torch", "transformers", "datasets", "onnx", "scipy", "sklearn"]))
from modeling_polar.cli import main
try:
    main()
finally:
    assert not any(name.startswith(("modeling_polar.training", "modeling_polar.hub")) for name in sys.modules)
"""


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    export(str(TINY["replies_model"]), folder := tmp_path_factory.mktemp("exported"), onnx=True)
    return folder


def vectors(folder):
    """In int8, and whether that took the torch model."""
    runner = load_replies(folder, int8=True)
    return runner.encode(TEXTS).vectors.tolist(), isinstance(runner.backend, TorchBackend)


def change_weights(folder):
    model, _ = load_model(folder)
    with torch.no_grad():
        model.encoder.backbone.encoder.layer[-1].output.dense.weight[-1] += 1
    model.save_pretrained(folder)


def test_cached_graphs_are_rebuilt_when_damaged_or_made_from_other_weights_or_code(
    tmp_path, cache, monkeypatch
):
    folder = shutil.copytree(TINY["replies_model"], tmp_path / "model")
    expected, built = vectors(folder)
    assert built and vectors(folder) == (expected, False)

    (graph,) = cache.rglob("encoder_int8.onnx")
    content = bytearray(graph.read_bytes())
    content[len(content) // 2] ^= 0xFF
    graph.write_bytes(content)
    assert vectors(folder) == (expected, True) and vectors(folder) == (expected, False)

    change_weights(folder)
    assert not close(vectors(folder)[0], expected)
    monkeypatch.setattr(onnx_folders, "_CODE", onnx_folders._CODE[1:])
    assert vectors(folder)[1]


def test_an_export_whose_weights_changed_does_not_use_its_old_graphs(exported, tmp_path):
    folder = shutil.copytree(exported, tmp_path / "copy")
    before, took_torch = vectors(folder)
    change_weights(folder)
    with pytest.warns(UserWarning, match="has changed since its export"):
        assert not took_torch and not close(vectors(folder)[0], before)


def test_an_export_runs_where_torch_cannot_be_imported(exported):
    options = ["--only", "replies", "--replies-model", exported]
    sent = "\n".join(map(json.dumps, CHAT))
    light = lines(python("-c", WITHOUT_TORCH, "stream", *options, stdin=sent))
    assert close(light, analyze(CHAT, only="replies", replies_model=exported))
    with pytest.raises(AssertionError, match="roles-en needs torch"):
        python("-c", WITHOUT_TORCH, "stream", *options[2:], stdin=sent)


@pytest.mark.parametrize("name", ["ReplyLinker", "PolarForConversationalSRL"])
def test_the_graphs_that_the_first_release_exported_are_used(name, released_exports, cache):
    folder = released_exports / name
    (model, tokenizer), (rounded, _) = load_model(folder), load_model(folder, int8=True)
    if name == "ReplyLinker":
        assert close(vectors(folder)[0], model.runner(tokenizer).encode(TEXTS).vectors.tolist(), 0.02)
        options = {"only": "replies", "replies_model": folder}
        assert close(analyze(CHAT, int8=True, **options), analyze(CHAT, **options), 0.02)
    else:
        inputs = {**tokenizer(CHAT, return_tensors="pt"), "predicates": torch.tensor([[[4, 5]]])}
        exact, quick = (one(**inputs, output_logits=True).logits for one in (model, rounded))
        assert 0 < (exact - quick).abs().mean() < 0.05
    assert not cache.exists()


@pytest.fixture(scope="module")
def tokenizers(backbone, tmp_path_factory):
    tokenizer, folder = DialogueTokenizer.from_backbone(backbone), tmp_path_factory.mktemp("tokenizer")
    tokenizer.save_pretrained(folder)
    (folder / "onnx").mkdir()
    write_pieces(tokenizer.backend_tokenizer, folder)
    return tokenizer, MessageTokenizer(folder, 12)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.text(max_size=30))
@example("the [SEP] </s> <unk> build  broke 我看过 ∑∑ again")
def test_the_light_tokenizer_equals_the_full_one(tokenizers, text):
    full, light = tokenizers
    assert light([text]) == tokenize_messages(full, [text], 12)
