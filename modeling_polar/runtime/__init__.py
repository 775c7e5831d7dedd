"""Loads a model by name, and runs it in torch or in ONNX Runtime."""

from .._lazy import lazy_names

__all__, __getattr__ = lazy_names(
    __name__, {".loading": ["load_model"], ".sources": ["STARTERS", "ModelError"]}
)
