"""The models put together for a whole chat, or for a live one. Importing this package loads no torch."""

from .._lazy import without_init

with without_init("modeling_polar.models"):
    from .reporting import Report, report
    from .stream import Stream, analyze
    from .types import Analysis, Argument, Frame, Predicate

__all__ = ["Analysis", "Argument", "Frame", "Predicate", "Report", "Stream", "analyze", "report"]
