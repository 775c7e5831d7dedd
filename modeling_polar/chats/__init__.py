"""Chat logs and exports, read into one plain message type."""

from .errors import ChatError, ChatWarning
from .formats import FORMATS
from .json_values import parse_json_line
from .message import Message, to_message
from .reading import read_chat

__all__ = ["FORMATS", "ChatError", "ChatWarning", "Message", "parse_json_line", "read_chat", "to_message"]
