"""Recipes on the Trainer, evaluation, the example script and the table."""

import json
import re
import runpy
from pathlib import Path
from random import Random

import evaluate
import pytest
import torch
from mpc_samples import WORKED, shaken, tokenizer_of
from samples import write_ouchi

from modeling_polar import MpcBertConfig, MpcBertForAddresseeRecognition, MpcBertForPreTraining, metric_path
from modeling_polar.evaluation.mpc import evaluate_mpc
from modeling_polar.metrics.mpc_scores import intervals, matching_tally, percentages, response_tally
from modeling_polar.models.configuration_mpc import OBJECTIVES
from modeling_polar.training.recipe import Recipe, load_recipe
from modeling_polar.training.trainer import train

EXAMPLES = Path(__file__).parents[3] / "examples"
TOPICS = re.findall(r"\w+", "build disk film it me you was like see did try again yes no a is")


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """Ana thanks whoever said "fixed", which the rule cannot know; or that helper says "hello" again."""
    generator, conversations = Random(0), []
    for topic in TOPICS * 2:
        answers = generator.sample(["fixed", "broke"], 2)
        helper = ["bo", "cy"][answers.index("fixed")]
        turns = [["ana", f"what {topic}", "-"], ["bo", answers[0], "ana"], ["cy", answers[1], "ana"]]
        turns += [["ana", f"thanks {topic}", helper], [helper, f"hello {topic}", "ana"]]
        conversations.append(turns[: generator.choice([4, 5])])
    return write_ouchi(tmp_path_factory.mktemp("corpus") / "5.json", conversations)


def recipe_for(task, backbone, output, corpus, model=None, **training):
    defaults = {
        "learning_rate": 4e-3,
        "save_strategy": "no",
        "disable_tqdm": True,
        "per_device_eval_batch_size": 5,
    }
    quiet = {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0}
    data = {"train": corpus, "validation": corpus}
    return Recipe(task, str(backbone), str(output), data, model or {}, quiet, training=defaults | training)


def test_pretraining_logs_each_loss_and_resumes(bert, corpus, tmp_path):
    recipe = recipe_for(
        "mpc-pretraining",
        bert,
        tmp_path,
        corpus,
        max_steps=9,
        logging_steps=3,
        save_strategy="steps",
        save_steps=5,
    )
    unbroken = train(recipe)
    logged, evaluated = unbroken.state.log_history[0], unbroken.state.log_history[-1]
    assert logged["loss"] == pytest.approx(sum(logged[f"{name}_loss"] for name in OBJECTIVES), rel=1e-3)
    assert {f"eval_{name}_loss" for name in OBJECTIVES} <= evaluated.keys()
    (tmp_path / "checkpoint-9" / "trainer_state.json").unlink()
    torch.testing.assert_close(train(recipe).model.state_dict(), unbroken.model.state_dict())


@pytest.mark.parametrize(
    ("task", "settings", "measure", "target"),
    [
        ("addressee", {}, "p_at_1", 98),
        ("speaker", {"gift": True}, "p_at_1", 95),
        ("speaker", {"pooling": "mean", "speaker_init_range": 0.03}, "p_at_1", 95),
        ("response", {}, "r2_at_1", 65),
        ("response", {"turn_causal": True}, "r2_at_1", 65),
    ],
)
def test_each_task_is_learned_and_scored(bert, corpus, tmp_path, task, settings, measure, target):
    trainer = train(recipe_for(task, bert, tmp_path, corpus, settings, max_steps=80))
    done = []
    scores, predictions = evaluate_mpc(
        task, corpus, trainer.model, trainer.processing_class, progress=done.append
    )
    assert scores[measure] >= target and trainer.state.log_history[-1][f"eval_{measure}"] >= target
    assert len(predictions) == scores["examples"] == 32 and sum(done) == 1
    assert list(scores["breakdown"]["conversation_length"]) == ["4", "5"]
    assert scores["rule"][measure] == evaluate_mpc(task, corpus)[0][measure]


def test_the_rules_on_the_worked_conversation(tmp_path):
    turns = [[turn["speaker"], turn["text"], turn["addressee"] or "-"] for turn in WORKED["turns"]]
    path = write_ouchi(tmp_path / "7.json", [turns, turns[:6], turns[:1]])
    scores, predictions = evaluate_mpc("addressee", path)
    assert [turn["predicted"] for turn in predictions[0]["turns"]] == ["ana", "bo", "cy", "cy", "ana", "ana"]
    assert (scores["p_at_1"], scores["accuracy"], scores["last_p_at_1"]) == pytest.approx((700 / 11, 0, 100))
    assert scores["dropped"] == {"no addressee who has spoken": 1}
    scores, (prediction,) = evaluate_mpc("speaker", path)
    assert prediction["turns"] == [{"turn": 5, "gold": "bo", "predicted": "cy", "score": None}]
    assert scores["dropped"] == {"the last speaker is new": 2}
    with pytest.raises(ValueError, match=r"7\.json: too few"):
        evaluate_mpc("response", path)


def test_turns_beyond_the_window_are_scored_too(bert, tmp_path):
    turns = [[turn["speaker"], turn["text"], turn["addressee"] or "-"] for turn in WORKED["turns"]]
    model = shaken(MpcBertForAddresseeRecognition.from_backbone(bert, max_turns=2))
    path = write_ouchi(tmp_path / "7.json", [turns])
    scores, (prediction,) = evaluate_mpc("addressee", path, model, tokenizer_of(bert))
    assert [turn["predicted"] for turn in prediction["turns"]] == ["ana", "bo", "cy", None, "ana", "bo"]
    assert scores["p_at_1"] == pytest.approx(200 / 6)
    with pytest.raises(ValueError, match="addressee-recognition"):
        evaluate_mpc("speaker", path, model, tokenizer_of(bert))


def test_measures():
    assert percentages([response_tally([1, 0, 2, 3])]) == pytest.approx(
        {"r2_at_1": 100, "r10_at_1": 0, "mrr": 100 / 3}
    )
    assert percentages([response_tally([1, 1, 0])]) == {"r2_at_1": 50, "r10_at_1": 50, "mrr": 75}
    tallies = [matching_tally([True])] * 50 + [matching_tally([False])] * 50
    assert intervals(tallies, range(100))["p_at_1_interval"] == pytest.approx([40, 60], abs=2)
    assert intervals(tallies, "a" * 50 + "b" * 50)["p_at_1_interval"] == [0, 100]
    assert intervals(tallies, "a" * 100)["p_at_1_interval"] is None


def test_the_shipped_recipes_load():
    paths = [path for path in (EXAMPLES / "recipes/mpc").glob("*/*.yaml") if path.stem != "base"]
    recipes = {f"{path.parent.name}/{path.stem}": load_recipe(path) for path in paths}
    configs = {name: MpcBertConfig(**recipe.model) for name, recipe in recipes.items()}
    assert len({recipe.output for recipe in recipes.values()}) == len(recipes)
    for name in OBJECTIVES[:5]:
        assert set(OBJECTIVES) - set(configs[f"paper/pretraining-without-{name}"].objectives) == {name}


def test_the_example_pretrains_on_a_raw_chat(bert, tmp_path):
    people = ["ana", "bo", "cy"]
    lines = [f"[10:{n:02}] <{people[n % 3]}> {people[n % 2]}: {TOPICS[n % 16]}" for n in range(40)]
    (tmp_path / "chat.log").write_text("\n".join(lines))
    options = f"--chat {tmp_path}/chat.log --backbone {bert} --output_dir {tmp_path} --validation_share 0.2"
    runpy.run_path(str(EXAMPLES / "run_mpc_pretraining.py"))["main"](
        [*options.split(), "--max_steps=2", "--use_cpu"]
    )
    assert json.loads((tmp_path / "eval_results.json").read_text())["eval_rur_loss"] > 0
    assert MpcBertForPreTraining.from_pretrained(tmp_path).encoder.speaker_embeddings.weight.any()


def test_the_table_is_made_once(bert, corpus, tmp_path, capsys):
    main = runpy.run_path(str(EXAMPLES.parent / "benchmarks/mpc_table.py"))["main"]
    options = f"--budget 0.005 --tasks speaker --systems bert mpc-bert --data {corpus} --output {tmp_path}"
    main([*options.split(), f"--set=backbone={bert}", f"--set=data.train={corpus}"])
    table = capsys.readouterr().out
    assert "| mpc-bert |" in table and "over bert" in table
    main([*options.split(), "--set=backbone=missing"])
    assert capsys.readouterr().out == table


def test_the_ranking_measures_load_with_evaluate(tmp_path):
    matching = evaluate.load(metric_path("ranking"), cache_dir=str(tmp_path)).compute(
        predictions=[[[0.9], [0.2, 0.8]], [[0.5, 0.5]]], references=[[[1], [0, 1]], [[1, 0]]]
    )
    assert matching == pytest.approx({"p_at_1": 200 / 3, "accuracy": 50})
    response = evaluate.load(metric_path("ranking"), "response", cache_dir=str(tmp_path)).compute(
        predictions=[[[0.1, 0.5, 0.9]]], references=[[[0, 1, 0]]]
    )
    assert response == {"r2_at_1": 100, "r10_at_1": 0, "mrr": 50}
