import random

import evaluate
import pytest
import torch
from samples import close, quick_recipe, write_irc

from modeling_polar import DialogueTokenizer, ReplyLinker, load_model, metric_path
from modeling_polar.evaluation.scoring import evaluate as evaluate_task
from modeling_polar.hub.packing import pack
from modeling_polar.metrics.reply_scores import calibration_error, gold_addressees, link_scores
from modeling_polar.models import reply_tracker
from modeling_polar.models.reply_tracker import Ranked, ReplyTracker
from modeling_polar.models.text_mentions import addressed_names, spoken_of, strip_address
from modeling_polar.training.trainer import train


@pytest.fixture(scope="module")
def linker(bert):
    torch.manual_seed(0)
    model = ReplyLinker.from_backbone(bert, window=6, ranker_size=16, text_size=4)
    return model.runner(DialogueTokenizer.from_backbone(bert))


def random_chat(count):
    rng, names = random.Random(0), ["ana", "bo", "cy"]
    texts = ["thanks", "bo: try again", "did you see the film?", "the build broke", ""]
    return [
        {
            "id": str(n),
            "speaker": rng.choice([*names, None]),
            "text": rng.choice(texts),
            "timestamp": f"10:{n:02}:00",
        }
        for n in range(count)
    ]


def test_one_at_a_time_equals_all_at_once(linker):
    """So a later message changes nothing earlier, and neither does padding."""
    chat, live = random_chat(40), ReplyTracker(linker)
    whole = ReplyTracker(linker).link(chat)
    assert close([live.link([message])[0] for message in chat], whole)
    assert len({link["thread"] for link in whole}) > 1 and any(link["reply_to"] for link in whole)
    assert all(
        link["addressee"] != message["speaker"]
        for link, message in zip(whole, chat, strict=True)
        if link["addressee"]
    )


@pytest.mark.parametrize(
    ("odds", "parent", "score"),
    [
        ([0.0, 0.4, 0.35, 0.25], "b", 0.35),
        ([0.0, 0.6, 0.15, 0.25], "c", 0.6),
        ([0.4, 0.3, 0.1, 0.2], None, 0.4),
    ],
)
def test_the_thread_is_chosen_before_the_parent(linker, monkeypatch, odds, parent, score):
    """a and b are one thread, and c another. The odds are for a new thread, then for c, b and a."""
    chat = [{"id": name, "speaker": name, "text": "yes"} for name in "abcd"]
    tracker, rows = ReplyTracker(linker), [[1], [0, 1], [1, 0, 0], odds]
    ranked = [Ranked(tracker.reader.read(message), row, 0) for message, row in zip(chat, rows, strict=True)]
    monkeypatch.setattr(tracker, "_rank", lambda messages: ranked)
    last = tracker.link(chat)[-1]
    assert (last["reply_to"], last["reply_score"]) == (parent, score)


def test_the_platform_wins_also_beyond_window_and_memory(linker, monkeypatch):
    late = {"id": "x", "speaker": "dee", "text": "yes", "reply_to": "root"}
    chat = [{"id": "root", "speaker": "eve", "text": "hello"}, *random_chat(30), late]
    link = ReplyTracker(linker).link(chat)[-1]
    assert link == {
        "reply_to": "root",
        "reply_score": 1,
        "reply_source": "platform",
        "addressee": "eve",
        "addressee_score": 1,
        "thread": "root",
    }
    monkeypatch.setattr(reply_tracker, "MEMORY", 10)
    tracker = ReplyTracker(linker)
    assert tracker.link(chat)[-1]["reply_to"] == "root"
    assert len(tracker.known) == 10


def test_a_platform_thread_bounds_the_parent(linker):
    inside = [{"id": name, "speaker": name, "text": "yes", "thread": "t"} for name in ("t", "u", "v")]
    links = ReplyTracker(linker).link([*inside[:2], *random_chat(20), inside[2]])
    assert [(link["reply_to"], link["thread"]) for link in (*links[:2], links[-1])] == [
        (None, "t"),
        ("t", "t"),
        ("u", "t"),
    ]
    assert all(link["reply_to"] != "u" for link in links[:-1])


def test_continuing_oneself_keeps_the_addressee(linker):
    chat = [
        {"id": "0", "speaker": "ana", "text": "a"},
        {"id": "1", "speaker": "bo", "text": "b", "reply_to": "0"},
    ]
    assert (
        ReplyTracker(linker).link([*chat, {"id": "2", "speaker": "bo", "text": "c", "reply_to": "1"}])[2][
            "addressee"
        ]
        == "ana"
    )


@pytest.mark.parametrize(
    "text",
    [
        "max: hi",
        "Max, hi",
        "hey max",
        "@max go",
        "ana, max: hi",
        "there, max?",
        "max，你好",
        "/start@max",
        "@**max** go",
        "@**Max|12** go",
        "max请问几点开会",
        "hola max",
        "> ana: hi\nmax, yes?",
    ],
)
def test_addressing(text):
    assert "max" in addressed_names(text, ["max", "ana"])


@pytest.mark.parametrize(
    "text",
    [
        "max_ci: hi",
        "max out the disk",
        "example.org/max",
        "no max limit",
        "max(1, 2)",
        "a@max.org",
        "`@max`",
        "```\n@max go\n```",
        "> @max go\nno",
        "as @_**max** said",
        "max很慢",
    ],
)
def test_not_addressing(text):
    assert addressed_names(text, ["max"]) == []


@pytest.mark.parametrize(
    ("text", "about"),
    [
        *(
            (text, True)
            for text in ("max is down", "max skipped it", "I like max a lot", "blame it on our max")
        ),
        *(
            (text, False)
            for text in ("max is it late", "max is Friday free?", "what now max", "so, max help", "hi")
        ),
    ],
)
def test_talking_about_someone(text, about):
    assert spoken_of(text, ["max"]) == about


def test_a_first_name_counts_while_it_is_unique():
    assert addressed_names("Ana, hi", ["Ana Lee", "Bo"]) == ["Ana Lee"]
    assert addressed_names("Ana, hi", ["Ana Lee", "Ana Roy"]) == []
    assert strip_address("@Ana Lee: try it", ["Ana Lee"]) == "try it"


def test_measures_on_a_worked_example():
    gold = [[0], [0], [2], [2], [1, 0], [5]]  # threads {0, 1, 4}, {2, 3} and {5}
    predicted = [0, 0, 2, 2, 1, 4]  # {0, 1, 4, 5} and {2, 3}
    scores = evaluate.load(metric_path("replies")).compute(predictions=[predicted], references=[gold])
    assert [scores[name] for name in ("link_precision", "link_recall")] == pytest.approx([500 / 6, 500 / 7])
    assert [scores[name] for name in ("one_to_one", "exact_f1")] == pytest.approx([500 / 6, 50])
    assert scores["vi"] == pytest.approx(100 * (1 - 4 / 6 * 0.811278 / 2.584963))  # H(3/4, 1/4) and log2(6)
    assert link_scores([[0, 0]], [[[], [0]]])["link_f1"] == 100
    assert gold_addressees(["a", "b", "b", "a"], [[0], [0], [1], [3]]) == {0: None, 1: "a", 2: "a", 3: None}
    assert calibration_error([0.95, 0.95, 0.25, 0.25], [True, False, False, False]) == pytest.approx(0.35)


@pytest.mark.parametrize("way", [[], ["adapter.r=2"]], ids=["frozen", "adapter"])
def test_it_learns_a_log_and_packs_as_a_starter(bert, way, tmp_path):
    data = write_irc(tmp_path / "irc")
    settings = [
        f"data.train={data}",
        f"data.validation={data}",
        "training.max_steps=40",
        "model.window=4",
        "data.teacher_seeds=[]",
        *way,
    ]
    write_irc(data / "train"), write_irc(data / "dev")
    train(quick_recipe("replies-en.yaml", bert, tmp_path / "run", *settings))
    assert len(list(tmp_path.glob("run/_cache/*"))) == (0 if way else 1)
    pack(tmp_path / "run", tmp_path / "starter")
    scores, _ = evaluate_task("replies", str(data), str(tmp_path / "starter"))
    assert (scores["link_f1"], scores["addressee_accuracy"]) == (100, 100)
    assert scores["bot"]["mention rule"]["recall"] == pytest.approx(100 / 3)
    trained, packed = (load_model(tmp_path / name)[0].state_dict() for name in ("run", "starter"))
    torch.testing.assert_close(packed, trained, atol=2e-3, rtol=1e-3)
