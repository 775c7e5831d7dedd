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

__all__ = ["CorpusError", "Csrl", "Dialogues", "Ewt", "Hu", "Irc", "IrcThreads", "Molweni", "Ouchi"]
