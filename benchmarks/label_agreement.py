"""How far a second, independent labelling of the everyday test chats agrees with the first."""

from datasets_scripts import Everyday
from datasets_scripts.logs import ROOM
from datasets_scripts.logs.everyday import LABELLED
from modeling_polar.metrics.reply_scores import thread_numbers
from modeling_polar.metrics.thread_scores import thread_scores


def main() -> None:
    first = {row["id"]: row["messages"] for row in Everyday().rows("test")}
    same: list[tuple[bool, bool, bool]] = []
    threads = []
    for chat in (LABELLED / "everyday/second/test.txt").read_text("utf-8").split("# ")[1:]:
        header, *lines = chat.strip().split("\n")
        messages, parents = first[header.split()[0]], []
        for message, line in zip(messages, lines, strict=True):
            number, parent, to, act = line.split("|")
            parents.append([int(number if parent == "-" else parent) - 1])
            to = ROOM if to == "*" else to
            same.append(
                (
                    parents[-1] == message["parents"],
                    to in message["addressees"],
                    message["acts"][0].startswith(act),
                )
            )
        sides = thread_numbers([message["parents"] for message in messages]), thread_numbers(parents)
        threads.append(list(zip(*sides, strict=True)))
    print(f"{len(same)} messages of {len(threads)} chats")
    for name, hits in zip(("parent", "addressee", "act"), zip(*same, strict=True), strict=True):
        print(f"{name} {100 * sum(hits) / len(hits):.1f}")
    for name, value in thread_scores(threads).items():
        print(f"{name} {value:.1f}")


if __name__ == "__main__":
    main()
