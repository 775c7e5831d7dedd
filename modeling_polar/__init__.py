"""Who replies to whom, who is addressed, and who did what in a conversation.

Names are imported on first use, so reading a chat does not load torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

_HOMES = {
    "modeling_polar.chats": ["ChatError", "ChatWarning", "Message", "read_chat"],
    "modeling_polar.models": [
        "CoDiaBertConfig",
        "CoDiaBertForPreTraining",
        "CoDiaBertModel",
        "PolarConfig",
        "PolarForConversationalSRL",
    ],
    "tokenization": ["DialogueTokenizer"],
}
_HOME_OF = {name: module for module, names in _HOMES.items() for name in names}
__all__ = sorted(_HOME_OF)


def __getattr__(name: str) -> Any:
    if name not in _HOME_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOME_OF[name]), name)


def __dir__() -> list[str]:
    return __all__
