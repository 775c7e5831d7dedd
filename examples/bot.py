"""A bot that answers only what is meant for it. Type lines such as `ana: helper, is there an installer?`."""

import sys

from modeling_polar import Stream

NAME = "helper"
THRESHOLD = 0.5


def answer(text: str) -> str:
    """Your large model goes here; it is called only for the messages that need it."""
    return "Shall I send you the guide for that?"


def main() -> None:
    stream = Stream(only="replies", bot=NAME)
    for line in sys.stdin:
        speaker, colon, text = (part.strip() for part in line.partition(":"))
        if not (speaker and colon):
            print("(write name: text)")
            continue
        heard = stream.push({"speaker": speaker, "text": text})
        print(f"({heard['for_bot']:.0%} for me, by {heard['for_bot_reason']})")
        if heard["for_bot"] >= THRESHOLD:
            reply = answer(text)
            print(f"{NAME}: {reply}")
            # The stream must hear the bot too, or it cannot tell what answers the bot.
            stream.push({"speaker": NAME, "text": reply, "reply_to": heard["id"], "mentions": [speaker]})


if __name__ == "__main__":
    main()
