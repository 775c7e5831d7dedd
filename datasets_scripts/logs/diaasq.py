"""DiaASQ: Chinese comment trees (Li et al., 2023)."""

import json
import random
import re
from collections.abc import Iterator

from ..corpus import Source
from ..rows import LogRow
from . import LogBuilder, log_message

_FILES = {"train": "train", "validation": "valid", "test": "test"}
_SPLITTING_SPACE = re.compile(r"(?<![A-Za-z]) | (?![A-Za-z])")


class DiaAsq(LogBuilder):
    """A tree a row. Its order would give the parents away, so it is shuffled, with parents kept first."""

    LICENSE = "MIT"
    SOURCE = Source("unikcc/DiaASQ", "a7e3e35b07ca618f8e72d0e59b2ee38e860e45ac")
    CHECKSUM = "f05cb240a2d76252aff7f38996c177d98c4cdeadc2eef173937359c4ec3eadc8"
    wanted = re.compile(r"data/dataset/jsons_zh/(train|valid|test)\.json").fullmatch

    def logs(self, split: str) -> Iterator[LogRow]:
        for tree in json.loads(self.read(f"data/dataset/jsons_zh/{_FILES[split]}.json")):
            rng, parents = random.Random(tree["doc_id"]), tree["replies"]
            order: list[int] = []
            while ready := [n for n, up in enumerate(parents) if n not in order and (up < 0 or up in order)]:
                order.append(rng.choice(ready))
            if len(order) < len(parents):
                raise ValueError(f"the replies of {tree['doc_id']} form no tree")
            messages = [
                log_message(
                    f"user-{tree['speakers'][n]}",
                    _SPLITTING_SPACE.sub("", tree["sentences"][n]),
                    parents=[order.index(n if parents[n] < 0 else parents[n])],
                )
                for n in order
            ]
            yield {"id": tree["doc_id"], "bot": None, "messages": messages}
