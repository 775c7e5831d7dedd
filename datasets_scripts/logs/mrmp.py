"""Japanese small talk among three people, with their own mentions (Tsuda et al., 2025)."""

import json
import re
from collections.abc import Iterator

from ..corpus import Source
from ..rows import LogRow
from . import LogBuilder, log_message

_GROUPS = {"A09": "test", "A08": "validation"}


class Mrmp(LogBuilder):
    """A chat a row. Each mention is taken out of the text, and becomes an addressee."""

    LICENSE = "CC-BY-SA-4.0"
    SOURCE = Source(
        "nu-dialogue/multi-relational-multi-party-chat-corpus", "e6e39cb896df88781c7a2e0451226a527c5f1e2e"
    )
    CHECKSUM = "3944af80fa70041e6155232fc3853577c885100aa4b02553a6c35cdb301fbacf"
    wanted = re.compile(r"multi_relational_multi_party_chat_corpus/dialogues/.+\.json").fullmatch

    def logs(self, split: str) -> Iterator[LogRow]:
        for name in sorted(self.files):
            if _GROUPS.get(name.rpartition("/")[2][:3], "train") != split:
                continue
            chat = json.loads(self.read(name))
            mention = re.compile(rf"[@＠]({'|'.join(map(re.escape, chat['interlocutors']))})\s*")
            messages = [
                log_message(
                    turn["interlocutor_id"], mention.sub("", turn["text"]), addressees=turn["mention_to"]
                )
                for turn in chat["utterances"]
            ]
            yield {"id": chat["dialogue_id"], "bot": None, "messages": messages}
