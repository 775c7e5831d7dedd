import pytest

from modeling_polar.models.polar_sentences import Sentences


@pytest.mark.parametrize(
    ("text", "verb", "span", "expected"),
    [
        ("I like music . You ?", 1, (2, 5), ["music"]),
        ("Hello ! My dog barks", 4, (0, 4), ["My dog"]),
        ("Fine . Read it", 2, (1, 2), []),
        ("Tea ? I agree", 3, (0, 1), []),
        ("I met Dr . J . Lee today", 1, (2, 7), ["Dr . J . Lee"]),
        ("The U.S . team won", 4, (0, 4), ["The U.S . team"]),
        ("Read it", 0, (-1, 0), [""]),
    ],
)
def test_arguments_are_cut_to_their_sentence(text, verb, span, expected):
    nodes = ["", "", *text.split()]
    frame = {"start": verb + 2, "arguments": [{"start": span[0] + 2, "end": span[1] + 2}]}
    Sentences([{"words": text.split()}]).confine(frame)
    assert [" ".join(nodes[a["start"] : a["end"]]) for a in frame["arguments"]] == expected
