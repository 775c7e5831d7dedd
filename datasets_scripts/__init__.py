"""One `datasets` builder per corpus. Call them directly: `Csrl(config_name="duconv", data_dir=...)`."""

from .ami import Ami
from .corpus import CorpusError
from .csrl import Csrl
from .diaasq import DiaAsq
from .dialogues import Dialogues
from .everyday import Everyday
from .ewt import Ewt
from .gitter import Gitter
from .hu import Hu
from .irc import Irc
from .irc_threads import IrcThreads
from .molweni import Molweni
from .molweni_logs import MolweniLogs
from .mrmp import Mrmp
from .ouchi import Ouchi
from .rows import ConversationRow, LogRow, RoleRow
from .zulip import Zulip

__all__ = [
    "Ami",
    "ConversationRow",
    "CorpusError",
    "Csrl",
    "DiaAsq",
    "Dialogues",
    "Everyday",
    "Ewt",
    "Gitter",
    "Hu",
    "Irc",
    "IrcThreads",
    "LogRow",
    "Molweni",
    "MolweniLogs",
    "Mrmp",
    "Ouchi",
    "RoleRow",
    "Zulip",
]
