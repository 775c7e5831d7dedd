"""The `roles` task: fine-tuning POLar."""

from ..._lazy import lazy_names

__all__, __getattr__ = lazy_names(__name__, {".job": ["prepare"]})
