"""F1 of the report's open questions and commitments on the everyday chats, beside a simple rule.

    python benchmarks/report_quality.py [--split test] [--replies-model MODEL]

By the labels, a question or request is open when no answer or offer by someone else replies to it, and each
offer is a commitment. `done` is right when it names a message that is labelled as keeping that promise. The
rule is the one that a report falls back on: question marks and "I'll", over the same model's reply links.
"""

import argparse
import re
import warnings
from collections.abc import Iterator
from typing import Any

from datasets_scripts.logs.everyday import LABELLED
from modeling_polar import ChatWarning, Report, analyze, report
from modeling_polar.training.corpora import corpus_rows

Findings = dict[str, set[tuple[str | None, ...]]]


def kept_promises() -> Iterator[tuple[str, str, str]]:
    """(chat, promise, the message that keeps it), from the `:N` marks, which the corpus's rows lack."""
    for path in (LABELLED / "everyday").glob("*.txt"):
        for chat in re.split(r"^# ", path.read_text("utf-8"), flags=re.M)[1:]:
            for news, promise in re.findall(r"^(\d+)(?:\|[^|\n]*){4}\|\w+:(\d+)\|", chat, re.M):
                yield chat.split()[0], str(int(promise) - 1), str(int(news) - 1)


def labelled(chats: list[dict[str, Any]]) -> Findings:
    names = {chat["id"] for chat in chats}
    gold: Findings = {"open_questions": set(), "commitments": set()}
    for chat in chats:
        for place, message in enumerate(messages := chat["messages"]):
            (act,), (parent,) = message["acts"], message["parents"]
            if act in ("question", "request"):
                gold["open_questions"].add((chat["id"], str(place)))
            if act in ("answer", "offer") and messages[parent]["speaker"] != message["speaker"]:
                gold["open_questions"].discard((chat["id"], str(parent)))
            if act == "offer":
                gold["commitments"].add((chat["id"], str(place)))
    return gold | {"done": {kept for kept in kept_promises() if kept[0] in names}}


def unlabelled(chats: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    for chat in chats:
        for place, message in enumerate(chat["messages"]):
            fields = {name: message[name] for name in ("speaker", "text", "timestamp")}
            yield fields | {"id": str(place), "channel": chat["id"]}


def findings(result: Report) -> Findings:
    return {
        "open_questions": {(item["channel"], item["id"]) for item in result["open_questions"]},
        "commitments": {(item["channel"], item["id"]) for item in result["commitments"]},
        "done": {
            (item["channel"], item["id"], item["done"]) for item in result["commitments"] if item["done"]
        },
    }


def scores(gold: set[Any], found: set[Any]) -> str:
    right = 100 * len(gold & found)
    f1 = 2 * right / (len(gold) + len(found))
    return f"{f1:.1f} ({right / max(len(found), 1):.0f}, {right / len(gold):.0f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--split", default="validation", choices=["validation", "test"])
    parser.add_argument("--replies-model")
    options = parser.parse_args()
    warnings.simplefilter("ignore", ChatWarning)

    chats = list(corpus_rows(f"everyday:{options.split}"))
    analyses = analyze(unlabelled(chats), only="replies", replies_model=options.replies_model)
    model = findings(report(analyses))
    rule = findings(report({**analysis, "act": None} for analysis in analyses))
    print(f"{len(chats)} chats, {len(analyses):,} messages. F1 (precision, recall):\n")
    print("| List | In the labels | Report | Rule |\n|---|---|---|---|")
    for name, gold in labelled(chats).items():
        print(f"| `{name}` | {len(gold)} | {scores(gold, model[name])} | {scores(gold, rule[name])} |")


if __name__ == "__main__":
    main()
