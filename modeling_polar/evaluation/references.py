"""`polar evaluate references`: how much of what turns borrow comes back in `resolved_text`."""

import re
from collections.abc import Iterator

from datasets_scripts.references.rows import DETERMINERS, ReferenceRow

from ..analysis.roles import RoleFinder
from ..metrics.counts import bootstrap_f1, f1_scores, overlap
from ..training.references.data import read_reference_rows
from .request import Request, Scored

_BATCH = 128


def score(request: Request) -> Scored:
    """Each turn is read after the turns before it, as in `analyze`."""
    name = request.model or "roles-en"
    cases = [
        (row, index)
        for row in read_reference_rows(request.data, request.split)
        for index, turn in enumerate(row["turns"])
        if turn["rewrite"] is not None or turn["labelled"] != "nothing"
    ]
    finder, texts = RoleFinder(request.load(name)), []
    for start in range(0, len(cases), _BATCH):
        dialogues = [
            [{"id": str(place), **turn} for place, turn in enumerate(row["turns"][: index + 1])]
            for row, index in cases[start : start + _BATCH]
        ]
        texts += [found["resolved_text"] for found in finder.find(dialogues)]
        if request.progress:
            request.progress(len(dialogues) / len(cases))
    predictions = [
        {"id": row["id"], "turn": index, "resolved_text": text}
        for (row, index), text in zip(cases, texts, strict=True)
    ]
    return Scored(name, restoration_scores(cases, texts), predictions)


def restoration_scores(cases: list[tuple[ReferenceRow, int]], texts: list[str]) -> dict[str, object]:
    """F1 on the words that each (row, turn) lacks, and on all words beside leaving the text as it is.

    `recovered` is the share of labelled phrases of earlier turns that have at least half their words there.
    """
    restored, whole, unchanged, recovered = [], [], [], []
    for (row, index), text in zip(cases, texts, strict=True):
        turn, found = row["turns"][index], words_of(text)
        own, phrases = words_of(turn["text"]), set(_borrowed(row, index))
        gold = own.union(*phrases) if turn["rewrite"] is None else words_of(turn["rewrite"])
        restored.append(overlap(found - own, gold - own))
        whole.append(overlap(found, gold))
        unchanged.append(overlap(own, gold))
        recovered += [2 * len(new & found) >= len(new) for phrase in phrases if (new := phrase - own)]
    return {
        "turns": len(cases),
        **f1_scores(restored),
        "f1_interval": bootstrap_f1(restored),
        "all_words_f1": f1_scores(whole)["f1"],
        "unchanged_all_words_f1": f1_scores(unchanged)["f1"],
        "phrases": len(recovered),
        "recovered": 100 * sum(recovered) / max(len(recovered), 1),
    }


def _borrowed(row: ReferenceRow, index: int) -> Iterator[frozenset[str]]:
    for found in row["references"]:
        phrase = found["phrase"]
        if found["place"]["turn"] == index and 0 <= phrase["turn"] < index:
            yield words_of(row["turns"][phrase["turn"]]["text"][phrase["start"] : phrase["end"]])


def words_of(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", text.lower())) - DETERMINERS
