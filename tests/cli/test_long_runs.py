"""Long runs lose nothing: what `--output-dir` skips, which outputs are refused, and what Ctrl-C leaves."""

import shutil

import pytest
from samples import TEAM_FILE, TINY, TINY_FLAGS, lines

from modeling_polar import Stream

REPLIES = [*TINY_FLAGS, "--only", "replies"]


def test_only_what_the_same_chat_models_and_options_made_is_skipped(polar, tmp_path):
    chat = shutil.copy(TEAM_FILE, tmp_path / "chat.txt")
    model = shutil.copytree(TINY["replies_model"], tmp_path / "model")
    result = tmp_path / "out" / "chat.txt.jsonl"

    def is_redone(*options):
        command = ["analyze", chat, "--only", "replies", "--replies-model", model, *options]
        first, second = (polar(*command, "--output-dir", result.parent)[2] for _ in range(2))
        return f"Wrote {result}" in first and "Skipped" in second

    assert is_redone()
    chat.write_text(chat.read_text() + "[09:09] <tom> one more\n")
    assert is_redone() and len(lines(result.read_text())) == 10
    result.write_text("")
    assert is_redone()
    (model / "config.json").write_text(
        (model / "config.json").read_text().replace("{", '{"use_cache": true,', 1)
    )
    assert is_redone()
    assert is_redone("--bot", "tom") and is_redone("--bot", "tom", "--last", 2)


@pytest.mark.parametrize("recorded", [True, False])
def test_another_chat_of_the_same_name_gets_a_file_of_its_own(polar, tmp_path, recorded):
    out = tmp_path / "out"
    for folder in "ab":
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "chat.txt").write_text(f"ana: I am in {folder}\nbo: good\n")
    for folder in "abab":
        assert polar("analyze", tmp_path / folder / "chat.txt", *REPLIES, "--output-dir", out)[0] == 0
        for record in [] if recorded else out.glob(".*"):  # version 0.1 kept no records
            record.unlink()
    texts = {file.name: lines(file.read_text())[0]["text"] for file in out.glob("*.jsonl")}
    assert texts == {"chat.txt.jsonl": "I am in a", "chat.txt.2.jsonl": "I am in b"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["analyze", TEAM_FILE, "--html", "same", "--csv", "./same"], "two outputs"),
        (["analyze", "file", "--csv", "file"], "also the input"),
        (["analyze", TEAM_FILE, "--html", "file/page.html"], "Not a directory"),
        (["analyze", TEAM_FILE, "--output-dir", "file/out"], "Not a directory"),
        (["evaluate", "csrl", "file", "--predictions", "same", "--plot", "same"], "two outputs"),
        (["evaluate", "csrl", "file", "--plot", "nowhere/plot.png"], "cannot write there"),
        (["stream", "--state", "nowhere/state"], "No such file"),
    ],
)
def test_a_bad_output_is_refused_before_any_model_loads(polar, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delattr(Stream, "__init__")
    shutil.copy(TEAM_FILE, "file")
    status, _, error = polar(*arguments)
    assert status == 2 and cause in error and [file.name for file in tmp_path.iterdir()] == ["file"]


@pytest.fixture
def ctrl_c(monkeypatch):
    """The user presses Ctrl-C at the fifth message of any chat."""
    extend = Stream.extend

    def interrupted(self, messages):
        yield from extend(self, messages[:4])
        if messages[4:]:
            raise KeyboardInterrupt

    monkeypatch.setattr(Stream, "extend", interrupted)


def test_ctrl_c_keeps_the_finished_chats_and_the_start_of_the_next(polar, tmp_path, ctrl_c):
    (short := tmp_path / "a.txt").write_text("ana: hi\nbo: hello\n")
    long, out = shutil.copy(TEAM_FILE, tmp_path / "b.txt"), tmp_path / "out"
    status, _, error = polar("analyze", short, long, *REPLIES, "--output-dir", out)
    assert (
        status == 130 and f"1 of 2 chats are finished in {out}" in error and "b.txt.jsonl.unfinished" in error
    )
    assert {file.name for file in out.iterdir()} == {
        "a.txt.jsonl",
        ".a.txt.jsonl.source",
        "b.txt.jsonl.unfinished",
    }
    assert len(lines((out / "b.txt.jsonl.unfinished").read_text())) == 4


def test_ctrl_c_writes_what_is_done_but_not_over_an_earlier_result(polar, tmp_path, ctrl_c):
    (page := tmp_path / "chat.html").write_text("earlier")
    status, _, error = polar(
        "analyze", TEAM_FILE, *TINY_FLAGS, "--html", page, "--csv", tmp_path / "chat.csv"
    )
    assert status == 130 and "first 4 of 9" in error and page.read_text() == "earlier"
    assert {file.name for file in tmp_path.iterdir()} == {"chat.html", "chat.unfinished.html", "chat.csv"}
    assert "nightly build" in (tmp_path / "chat.unfinished.html").read_text("utf-8")
