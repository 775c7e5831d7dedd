"""The addressee and act heads, and the cues that come with them."""

import random

import numpy as np
import pytest
import torch
from samples import close

from datasets_scripts import logs
from modeling_polar import DialogueTokenizer, ReplyLinker, analyze
from modeling_polar.models.reply_cues import ACTS, CueReader
from modeling_polar.models.reply_features import PAIR_FEATURES, reply_features
from modeling_polar.models.reply_losses import reply_loss
from modeling_polar.models.reply_tracker import Ranked, ReplyTracker


@pytest.fixture(scope="module")
def folder(bert, tmp_path_factory):
    torch.manual_seed(0)
    model = ReplyLinker.from_backbone(bert, window=6, ranker_size=16, text_size=4, third_pass=True)
    model.save_pretrained(folder := tmp_path_factory.mktemp("linker"))
    DialogueTokenizer.from_backbone(bert).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def runner(folder):
    return ReplyLinker.from_pretrained(folder).runner(DialogueTokenizer.from_pretrained(folder))


def random_chat(count):
    rng, clock = random.Random(1), np.datetime64("2025-03-01T10:00:00")
    texts = ["thanks", "max is slow", "max, did you see the film?", "bo: try again", "你好吗", ""]
    return [
        {
            "id": str(n),
            "speaker": rng.choice(["ana", "bo", "Max", None]),
            "text": rng.choice(texts),
            "timestamp": str(clock := clock + rng.choice([3, 50, 90_000])),
        }
        for n in range(count)
    ]


def test_the_corpora_and_the_model_have_the_same_acts():
    assert logs.ACTS == ACTS


def test_a_stream_equals_its_log_also_across_a_restart(runner):
    chat, links, live = random_chat(30), [], ReplyTracker(runner, ["max"])
    for message in chat:
        links += live.link([message])
        live = ReplyTracker.from_state(runner, live.to_state())
        live.reader.bot = ["max"]
    assert close(links, ReplyTracker(runner, ["max"]).link(chat))
    assert [("act" in link) for link in links] == [message["speaker"] is not None for message in chat]
    assert all(link["reply_to"] for link in links if link.get("act") == "answer")


def test_int8_gives_the_same_fields(folder):
    exact, rounded = (
        analyze(
            [one for one in random_chat(12) if one["speaker"]], only="replies", replies_model=folder, int8=on
        )
        for on in (False, True)
    )
    assert close(*([one.get("act_score") for one in side] for side in (exact, rounded)), 0.05)


def decided(runner, last, parents, addressees, acts=None, bot=()):
    """The fields of a third message. Its odds are for a new thread, then for bo's and for ana's message."""
    chat = [{"id": "a", "speaker": "ana", "text": "a"}, {"id": "b", "speaker": "bo", "text": "b"}]
    chat.append({"id": "c", "speaker": "cy", "text": "c"} | last)
    tracker = ReplyTracker(runner, bot)
    acts = np.eye(len(ACTS))[[ACTS.index(act) for act in acts or ["statement"] * 3]]
    odds = [([1, 0, 0], [1, 0, 0, 0])] * 2 + [(parents, addressees)]
    ranked = [
        Ranked(tracker.reader.read(message), links, 0, people, acts)
        for message, (links, people) in zip(chat, odds, strict=True)
    ]
    tracker._rank = lambda messages: ranked
    return tracker.link(chat)[-1]


def test_an_answer_can_be_for_the_room_and_a_new_thread_for_a_bot_that_never_spoke(runner):
    link = decided(runner, {}, [0, 1, 0], [0.7, 0.3, 0, 0])
    assert (link["reply_to"], link["addressee"], link["addressee_score"]) == ("b", None, 0.7)
    link = decided(runner, {}, [1, 0, 0], [0.4, 0, 0, 0.6], bot=["max", "max_bot"])
    assert (link["reply_to"], link["addressee"], link["addressee_score"]) == (None, "max", 0.6)


def test_the_act_follows_the_platforms_parent(runner):
    odds = [0.1, 0.8, 0.1], [1, 0, 0, 0], ["question", "acknowledgement", "answer"]
    assert [
        (link["act"], link["act_score"])
        for link in (decided(runner, last, *odds) for last in ({}, {"reply_to": "a"}))
    ] == [
        ("acknowledgement", 0.8),
        ("answer", 1),
    ]


@pytest.mark.parametrize(
    ("before", "options", "addressee"),
    [
        ({"speaker": None, "kind": "system", "text": "bo has joined #room"}, {}, "bo"),
        ({"speaker": "cy", "text": "welcome", "mentions": ["bo"]}, {}, "bo"),
        ({"speaker": "ana", "text": "hello"}, {"bot": "bo"}, "bo"),
        ({"speaker": "ana", "text": "hello"}, {}, None),
    ],
)
def test_someone_who_has_not_written_can_be_addressed(folder, before, options, addressee):
    chat = [before, {"speaker": "ana", "text": "bo: are you there?"}]
    assert analyze(chat, only="replies", replies_model=folder, **options)[1]["addressee"] == addressee


def test_time_is_told_apart_from_seconds_to_weeks():
    def features(later):
        chat = [{"speaker": "a", "text": "", "timestamp": at} for at in ("2025-03-01T10:00:00", later)]
        return reply_features(list(map(CueReader().read, chat)), 2, details=True)["pair_features"][1, 1]

    for pair in (("01T10:00:02", "01T10:00:50"), ("02T10:00:00", "22T10:00:00")):
        one, other = (features(f"2025-03-{time}") for time in pair)
        assert (one[:PAIR_FEATURES] == other[:PAIR_FEATURES]).all() and abs(one - other).max() > 0.5


def test_unknown_labels_teach_nothing():
    shapes = {"logits": (3,), "first_logits": (3,), "addressee_logits": (4,), "act_logits": (3, len(ACTS))}
    scores = {name: torch.randn(1, 3, *shape, requires_grad=True) for name, shape in shapes.items()}
    links, people, acts = torch.zeros(1, 3, 3), torch.zeros(1, 3, 4), torch.zeros(1, 3, len(ACTS))
    links[0, 0, 1], people[0, 1, 2], acts[0, 0, 3] = 1, 1, 1
    reply_loss(scores, links, None, torch.tensor([[True, False, False]]), people, acts).backward()
    taught = {name: (value.grad[0].abs() > 1e-9) for name, value in scores.items()}
    assert taught["logits"].tolist() == [[False, True, True], [False] * 3, [False] * 3]
    assert taught["addressee_logits"].any(-1).tolist() == [False, True, False]
    assert taught["act_logits"].any(-1).tolist() == [[False, True, False], [False] * 3, [False] * 3]
