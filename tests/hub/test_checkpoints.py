"""Checkpoints stand alone, and those of format 1, kept in tests/fixtures, open for ever."""

import json
import re
import shutil
from pathlib import Path

import datasets
import pytest
import torch
from fake_hub import fake_hub
from huggingface_hub import ModelCard
from probe import CHAT, TASKS, probe
from samples import ROOT, close, needs_gpu, python
from transformers import AutoConfig, pipeline

import modeling_polar.models
from modeling_polar import ModelError, load_model
from modeling_polar.hub import publishing

HERE = Path(__file__).parent
STORED = ROOT / "tests" / "fixtures" / "format-1"
EXPECTED = json.loads((STORED / "expected.json").read_text("utf-8"))
# Classes and settings that came after the first release, in the same format.
ADDED = STORED.with_name("format-1-added")
ADDED_EXPECTED = json.loads((ADDED / "expected.json").read_text("utf-8"))


@pytest.fixture(scope="module")
def checkpoints(tmp_path_factory):
    """Each stored model, saved again by today's code."""
    folder = tmp_path_factory.mktemp("checkpoints")
    for name in EXPECTED:
        for part in load_model(STORED / name):
            part.save_pretrained(folder / name)
    return folder


@pytest.mark.parametrize("name", EXPECTED)
def test_format_1_gives_what_it_gave_with_no_remote_code(name):
    assert close(probe(str(STORED / name))[2], EXPECTED[name])


@pytest.mark.parametrize("name", ADDED_EXPECTED)
def test_later_classes_give_what_they_gave(name):
    assert close(probe(str(ADDED / name))[2], ADDED_EXPECTED[name])


@pytest.mark.parametrize("trust", [False, True])
def test_released_exports_with_their_old_code_load_beside_the_library(released_exports, trust):
    for folder in released_exports.iterdir():
        model, _, result = probe(str(folder), trust_remote_code=trust)
        assert close(result, EXPECTED[folder.name])
        assert type(model).__module__.startswith("modeling_polar.")


def test_every_model_class_has_a_stored_checkpoint():
    exported = (getattr(modeling_polar.models, name) for name in modeling_polar.models.__all__)
    stored = {result["class"] for result in (EXPECTED | ADDED_EXPECTED).values()}
    assert stored == {cls.__name__ for cls in exported if hasattr(cls, "from_backbone")}


def test_pushed_models_and_released_exports_load_without_the_library(checkpoints, released_exports, tmp_path):
    ways = ["by-pipeline", "by-trainer", "by-example", "by-export"]
    with fake_hub(tmp_path / "home") as hub:
        printed = python(
            HERE / "pusher.py", checkpoints, tmp_path, PYTHONPATH=str(ROOT / "tests"), **hub.environment
        )
        names = [f"me/{name}" for name in [*EXPECTED, *ways]] + list(map(str, released_exports.iterdir()))
        results = json.loads(python(HERE / "probe.py", tmp_path, *names, cwd=tmp_path, **hub.environment))
    for name in names:
        expected = EXPECTED.get(Path(name).name, EXPECTED["PolarForConversationalSRL"])
        assert close(results[name], [expected, expected]), name
    assert 'checkpoint = "me/by-export"' in hub.repositories["me/by-export"]["README.md"].decode()
    assert re.search("upload to me/full failed: .*storage is full.* intact", printed)
    assert close(probe(str(tmp_path / "exported"))[2], EXPECTED["PolarForConversationalSRL"])


def test_a_missing_token_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(publishing, "get_token", lambda: None)
    with pytest.raises(ValueError, match="hf auth login"):
        publishing.push(tmp_path, "me/model")


@pytest.mark.parametrize("name", EXPECTED)
def test_the_cards_snippet_runs(name, tmp_path, monkeypatch, capsys):
    publishing.export(str(STORED / name), tmp_path / "my-model")
    card = ModelCard.load(tmp_path / "my-model" / "README.md")
    assert card.data.library_name == "transformers"
    monkeypatch.chdir(tmp_path)
    exec(re.search("```python\n(.*?)```", card.text, re.DOTALL)[1], {})
    assert capsys.readouterr().out.strip()


def test_a_newer_format_is_refused(tmp_path):
    folder = shutil.copytree(STORED / "ReplyLinker", tmp_path / "new")
    config = folder / "config.json"
    config.write_text(config.read_text().replace('"format_version": 1', '"format_version": 2'))
    with pytest.raises(ValueError, match=r"format 2.*upgrade modeling-polar"):
        AutoConfig.from_pretrained(folder)
    with pytest.raises(ModelError, match="upgrade modeling-polar"):
        load_model(folder)


def test_models_that_cannot_be_used_get_one_line(bert, tmp_path):
    broken = shutil.copytree(STORED / "ReplyLinker", tmp_path / "broken")
    (broken / "model.safetensors").write_bytes(b"cut off")
    for name, options, cause in [
        (tmp_path / "nowhere", {}, "no such model"),
        (bert, {}, "plain bert model"),
        (broken, {}, "files are complete"),
        (STORED / "ReplyLinker", {"task": "conversational-srl"}, "does not do conversational-srl"),
        (STORED / "ReplyLinker", {"device": "abacus"}, "cannot use the device"),
    ]:
        with pytest.raises(ModelError, match=cause) as raised:
            load_model(name, **options)
        assert "\n" not in str(raised.value)


@pytest.mark.parametrize("name", TASKS)
def test_pipelines_take_lists_generators_and_datasets(name, checkpoints):
    task, options = TASKS[name]
    pipe = pipeline(task, str(checkpoints / name), device="cpu")
    chats = [CHAT, [*CHAT[:2], CHAT[0]], CHAT * 3]
    alone = [pipe(chat, **options) for chat in chats]
    json.dumps(alone)
    sizes, run = [], pipe.run
    pipe.run = lambda batch, options: sizes.append(len(batch)) or run(batch, options)
    for inputs in (chats, iter(chats), datasets.Dataset.from_dict({"messages": chats})):
        assert close(list(pipe(inputs, batch_size=2, **options)), alone)
    assert sizes == [2, 1] * 3
    with pytest.raises(ValueError, match="message 1 needs"):
        pipe([CHAT[0], {"speaker": "bo"}], **options)


@needs_gpu
@pytest.mark.parametrize("name", TASKS)
def test_pipelines_run_on_a_gpu(name, checkpoints):
    task, options = TASKS[name]
    chats = [CHAT, CHAT * 3]

    def run(**settings):
        return pipeline(task, str(checkpoints / name), **settings)(chats, batch_size=2, **options)

    assert close(run(device="cuda"), run(device="cpu"))
    rounded = run(device="cuda", dtype=torch.bfloat16)
    assert len(rounded) == 2 and json.dumps(rounded, allow_nan=False)


def test_shipped_code_imports_only_its_own_folder():
    files = [
        *(ROOT / "modeling_polar" / "models").glob("[!_]*.py"),
        ROOT / "tokenization" / "tokenization_dialogue.py",
    ]
    outside = r"^\s*(from|import) (\.\.|\. |modeling_polar|tokenization\b|datasets_scripts)"
    assert [file.name for file in files if re.search(outside, file.read_text("utf-8"), re.MULTILINE)] == []
