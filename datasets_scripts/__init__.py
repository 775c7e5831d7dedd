"""One `datasets` builder per corpus. Call them directly: `Csrl(config_name="duconv", data_dir=...)`."""

from .corpus import CorpusError
from .csrl import Csrl
from .dialogues import Dialogues
from .ewt import Ewt
from .hu import Hu
from .irc import Irc
from .irc_threads import IrcThreads
from .molweni import Molweni
from .ouchi import Ouchi
from .rows import ConversationRow, LogRow, RoleRow

__all__ = [
    "ConversationRow",
    "CorpusError",
    "Csrl",
    "Dialogues",
    "Ewt",
    "Hu",
    "Irc",
    "IrcThreads",
    "LogRow",
    "Molweni",
    "Ouchi",
    "RoleRow",
]
