import pytest
from view_samples import framed, said

from modeling_polar.views.fields import thread_label
from modeling_polar.views.frames import frames_of
from modeling_polar.views.shorten import shorten


@pytest.mark.parametrize(
    ("text", "predicate", "roles", "action", "negated"),
    [
        ("I can't come", "come", {"MOD": "ca", "NEG": "n't"}, "can't come", True),
        ("I can't come", "come", {"MOD": "ca"}, "can't come", True),
        ("I didn't go", "go", {"NEG": "n't"}, "not go", True),
        ("I didn't really go", "go", {}, "didn't really go", True),
        ("it isn't ready", "is", {}, "isn't", True),
        ("I'll fix it", "fix", {"MOD": "'ll"}, "will fix", False),
        ("I'll fill it up", "fill", {"MOD": "'ll", "C_V": "up"}, "will fill up", False),
        ("it is not ready", "is", {}, "is not", True),
        ("it is not ready", "is", {"ARG1": "not ready"}, "is", False),
        ("I will go", "go", {"MOD": "will"}, "will go", False),
        ("I decided not to go", "decided", {}, "decided", False),
        ("I want pizza", "pizza", {}, "pizza", False),
        ("我不太喜欢他", "喜欢", {}, "不太喜欢", True),
        ("我还没有看过", "看过", {}, "没有看过", True),
        ("我 不 喜欢 他", "喜欢", {}, "不 喜欢", True),
        ("别走", "走", {}, "别走", True),
        ("我特别喜欢他", "喜欢", {}, "喜欢", False),
        ("你有没有看过", "看过", {}, "看过", False),
        ("你喜不喜欢", "喜欢", {}, "喜欢", False),
        ("我不得不走", "走", {}, "走", False),
    ],
)
def test_the_action_keeps_modals_and_negation(
    text: str, predicate: str, roles: dict[str, str], action: str, negated: bool
) -> None:
    [frame] = frames_of(framed(said(0, "ana", text), predicate, **roles))
    assert (frame.action, frame.negated) == (action, negated)


def test_a_summary_drops_noise_joins_continuations_and_keeps_custom_roles() -> None:
    message = said(0, "ana", "Well the plan, says the one who knows, is off")
    framed(message, "says", DIS="Well", Mood="knows", C_ARG1="is off", ARG1="the plan", R_ARG0="who")
    summary = [(argument.label, argument.value) for argument in frames_of(message)[0].summary()]
    assert summary == [("what", "the plan … is off"), ("Mood", "knows")]


@pytest.mark.parametrize(
    ("text", "short"),
    [
        ("short enough", "short enough"),
        ("the long queue of jobs on the runner", "the long queue of…"),
        ("that the release on staging did not work at all today", "that the release on… not work at all…"),
        ("that the old job isn't running on any machine", "that the old job isn't running on…"),
        ("昨天晚上在那家电影院看的片子没有意思", "昨天晚上在那家电影… 没有意思"),
    ],
)
def test_shortening_keeps_negation(text: str, short: str) -> None:
    assert shorten(text, 20) == short


def test_thread_labels_run_like_spreadsheet_columns() -> None:
    assert [thread_label(n) for n in (0, 25, 26, 27, 701, 702)] == ["A", "Z", "AA", "AB", "ZZ", "AAA"]
