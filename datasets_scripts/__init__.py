"""One `datasets` builder per corpus. Call them directly: `Csrl(config_name="duconv", data_dir=...)`."""

from .corpus import CorpusError
from .csrl import Csrl
from .dialogues import Dialogues
from .ewt import Ewt
from .irc import Irc

__all__ = ["CorpusError", "Csrl", "Dialogues", "Ewt", "Irc"]
