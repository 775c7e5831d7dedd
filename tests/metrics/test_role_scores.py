import random

import evaluate
import pytest
from samples import CSRL
from seqscore.model import AnnotatedSequence, Mention, Span
from seqscore.scoring import compute_scores

from datasets_scripts.csrl import read_csrl
from modeling_polar import metric_path
from modeling_polar.metrics.role_scores import csrl_breakdown, csrl_scores, span_scores
from modeling_polar.training.roles.scheme import from_propbank, to_conversational

# Nodes: 0 listener | 1 (A) 2 你 3 看过 4 电影 | 5 (B) 6 我 7 喜欢 8 电影
TURNS = [{"speaker": "A", "words": ["你", "看过", "电影"]}, {"speaker": "B", "words": ["我", "喜欢", "电影"]}]


def likes(**nodes):
    arguments = [{"role": role, "start": node, "end": node + 1} for role, node in nodes.items()]
    return [{"id": "1", "turns": TURNS, "frames": [{"start": 7, "end": 8, "arguments": arguments}]}]


@pytest.mark.parametrize(
    ("predicted", "expected"),
    [
        ({"ARG0": 6, "ARG1": 4}, (100, 100, 100, 100)),
        ({"ARG0": 5, "ARG1": 4}, (100, 100, 100, 50)),  # the speaker's own token reads as 我
        ({"ARG0": 0, "ARG1": 4}, (100, 200 / 3, 0, 50)),  # so does the listener of the first turn
        ({"ARG0": 1, "ARG1": 4}, (50, 200 / 3, 0, 50)),  # the other speaker's token is 你
        ({"ARG0": 6, "ARG1": 8}, (100, 0, 200 / 3, 50)),  # the right string, from the wrong turn
        ({"ARG0": 6}, (200 / 3, 0, 100, 200 / 3)),
        ({}, (0, 0, 0, 0)),
    ],
)
def test_worked_examples(predicted, expected):
    scores = csrl_scores(likes(**predicted), likes(ARG0=6, ARG1=4))
    assert [scores[name] for name in ("f1", "cross_f1", "intra_f1", "span_f1")] == pytest.approx(expected)


def test_the_literal_score_tells_a_speaker_token_from_a_pronoun_and_takes_a_role_s_first_span():
    def both(predicted, gold):
        scores = csrl_scores(predicted, gold)
        return scores["f1"], scores["literal_f1"]

    assert both(likes(ARG0=5, ARG1=4), likes(ARG0=6, ARG1=8)) == (100, 50)
    assert both(likes(ARG0=0), likes(ARG0=5)) == (100, 100)
    twice = likes(ARG1=2)
    twice[0]["frames"][0]["arguments"] += likes(ARG1=4)[0]["frames"][0]["arguments"]
    assert both(twice, likes(ARG1=4)) == (100, 0)


def test_the_breakdown_sorts_arguments_into_their_buckets():
    result = csrl_breakdown(likes(ARG0=6), likes(ARG0=6, ARG1=4))
    assert result["turns_crossed"] == {"0": {"f1": 100, "gold": 1}, "1": {"f1": 0, "gold": 1}}
    assert list(result["distance"]) == ["1", "2-3"] and list(result["dialogue_length"]) == ["1-2"]


def test_span_f1_agrees_with_seqscore():
    rng = random.Random(0)
    ours, theirs = [[], []], [[], []]
    for index in range(400):
        spans = [
            (rng.choice("AB"), start, start + rng.choice([1, 2])) for start in (3, 5, 7) if rng.random() < 0.7
        ]
        frame = {
            "start": 2,
            "end": 3,
            "arguments": [dict(zip(("role", "start", "end"), s, strict=True)) for s in spans],
        }
        ours[index % 2].append({"turns": [{"speaker": "A", "words": ["w"] * 8}], "frames": [frame]})
        mentions = tuple(Mention(Span(start, end), role) for role, start, end in spans)
        theirs[index % 2].append(
            [AnnotatedSequence(tokens=("w",) * 10, labels=("O",) * 10, mentions=mentions)]
        )
    expected = compute_scores(*theirs)[0].f1
    assert 0.1 < expected < 0.9
    assert span_scores(*ours)["f1"] == pytest.approx(100 * expected)


def test_the_measure_loads_with_evaluate(tmp_path):
    (tmp_path / "a.data").write_text(CSRL, "utf-8")
    gold, predicted = read_csrl(tmp_path / "a.data"), read_csrl(tmp_path / "a.data")
    predicted[0]["frames"][1]["arguments"] = []
    scores = evaluate.load(metric_path("csrl")).compute(predictions=predicted, references=gold)
    assert (scores["precision"], scores["recall"]) == (100, 50)


def test_the_schemes_map_onto_each_other():
    spans = [{"role": role, "score": 1} for role in ("ARG1", "ARG2", "ARGM-TMP", "ARGM-NEG")]
    copula, other = (
        from_propbank({"sense": sense, "arguments": spans})["arguments"] for sense in ("be.01", "fall.01")
    )
    assert [span["role"] for span in copula] == ["ARG0", "ARG1", "TMP", "NEG"]
    assert [span["role"] for span in other] == ["ARG1", "ARG2", "TMP", "NEG"]
    assert [span["role"] for span in to_conversational(other)] == ["ARG0", "ARG1", "TMP"]
    company = [other[0], other[1] | {"role": "COM"}]
    assert [span["role"] for span in to_conversational(company)] == ["ARG0", "ARG1"]
