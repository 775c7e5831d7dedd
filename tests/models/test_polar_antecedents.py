import re

import pytest

from modeling_polar.models.polar_antecedents import Antecedents
from modeling_polar.models.polar_sentences import Sentences


def linked(*lines):
    """The last argument after linking. `*verb` opens a frame, and `0:a_b` is the nearest verb's ARG0."""
    nodes, turns, frames = [""], [], []
    for line in lines:
        nodes.append("")
        start, waiting = len(nodes), []
        for item in line.split():
            role, words = re.fullmatch(r"(?:(\d):)?\*?(.+)", item).groups()
            span = {"start": len(nodes), "end": len(nodes) + len(words.split("_"))}
            nodes += words.split("_")
            if item.startswith("*"):
                frames.append({"start": span["start"], "arguments": waiting})
            elif role:
                waiting.append(span | {"role": f"ARG{role}", "score": 1.0})
            elif item == ".":
                waiting = []
        turns.append({"words": nodes[start:]})
    antecedents, last = Antecedents(Sentences(turns), first=1), frames[-1]["arguments"][-1]
    antecedents.link([frame for frame in frames if antecedents.needs(frame["start"])])
    return " ".join(nodes[last["start"] : last["end"]]), last["score"]


BOUGHT = "0:My_sister *bought 1:a_lamp_for_the_hall 2:with_her_savings"


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ([BOUGHT, "*sell 1:it"], "a lamp"),
        ([BOUGHT, "*ask 1:her"], "sister"),
        ([BOUGHT, "*talk 1:about_them"], "her savings"),
        ([f"{BOUGHT} . *sell 1:it"], "a lamp"),
        ([BOUGHT, "0:I *have 1:a_rug", "*sell 1:it"], "a rug"),
        ([BOUGHT, "0:I *am 1:happy", "*sell 1:it"], "a lamp"),
        (["0:Vera *sings", "*ask 1:her"], "Vera"),
    ],
)
def test_a_pronoun_takes_the_nearest_phrase_that_agrees(lines, expected):
    assert linked(*lines) == (expected, 0.5)


@pytest.mark.parametrize(
    "lines",
    [
        ["*sell 1:it"],
        ["0:I *have 1:two_lamps", "*sell 1:it"],
        ["0:I *have 1:no_lamp", "*sell 1:it"],
        [BOUGHT, "ok", "good", "fine", "*sell 1:it"],
        [BOUGHT, "*take 1:the_rug and *sell 2:it"],
    ],
    ids=["first", "number", "negated", "too far", "own sentence"],
)
def test_a_pronoun_without_one_stays(lines):
    assert linked(*lines) == ("it", 1.0)
