"""`report` on made-up analyses, and `polar report`."""

import csv
import json

import pytest
from samples import TEAM_FILE, TINY, TINY_FLAGS

from modeling_polar import ChatError, ChatWarning, analyze, read_chat, report
from modeling_polar.analysis import Stream
from modeling_polar.analysis.reporting.sources import CommitmentStream


def chat(*lines, **fields):
    """Each line is "speaker parent act text", ten minutes after the one before."""
    analyses = []
    for number, line in enumerate(lines):
        speaker, parent, act, text = line.split(" ", 3)
        message = {"id": str(number), "speaker": speaker, "text": text, "kind": "message", "addressee": None}
        message |= {"timestamp": f"2031-03-04T{9 + number // 6:02}:{number % 6}0:00", "reply_score": 0.9}
        message |= {"reply_to": None if parent == "-" else parent, "act": act, "act_score": 0.9}
        message["thread"] = message["id"] if parent == "-" else analyses[int(parent)]["thread"]
        analyses.append(message | fields)
    return analyses


@pytest.mark.parametrize(
    ("replies", "still_open", "answered"),
    [
        ([], "0", {}),
        (["bo 0 statement same here"], "0", {}),
        (["ana 0 answer the blue one, I think"], "0", {}),
        (["bo 0 answer the blue one", "cy 0 answer red"], "", {"0": "1"}),
        (["bo 0 offer I'll find out"], "", {"0": "1"}),
        (["ana 0 statement for the shed", "bo 1 answer the blue one"], "", {"0": "2"}),
        (["bo 0 statement same here", "cy 1 answer the blue one"], "", {"0": "2"}),
        (["ana 0 question anyone?", "bo 1 answer the blue one"], "", {"0": "2", "1": "2"}),
        (["bo 0 question for what?", "ana 1 answer the shed"], "0", {"1": "2"}),
        (["bo 0 question for what?", "ana 1 answer shed", "bo 2 answer blue"], "", {"0": "3", "1": "2"}),
        (["bo 0 answer blue", "ana 1 question and where is it?"], "2", {"0": "1"}),
    ],
)
def test_what_answers_a_question(replies, still_open, answered):
    result = report(chat("ana - question which key", *replies))
    assert "".join(question["id"] for question in result["open_questions"]) == still_open
    assert {question["id"]: question["answer"] for question in result["answered_questions"]} == answered


def test_an_unsure_link_nearby_makes_an_open_question_unsure():
    analyses = chat("ana - question which key", "cy - question which door", "bo 1 answer the blue one")
    analyses[2]["reply_score"] = 0.5
    assert [question["score"] for question in report(analyses)["open_questions"]] == [0.45]


def test_a_question_that_its_asker_withdraws_is_unsure():
    (question,) = report(chat("ana - question which key", "ana 0 statement nvm, found it"))["open_questions"]
    assert question["score"] < 0.5


@pytest.mark.parametrize(
    ("later", "done"),
    [
        (["bo 1 statement it's on your doorstep"], "2"),
        (["ana 1 question any news?", "bo 2 answer sent it"], "3"),
        (["bo 1 statement sorry, haven't sent it yet"], None),
        (["ana 1 statement done"], None),
        (["ana 1 statement great", "bo 2 statement nice weather"], None),
        (["bo - statement done"], None),
    ],
)
def test_what_reports_a_promise_as_kept(later, done):
    (commitment,) = report(chat("ana - request send the key", "bo 0 offer will do", *later))["commitments"]
    assert (commitment["to"], commitment["done"]) == ("ana", done)


def test_every_field():
    analyses = chat("ana - request send it", "bo 0 offer ok", "ana - question lunch?", channel="a")
    frame = {"predicate": {}, "arguments": [{"role": "TMP", "text": "today"}]}
    analyses[1] |= {"resolved_text": "ok [send it]", "implied_frames": [frame]}
    event = {"id": "9", "speaker": None, "text": "cy joined", "kind": "system", "channel": "a"}
    result = report(iter([event, *analyses, *chat("cy - answer the same id elsewhere", channel="b")]))
    asked, times = {"channel": "a", "speaker": "ana"}, [analysis["timestamp"] for analysis in analyses]
    assert result["open_questions"] == [
        {**asked, "id": "2", "text": "lunch?", "timestamp": times[2], "score": 0.9}
    ]
    assert result["answered_questions"] == [
        {
            **asked,
            "id": "0",
            "text": "send it",
            "timestamp": times[0],
            "score": 0.81,
            "answer": "1",
            "seconds": 600,
        }
    ]
    promise = {"id": "1", "channel": "a", "speaker": "bo", "to": "ana", "text": "ok [send it]"}
    assert result["commitments"] == [{**promise, "when": "today", "done": None, "score": 0.9}]
    assert [list(person.values()) for person in result["people"]] == [
        ["ana", 2, 2, 0, None, {}],
        ["bo", 1, 0, 1, 600, {"ana": 1}],
        ["cy", 1, 0, 0, None, {}],
    ]
    assert [(thread["channel"], thread["messages"]) for thread in result["threads"][1:]] == [
        ("a", ["2"]),
        ("b", ["0"]),
    ]
    span = {"thread": "0", "channel": "a", "start": times[0], "end": times[1]}
    assert result["threads"][0] == span | {
        "speakers": ["ana", "bo"],
        "messages": ["0", "1"],
        "text": "ana: send it\nbo: ok",
    }


@pytest.mark.parametrize(
    ("asked", "answered", "seconds"),
    [
        ("23:59:00", "00:01:00", 120),
        ("2031-03-04T09:00:00+01:00", "2031-03-04T09:00:00+00:00", 3600),
        ("2031-03-04T09:00:00+01:00", "2031-03-04T09:00:30", 30),
        ("2031-03-04T09:00:00", "2031-03-04T08:00:00", None),
        (None, "09:00:00", None),
    ],
)
def test_response_times(asked, answered, seconds):
    analyses = chat("ana - question which key", "bo 0 answer blue")
    analyses[0]["timestamp"], analyses[1]["timestamp"] = asked, answered
    assert report(analyses)["answered_questions"][0]["seconds"] == seconds


def test_analyses_without_acts_are_guessed_at_and_those_without_links_refused():
    lines = ["ana - - see http://a.org/?b", "ana - - lunch?", "bo 1 - I'll book", "cy - - I can't, and you?"]
    with pytest.warns(ChatWarning, match="no acts.*analyse the chat again"):
        result = report(chat(*lines, act=None))
    assert [[item["id"] for item in result[key]] for key in ("open_questions", "commitments")] == [
        ["3"],
        ["2"],
    ]
    with pytest.raises(ChatError, match="no reply fields"):
        report(read_chat(TEAM_FILE))
    assert not any(report([]).values())


def test_only_offers_get_roles_and_the_same_as_ever(monkeypatch):
    link = Stream._link

    def with_acts(self, records):
        messages, analyses, work = link(self, records)
        for analysis in analyses:
            analysis["act"] = "offer" if analysis["speaker"] == "ines" else "statement"
        return messages, analyses, work

    def predicates(analysis):
        return [frame["predicate"]["text"] for frame in analysis["frames"]]

    monkeypatch.setattr(Stream, "_link", with_acts)
    messages = read_chat(TEAM_FILE)
    whole, few = analyze(messages, **TINY), list(CommitmentStream(**TINY).extend(messages))
    expected = [predicates(analysis) if analysis["act"] == "offer" else [] for analysis in whole]
    assert list(map(predicates, few)) == expected != list(map(predicates, whole))
    assert any(expected)


def test_a_saved_analysis_is_not_analysed_again(polar, tmp_path, monkeypatch):
    monkeypatch.setattr(Stream, "__init__", None)
    analyses = chat("ana - question which key", "bo 0 answer blue", "cy - request feed the cat")
    saved = "".join(f"{json.dumps(analysis)}\n" for analysis in analyses)
    status, output, _ = polar("report", "-", "--json", stdin=saved.encode())
    assert (status, json.loads(output)) == (0, report(analyses))

    (path := tmp_path / "saved.jsonl").write_text(saved, "utf-16")
    status, output, _ = polar("report", path, "--last=1", "--html", tmp_path / "page.html")
    assert "1 message" in output and "cy: feed the cat" in output and (tmp_path / "page.html").exists()
    assert "analysed already" in polar("report", path, "--language=en")[2]
    for damage, cause in [('"act_score": "high"', "act_score"), ('"frames": [3]', "frame 1")]:
        path.write_text(f"{saved}{json.dumps(analyses[0])[:-1]}, {damage}}}")
        status, _, error = polar("report", path)
        assert status == 2 and "saved.jsonl, line 4" in error and cause in error


def test_a_chat_gives_the_same_threads_in_every_output(polar, tmp_path):
    threads, table = tmp_path / "threads.jsonl", tmp_path / "messages.csv"
    assert polar("analyze", TEAM_FILE, *TINY_FLAGS, "--threads", threads, "--messages-csv", table)[:2] == (
        0,
        "",
    )
    result = json.loads(polar("report", "-", "--json", *TINY_FLAGS, stdin=TEAM_FILE.read_bytes())[1])
    assert result["threads"] == list(map(json.loads, threads.read_text().splitlines()))
    rows = list(csv.DictReader(table.read_text("utf-8-sig").splitlines()))
    assert {row["id"]: row["thread"] for row in rows} == {
        id: thread["thread"] for thread in result["threads"] for id in thread["messages"]
    }
    assert "--only roles" in polar("analyze", TEAM_FILE, "--only=roles", "--threads", threads)[2]
