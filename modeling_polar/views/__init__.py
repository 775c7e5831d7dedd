"""Show analyses to people: in a terminal, as a web page, or as a table.

Each name is imported on first use, so a command pays only for the view it shows.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .files import atomic_write
    from .page import write_html
    from .table import write_csv
    from .terminal import TerminalView
else:
    _MODULES = {
        "TerminalView": "terminal",
        "atomic_write": "files",
        "write_csv": "table",
        "write_html": "page",
    }

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f".{_MODULES[name]}", __name__), name)


__all__ = ["TerminalView", "atomic_write", "write_csv", "write_html"]
