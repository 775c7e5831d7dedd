"""Training on several partly labelled corpora, and on someone's own chat."""

import json
import random
import re

import pytest
import torch
from samples import quick_recipe, write_irc

from datasets_scripts.logs import ROOM, log_message
from modeling_polar import DialogueTokenizer, ReplyLinker, load_model
from modeling_polar.evaluation.replies import evaluate_replies
from modeling_polar.hub.packing import pack
from modeling_polar.metrics.thread_scores import thread_scores
from modeling_polar.training import corpora
from modeling_polar.training.replies.data import ReplyCollator, examples_of, repeated, stretches_of
from modeling_polar.training.replies.logs import prepare_log, read_reply_rows
from modeling_polar.training.replies.variations import Variations
from modeling_polar.training.trainer import train

SMALL = {"window": 4, "ranker_size": 16, "text_size": 4, "third_pass": True}
ROW = {
    "id": "chat",
    "bot": "cy",
    "messages": [
        log_message("ana", "did you see the film?", 0, parents=[0], addressees=[ROOM], acts=["question"]),
        log_message("bo", "try the build again", 5, parents=[1], addressees=["cy"], acts=["request"]),
        log_message("bo", "yes I like it", 9, parents=[0], addressees=["ana"], acts=["answer"]),
        log_message("cy", "i fixed it", 20, parents=[1], addressees=["bo"], acts=["answer"]),
        log_message("ana", "thanks", 30, parents=[2], addressees=["bo"], acts=["social"]),
    ],
}


@pytest.fixture(scope="module")
def start(bert, tmp_path_factory):
    torch.manual_seed(0)
    ReplyLinker.from_backbone(bert, **SMALL).save_pretrained(folder := tmp_path_factory.mktemp("start"))
    DialogueTokenizer.from_backbone(bert).save_pretrained(folder)
    return folder


def test_a_topic_leaves_open_which_of_its_messages_is_answered():
    messages = [log_message("ana", "hi", topic=topic) for topic in "aabbbbab"]
    log = prepare_log({"bot": None, "messages": messages}, 3)
    assert log.parents == [[0], [0], [2], [2], [3, 2], [4, 3, 2], [6], [5, 4]] and log.can_open


def test_stretches_in_one_row_do_not_see_each_other(start):
    model, tokenizer = load_model(start)
    stretches = repeated(stretches_of([prepare_log(ROW, 4)], 125, 4), 2)
    collator = ReplyCollator(tokenizer, model.config, Variations())
    alone, packed = (model(**collator(examples_of(stretches, pack, fixed=True)[:1])) for pack in (0, 99))
    for name in ("logits", "addressee_logits"):
        torch.testing.assert_close(packed[name][:, 5:].softmax(-1), alone[name].softmax(-1))
    torch.testing.assert_close(packed.loss, alone.loss)


@pytest.mark.parametrize("seed", range(10))
def test_variations_keep_parents_first_and_time_running(seed):
    log = prepare_log(ROW, 4)
    kept, cues, _ = Variations(0, 1, 0, 1, 1).vary(log, list(range(5)), 0, random.Random(seed))
    assert all(kept.index(log.parents[index][0]) <= kept.index(index) for index in range(5))
    assert [cue.text for cue in cues] == [log.cues[index].text for index in kept]
    assert [cue.second for cue in cues] == sorted(cue.second for cue in cues)


def test_an_encoder_run_and_a_ranker_run_learn_a_mix_and_pack(bert, start, tmp_path, monkeypatch):
    monkeypatch.setattr(corpora, "builder_rows", lambda *arguments, **options: [ROW])
    sizes = [f"model.{name}={value}" for name, value in SMALL.items()]
    first = quick_recipe(
        "replies/1-encoder.yaml",
        bert,
        tmp_path / "first",
        "backbone_options.num_hidden_layers=1",
        "adapter.r=2",
        f"data.ranker={start}",
        *sizes,
    )
    train(first)
    second = quick_recipe(
        "replies.yaml",
        first.output,
        tmp_path / "second",
        "training.max_steps=100",
        "training.learning_rate=0.02",
        "model.dropout=0.0",
        "data.int8=false",
    )
    second.data["train"] = {"everyday:train": 2, str(write_irc(tmp_path / "irc" / "train").parent): 1}
    second.data |= dict.fromkeys(
        ["hide_times", "hide_mentions", "small_groups", "other_rhythms", "move_threads"], 0
    )
    train(second)
    pack(tmp_path / "second", tmp_path / "starter")
    model, tokenizer = load_model(tmp_path / "starter")
    scores, _ = evaluate_replies([ROW], model.runner(tokenizer))
    names = ("link_accuracy", "thread_f1", "addressee_accuracy", "act_accuracy", "answer_f1")
    assert [scores[name] for name in names] == [100] * 5
    assert scores["bot"]["for_bot >= 0.5"]["f1"] == 100 and scores["bot"]["follow-up rule"]["f1"] == 0
    assert scores["rules"] == pytest.approx(
        {
            "link_accuracy": 20,
            "thread_f1": 67.857,
            "opener_f1": 0,
            "addressee_accuracy": 60,
            "question_f1": 100,
            "answer_f1": 0,
        },
        abs=0.01,
    )


def own_chat(path, count=120):
    """Every fourth message is marked as a reply to the one two before it."""
    chat = [
        {
            "id": n,
            "speaker": ["ana", "bo", "cy"][n % 3],
            "text": "yes",
            "reply_to": n - 2 if n % 4 == 3 else None,
        }
        for n in range(count)
    ]
    path.write_text("".join(json.dumps(message) + "\n" for message in chat))
    return path


def test_an_unmarked_message_is_not_taught_as_a_new_thread(tmp_path):
    (row,) = read_reply_rows(str(own_chat(tmp_path / "chat.jsonl", 8)))
    log = prepare_log(row, 4)
    assert log.parents == [[], [], [], [1], [], [], [], [5]] and not log.can_open


def test_going_on_with_ones_own_chat_prints_both_scores_and_keeps_the_better(start, tmp_path, capsys):
    chat = f"data.train={own_chat(tmp_path / 'chat.jsonl')}"
    long = ["training.max_steps=30", "training.learning_rate=0.02"]
    train(quick_recipe("own-replies.yaml", start, tmp_path / "better", chat, *long))
    scores = re.search(
        r"on 8 held-out messages: (.+) before training, (.+) after\.\n", capsys.readouterr().err
    )
    assert float(scores[1]) < float(scores[2]) == 100

    # In this chat's first part the replies go elsewhere than in the held-out one.
    changed = [json.loads(line) for line in (tmp_path / "chat.jsonl").read_text().splitlines()]
    for message in changed[3:88:4]:
        message["reply_to"] += 1
    (tmp_path / "chat.jsonl").write_text("".join(json.dumps(message) + "\n" for message in changed))
    train(quick_recipe("own-replies.yaml", tmp_path / "better", tmp_path / "worse", chat, *long))
    assert (
        "100.0 before training, 0.0 after. Training did not help"
        in (tmp_path / "worse/README.md").read_text()
    )
    torch.testing.assert_close(*(load_model(tmp_path / name)[0].state_dict() for name in ("worse", "better")))


def test_mistakes_are_named(start, tmp_path):
    few = own_chat(tmp_path / "few.jsonl", 9)
    for setting, cause in [(few, "2 marked replies .* too few"), ("[a, b]", "give one source")]:
        with pytest.raises(ValueError, match=cause):
            train(quick_recipe("own-replies.yaml", start, tmp_path / "run", f"data.train={setting}"))


def test_thread_measures_on_a_worked_example():
    scores = thread_scores([list(zip("aaabbc", "xxyyyz", strict=True))])
    assert scores == pytest.approx({"thread_f1": 100 * (3 * 0.8 + 2 * 0.8 + 1) / 6, "opener_f1": 50})
