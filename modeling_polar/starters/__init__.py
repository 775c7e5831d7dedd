"""The trained models that ship with the package. `runtime` loads them."""

from .._lazy import lazy_names

__all__, __getattr__ = lazy_names(__name__, {"..runtime": ["STARTERS", "ModelError", "load_model"]})
