import pytest

from modeling_polar.models.polar_dictionary import dictionary_verbs


@pytest.mark.parametrize(
    ("text", "found", "expected"),
    [
        ("他们 下周 要 搬家 。", [], ["搬家"]),
        ("他 说 他 说 过 了", [], ["说", "说"]),
        ("快递 到 了", [], ["到"]),
        ("我 喜欢 做饭 ， 他 加班", [2], ["加班"]),
        ("they move", [], []),
    ],
)
def test_only_a_clause_without_a_predicate_gets_the_dictionarys_verbs(text, found, expected):
    words = ["", *text.split()]
    assert [words[node] for node in dictionary_verbs(words, found)] == expected
