"""The corpora that say which earlier phrase a pronoun, a gap or a short reply means."""

from .gum import Gum
from .labelled import LabelledReferences
from .rewrites import Canard, Gecor

__all__ = ["Canard", "Gecor", "Gum", "LabelledReferences"]
