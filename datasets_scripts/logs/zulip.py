"""Five streams of the Bytecode Alliance's public Zulip archive, with their writers' own topics."""

import html
import json
import re
from collections import defaultdict
from collections.abc import Iterator

from ..corpus import Source
from ..rows import LogRow
from . import LogBuilder, log_message

_STREAMS = ("206238-general", "217117-cranelift", "217126-wasmtime", "219900-wasi", "327223-wit-bindgen")
_PARTS = {"train": slice(-1200), "validation": slice(-1200, -600), "test": slice(-600, None)}
_MARKUP = re.compile(r"<blockquote>.*?</blockquote>|<[^>]+>", re.DOTALL)


class Zulip(LogBuilder):
    """A stream a row, without quotations. It ends with 600 messages for validation and 600 for testing."""

    LICENSE = "Apache-2.0 WITH LLVM-exception"
    SOURCE = Source("bytecodealliance/zulip-archive", "46f96761bfa21b36ade80ab72e8ff8f7d82a2222")
    CHECKSUM = "db43f104fcd8e474146f5e16817656b4315acfb48363be5549084f553dbb63e3"
    wanted = re.compile(rf"zulip_json/({'|'.join(_STREAMS)})/[^/]+\.json").fullmatch

    def logs(self, split: str) -> Iterator[LogRow]:
        streams = defaultdict(list)
        for name in self.files:
            _, stream, topic = name.removesuffix(".json").split("/")
            for post in json.loads(self.read(name)):
                if (speaker := post["sender_full_name"]) != "Notification Bot":
                    text = html.unescape(_MARKUP.sub("", post["content"])).strip()
                    message = log_message(speaker, text, post["timestamp"], topic=topic)
                    streams[stream].append(((post["timestamp"], post["id"]), message))
        for stream, posts in sorted(streams.items()):
            posts.sort(key=lambda post: post[0])
            yield {"id": stream, "bot": None, "messages": [message for _, message in posts[_PARTS[split]]]}
