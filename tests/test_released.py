"""What was written against version 0.1, and what was stored with it, keeps working."""

import importlib
import json
import runpy
import sys
import warnings

import pytest
from samples import QUICK, RELEASE, ROLES_FILE, ROOT, STORED, TEAM_FILE, lines, write_irc
from surface import surface

from modeling_polar import PolarForConversationalSRL, load_model

FIELDS = json.loads((RELEASE / "fields.json").read_text())


def fields(value, prefix=""):
    if isinstance(value, dict):
        return {
            name for key, item in value.items() for name in {prefix + key, *fields(item, f"{prefix}{key}.")}
        }
    return {name for item in value for name in fields(item, prefix)} if isinstance(value, list) else set()


def test_every_name_argument_and_flag_is_still_there():
    def positional(arguments):
        return [argument for argument in arguments if argument[0] != "*"]

    today = surface()
    for name, released in json.loads((RELEASE / "surface.json").read_text()).items():
        # An argument that was required may gain a default, and no caller sees the name after `**`.
        released, now = (
            [one[:2] if one.startswith("**") else one for one in side] for side in (released, today[name])
        )
        now = [bare if (bare := new.partition("=")[0]) in released else new for new in now]
        assert positional(now)[: len(positional(released))] == positional(released), name
        assert set(released) <= set(now), name
        assert all(
            "=" in new or new.startswith("**") for new in set(now) - set(released) if "Message" not in name
        ), name


def test_the_trainer_finds_the_same_label_names():
    """It takes every argument with "label" in its name, and gives no metrics if a batch lacks one of them."""
    today = surface()
    for name, released in json.loads((RELEASE / "surface.json").read_text()).items():
        if name.endswith(".forward"):
            then, now = (
                {one.partition("=")[0] for one in side if "label" in one} for side in (released, today[name])
            )
            assert now == then, name


def test_every_import_path_is_still_there():
    for name in (RELEASE / "modules.txt").read_text().split():
        assert importlib.import_module(name).__file__
    from modeling_polar.models.words import split_words

    from modeling_polar.training import publishing

    assert split_words("I cook") == [(0, 1), (2, 6)] and callable(publishing.export)


def test_analyze_prints_every_field(polar):
    assert set(FIELDS["analyze"]) <= fields(lines(polar("analyze", TEAM_FILE, "--json", "--bot", "tom")[1]))


@pytest.mark.parametrize(
    ("task", "data", "model"),
    [
        ("replies", None, "ReplyLinker"),
        ("csrl", ROLES_FILE, "PolarForConversationalSRL"),
        ("srl", ROLES_FILE, "PolarForConversationalSRL"),
        ("addressee", TEAM_FILE, "MpcBertForAddresseeRecognition"),
        ("speaker", TEAM_FILE, "MpcBertForSpeakerIdentification"),
    ],
)
def test_evaluate_prints_every_field(polar, tmp_path, task, data, model):
    written = tmp_path / "predictions"
    options = ["--model", STORED / model, "--json", "--predictions", written]
    scores = json.loads(polar("evaluate", task, data or write_irc(tmp_path / "irc"), *options)[1])
    assert set(FIELDS[task]) <= fields(scores)
    assert set(FIELDS[f"{task} predictions"]) <= fields(lines(written.read_text()))


def test_a_recipe_of_version_1_trains(polar, bert, tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    settings = [f"backbone={bert}", f"output={tmp_path}", *QUICK]
    assert polar("train", RELEASE / "recipe.yaml", *(f"--set={setting}" for setting in settings))[0] == 0
    assert isinstance(load_model(tmp_path)[0], PolarForConversationalSRL)


@pytest.mark.filterwarnings("ignore:.*found in sys.modules")
@pytest.mark.parametrize(
    ("module", "word"),
    [("modeling_polar.cli", "analyze"), ("modeling_polar.training.mpc_conversion", "bert_config")],
)
def test_modules_run_as_commands(module, word, monkeypatch, capsys):
    """The docs' tests run the third, `python -m modeling_polar.starters`."""
    monkeypatch.setattr(sys, "argv", [module, "--help"])
    with warnings.catch_warnings(), pytest.raises(SystemExit) as stopped:
        runpy.run_module(module, run_name="__main__")
    assert stopped.value.code == 0 and word in capsys.readouterr().out
