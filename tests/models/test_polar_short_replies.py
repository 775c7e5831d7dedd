import pytest

from modeling_polar.models.polar_short_replies import short_replies


@pytest.mark.parametrize(
    ("earlier", "reply", "expected"),
    [
        ("i *left . can you *return the drill ? i *need it", "sure , tonight", ["return the drill"]),
        ("i *ran . i *love films", "me too", ["love films"]),
        ("你 把 书 *还 了 吗", "还 没", ["把 书 还 了"]),
        ("i *love films", "sure", []),
        ("can you *pay ?", "no idea", []),
        ("pizza ?", "yes", []),
    ],
)
def test_a_set_reply_takes_over_the_verb_that_was_asked_about(earlier, reply, expected):
    marked = ["", "", *earlier.split(), "", *reply.split()]
    words = [word.lstrip("*") for word in marked]
    found = short_replies(words, [node for node, word in enumerate(marked) if "*" in word], first=0)
    assert [" ".join(words[span["start"] : span["end"]]) for span in found] == expected
