import json

import pytest

from datasets_scripts.role_rows import read_role_jsonl
from modeling_polar.training.roles.varied_dialogues import excerpts, swap_name, varied_dialogues


def dialogue(name):
    """Someone is named, and later turns refer to them by a pronoun, by name, and by nothing."""
    words = name.split()
    texts = [f"I met {name}", "does she sing", f"yes , {name} sings", "nice", "heard that"]
    person = {"turn": 0, "start": 2, "end": 2 + len(words)}
    frames = [
        (0, 1, [{"role": "ARG0", "turn": 0, "start": 0, "end": 1}, {"role": "ARG1", **person}]),
        (1, 2, [{"role": "ARG0", **person}, {"role": "ARG2", "speaker": "A"}]),
        (2, 2 + len(words), [{"role": "ARG0", **person}]),
        (4, 0, [{"role": "ARG1", "turn": 0, "start": 1, "end": 2}, {"role": "ARG0", **person}]),
    ]
    return {
        "turns": [{"speaker": "AB"[index % 2], "words": text.split()} for index, text in enumerate(texts)],
        "frames": [
            {"predicate": {"turn": turn, "start": start, "end": start + 1}, "arguments": arguments}
            for turn, start, arguments in frames
        ],
    }


@pytest.fixture
def rows(tmp_path):
    lines = (json.dumps(dialogue(name) | {"id": "one"}) for name in ("Ana", "Bo Li Wen", "Cy", "Di", "Eva"))
    (path := tmp_path / "rows.jsonl").write_text("\n".join(lines))
    return [row | {"frames": [f | {"line": 0} for f in row["frames"]]} for row in read_role_jsonl(path)]


def spelled(row):
    nodes = ["listener", *(word for turn in row["turns"] for word in [turn["speaker"], *turn["words"]])]
    return [[" ".join(nodes[s["start"] : s["end"]]) for s in [f, *f["arguments"]]] for f in row["frames"]]


def test_a_swapped_name_takes_every_span_with_it(rows):
    assert swap_name(rows[0], ("Ana",), ("Bo", "Li", "Wen")) == rows[1]
    assert swap_name(rows[1], ("Bo", "Li", "Wen"), ("Ana",)) == rows[0]


@pytest.mark.parametrize("phrase", [("met",), ("met", "Ana"), ("she", "sing")])
def test_a_phrase_with_a_predicate_or_an_edge_in_it_stays(rows, phrase):
    assert swap_name(rows[0], phrase, ("x",)) == rows[0]


def test_an_excerpt_gives_lost_arguments_to_a_pronoun_a_repeat_or_the_listener(rows):
    (excerpt,) = excerpts(rows[1])
    assert excerpt["turns"] == rows[1]["turns"][1:4]
    assert spelled(excerpt) == [["sing", "she", "listener"], ["sings", "Bo Li Wen"]]


def test_copies_are_seeded_and_differ_only_in_names(rows):
    varied = varied_dialogues(rows, 4, seed=0)
    assert varied == varied_dialogues(rows, 4, seed=0) != varied_dialogues(rows, 4, seed=1)
    whole = [row for row in varied if len(row["turns"]) == 5]
    assert len(varied) > len(whole) == 20
    assert whole != rows * 4 and all(row in rows for row in whole)
