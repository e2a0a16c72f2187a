"""From a client's options to a channel's, by the same rules as the C++ client."""

import dataclasses
import ipaddress
import json
import numbers
import os
import re
import time
from pathlib import Path
from typing import NamedTuple, TypedDict

import grpc

from hullcast.errors import InvalidArgumentError, UnavailableError, error_for
from hullcast.messages import Limit

File = str | os.PathLike[str]

_CHANNEL_ARGUMENTS: dict[str, int | str] = {
    "grpc.service_config": json.dumps(
        {"loadBalancingConfig": [{"round_robin": {}}], "healthCheckConfig": {"serviceName": ""}}
    ),
    "grpc.max_receive_message_length": int(Limit.RESPONSE_BYTES),
    # gRPC's retries give up on large requests, so Retries has its own.
    "grpc.enable_retries": 0,
    "grpc.initial_reconnect_backoff_ms": 100,
    "grpc.max_reconnect_backoff_ms": 1_000,
    # A replica that lost power closes no socket; only pings find that out.
    "grpc.keepalive_time_ms": 10_000,
    "grpc.keepalive_timeout_ms": 10_000,
    "grpc.http2.ping_timeout_ms": 10_000,
    "grpc.http2.max_pings_without_data": 0,
    "grpc.use_local_subchannel_pool": 1,
}

# A cut connection gives any of these.
_WORTH_RETRYING = (
    grpc.StatusCode.UNAVAILABLE,
    grpc.StatusCode.CANCELLED,
    grpc.StatusCode.UNKNOWN,
    grpc.StatusCode.INTERNAL,
)
_LONGEST_PAUSE = 0.1
# How gRPC's message begins when a request found no connection to travel on.
_NEVER_SENT = "connections to all backends failing"
# A handshake may take `reconnect_timeout`, within these seconds.
_SHORTEST_HANDSHAKE, _LONGEST_HANDSHAKE = 1, 20
# A year. gRPC's clock overflows on a deadline such as infinity, which then passes at once.
_LONGEST_TIMEOUT = 365 * 24 * 3600


class Options(TypedDict, total=False):
    """The keywords of Client and AsyncClient."""

    tls: bool
    """TLS is on if this is set, or any other `tls_` option."""
    tls_ca: File | None
    """PEM roots to trust. Default: gRPC's own set of public roots."""
    tls_cert: File | None
    """PEM certificate chain to show, for mutual TLS."""
    tls_key: File | None
    """PEM private key of `tls_cert`."""
    tls_server_name: str | None
    """The name that the server's certificate must bear. Default: the first host."""
    token_file: File | None
    """Holds a bearer token, which is sent only over TLS or to loopback."""
    reconnect_timeout: float
    """Seconds to go on reconnecting while no server can be reached. Default: 10."""
    response_timeout: float
    """Seconds to wait for a response from a server that is connected. Default: 60."""


class _Address(NamedTuple):
    scheme: str  # gRPC's: ipv4, ipv6 or dns.
    text: str
    is_loopback: bool


def _parse_address(text: str) -> _Address:
    match = re.fullmatch(r"(?:\[([0-9a-fA-F:.]+)\]|([\w.-]+)):(\d{1,5})", text, re.ASCII)
    if not match or int(match[3]) >= 2**16:
        raise InvalidArgumentError(f'"{text}" is not HOST:PORT')
    host = match[1] or match[2]
    if host.lower() == "localhost":
        # No resolver gets a say in where a token for loopback goes.
        return _Address("ipv4", f"127.0.0.1:{match[3]}", True)
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return _Address("dns", text, False)
    return _Address(f"ipv{address.version}", text, address.is_loopback)


def _target_of(servers: list[_Address]) -> str:
    scheme = servers[0].scheme
    if scheme == "dns" and len(servers) == 1:
        return f"dns:///{servers[0].text}"
    if scheme == "dns" or any(server.scheme != scheme for server in servers):
        raise InvalidArgumentError(
            "a list of servers takes only IPv4 addresses or only IPv6 ones; "
            "or give one name that resolves to all the replicas"
        )
    return f"{scheme}:{','.join(server.text for server in servers)}"


def _read_text(path: File) -> str:
    try:
        return Path(path).read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise InvalidArgumentError(f"{path}: {error.strerror}") from error


def _read_pem(path: File | None) -> bytes | None:
    if not path:
        return None
    pem = _read_text(path)
    if "-----BEGIN " not in pem:
        raise InvalidArgumentError(f"{path}: is not a PEM file in UTF-8")
    return pem.encode()


def _read_token(path: File) -> str:
    token = _read_text(path).strip()
    if not re.fullmatch(r"[!-~]+", token):
        raise InvalidArgumentError(f"{path}: a token file must hold one word of printable ASCII")
    return token


def _credentials(options: Options) -> grpc.ChannelCredentials | None:
    if not any(value for name, value in options.items() if name.startswith("tls")):
        return None
    if bool(options.get("tls_cert")) != bool(options.get("tls_key")):
        raise InvalidArgumentError("tls_cert and tls_key go together")
    return grpc.ssl_channel_credentials(
        root_certificates=_read_pem(options.get("tls_ca")),
        private_key=_read_pem(options.get("tls_key")),
        certificate_chain=_read_pem(options.get("tls_cert")),
    )


def _seconds(name: str, value: float) -> float:
    if not (isinstance(value, numbers.Real) and float(value) >= 0):
        raise InvalidArgumentError(f"{name} must be 0 or more seconds, not {value!r}")
    return min(float(value), _LONGEST_TIMEOUT)


class Connection:
    """Checked options, with their files read."""

    def __init__(self, server: str, options: Options) -> None:
        if unknown := options.keys() - Options.__optional_keys__:
            raise TypeError(f"there is no option {min(unknown)!r}")
        listed = [text.strip() for text in server.split(",")]
        servers = [_parse_address(text) for text in listed]
        loopback = all(address.is_loopback for address in servers)

        self.server = server
        self.target = _target_of(servers)
        self.credentials = _credentials(options)
        self.reconnect_timeout = _seconds("reconnect_timeout", options.get("reconnect_timeout", 10))
        self.response_timeout = _seconds("response_timeout", options.get("response_timeout", 60))
        handshake = min(max(self.reconnect_timeout, _SHORTEST_HANDSHAKE), _LONGEST_HANDSHAKE)
        self.arguments = [
            *_CHANNEL_ARGUMENTS.items(),
            # Despite its name, this is how long one attempt to connect may take.
            ("grpc.min_reconnect_backoff_ms", int(1000 * handshake)),
            ("grpc.default_authority", options.get("tls_server_name") or listed[0]),
            # Through $http_proxy, loopback traffic would leave the machine.
            ("grpc.enable_http_proxy", int(not loopback)),
        ]
        self.metadata: tuple[tuple[str, str], ...] = ()
        if token_file := options.get("token_file"):
            if not (self.credentials or loopback):
                raise InvalidArgumentError(
                    f"a token is sent only over TLS or to loopback, and {server} is neither"
                )
            self.metadata = (("authorization", f"Bearer {_read_token(token_file)}"),)


@dataclasses.dataclass(slots=True)
class Retries:
    """Decides whether, and when, one request is sent again."""

    connection: Connection
    began: float = dataclasses.field(default_factory=time.monotonic)
    failing_since: float | None = None

    def pause_after(self, failure: grpc.RpcError) -> float:
        """Returns the seconds to wait before the next try, or raises."""
        if failure.code() not in _WORTH_RETRYING:
            raise error_for(failure.code().value[0], failure.details() or "") from None
        now = time.monotonic()
        if self.failing_since is None:
            # Waiting for a connection counts. Waiting for an answer does not.
            never_sent = (failure.details() or "").startswith(_NEVER_SENT)
            self.failing_since = self.began if never_sent else now
        failing_for = now - self.failing_since
        if failing_for > self.connection.reconnect_timeout:
            raise UnavailableError(
                f"cannot reach {self.connection.server}: {failure.details()}"
            ) from None
        # The first retry is at once, as another replica is usually ready.
        return min(failing_for, _LONGEST_PAUSE)
