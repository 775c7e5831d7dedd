"""Character references, as HTML and WebVTT write them."""

import html
import re

_ENTITY = re.compile(r"&#?\w{1,32};")


def unescape(markup: str) -> str:
    """Replace complete references only, so that "R&D" and "a&copy=1" stay as they are."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), markup)
