"""Fixtures that all the Python tests share."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

# Before the package is first imported, so that it matches this checkout's protos. Parallel
# workers start after the main process has done this.
if "PYTEST_XDIST_WORKER" not in os.environ:
    generator = Path(__file__).parents[1] / "client/python/generate_messages.py"
    subprocess.run([sys.executable, generator], check=True)

# Before any client looks for the compiled modules, so that tests run them as the wheel does.
import tests.support.engine  # noqa: F401
from tests.support.server import Server


@pytest.fixture(scope="session")
def server():
    """A server on the built-in maps, with metrics."""
    with Server("--metrics_listen=127.0.0.1:0") as running:
        yield running


@pytest.fixture(scope="session")
def client(server):
    with server.client() as connected:
        yield connected
