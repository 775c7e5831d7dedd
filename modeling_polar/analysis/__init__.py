"""The models put together for a whole chat, or for a live one."""

from .stream import Stream, analyze

__all__ = ["Stream", "analyze"]
