"""The simple rules that the models are measured against."""

import math
import re
from collections import Counter
from collections.abc import Sequence

from datasets_scripts.corpus import Row

RULES = {
    "addressee": "the other speaker with the most turns so far",
    "speaker": "the latest speaker other than the previous one",
    "response": "TF-IDF similarity to the context",
}


def rule_person(task: str, turns: Sequence[Row], index: int) -> str:
    """The addressee or speaker of a turn after the first. Of equally frequent speakers, the latest wins."""
    excluded = turns[index if task == "addressee" else index - 1]["speaker"]
    others = [turn["speaker"] for turn in reversed(turns[:index]) if turn["speaker"] != excluded] or [
        excluded
    ]
    return str(Counter(others).most_common(1)[0][0] if task == "addressee" else others[0])


class WordOverlap:
    """Scores responses by TF-IDF cosine, with document frequencies from the conversations' distinct turns."""

    def __init__(self, rows: Sequence[Row]) -> None:
        texts = {turn["text"] for row in rows for turn in row["turns"]}
        frequencies = Counter(word for text in texts for word in set(_words(text)))
        self.weights = {word: math.log(len(texts) / count) for word, count in frequencies.items()}

    def scores(self, context: Sequence[Row], candidates: Sequence[str]) -> list[float]:
        query = self._vector(" ".join(turn["text"] for turn in context))
        vectors = map(self._vector, candidates)
        return [sum(weight * query.get(word, 0.0) for word, weight in vector.items()) for vector in vectors]

    def _vector(self, text: str) -> dict[str, float]:
        vector = {word: count * self.weights.get(word, 0.0) for word, count in Counter(_words(text)).items()}
        norm = math.hypot(*vector.values()) or 1.0
        return {word: weight / norm for word, weight in vector.items()}


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())
