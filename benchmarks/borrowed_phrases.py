"""What `resolved_text` restores in the everyday chats when `analyze` must find the reply links itself.

    python benchmarks/borrowed_phrases.py [--split test] [--roles-model MODEL]

`polar evaluate references` gives the model the right earlier turns. Here it gets the chat as a user has it.
A link is an argument of an earlier message, or an implied frame. It is right if it shares a word with a
phrase that its message is labelled as borrowing.
"""

import argparse
from collections.abc import Iterator

from datasets_scripts.references.labelled import labelled_chats
from datasets_scripts.references.rows import ReferenceRow, ReferenceTurn
from modeling_polar import Analysis, analyze
from modeling_polar.evaluation.references import restoration_scores, words_of
from modeling_polar.training.corpora import corpus_rows
from modeling_polar.views.fields import is_unsure


def links(analysis: Analysis) -> Iterator[tuple[str, float]]:
    for frame in analysis["frames"]:
        for argument in frame["arguments"]:
            if argument["message"] != analysis["id"]:
                yield argument["text"] or "", argument["score"]
    for implied in analysis["implied_frames"]:
        yield implied["predicate"]["text"], implied["predicate"]["score"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--split", default="validation", choices=["validation", "test"])
    parser.add_argument("--roles-model")
    options = parser.parse_args()

    chats = {chat["id"]: chat["messages"] for chat in corpus_rows(f"everyday:{options.split}")}
    cases, texts, judged = [], [], []
    for name, lines, references in labelled_chats("everyday", None, options.split):
        turns = [
            ReferenceTurn(speaker=line.speaker, text=line.text, labelled="all", rewrite=None)
            for line in lines
        ]
        row = ReferenceRow(id=name, turns=turns, references=references)
        messages = [{key: one[key] for key in ("speaker", "text", "timestamp")} for one in chats[name]]
        analyses = analyze(messages[: len(lines)], roles_model=options.roles_model, language="en")
        for index, analysis in enumerate(analyses):
            cases.append((row, index))
            texts.append(analysis["resolved_text"])
            phrases = [found["phrase"] for found in references if found["place"]["turn"] == index]
            gold = words_of(" ".join(lines[one["turn"]].text[one["start"] : one["end"]] for one in phrases))
            judged += [(is_unsure(score), bool(words_of(text) & gold)) for text, score in links(analysis)]

    print(restoration_scores(cases, texts))
    for unsure, label in ((False, "sure"), (True, "unsure")):
        own = [right for marked, right in judged if marked == unsure]
        print(f"Of {len(own)} links that are shown as {label}, {100 * sum(own) / len(own):.1f}% are right.")


if __name__ == "__main__":
    main()
