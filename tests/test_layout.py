"""The package keeps the shape that docs/architecture.md describes."""

import re
from collections import Counter

import pytest
from samples import ROOT

PACKAGE = ROOT / "modeling_polar"


def test_no_folder_has_more_than_sixteen_modules():
    files = [*PACKAGE.rglob("*.py"), *(ROOT / "datasets_scripts").rglob("*.py")]
    counts = Counter(file.parent for file in files if not file.name.startswith("__"))
    assert {folder.name for folder, count in counts.items() if count > 16} <= {"models", "formats"}


@pytest.mark.parametrize(
    ("folders", "barred"),
    [
        (
            [PACKAGE / name for name in ("chats", "analysis", "runtime", "views")],
            r"\.+(training|evaluation|hub|cli)",
        ),
        ([ROOT / "datasets_scripts"], "modeling_polar|tokenization"),
    ],
)
def test_imports_go_one_way(folders, barred):
    files = [file for folder in folders for file in folder.rglob("*.py")]
    pattern = re.compile(rf"^\s*(from|import) ({barred})\b", re.MULTILINE)
    assert files and [file.name for file in files if pattern.search(file.read_text("utf-8"))] == []
