"""What the terminal's two views share."""

from collections.abc import Sequence

from rich.console import Console
from rich.segment import Segment, Segments
from rich.text import Text

from .text import one_line

_ASCII = str.maketrans("●│→↳↑▸·…─“”✓", '*|>>^-;~-""+')
_NAME_WIDTH = 24


def print_lines(console: Console, lines: Sequence[Text]) -> None:
    """Print lines as they are, in characters that the console can encode."""
    for line in lines:
        line.rstrip()
    segments = (segment for line in lines for segment in line.render(console, end="\n"))
    console.print(
        Segments(Segment(_encodable(s.text, console.encoding), s.style) for s in segments), crop=False
    )


def _encodable(text: str, encoding: str) -> str:
    if encoding.startswith("utf"):
        return text
    return text.translate(_ASCII).encode(encoding, "backslashreplace").decode(encoding)


def short_name(speaker: str | None) -> str:
    """The name, cut in the middle if long: its end may be what tells two people apart."""
    name = one_line(speaker or "") or "unknown"
    return name if len(name) <= _NAME_WIDTH else f"{name[: _NAME_WIDTH - 9]}…{name[-8:]}"
