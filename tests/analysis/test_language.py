import pytest

from modeling_polar.analysis.language import UNKNOWN, LanguageTracker


def test_short_messages_keep_the_chats_language():
    texts = ["sudo apt-get install grub2", "你装了 Ubuntu 吗", "ok", "did you try that?", "好"]
    assert list(map(LanguageTracker().detect, texts)) == ["en", "zh", "zh", "en", "zh"]


def test_each_line_of_a_mixed_chat_is_judged_by_its_own_language():
    chat = {
        "Is everyone coming to the dinner on Friday?": "en",
        "Lo siento, no puedo ir porque trabajo hasta tarde": UNKNOWN,
        "No problem, we will save you some cake": "en",
        "Ich bringe den Wein mit": UNKNOWN,
        "I booked the table": "en",
        "ok": "en",
    }
    assert list(map(LanguageTracker().detect, chat)) == list(chat.values())


@pytest.mark.parametrize(
    "text",
    [
        "Hans Müller, Jürgen Schmidt, José Ortega",
        "git commit -am fix && git push origin main",
        "def area(radius): return pi * radius ** 2",
        "kubectl get pods -n prod",
        "im literally in the next room",
        "see https://example.org/de/das-ist-ein-langer-name",
    ],
)
def test_code_names_and_loose_spelling_are_not_foreign(text):
    assert LanguageTracker().detect(text) == "en"


def test_short_messages_of_a_foreign_chat_are_foreign():
    texts = ["Weiß jemand, wo die Karte ist?", "ok", "ja", "super"]
    assert set(map(LanguageTracker().detect, texts)) == {UNKNOWN}
