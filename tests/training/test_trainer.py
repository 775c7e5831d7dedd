"""The stock Trainer's features, and several processes."""

import dataclasses
import json
import runpy
import socket
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file
from samples import (
    DIALOGUES_FILE,
    RECIPES,
    ROLES_FILE,
    ROOT,
    SMALL_HEAD,
    needs_gpu,
    python,
    quick_recipe,
    run_script,
    write_irc,
    write_ouchi,
)
from transformers import Trainer, TrainerCallback

from modeling_polar import load_model
from modeling_polar.training import trainer as runner
from modeling_polar.training.recipe import load_recipe

NO_DROPOUT = ["backbone_options.hidden_dropout_prob=0.0", "backbone_options.attention_probs_dropout_prob=0.0"]
# Adam would blow rounding noise in a zero gradient up to a full step.
PLAIN = [
    "adapter=null",
    "backbone_learning_rate=null",
    "training.optim=sgd",
    "training.max_grad_norm=0",
    "training.warmup_steps=0",
]
MPC_TASKS = ["pretraining", "addressee", "speaker", "response"]
TASKS = ["roles", "pronouns", "replies", *MPC_TASKS]
ROLES = [
    f"data.train={ROLES_FILE}",
    f"data.validation={ROLES_FILE}",
    *(f"model.{k}={v}" for k, v in SMALL_HEAD.items()),
]


@pytest.fixture(scope="module")
def tasks(tmp_path_factory):
    """A shipped recipe per task with four training examples, and what fixes its dropout and sampling."""
    irc = tmp_path_factory.mktemp("irc")
    for name in "abcd":
        write_irc(irc / "train", name)
    for name in "abc":
        write_irc(irc / "dev", name)
    turns = [["bo", "try again", "ana"], ["cy", "the disk", "ana"], ["ana", "i did", "bo"]]
    threads = [
        [["ana", f"the {word} broke", "-"], *turns, ["bo", f"see the {word}", "ana"]]
        for word in ("build", "disk", "film", "a")
    ]
    ouchi = write_ouchi(irc / "5.json", threads, dev=threads[:3])
    mpc = [f"data.train={ouchi}", f"data.validation={ouchi}", "training.train_sampling_strategy=random"]
    return {
        **{name: (f"mpc/small/{name}.yaml", mpc, []) for name in MPC_TASKS},
        "roles": ("own-roles.yaml", ROLES, ["model.dropout=0.0", "model.latent_graph=false"]),
        "pronouns": (
            "pronouns-en.yaml",
            [f"data.train={DIALOGUES_FILE}", f"data.validation={DIALOGUES_FILE}", "data.exclude=[]"],
            [],
        ),
        "replies": (
            "replies-en.yaml",
            [f"data.train={irc}", f"data.validation={irc}", "model.window=4", "data.teacher_seeds=[]"],
            ["model.dropout=0.0"],
        ),
    }


def weights(folder):
    return load_file(Path(folder) / "model.safetensors")


def exact(task, bert, output, batch, *settings):
    name, data, fixed = task
    sizes = [f"training.per_device_train_batch_size={batch}", "training.per_device_eval_batch_size=1"]
    return quick_recipe(
        name,
        bert,
        output,
        *data,
        *fixed,
        *NO_DROPOUT,
        *PLAIN,
        *sizes,
        "training.learning_rate=0.05",
        *settings,
    )


@pytest.mark.parametrize("task", TASKS)
def test_accumulation_and_activation_checkpointing_change_no_weight(task, tasks, bert, tmp_path):
    runner.train(exact(tasks[task], bert, tmp_path / "whole", 4))
    split = ["training.gradient_accumulation_steps=2", "training.activation_checkpointing=true"]
    assert runner.train(
        exact(tasks[task], bert, tmp_path / "split", 2, *split)
    ).model.is_activation_checkpointing
    torch.testing.assert_close(weights(tmp_path / "split"), weights(tmp_path / "whole"), atol=1e-4, rtol=0)


@pytest.mark.parametrize("task", TASKS)
def test_a_killed_run_resumes_to_the_same_weights(task, tasks, bert, tmp_path, monkeypatch):
    name, data, _ = tasks[task]
    settings = [
        *data,
        "training.max_steps=7",
        "training.per_device_train_batch_size=2",
        "training.save_strategy=steps",
        "training.save_steps=3",
    ]
    runner.train(quick_recipe(name, bert, tmp_path / "whole", *settings))

    class Kill(TrainerCallback):
        def on_step_end(self, args, state, control, **kwargs):
            if state.global_step == 5:
                raise KeyboardInterrupt

    class Doomed(Trainer):
        def __init__(self, callbacks, **rest):
            super().__init__(callbacks=[*callbacks, Kill()], **rest)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(runner, "Trainer", Doomed)
        runner.train(quick_recipe(name, bert, tmp_path / "killed", *settings))
    assert load_model(tmp_path / "killed" / "checkpoint-3")
    (tmp_path / "killed" / "checkpoint-6").mkdir()  # as if killed while saving
    runner.train(quick_recipe(name, bert, tmp_path / "killed", *settings))
    torch.testing.assert_close(weights(tmp_path / "killed"), weights(tmp_path / "whole"), atol=0, rtol=0)
    with pytest.raises(ValueError, match="another `model`"):
        runner.train(quick_recipe(name, bert, tmp_path / "killed", *settings, "model.max_tokens=99"))


@pytest.mark.parametrize("task", TASKS)
def test_bf16_early_stopping_and_the_best_model(task, tasks, bert, tmp_path):
    name, data, _ = tasks[task]
    # Asking for the highest loss makes the first checkpoint the best.
    options = "bf16=true max_steps=40 eval_strategy=steps save_strategy=steps eval_steps=2 save_steps=2"
    options += " warmup_steps=0 load_best_model_at_end=true metric_for_best_model=loss greater_is_better=true"
    trainer = runner.train(
        quick_recipe(
            name, bert, tmp_path, *data, "early_stopping=1", *(f"training.{o}" for o in options.split())
        )
    )
    assert trainer.state.global_step < 40
    assert not trainer.state.best_model_checkpoint.endswith(f"-{trainer.state.global_step}")
    torch.testing.assert_close(
        weights(tmp_path), load_model(trainer.state.best_model_checkpoint)[0].state_dict()
    )
    assert all(value.isfinite().all() for value in weights(tmp_path).values())
    assert "| loss |" in (tmp_path / "README.md").read_text() and not list(tmp_path.glob("*.bin"))


@needs_gpu
@pytest.mark.parametrize("task", TASKS)
def test_a_gpu_trains_the_weights_that_a_cpu_does(task, tasks, bert, tmp_path):
    runner.train(exact(tasks[task], bert, tmp_path / "cpu", 4, "training.use_cpu=true"))
    trainer = runner.train(exact(tasks[task], bert, tmp_path / "gpu", 4, "training.use_cpu=false"))
    assert trainer.model.device.type == "cuda"
    torch.testing.assert_close(weights(tmp_path / "gpu"), weights(tmp_path / "cpu"), atol=1e-3, rtol=0)


def test_two_processes_equal_one(tasks, bert, tmp_path):
    recipes = [exact(task, bert, tmp_path / "two" / name, 2) for name, task in tasks.items()]
    recipes.append(quick_recipe("own-roles.yaml", bert, tmp_path / "adapter", *ROLES))
    name, data, _ = tasks["replies"]
    recipes.append(quick_recipe(name, bert, tmp_path / "taught", *data, "data.teacher_seeds=[1]"))
    loop = [
        "examples/run_roles_no_trainer.py",
        "--backbone",
        bert,
        "--epochs",
        1,
        "--output_dir",
        str(tmp_path / "loop"),
    ]
    (tmp_path / "jobs.json").write_text(
        json.dumps({"recipes": [*map(dataclasses.asdict, recipes)], "scripts": [loop]})
    )
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launcher = [
        "-m",
        "torch.distributed.run",
        "--nproc_per_node=2",
        "--master_addr=127.0.0.1",
        f"--master_port={port}",
    ]
    python(
        *launcher,
        Path(__file__).parent / "several.py",
        tmp_path / "jobs.json",
        PYTHONPATH=str(ROOT / "tests"),
        CUDA_VISIBLE_DEVICES="",
    )

    for name, task in tasks.items():
        single = runner.train(exact(task, bert, tmp_path / "one" / name, 4))
        torch.testing.assert_close(
            weights(tmp_path / "two" / name), weights(tmp_path / "one" / name), atol=1e-4, rtol=0
        )
        # Most tasks have three validation examples, which two processes cannot share evenly.
        assert (tmp_path / "two" / name / "examples.txt").read_text() == str(len(single.eval_dataset))
    assert all(load_model(tmp_path / name) for name in ("adapter", "taught", "loop"))


@pytest.mark.parametrize(
    ("script", "measure"), [("run_roles.py", "eval_f1"), ("run_post_training.py", "eval_accuracy")]
)
def test_the_trainer_examples(script, measure, bert, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    run_script(
        f"examples/{script}", "--backbone", bert, "--output_dir", tmp_path, "--max_steps", 1, "--use_cpu"
    )
    assert measure in capsys.readouterr().out
    assert load_model(tmp_path)


@pytest.mark.parametrize(
    "path", sorted(set(RECIPES.rglob("*.yaml")) - set(RECIPES.rglob("base.yaml"))), ids=lambda path: path.stem
)
def test_every_shipped_recipe_is_valid(path):
    assert runner._arguments(load_recipe(path)).output_dir.startswith("runs/")


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("epochs=3", "unknown key epochs"),
        ("training.epochs=3", "training.epochs is not a field"),
        ("data.tran=x", "no data option tran"),
        ("task=poetry", "unknown task"),
        ("version=2", "needs a newer modeling-polar"),
        ("data.train=missing.jsonl", "missing.jsonl"),
    ],
)
def test_mistakes_in_a_recipe_are_named(setting, cause, bert, tmp_path):
    with pytest.raises(ValueError, match=cause):
        runner.train(quick_recipe("own-roles.yaml", bert, tmp_path, setting))


def test_a_recipe_as_backbone_is_trained_first_and_again_only_if_it_changed(bert, tmp_path):
    first = dataclasses.asdict(quick_recipe("own-roles.yaml", bert, tmp_path / "first", *ROLES))
    del first["earlier"]
    (tmp_path / "first.yaml").write_text(json.dumps(first))
    (tmp_path / "second.yaml").write_text(
        f"extends: first.yaml\nbackbone: first.yaml\noutput: {tmp_path}/second"
    )
    runner.train(load_recipe(tmp_path / "second.yaml"))
    assert load_model(tmp_path / "second")[0].config.backbone_name == str(tmp_path / "first")
    trained_at = (tmp_path / "first" / "model.safetensors").stat().st_mtime_ns
    runner.train(load_recipe(tmp_path / "second.yaml", [f"output={tmp_path}/third"]))
    assert (tmp_path / "first" / "model.safetensors").stat().st_mtime_ns == trained_at

    (tmp_path / "first.yaml").write_text(json.dumps(first | {"model": first["model"] | {"graph_layers": 3}}))
    runner.train(load_recipe(tmp_path / "second.yaml"))
    assert load_model(tmp_path / "first")[0].config.graph_layers == 3
    (tmp_path / "first.yaml").write_text(json.dumps(first | {"backbone": "second.yaml"}))
    with pytest.raises(ValueError, match="its own backbone"):
        load_recipe(tmp_path / "second.yaml")


def test_a_recipe_s_optimizer_holds_beside_a_backbone_rate(tasks, bert, tmp_path):
    name, data, _ = tasks["addressee"]
    settings = ["training.optim=sgd", "backbone_learning_rate=0.25", "training.learning_rate=0.5"]
    optimizer = runner.train(quick_recipe(name, bert, tmp_path, *data, *settings)).optimizer.optimizer
    assert type(optimizer) is torch.optim.SGD
    assert {group["initial_lr"] for group in optimizer.param_groups} == {0.25, 0.5}


@pytest.mark.parametrize("kind", ["use_rslora", "use_dora"])
def test_other_kinds_of_adapter_merge_into_what_was_trained(kind, tasks, bert, tmp_path):
    name, data, _ = tasks["addressee"]
    settings = [f"adapter.{kind}=true", "backbone_learning_rate=null", "training.learning_rate=0.05"]
    trainer = runner.train(quick_recipe(name, bert, tmp_path, *data, *settings))
    batch = trainer.data_collator(trainer.train_dataset)
    expected = trainer.model.eval()(**batch).logits
    torch.testing.assert_close(load_model(tmp_path)[0](**batch).logits, expected, atol=1e-3, rtol=0)


@pytest.mark.parametrize("task", TASKS)
def test_default_arguments_work_or_name_the_setting(task, tasks, bert, tmp_path):
    name, data, _ = tasks[task]
    recipe = quick_recipe(name, bert, tmp_path, *data, "training.remove_unused_columns=true")
    if task == "roles":
        assert runner.train(recipe).state.global_step == 2
    else:
        with pytest.raises(ValueError, match="remove_unused_columns=False"):
            runner.train(recipe)


def test_the_gpu_check_fits_its_time_and_reports_failures(tmp_path):
    script = runpy.run_path(str(ROOT / "benchmarks" / "gpu_check.py"))
    checks = list(script["checks"](2, tmp_path))
    assert sum(check.limit for check in checks) < 480
    for check in filter(lambda check: check.run, checks):
        settings = [word.removeprefix("--set=") for word in check.arguments if word.startswith("--set=")]
        assert load_recipe(RECIPES / "own-roles.yaml", settings).output == str(check.run)
    assert script["outcome"](script["Check"]("fails", ["-c", "exit('broken')"], 60)) == (False, "broken\n")
