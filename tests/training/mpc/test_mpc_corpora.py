"""The builders, and conversations from a raw chat."""

import json
from collections import Counter

import pytest

from datasets_scripts import CorpusError, Hu, IrcThreads, Molweni, Ouchi
from datasets_scripts.conversation_rows import strip_names
from modeling_polar.training.mpc.corpora import read_conversations
from modeling_polar.training.mpc.examples import without_texts_of

HU = {
    "context": ["it broke", "try again", "the disk"],
    "relation_at": [[1, 0], [2, 0]],
    "ctx_spk": [1, 2, 3],
    "ctx_adr": [-1, 1, 1],
    "answer": "thanks",
    "ans_idx": 1,
    "ans_spk": 1,
    "ans_adr": 2,
}
MOLWENI = {
    "id": "7",
    "edus": [
        {"speaker": s, "text": t}
        for s, t in [("Ana", "it broke"), ("bo", "ana , why"), ("bo", "tell"), ("Ana", "no")]
    ],
    "relations": [{"x": x, "y": y} for x, y in [(0, 1), (1, 2), (2, 3), (0, 3), (3, 1)]],
}
LOG = """[10:00] <ana> it broke
[10:00] <dee> lunch?
=== cy has joined
[10:01] <bo> Ana: try again
[10:01] <bo> or reboot
[10:02] <cy> ana, dee: the disk
[10:02] <ana> bo thanks, cy too
"""


def links(row):
    return [(turn["speaker"], turn["text"], turn["addressee"], turn["reply_to"]) for turn in row["turns"]]


def test_hu(tmp_path):
    (tmp_path / "dev.json").write_text(json.dumps(HU))
    (row,) = Hu(data_dir=str(tmp_path)).as_streaming_dataset("validation")
    assert links(row) == [
        ("1", "it broke", None, -1),
        ("2", "try again", "1", 0),
        ("3", "the disk", "1", 0),
        ("1", "thanks", "2", 1),
    ]
    assert (
        read_conversations(tmp_path, "validation")[0]
        == read_conversations(tmp_path / "dev.json", "train")[0]
        == [row]
    )


@pytest.mark.parametrize("length", [5, 10, 15])
def test_ouchi(tmp_path, monkeypatch, length):
    turns = [["ana", "a", "-"], ["ana", "b", "-"], ["bo", "c", "ana"], ["cy", "d", "dee"]]
    (tmp_path / "ouchi").mkdir()
    (tmp_path / "ouchi" / f"{length}.json").write_text(json.dumps({"train": [], "dev": [turns]}))
    (row,) = Ouchi(config_name=f"ouchi-{length}", data_dir=str(tmp_path / "ouchi")).rows("validation")
    assert links(row) == [
        ("ana", "a", None, -1),
        ("ana", "b", None, -1),
        ("bo", "c", "ana", 1),
        ("cy", "d", "dee", -1),
    ]
    monkeypatch.setenv("POLAR_DATA", str(tmp_path))
    for source in (f"ouchi-{length}", tmp_path / "ouchi" / f"{length}.json"):
        assert read_conversations(source, "validation")[0] == [row]


def test_molweni(tmp_path):
    (tmp_path / "test.json").write_text(json.dumps([MOLWENI]))
    (row,), dropped = read_conversations(tmp_path, "test")
    assert links(row) == [
        ("Ana", "it broke", None, -1),
        ("bo", "why", "Ana", 0),
        ("bo", "tell", "Ana", 0),
        ("Ana", "no", "bo", 2),
    ]
    assert dropped == {"links that point to a later turn": 1}
    assert list(Molweni(data_dir=str(tmp_path)).as_streaming_dataset("test")) == [row]


def test_irc_threads(tmp_path):
    (tmp_path / "log.raw.txt").write_text(LOG)
    (tmp_path / "log.annotation.txt").write_text("1 1 -\n2 2 -\n0 3 -\n3 4 -\n0 5 -\n3 6 -\n4 6 -\n")
    rows, dropped = read_conversations(tmp_path, "test")
    assert [(row["id"], row["thread"]) for row in rows] == [("log:5", "log:0"), ("log:6", "log:0")]
    assert links(rows[1]) == [
        ("ana", "it broke", None, -1),
        ("bo", "try again", "ana", 0),
        ("bo", "or reboot", "ana", 0),
        ("cy", "the disk", "ana", 0),
        ("ana", "thanks, cy too", "bo", 2),
    ]
    assert dropped == {"system lines": 1, "fewer than three speakers": 3}
    assert list(IrcThreads(data_dir=str(tmp_path / "log.raw.txt")).as_streaming_dataset("test")) == rows


@pytest.mark.parametrize(
    ("text", "bare"),
    [
        ("@Maxim hi", "hi"),
        ("max: hi", "hi"),
        ("maxim?", ""),
        ("max out the disk", "max out the disk"),
        ("help me", "help me"),
        ("help: you too", "you too"),
        ("well, maxim", "well, maxim"),
    ],
)
def test_leading_names(text, bare):
    assert strip_names(text, {"maxim"}, {"help"}) == bare


def test_a_raw_chat_is_linked_by_replies_and_names(tmp_path):
    messages = [
        {"id": "a", "speaker": "ana", "text": "it broke"},
        {"speaker": "dee", "text": "lunch?"},
        {"speaker": "bo", "text": "ana: try again"},
        {"kind": "system", "text": "cy joined"},
        {"speaker": "cy", "text": "bo: the disk", "reply_to": "a"},
        {"speaker": "bo", "text": "ana: hello", "channel": "elsewhere"},
    ]
    (tmp_path / "chat.jsonl").write_text("\n".join(map(json.dumps, messages)))
    rows, dropped = read_conversations(tmp_path / "chat.jsonl", "train")
    assert dropped == {"system lines": 1}
    assert links(rows[1]) == [("ana", "it broke", None, -1), ("dee", "lunch?", None, -1)]
    assert links(rows[3]) == [
        ("ana", "it broke", None, -1),
        ("bo", "try again", "ana", 0),
        ("cy", "the disk", "ana", 0),
    ]
    assert links(rows[4]) == [("bo", "ana: hello", None, -1)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (json.dumps(HU) + "\n{", "line 2: not valid JSON"),
        (json.dumps(HU | {"ctx_spk": [1]}), "line 1: .* differ in length"),
        (json.dumps(HU | {"ans_idx": 4}), r"line 1: the link \[3, 4\]"),
        (json.dumps(HU | {"answer": None}), "line 1: `answer`"),
        ('[{"edus":\n[}]', "line 2: not valid JSON"),
        (json.dumps([MOLWENI | {"relations": [{"x": 0, "y": 4}]}]), "dialogue 1: the relation"),
        ('{"test": [[["ana", "hi"]]]}', "test conversation 1"),
        ('{"train": []}', "no test split; it has train"),
    ],
)
def test_damaged_files_are_named(tmp_path, content, message):
    (tmp_path / "bad.json").write_text(content)
    with pytest.raises(CorpusError, match=rf"bad\.json.*{message}"):
        read_conversations(tmp_path / "bad.json", "test")


def test_a_hu_turn_may_address_its_own_speaker(tmp_path):
    own = HU | {"relation_at": [[1, 0], [2, 2]], "ctx_adr": [-1, 1, 3], "ans_idx": 0, "ans_adr": 1}
    (tmp_path / "test.json").write_text(json.dumps(own))
    (row,), _ = read_conversations(tmp_path, "test")
    assert links(row)[2:] == [("3", "the disk", "3", -1), ("1", "thanks", "1", 0)]


def test_a_corpus_of_logs_is_cut_into_conversations():
    rows, dropped = read_conversations("everyday:train", "train", 5, first=40)
    assert len(rows) == 40 and dropped["fewer than three turns"]
    assert {len(row["turns"]) for row in rows} == {3, 4, 5}
    linked = [(row["turns"], turn) for row in rows for turn in row["turns"] if turn["reply_to"] >= 0]
    assert linked and all(turns[turn["reply_to"]]["speaker"] == turn["addressee"] for turns, turn in linked)


def test_training_text_that_occurs_in_excluded_data_is_left_out():
    def row(text):
        return {"turns": [{"text": "thanks"}, {"text": text}]}

    rows, dropped = [row("It broke, and I cannot boot it."), row("it broke and I can boot it")], Counter()
    assert without_texts_of([row("it broke , and i can not boot it")], rows, dropped) == rows[1:]
    assert dropped.total() == 1
