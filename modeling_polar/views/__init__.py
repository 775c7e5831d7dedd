"""Show analyses to people: in a terminal, as a web page, or as a table.

Each name is imported on first use, so a command pays only for the view it shows.
"""

from typing import TYPE_CHECKING

from .._lazy import lazy_names

if TYPE_CHECKING:
    from .._files import atomic_write as atomic_write
    from .page import write_html as write_html
    from .table import write_csv as write_csv
    from .table import write_messages_csv as write_messages_csv
    from .terminal import TerminalView as TerminalView

__all__, __getattr__ = lazy_names(
    __name__,
    {
        ".._files": ["atomic_write"],
        ".page": ["write_html"],
        ".table": ["write_csv", "write_messages_csv"],
        ".terminal": ["TerminalView"],
    },
)
