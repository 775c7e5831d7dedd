"""Graphs are made once, made again when they no longer fit, and run without torch."""

import json
import shutil
from importlib.metadata import distribution

import pytest
import torch
from huggingface_hub import constants
from hypothesis import example, given, settings
from hypothesis import strategies as st
from packaging.requirements import Requirement
from samples import CHAT, ROOT, TINY, close, lines, python

from modeling_polar import DialogueTokenizer, analyze, load_model
from modeling_polar.hub.publishing import export
from modeling_polar.models.modeling_dialogue import TorchBackend
from modeling_polar.models.modeling_replies import tokenize_messages
from modeling_polar.runtime import onnx_folders
from modeling_polar.runtime.replies import load_replies
from modeling_polar.runtime.tokens import MessageTokenizer, write_pieces

TEXTS = [message["text"] for message in CHAT]


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def light_install(tmp_path):
    """Links to what requirements-light.txt installs, for a Python that sees no other package."""
    wanted = [line for line in (ROOT / "requirements-light.txt").read_text().splitlines() if line[0] != "#"]
    found = {}
    while wanted:
        requirement = Requirement(wanted.pop())
        if requirement.name not in found and (
            not requirement.marker or requirement.marker.evaluate({"extra": ""})
        ):
            package = found[requirement.name] = distribution(requirement.name)
            assert requirement.specifier.contains(package.version, prereleases=True), requirement
            wanted += package.requires or []
    files = {
        file.locate(): file for package in found.values() for file in package.files if file.parts[0] != ".."
    }
    assert sum(path.stat().st_size for path in files if path.exists()) < 300e6
    (folder := tmp_path / "site").mkdir()
    for top in {
        path.parents[len(file.parts) - 2] if file.parts[1:] else path for path, file in files.items()
    }:
        (folder / top.name).symlink_to(top)
    return folder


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


def test_an_export_runs_in_the_light_install(exported, light_install):
    def run(*arguments):
        return python("-S", "-m", "modeling_polar.cli", *arguments, stdin=sent, PYTHONPATH=str(light_install))

    sent, model = "\n".join(map(json.dumps, CHAT)), ["--replies-model", exported]
    expected = analyze(CHAT, only="replies", replies_model=exported)
    assert close(lines(run("stream", *model, "--only", "replies")), expected)
    assert "the build broke" in run("analyze", "-", *model, "--only", "replies", "--int8")
    with pytest.raises(AssertionError, match="finding roles needs torch"):
        run("stream", *model)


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
