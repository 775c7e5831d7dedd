import pytest
from samples import SMALL_HEAD, quick_recipe

from datasets_scripts.role_rows import node_words
from modeling_polar.training import read_role_rows
from modeling_polar.training.roles import job
from modeling_polar.training.roles.unspoken import unspoken_subjects


def without_subject(text, subject, verb):
    """The second turn once its subject may go, and that subject's node."""
    turns = [{"speaker": "A", "words": ["hi"]}, {"speaker": "B", "words": text.split()}]
    at = node_words(turns).index
    arguments = [{"role": "ARG0", "start": at(subject), "end": at(subject) + 1}]
    frame = {"start": at(verb), "end": at(verb) + 1, "sense": "", "arguments": arguments}
    (row,) = unspoken_subjects([{"turns": turns, "frames": [frame]}], 1, seed=0)
    (frame,) = row["frames"]
    assert node_words(row["turns"])[frame["start"] : frame["end"]] == [verb]
    return " ".join(row["turns"][1]["words"]), frame["arguments"][0]["start"]


@pytest.mark.parametrize(
    ("text", "subject", "verb", "expected"),
    [
        ("I forgot the bread", "I", "forgot", ("forgot the bread", 3)),
        ("ok . I ’m heading out", "I", "heading", ("ok . heading out", 3)),
        ("I 'll bring wine", "I", "bring", ("will bring wine", 3)),
        ("do you want some ?", "you", "want", ("want some ?", 1)),
        ("I am tired", "I", "am", ("I am tired", 4)),
        ("the cake I baked burned", "I", "baked", ("the cake I baked burned", 6)),
    ],
)
def test_only_an_opening_subject_goes_to_its_speaker_token(text, subject, verb, expected):
    assert without_subject(text, subject, verb) == expected


def test_all_other_spans_keep_their_words():
    def spans(row):
        words = node_words(row["turns"])
        return [words[one["end"] - 1] for frame in row["frames"] for one in [frame, *frame["arguments"]]]

    rows = read_role_rows("frames-everyday:validation")
    changes = {
        (old.lower(), new)
        for before, after in zip(rows, unspoken_subjects(rows, 1, seed=0), strict=True)
        for old, new in zip(spans(before), spans(after), strict=True)
        if old != new
    }
    assert {("i", ""), ("you", "")} <= changes <= {("i", ""), ("you", ""), ("'ll", "will"), ("'d", "would")}


def test_a_share_above_one_is_refused(bert, tmp_path):
    settings = [f"model.{name}={value}" for name, value in SMALL_HEAD.items()]
    with pytest.raises(ValueError, match="unspoken_subjects is 30; give a share"):
        job.prepare(quick_recipe("own-roles.yaml", bert, tmp_path, *settings, "data.unspoken_subjects=30"))
