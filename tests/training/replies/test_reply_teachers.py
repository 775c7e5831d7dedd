import pytest
import torch
from samples import CHAT, IRC_LOG, quick_recipe, write_irc

from datasets_scripts.logs import log_message
from modeling_polar import DialogueTokenizer, ReplyLinker, load_model
from modeling_polar.models.reply_features import reply_features
from modeling_polar.training.replies import teachers as reply_teachers
from modeling_polar.training.replies.data import link_targets
from modeling_polar.training.replies.logs import Log, prepare_log
from modeling_polar.training.replies.vectors import log_vectors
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
    messages = [log_message(**message, parents=[0] * (index >= 17)) for index, message in enumerate(CHAT * 5)]
    log = prepare_log({"messages": messages, "bot": None}, 4, whole=True)
    monkeypatch.setattr(reply_teachers, "_PART", 3)
    (labelled,) = reply_teachers.taught(
        [log], [(model, tokenizer) for model in models.values()], tmp_path / "cache"
    )

    inputs = {name: torch.from_numpy(value)[None] for name, value in reply_features(log.cues, 4).items()}
    (vectors,) = log_vectors([log], next(iter(models.values())), tokenizer, tmp_path / "cache")
    odds = sum(model(**inputs, embeddings=vectors[None]).logits[0].softmax(-1) for model in models.values())
    torch.testing.assert_close(labelled.guesses, dict(enumerate(odds[:17] / 2)), atol=1e-4, rtol=0)
    assert labelled.parents == [[]] * 17 + [[0]] * 3
    assert all(labelled.threads[n] == labelled.threads[n - int(odds[n].argmax())] for n in range(17))
    assert len(list(tmp_path.glob("cache/*"))) == 1


def test_labels_follow_the_messages_that_a_thinned_log_keeps():
    guesses = torch.tensor([[1, 0, 0], [0, 1, 0], [0.2, 0.5, 0.3], [0.1, 0, 0.9]])
    targets = link_targets(
        Log([], [[], [], [], [], [1, 2]], [], [], guesses=dict(enumerate(guesses))),
        [0, 2, 3, 4],
        first=2,
        window=2,
    )
    assert targets["labels"].tolist() == [[0, 0, 0]] * 3 + [[0, 0, 1]]
    expected = torch.tensor([[0, 0, 0], [0.4, 0.6, 0], [0, 0, 0], [0, 0, 0]])
    torch.testing.assert_close(torch.from_numpy(targets["soft_labels"]), expected)


def test_soft_labels_teach_as_gold_ones_do(teachers):
    model = next(iter(teachers[0].values()))
    log = prepare_log({"messages": [log_message(**message) for message in CHAT], "bot": None}, 4, whole=True)
    inputs = {name: torch.from_numpy(value)[None] for name, value in reply_features(log.cues, 4).items()}
    inputs["embeddings"] = torch.randn(1, 4, model.config.hidden_size)
    one, other = (torch.eye(5)[None, backs] for backs in ([0, 1, 0, 3], [0, 0, 2, 1]))
    soft = model(**inputs, labels=0 * one, soft_labels=0.75 * one + 0.25 * other).loss
    gold = [model(**inputs, labels=labels).loss for labels in (one, other)]
    torch.testing.assert_close(soft, 0.75 * gold[0] + 0.25 * gold[1])


def test_a_run_trains_its_teachers_and_learns_from_them(bert, tmp_path):
    logs = write_irc(tmp_path / "irc" / "train")
    (logs / "b.raw.txt").write_text(IRC_LOG)
    (logs / "b.annotation.txt").write_text("")
    settings = [f"data.train={logs.parent}", "data.validation=null", "model.window=4"]
    run = tmp_path / "run"
    trainer = train(quick_recipe("replies-en.yaml", bert, run, *settings, "data.teacher_seeds=[3, 4]"))
    assert "on 5 model-labelled messages" in (run / "README.md").read_text()
    taught = trainer.data_collator([example | {"fixed": True} for example in trainer.train_dataset])
    torch.testing.assert_close(taught["soft_labels"].sum(-1), torch.tensor([[0.0] * 5, [1.0] * 5]))
    first, second = (load_model(run / f"_teacher-{seed}")[0] for seed in (3, 4))
    assert not torch.equal(first.first_pass.score.weight, second.first_pass.score.weight)
    assert (first.config.dropout, trainer.model.config.dropout) == (0.5, 0.35)
    assert list(run.rglob("_cache")) == [run / "_cache"]


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("seeds=3", "a list of whole numbers"),
        ("settings.dropout=0.1", "changes to `model` and to `training`"),
        ("settings.model.window=9", "cannot change the window"),
    ],
)
def test_mistakes_about_teachers_are_named(setting, cause, bert, tmp_path):
    with pytest.raises(ValueError, match=cause):
        train(quick_recipe("replies-en.yaml", bert, tmp_path, f"data.teacher_{setting}"))
