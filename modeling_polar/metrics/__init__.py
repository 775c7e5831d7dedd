"""The benchmarks' measures: plain scorers, and `evaluate` modules around them."""

from pathlib import Path

_MODULES = ("csrl", "replies", "ranking")


def metric_path(name: str) -> str:
    """What to give `evaluate.load` for "csrl", "replies" or "ranking"."""
    if name not in _MODULES:
        raise ValueError(f"unknown measure {name!r}; choose from {', '.join(_MODULES)}")
    return str(Path(__file__).with_name(f"{name}.py"))
