"""One `datasets` builder per corpus. Call them directly: `Csrl(config_name="duconv", data_dir=...)`."""

from .corpus import CorpusError
from .csrl import Csrl
from .dialogues import Dialogues
from .ewt import Ewt
from .hu import Hu
from .irc import Irc
from .irc_threads import IrcThreads
from .logs.ami import Ami
from .logs.diaasq import DiaAsq
from .logs.everyday import Everyday
from .logs.gitter import Gitter
from .logs.molweni_logs import MolweniLogs
from .logs.mrmp import Mrmp
from .logs.zulip import Zulip
from .molweni import Molweni
from .ouchi import Ouchi
from .rows import ConversationRow, LogRow, RoleRow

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
