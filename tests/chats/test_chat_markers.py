"""Placeholders and joins, which the analysis asks about."""

import pytest
from chats.support import read

from modeling_polar.chats.events import who_joined
from modeling_polar.chats.placeholders import is_placeholder


@pytest.mark.parametrize(
    "text",
    [
        *("<Media omitted>", "\u200eimage omitted", "This message was deleted", "You deleted this message."),
        *("<Medien ausgeschlossen>", "Se eliminó este mensaje.", "<Médias omis>", "<Mídia oculta>"),
        *("<Без медиафайлов>", "[图片][图片]", "[スタンプ]", "plan.pdf • 3 pages document omitted"),
        *("<attached: 00000012-PHOTO.jpg>", "IMG-20240620-WA0001.jpg (Datei angehängt)"),
    ],
)
def test_placeholders(text):
    assert is_placeholder(text)


@pytest.mark.parametrize(
    "text",
    ["", "I omitted the image", "This message was deleted by mistake", "[图片]好看吗", "<b>", "a.jpg (nice)"],
)
def test_words_are_no_placeholders(text):
    assert not is_placeholder(text)


@pytest.mark.parametrize(
    ("line", "nick"),
    [
        ("=== kim [n=k@host]  has joined #lab", "kim"),
        ("08:16 -!- kim [k@host] has joined #lab", "kim"),
        ("[08:16:00] *** Joins: kim (k@host)", "kim"),
        ("[08:16] * kim (k@host) has joined #lab", "kim"),
        ("2024-06-20 08:16:00\t-->\tkim (k@host) has joined #lab", "kim"),
        ("=== kim is now known as kim_", "kim_"),
        ("=== kim [n=k@host]  has left #lab", None),
        ("[08:16] <mia> kim has joined us", None),
    ],
)
def test_who_joined(tmp_path, line, nick):
    assert who_joined(read(tmp_path, f"[08:15] <mia> hi\n{line}\n")[1]) == nick
