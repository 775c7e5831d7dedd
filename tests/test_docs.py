"""Runs every snippet of the README and the docs, page by page, on tiny corpora and a tiny backbone."""

import json
import re
import runpy
import shlex
import sys
import zipfile
from pathlib import Path

import datasets
import pytest
import torch
from samples import CSRL, QUICK, ROOT, run_script, write_ewt

from datasets_scripts import labelled_roles
from modeling_polar import load_model
from modeling_polar.hub import publishing
from modeling_polar.runtime import loading
from modeling_polar.training.recipe import load_recipe

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# Installing is what `make test` has just done. The converter and the tables have tests of their own, and
# the speed benchmarks need the real corpora.
NOT_RUN = (
    "make install",
    "pip install",
    "python -m modeling_polar.training.mpc_conversion",
    "python benchmarks/",
)
PEOPLE = ["ana", "bo", "cy"]


def write_corpora(folder):
    (folder / "csrl").mkdir(parents=True)
    for name, count in [("duconv.train", 2), ("duconv.dev", 272), ("duconv.test", 2), ("newsdialog.test", 2)]:
        text = "".join(CSRL.replace("7.0|", f"{number}|") for number in range(count))
        (folder / "csrl" / f"{name}.data").write_text(text, "utf-8")
    (folder / "dialogues").mkdir()
    (folder / "dialogues" / "duconv.dev.txt").write_text(
        '{"conversation": ["你 喜欢 吗", "喜欢"]}\n', "utf-8"
    )
    for split in ("train", "dev", "test"):
        (logs := folder / "irc" / split).mkdir(parents=True)
        (logs / "a.raw.txt").write_text(
            "".join(f"[10:{n:02}] <{PEOPLE[n % 3]}> try {n}\n" for n in range(16))
        )
        (logs / "a.annotation.txt").write_text("".join(f"{max(n - 1, 0)} {n} -\n" for n in range(16)))
    write_ewt(folder / "ewt")


def write_labelled_dialogues(folder):
    """A KdConv of one dialogue. Returns a folder of labels for it, for DuConv and for some small talk."""
    (film := folder / "dialogues" / "data" / "film").mkdir(parents=True)
    (film / "dev.json").write_text(json.dumps([{"messages": [{"message": "喜欢电影"}]}]))
    (labels := folder / "labels").mkdir()
    (labels / "kdconv.txt").write_text("film-0 1 0:0-2,ARG0=I,ARG1=0:2-4\n")
    (labels / "duconv.txt").write_text("1 2 1:0-2,ARG0=I\n")
    small_talk = (labelled_roles.LABELS / "small-talk.txt").read_text("utf-8").splitlines()
    (labels / "small-talk.txt").write_text(small_talk[0] + "\n")
    return labels


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    """A reader's folder, with the files that the pages speak of. Nothing is uploaded or packed for real."""
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    write_corpora(tmp_path / "data")
    chat = "".join(f"3/14/25, 9:{n:02} AM - {PEOPLE[n % 3]}: @{PEOPLE[n % 2]} I fixed it\n" for n in range(8))
    (tmp_path / "logs").mkdir()
    for name in ("chat.txt", "logs/monday.txt"):
        (tmp_path / name).write_text(chat)
    replies = [
        {"id": n, "speaker": PEOPLE[n % 3], "text": "yes", "reply_to": n - n % 2 if n % 2 else None}
        for n in range(24)
    ]
    (tmp_path / "export.json").write_text(json.dumps(replies))
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as export:
        export.writestr("_chat.txt", chat)
    monkeypatch.setattr(labelled_roles, "LABELS", write_labelled_dialogues(tmp_path / "data"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("POLAR_DATA", "data")
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    monkeypatch.setattr(publishing, "push", lambda folder, repository, private: repository)


def run_command(line, polar, bert):
    words = [
        str(path) for w in shlex.split(line, comments=True) for path in (Path().glob(w) if "*" in w else [w])
    ]
    if words[0] in ("accelerate", "torchrun"):  # launchers are tested in tests/training
        words = words[words.index("polar") :]
    if words[:2] == ["polar", "train"]:
        if not Path(load_recipe(words[2]).backbone).exists():
            words.append(f"--set=backbone={bert}")
        words += [f"--set={setting}" for setting in QUICK]
    if words[0] == "polar":
        status, _, error = polar(*words[1:])
        assert status == 0, f"{line}: {error}"
    elif words[:3] == ["python", "-m", "modeling_polar.starters"]:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(loading, "FOLDER", Path())
            patch.setattr(sys, "argv", words[2:])
            runpy.run_module(words[2], run_name="__main__")
        packed, trained = (load_model(f"./{name}")[0] for name in (Path(words[3]).name, words[3]))
        torch.testing.assert_close(packed.state_dict(), trained.state_dict(), atol=2e-3, rtol=1e-3)
    else:
        assert words[0] == "python", f"no way to run {line}"
        run_script(*words[1:], "--backbone", bert, "--max_steps=1", "--use_cpu")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_snippets_run(page, workspace, polar, bert):
    names = {}
    for language, code in re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text("utf-8"), re.S | re.M):
        if language == "python":
            exec(compile(code, str(page), "exec"), names)
            continue
        for line in code.splitlines():
            if not line.startswith(NOT_RUN):
                run_command(line, polar, bert)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8").lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
