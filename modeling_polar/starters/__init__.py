"""The trained models that ship with the package, and the loading of any model by name."""

from .loading import STARTERS, ModelError, load_model

__all__ = ["STARTERS", "ModelError", "load_model"]
