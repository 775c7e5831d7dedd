import pytest
import torch
from samples import CHAT, IRC_LOG, quick_recipe, write_irc

from modeling_polar import DialogueTokenizer, ReplyLinker
from modeling_polar.models.reply_features import reply_features
from modeling_polar.training import reply_teachers
from modeling_polar.training.evaluation import evaluate
from modeling_polar.training.reply_data import Log, _targets, prepare_log
from modeling_polar.training.reply_vectors import log_vectors
from modeling_polar.training.trainer import train


@pytest.fixture
def teachers(bert, tmp_path):
    tokenizer, models = DialogueTokenizer.from_backbone(bert), {}
    for seed in (0, 1):
        torch.manual_seed(seed)
        model = models[str(tmp_path / str(seed))] = ReplyLinker.from_backbone(bert, window=4, ranker_size=16)
        model.save_pretrained(tmp_path / str(seed)), tokenizer.save_pretrained(tmp_path / str(seed))
    return models, tokenizer


@torch.no_grad()
def test_teachers_label_in_parts_what_they_would_whole(teachers, tmp_path, monkeypatch):
    models, tokenizer = teachers
    messages = [message | {"parents": [0] * (index >= 17)} for index, message in enumerate(CHAT * 5)]
    log = prepare_log({"messages": messages}, None)
    monkeypatch.setattr(reply_teachers, "_PART", 3)
    (labelled,) = reply_teachers.taught([log], list(models), 4, tmp_path)

    inputs = {name: torch.from_numpy(value)[None] for name, value in reply_features(log.cues, 4).items()}
    (vectors,) = log_vectors([log], next(iter(models.values())), tokenizer, tmp_path)
    odds = sum(model(**inputs, embeddings=vectors[None]).logits[0].softmax(-1) for model in models.values())
    torch.testing.assert_close(labelled.guesses, odds[:17] / 2, atol=1e-4, rtol=0)
    assert labelled.parents == [[index - int(odds[index].argmax())] for index in range(17)] + [[0]] * 3
    assert len(list(tmp_path.glob("_cache/*"))) == 1
    with pytest.raises(ValueError, match="a window of 4, not 5"):
        reply_teachers.taught([log], list(models), 5, tmp_path)


def test_labels_follow_the_messages_that_a_thinned_log_keeps():
    guesses = torch.tensor([[1, 0, 0], [0, 1, 0], [0.2, 0.5, 0.3], [0.1, 0, 0.9]])
    targets = _targets(Log([], [[0], [0], [1], [1], [1, 2]], guesses), [0, 2, 3, 4], first=2, window=2)
    assert targets["labels"].tolist() == [[0, 0, 0]] * 3 + [[0, 0, 1]]
    expected = torch.tensor([[0, 0, 0], [0.4, 0.6, 0], [0, 0, 0], [0, 0, 0]])
    torch.testing.assert_close(targets["soft_labels"], expected)


def test_a_student_learns_from_its_teacher_alone(bert, tmp_path):
    gold = write_irc(write_irc(tmp_path / "gold" / "train").parent)
    (raw := tmp_path / "raw" / "train").mkdir(parents=True)
    (raw / "a.raw.txt").write_text(IRC_LOG)
    (raw / "a.annotation.txt").write_text("")
    settings = ["data.validation=null", "training.max_steps=60", "model.window=4"]
    train(quick_recipe("replies.yaml", bert, tmp_path / "teacher", *settings, f"data.train={gold}"))

    settings += [f"data.train={raw.parent}", "training.seed=1"]
    with pytest.raises(ValueError, match="must be a list"):
        train(quick_recipe("replies-en.yaml", bert, tmp_path / "run", *settings, "data.teachers=a"))
    settings.append(f"data.teachers=[{tmp_path / 'teacher'}]")
    train(quick_recipe("replies-en.yaml", bert, tmp_path / "run", *settings))
    assert "on 5 model-labelled messages" in (tmp_path / "run" / "README.md").read_text()
    assert evaluate("replies", str(gold), str(tmp_path / "run"))[0]["link_f1"] == 100
