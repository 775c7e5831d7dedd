"""Who replies to whom, who is addressed, and who did what in a conversation.

Names are imported on first use, so reading a chat does not load torch.
"""

import sys

from ._lazy import lazy_names
from ._moved import MovedModules

__version__ = "0.1.0"

_HOMES = {
    "modeling_polar.analysis": ["Analysis", "Argument", "Frame", "Predicate", "Stream", "analyze"],
    "modeling_polar.analysis.reporting": ["Report", "report"],
    "modeling_polar.runtime": ["ModelError", "load_model"],
    "modeling_polar.chats": ["ChatError", "ChatWarning", "Message", "read_chat"],
    "modeling_polar.models": [
        "CoDiaBertConfig",
        "CoDiaBertForPreTraining",
        "CoDiaBertForSequenceClassification",
        "CoDiaBertForTurnClassification",
        "CoDiaBertModel",
        "MpcBertConfig",
        "MpcBertForAddresseeRecognition",
        "MpcBertForPreTraining",
        "MpcBertForResponseSelection",
        "MpcBertForSequenceClassification",
        "MpcBertForSpeakerIdentification",
        "MpcBertForTurnClassification",
        "MpcBertModel",
        "PolarConfig",
        "PolarForConversationalSRL",
        "ReplyLinker",
        "ReplyLinkerConfig",
    ],
    "modeling_polar.metrics": ["metric_path"],
    "tokenization": ["DialogueTokenizer"],
}
__all__, __getattr__ = lazy_names(__name__, _HOMES)
sys.meta_path.append(MovedModules())


def __dir__() -> list[str]:
    return __all__
