"""Puts imports off until they are needed, as torch and transformers take seconds to load."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from typing import Any


def lazy_names(package: str, homes: dict[str, list[str]]) -> tuple[list[str], Callable[[str], Any]]:
    """A package's `__all__` and `__getattr__`, given the names that each of its modules holds."""
    home_of = {name: module for module, names in homes.items() for name in names}

    def find(name: str) -> Any:
        if name not in home_of:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(home_of[name], package), name)

    return sorted(home_of), find


@contextmanager
def without_init(package: str) -> Iterator[None]:
    """Inside the block, modules of `package` are imported without running its `__init__`.

    `import modeling_polar.models` registers the models with transformers, and so loads torch, yet the reply
    tracker in that package needs only numpy. A later import of the package itself runs as usual.
    """
    spec = None if package in sys.modules else find_spec(package)
    if spec:
        sys.modules[package] = module_from_spec(spec)
    try:
        yield
    finally:
        if spec:
            del sys.modules[package]
