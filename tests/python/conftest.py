import asyncio
import contextlib

import pytest

import hullcast
from tests.support.client_alone import ClientAlone
from tests.support.engine import Engine


class Awaited:
    """An AsyncClient whose calls are run to their end, so that one test serves both clients."""

    def __init__(self, server, **options):
        async def connect():
            return hullcast.AsyncClient(server, **options)

        self._runner = asyncio.Runner()
        self._client = self._runner.run(connect())

    def __getattr__(self, name):
        method = getattr(self._client, name)
        return lambda *args, **kwargs: self._runner.run(method(*args, **kwargs))

    def close(self):
        with self._runner:
            self._runner.run(self._client.close())


@pytest.fixture(scope="session")
def engine():
    """An engine on the built-in maps, as `server` has."""
    with Engine() as opened:
        yield opened


@pytest.fixture(scope="session")
def client_alone(server):
    """The pure-Python twin of `client`."""
    with ClientAlone(server.address) as connected:
        yield connected


@pytest.fixture(
    params=[hullcast.Client, ClientAlone, Awaited], ids=["blocking", "alone", "asyncio"]
)
def connect(request):
    """Makes clients of each kind in turn, and closes them afterwards."""
    with contextlib.ExitStack() as stack:
        yield lambda server, **options: stack.enter_context(
            contextlib.closing(request.param(server, **options))
        )
