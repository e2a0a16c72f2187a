"""One gRPC channel, on either transport: grpcio, or the wheel's compiled module.

The compiled one takes under half the CPU time for a call, and serves only blocking calls.
"""

import abc
import functools
import time
from collections.abc import Callable
from types import ModuleType
from typing import Any

import grpc

from hullcast import _compiled
from hullcast._connection import Connection, Secrets
from hullcast.errors import error_for

Metadata = tuple[tuple[str, str], ...]

# A replacement that is not ready within these seconds is discarded.
_LONGEST_CONNECT = 5
# A larger request is announced, so that a server that is short of memory queues it
# instead of refusing it.
_MOST_UNANNOUNCED_BYTES = 1 << 20


class Channel(abc.ABC):
    """A channel, and the secrets that it uses. It connects on first use."""

    def __init__(self, secrets: Secrets) -> None:
        self.secrets = secrets
        self.calls_under_way = 0
        self._token = (("authorization", f"Bearer {secrets.token}"),) if secrets.token else ()

    @abc.abstractmethod
    def call(self, path: str, request: bytes, timeout: float) -> Any:
        """The response's bytes, or with asyncio an awaitable of them. Raises grpc.RpcError."""

    @abc.abstractmethod
    def close(self) -> Any:
        """With asyncio, the result must be awaited."""

    @abc.abstractmethod
    def start_connecting(self) -> None: ...

    @abc.abstractmethod
    def connected(self) -> bool | None:
        """How start_connecting() ended, or None if it has not."""

    def is_lost(self) -> bool:
        """Whether it belongs to the parent of this process, and fails every call."""
        return False

    def _metadata(self, request: bytes) -> Metadata:
        if len(request) > _MOST_UNANNOUNCED_BYTES:
            return (*self._token, ("hullcast-request-bytes", str(len(request))))
        return self._token


class GrpcioChannel(Channel):
    def __init__(self, api: ModuleType, connection: Connection, secrets: Secrets) -> None:
        """`api` is `grpc` or `grpc.aio`."""
        super().__init__(secrets)
        if connection.tls:
            credentials = grpc.ssl_channel_credentials(secrets.ca, secrets.key, secrets.cert)
            self._channel = api.secure_channel(connection.target, credentials, connection.arguments)
        else:
            self._channel = api.insecure_channel(connection.target, connection.arguments)
        self._stub: Callable[[str], Any] = functools.cache(self._channel.unary_unary)
        self._probe: Any = None

    def call(self, path: str, request: bytes, timeout: float) -> Any:
        return self._stub(path)(request, timeout=timeout, metadata=self._metadata(request))

    def close(self) -> Any:
        return self._channel.close()

    def start_connecting(self) -> None:
        stub = self._stub("/grpc.health.v1.Health/Check")
        start = stub if isinstance(self._channel, grpc.aio.Channel) else stub.future
        self._probe = start(b"", timeout=_LONGEST_CONNECT, wait_for_ready=True)

    def connected(self) -> bool | None:
        if not self._probe.done():
            return None
        if isinstance(self._channel, grpc.aio.Channel):
            return self._channel.get_state() is grpc.ChannelConnectivity.READY
        # Any other status came from a server, such as a proxy with no health service.
        return self._probe.code() is not grpc.StatusCode.DEADLINE_EXCEEDED


class _CallError(grpc.RpcError):
    """A compiled call's failure, in the form of grpcio's."""

    def __init__(self, number: int, message: str) -> None:
        self._error = error_for(number, message)

    def code(self) -> grpc.StatusCode:
        return self._error.code

    def details(self) -> str:
        return str(self._error)


class CompiledChannel(Channel):
    def __init__(self, transport: ModuleType, connection: Connection, secrets: Secrets) -> None:
        """With TLS, `secrets` must have roots to trust."""
        super().__init__(secrets)
        assert connection.tls == (secrets.ca is not None)
        self._transport = transport
        self._channel = transport.open_channel(
            connection.target, connection.arguments, secrets.ca, secrets.cert, secrets.key
        )
        self._give_up_at = 0.0

    def call(self, path: str, request: bytes, timeout: float) -> Any:
        response = self._channel.call(path, request, timeout, self._metadata(request))
        if type(response) is tuple:
            raise _CallError(*response)
        return response

    def close(self) -> None:
        self._channel.close()

    def start_connecting(self) -> None:
        self._give_up_at = time.monotonic() + _LONGEST_CONNECT
        self._channel.is_ready()

    def connected(self) -> bool | None:
        if self._channel.is_ready():
            return True
        return False if time.monotonic() >= self._give_up_at else None

    def is_lost(self) -> bool:
        return not self._transport.is_usable()


def open_blocking(connection: Connection, secrets: Secrets) -> Channel:
    # Only grpcio has a set of public roots of its own, and only it survives a fork.
    needs_public_roots = connection.tls and secrets.ca is None
    transport = None if needs_public_roots else _compiled.load("_transport")
    if transport and transport.is_usable():
        return CompiledChannel(transport, connection, secrets)
    return GrpcioChannel(grpc, connection, secrets)


def open_for_asyncio(connection: Connection, secrets: Secrets) -> Channel:
    return GrpcioChannel(grpc.aio, connection, secrets)
