"""Small inputs and helpers that tests of several parts share."""

import io
import json
import os
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
import torch

ROOT = Path(__file__).parent.parent
RECIPES = ROOT / "examples" / "recipes"
ROLES_FILE = str(ROOT / "examples" / "chats" / "roles.jsonl")
DIALOGUES_FILE = str(ROOT / "examples" / "chats" / "dialogues.jsonl")
STORED = ROOT / "tests" / "fixtures" / "format-1"
RELEASE = ROOT / "tests" / "fixtures" / "release-0.1"
# Tiny random models, as the options of a `Stream` and as those of a command.
TINY = {"replies_model": STORED / "ReplyLinker", "roles_model": STORED / "PolarForConversationalSRL"}
TINY_FLAGS = ["--replies-model", TINY["replies_model"], "--roles-model", TINY["roles_model"]]
TEAM_FILE = ROOT / "examples" / "chats" / "team.txt"
SMALL_HEAD = {"context_size": 16, "graph_size": 12, "edge_size": 8, "context_layers": 1}
QUICK = [
    "training.max_steps=2",
    "training.eval_strategy='no'",
    "training.save_strategy='no'",
    "training.load_best_model_at_end=false",
    "training.disable_tqdm=true",
]
CHAT = [
    {"speaker": "ana", "text": "the build broke again"},
    {"speaker": "bo", "text": "ana: I fixed it"},
    {"speaker": "cy", "text": "did you see the film?"},
    {"speaker": "ana", "text": "thanks"},
]
CSRL = (
    "7.0|||3|||agent human 你 看过 电影 吗|||1 0 0 0 0 0|||O O B-ARG0 B-V B-ARG1 O\n"
    "7.0|||7|||agent human 你 看过 电影 吗 agent 喜欢|||2 1 1 1 1 1 0 0|||O O O O B-ARG1 O B-ARG0 B-V\n"
)
IRC_LOG = (
    "[10:00] <ana> the build broke\n=== cy has joined #room\n[10:00] <cy> did you see the film?\n"
    "[10:01] <bo> ana: try again\n[10:02] <ana> thanks\n[10:02]  * ana fixed it\n"
)
IRC_LINKS = "0 0 -\n1 1 -\n2 2 -\n0 3 -\n3 4 -\n4 5 -\n"
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


def write_irc(folder, name="a"):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.raw.txt").write_text(IRC_LOG)
    (folder / f"{name}.annotation.txt").write_text(IRC_LINKS)
    return folder


def write_ouchi(path, conversations, **splits):
    path.write_text(json.dumps(dict.fromkeys(["train", "dev", "test"], conversations) | splits))
    return str(path)


def archive(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
        for name, text in files.items():
            member = tarfile.TarInfo(f"top/{name}")
            member.size = len(text.encode())
            tar.addfile(member, io.BytesIO(text.encode()))
    return buffer.getvalue()


def write_ewt(folder):
    """One test sentence, with its frames in an archive and its words in a folder."""
    table = ["PRP * - - (ARG1*)", "VBP * be be.01 (V*)", "DT * - - (ARG2*", "NN * - - *)"]
    frames = "".join(f"doc 0 {index} [WORD] {line}\n" for index, line in enumerate(table))
    words = "# text\n" + "".join(f"{n}\t{word}\t_\n" for n, word in enumerate(["I", "am", "a", "cook"], 1))
    listing = "blog/00/d.xml.conllu\nblog/00/unlabelled.xml.conllu\n"
    propbank = {"docs/evaluation/ewt.test.txt": listing, "data/google/ewt/blog/00/d.xml.gold_skel": frames}
    (sources := folder / "UD_English-EWT/not-to-release/sources/blog").mkdir(parents=True)
    (sources / "d.xml.conllu").write_text(words)
    (folder / "propbank-release.tar.gz").write_bytes(archive(propbank))


def quick_recipe(name, backbone, output, *settings):
    """A shipped recipe, cut down to two steps on a tiny backbone."""
    from modeling_polar.training.recipe import load_recipe

    return load_recipe(RECIPES / name, [f"backbone={backbone}", f"output={output}", *QUICK, *settings])


def python(*arguments, cwd=ROOT, stdin=None, **environment):
    """Run Python in a new process, and return what it printed."""
    result = subprocess.run(
        [sys.executable, *map(str, arguments)],
        cwd=cwd,
        input=stdin,
        env=os.environ | {"OMP_NUM_THREADS": "1"} | environment,
        capture_output=True,
        encoding="utf-8",
        timeout=900,
    )
    assert result.returncode == 0, result.stderr[-4000:]
    return result.stdout


def run_script(path, *arguments):
    """Run a script in this process, which spares importing transformers again."""
    import runpy
    from unittest.mock import patch

    with patch.object(sys, "argv", [str(path), *map(str, arguments)]):
        runpy.run_path(str(ROOT / path), run_name="__main__")


def close(left, right, tolerance=2e-3):
    """Equality of nested results, up to the rounding of their scores."""
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(close(left[key], right[key], tolerance) for key in left)
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(
            close(*pair, tolerance) for pair in zip(left, right, strict=True)
        )
    return (
        abs(left - right) <= tolerance
        if isinstance(left, float) and isinstance(right, float)
        else left == right
    )
