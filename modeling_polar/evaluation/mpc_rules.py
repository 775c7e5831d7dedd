"""The simple rules that the models are measured against."""

from collections import Counter
from collections.abc import Sequence

from sklearn.feature_extraction.text import TfidfVectorizer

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
        texts = sorted({turn["text"] for row in rows for turn in row["turns"]})
        self.vectorizer = TfidfVectorizer(token_pattern=r"\w+", smooth_idf=False).fit(texts)
        self.vectorizer.idf_ -= 1  # the textbook's weight, which is 0 for a word that every turn has

    def scores(self, context: Sequence[Row], candidates: Sequence[str]) -> list[float]:
        vectors = self.vectorizer.transform([" ".join(turn["text"] for turn in context), *candidates])
        return list((vectors[1:] @ vectors[0].T).toarray()[:, 0].tolist())
