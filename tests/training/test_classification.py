"""The turn and sequence classifiers, through their recipe tasks and on the stock Trainer."""

import json

import pytest
import torch
from samples import CHAT, quick_recipe, run_script
from transformers import AutoModelForSequenceClassification

from datasets_scripts import CorpusError
from modeling_polar import MpcBertForTurnClassification, load_model
from modeling_polar.training import read_labelled_chats
from modeling_polar.training.trainer import train

ACTS = ["statement", "answer", "question", None]


@pytest.fixture
def chats(tmp_path):
    messages = [message | {"label": act} for message, act in zip(CHAT, ACTS, strict=True)]
    rows = [{"messages": messages, "label": "solved"}, {"messages": messages[::2], "label": "open"}]
    (tmp_path / "chats.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return tmp_path / "chats.jsonl"


@pytest.mark.parametrize(("level", "encoder"), [("turn", "codiabert"), ("sequence", "mpc-bert")])
def test_a_recipe_learns_its_labels(level, encoder, chats, bert, tmp_path):
    settings = [f"task={level}-classification", f"data.train={chats}", f"data.validation={chats}"]
    settings += [
        f"data.encoder={encoder}",
        "adapter=null",
        "training.max_steps=25",
        "training.learning_rate=0.01",
    ]
    recipe = quick_recipe("dialogue-acts.yaml", bert, tmp_path / "run", *settings)
    recipe.model = {}
    scores = train(recipe).state.log_history[-1]
    assert scores["eval_accuracy"] == 100 > scores["eval_commonest_label_accuracy"]
    model, tokenizer = load_model(tmp_path / "run")
    best = model(**tokenizer(CHAT, return_tensors="pt")).logits.argmax(-1).flatten()[:3]
    assert [model.config.id2label[i] for i in best.tolist()] == (ACTS[:3] if level == "turn" else ["solved"])
    if level == "sequence":
        assert type(AutoModelForSequenceClassification.from_pretrained(tmp_path / "run")) is type(model)
        auto_map = json.loads((tmp_path / "run" / "config.json").read_text())["auto_map"]
        assert auto_map["AutoModelForSequenceClassification"] == auto_map["AutoModel"]


def test_the_example_runs_and_its_labels_carry_over_by_name(chats, bert, tmp_path, capsys):
    data = ["--train_data", chats, "--validation_data", chats, "--output_dir", tmp_path / "run"]
    run_script("examples/run_dialogue_acts.py", "--backbone", bert, *data, "--max_steps", 1, "--use_cpu")
    assert "eval_macro_f1" in capsys.readouterr().out
    before = MpcBertForTurnClassification.from_backbone(tmp_path / "run")
    assert before.config.label2id == {"answer": 0, "question": 1, "statement": 2}
    with pytest.warns(UserWarning, match="afresh: offer in classifier"):
        after = MpcBertForTurnClassification.from_backbone(
            tmp_path / "run", id2label={0: "question", 1: "offer"}
        )
    assert torch.equal(after.classifier.weight[0], before.classifier.weight[1])


def test_labels_come_from_a_corpus_s_acts_or_from_a_file_that_is_checked(chats):
    assert {"question", "answer"} < {
        m["label"] for m in read_labelled_chats("everyday:validation")[0]["messages"]
    }
    chats.write_text(chats.read_text() + '{"messages": [{"speaker": "ana"}]}\n')
    with pytest.raises(CorpusError, match=r"chats\.jsonl, line 3: expected `messages`"):
        read_labelled_chats(str(chats))
