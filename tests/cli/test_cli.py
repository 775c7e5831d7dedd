import json
import shutil

import pytest
from samples import CHAT, CSRL, ROOT, TEAM_FILE, TINY_FLAGS, lines, python, write_irc

from modeling_polar import ModelError, load_model
from modeling_polar.runtime.loading import FOLDER


def test_read_and_help_import_no_torch():
    code = "import sys; sys.modules['torch'] = sys.modules['transformers'] = None\n"
    code += "from modeling_polar.cli import main; main()"
    assert "analyze" in python("-c", code, "--help")
    assert lines(python("-c", code, "read", TEAM_FILE, "--last", 1))[0]["text"] == "thanks!"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["analyze", "missing.txt"], "missing.txt"),
        (["analyze", ROOT / "LICENSE", "--format", "morse"], "choose from irc"),
        (["analyze", TEAM_FILE, TEAM_FILE], "--output-dir"),
        (["analyze", TEAM_FILE, "--html", "nowhere/page.html"], "cannot write there"),
        (["analyze", TEAM_FILE, "--language", "fr"], "no starter knows"),
        (["train", "missing.yaml"], "missing.yaml: No such file"),
        (["evaluate", "csrl", "missing.data"], "missing.data: No such file"),
        (["export", "roles-fr", "out"], "roles-zh"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(polar, arguments, cause):
    status, out, error = polar(*arguments)
    assert (status, out, error.count("\n")) == (2, "", 1) and cause in error


def test_a_backbone_that_cannot_be_had_says_what_to_do(tmp_path):
    starter = shutil.copytree(FOLDER / "replies-en", tmp_path / "starter")
    config = json.loads((starter / "config.json").read_text())
    (starter / "config.json").write_text(json.dumps(config | {"backbone_name": str(tmp_path / "gone")}))
    with pytest.raises(ModelError, match=r"^cannot get the backbone .*gone.*connect and retry.*$"):
        load_model(starter)


def test_analyze_writes_every_view(polar, tmp_path):
    assert "maya" in polar("analyze", TEAM_FILE, *TINY_FLAGS)[1]
    status, out, _ = polar(
        "analyze",
        TEAM_FILE,
        *TINY_FLAGS,
        "--json",
        "--html",
        tmp_path / "a.html",
        "--csv",
        tmp_path / "a.csv",
    )
    assert status == 0 and [analysis["id"] for analysis in lines(out)] == list("012345678")
    assert "nightly build" in (tmp_path / "a.html").read_text("utf-8") and (tmp_path / "a.csv").stat().st_size


def test_processes_share_many_chats_and_skip_those_done(polar, tmp_path, monkeypatch):
    chats = [shutil.copy(TEAM_FILE, tmp_path / name) for name in ("a.txt", "b.txt", "c.txt")]
    command = ["analyze", *chats, *TINY_FLAGS, "--only", "replies", "--output-dir", tmp_path / "out"]
    with monkeypatch.context() as launcher:
        launcher.setenv("RANK", "1"), launcher.setenv("WORLD_SIZE", "2")
        polar(*command)
    assert [file.name for file in (tmp_path / "out").glob("[!.]*")] == ["b.txt.jsonl"]
    chats[0].write_text("")
    status, _, error = polar(*command)
    assert status == 2 and "a.txt" in error and "Skipped b.txt" in error
    assert len(lines((tmp_path / "out" / "c.txt.jsonl").read_text())) == 9


def test_stream_answers_a_bad_line_and_goes_on(polar):
    good = [json.dumps(message).encode() for message in CHAT[:2]]
    status, out, _ = polar(
        "stream", *TINY_FLAGS, "--bot", "ana", stdin=b"\n".join([good[0], b"{oops", b"\xff", b"", good[1]])
    )
    first, broken, binary, last = lines(out)
    assert (status, first["id"], broken["line"], binary["line"], last["id"]) == (0, "0", 2, 3, "4")
    assert "line 2" in broken["error"] and last["for_bot_reason"] == "mention"


def test_evaluate_picks_the_starter_and_tags_unlabelled_input(polar, tmp_path):
    (gold := tmp_path / "gold.data").write_text(CSRL, "utf-8")
    scores = json.loads(polar("evaluate", "csrl", gold, "--json", "--plot", tmp_path / "plot.png")[1])
    assert scores["model"] == "roles-zh" and scores["f1"] > 70 and (tmp_path / "plot.png").exists()
    bare = CSRL.replace("B-ARG0", "O").replace("B-ARG1", "O")
    (tmp_path / "bare.data").write_text(bare, "utf-8")
    polar("evaluate", "csrl", tmp_path / "bare.data", "--predictions", tmp_path / "out.data")
    assert (tmp_path / "out.data").read_text("utf-8").splitlines()[0] == CSRL.splitlines()[0]


def test_evaluate_replies_is_readable(polar, tmp_path):
    out = polar("evaluate", "replies", write_irc(tmp_path))[1]
    assert "link_f1" in out and "mention rule" in out
