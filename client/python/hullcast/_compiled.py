"""Finds the compiled modules, which the wheel has and the client alone does not."""

import functools
import importlib
import importlib.util
from types import ModuleType


@functools.cache
def load(name: str) -> ModuleType | None:
    """Called on first use, not at import, so that a program loads only the libraries it needs."""
    module = f"hullcast.{name}"
    return importlib.import_module(module) if importlib.util.find_spec(module) else None
