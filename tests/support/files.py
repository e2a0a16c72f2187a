"""Where tests find the programs, and other people's data."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BIN = ROOT / os.environ.get("HULLCAST_BIN", "build/bin")
# Sanitizers hold on to freed memory, so its amount then says nothing.
SANITIZED = "asan" in BIN.parts


def _required(path):
    if not path.exists():
        report = pytest.fail if "CI" in os.environ else pytest.skip
        report(f"{path} is missing: see docs/testing.md")
    return path.resolve()


def data_path(relative):
    """`relative` within $HULLCAST_DATA. If it is missing the test skips, or in CI fails."""
    return _required(ROOT / os.environ.get("HULLCAST_DATA", "../shared/data") / relative)


def cached_path(relative):
    """A file that `./dev` fetches. If it is missing the test skips, or in CI fails."""
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
    return _required(cache / "hullcast" / relative)


def openarena_path():
    """The archive of fifty OpenArena maps that `./dev test` fetches from Debian."""
    return cached_path("pak1-maps.pk3")
