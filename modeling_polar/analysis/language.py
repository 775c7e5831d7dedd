"""Tells English and Chinese from each other and from the rest, by script and by the commonest words."""

import re
from dataclasses import dataclass

from ..models.text_words import HAN

UNKNOWN = "unknown"
_NOISE = re.compile(r"\S*[/\\_=]\S*|[@#]\w+")
_HAN = re.compile(f"[{HAN}]")
_KANA_OR_HANGUL = re.compile("[\u3040-\u30ff\uac00-\ud7af]")
_LATIN = re.compile("[a-z\u00df-\u024f\u1e00-\u1eff]+")
_OTHER_SCRIPT = re.compile(rf"[^\W\d_a-z\u00aa-\u024f\u1e00-\u1eff{HAN}]")


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_ENGLISH = _words(
    "the and you that it is of to in for have with not this what how are was be can but my your it's don't i "
    "will would they there just if or at on from we he she thanks yes please does did get use try know like"
)
# Frequent in Spanish, Portuguese, French, Italian, German, Dutch, Swedish, Polish, Turkish or Indonesian.
_FOREIGN = _words(
    "que qué el los las una por para pero está estás muy gracias hola cómo yo não você uma obrigado isso eu "
    "je les est pas vous nous avec une dans merci bonjour oui ça tu che il non sono della grazie ciao questo "
    "und ich nicht ist das der ein eine du wir auch danke wie habe het een niet ik jij zijn och jag inte att "
    "nie się jest że bir ve değil için yang dan tidak saya ini itu"
)
_FADE = 0.9


@dataclass
class LanguageTracker:
    """A channel's language so far. A message with too little evidence of its own inherits it."""

    current: str = "en"
    _english: float = 0.0
    _foreign: float = 0.0
    _latin: float = 0.0

    def detect(self, text: str) -> str:
        text = _NOISE.sub(
            " ", " ".join(word for word in text[:1000].lower().split() if len(word) < 40 or _HAN.search(word))
        )
        words, han = _LATIN.findall(text), len(_HAN.findall(text))
        other = len(_OTHER_SCRIPT.findall(text))
        english = sum(word in _ENGLISH for word in words)
        foreign = sum(word in _FOREIGN for word in words)
        if other >= 3 and other > len(words) and (other > han or _KANA_OR_HANGUL.search(text)):
            self.current = UNKNOWN
        elif han and han > 2 * english and han >= len(words) / 2:
            self.current = "zh"
        elif words:
            self._english = _FADE * self._english + english
            self._foreign = _FADE * self._foreign + foreign
            self._latin = _FADE * self._latin + len(words)
            # In running English, about one word in three is on its list.
            barely_english = self._latin >= 30 and self._english < 0.04 * self._latin
            if english >= 2 and english > foreign:
                self.current = "en"
            elif foreign >= 2 + english or self._foreign > 1 + self._english or barely_english:
                self.current = UNKNOWN
            elif english or (len(words) >= 3 and self._english > self._foreign):
                self.current = "en"
        return self.current
