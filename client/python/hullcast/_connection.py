"""Checks a client's options and turns them into gRPC's, by the same rules as the C++ client."""

import ipaddress
import json
import numbers
import os
import re
import string
from pathlib import Path
from typing import NamedTuple, TypedDict

from hullcast.errors import InvalidArgumentError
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
    # The default of 30 s would outlast `reconnect_timeout`.
    "grpc.dns_min_time_between_resolutions_ms": 1_000,
    # A replica that froze or lost power closes no socket, so only pings detect it.
    # One that is merely busy answers them from its I/O threads.
    "grpc.keepalive_time_ms": 1_000,
    "grpc.keepalive_timeout_ms": 1_700,
    "grpc.http2.ping_timeout_ms": 1_700,
    "grpc.http2.max_pings_without_data": 0,
    "grpc.use_local_subchannel_pool": 1,
}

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
    """Its first line is a bearer token, which is sent only over TLS or to loopback."""
    reconnect_timeout: float
    """Seconds to go on reconnecting while no server can be reached. Default: 10."""
    response_timeout: float
    """Seconds to wait for a response from a server that is connected. Default: 60."""
    overload_timeout: float
    """Seconds to go on resending a request that an overloaded server refuses. Default: 10."""
    refresh_period: float
    """The most seconds between resolving `server` and reading the files again. Default: 30."""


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
        # Bypass the resolver, so that a token for loopback cannot be sent elsewhere.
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


def _read_pem(label: str, path: File | None) -> bytes | None:
    if not path:
        return None
    pem = _read_text(path)
    if "-----BEGIN " not in pem:
        raise InvalidArgumentError(f"{path}: is not a PEM file in UTF-8")
    # Given the wrong kind of file, gRPC would only log the cause.
    # Base64 has no dashes, but the headers of an encrypted block do.
    opening = rf"-----BEGIN (?!ENCRYPTED|OPENSSH)(.*{label}-----)[ \t]*\n"
    if not re.search(opening + r"([^-\n]*\n)*-----END \1[ \t]*$", pem, re.MULTILINE):
        raise InvalidArgumentError(f"{path}: holds no whole, unencrypted {label.lower()}")
    return pem.encode()


def _read_token(path: File | None) -> str | None:
    """The first token in the file. No error quotes one."""
    if not path:
        return None
    lines = [line.strip(string.whitespace) for line in _read_text(path).split("\n")]
    for number, line in enumerate(lines, 1):
        if not re.fullmatch(r"[!-~]*", line):
            raise InvalidArgumentError(
                f"{path}: line {number}: a token must be one word of printable ASCII"
            )
    if not any(lines):
        raise InvalidArgumentError(f"{path}: holds no token")
    return next(filter(None, lines))


class Secrets(NamedTuple):
    """What the files named in Options held when they were read."""

    ca: bytes | None
    cert: bytes | None
    key: bytes | None
    token: str | None


def _seconds(name: str, value: float) -> float:
    if not (isinstance(value, numbers.Real) and float(value) >= 0):
        raise InvalidArgumentError(f"{name} must be 0 or more seconds, not {value!r}")
    return min(float(value), _LONGEST_TIMEOUT)


class Connection:
    """Checked options."""

    def __init__(self, server: str, options: Options) -> None:
        if unknown := options.keys() - Options.__optional_keys__:
            raise TypeError(f"there is no option {min(unknown)!r}")
        if empty := [name for name, value in options.items() if value == ""]:
            # An unset environment variable must not turn TLS off.
            raise InvalidArgumentError(f"{empty[0]} is empty; give a value, or leave it out")
        listed = [text.strip() for text in server.split(",")]
        servers = [_parse_address(text) for text in listed]
        loopback = all(address.is_loopback for address in servers)

        self.server = server
        self.target = _target_of(servers)
        self._options = options
        self.tls = any(value for name, value in options.items() if name.startswith("tls"))
        if bool(options.get("tls_cert")) != bool(options.get("tls_key")):
            raise InvalidArgumentError("tls_cert and tls_key go together")
        if options.get("token_file") and not (self.tls or loopback):
            raise InvalidArgumentError(
                f"a token is sent only over TLS or to loopback, and {server} is neither"
            )
        self.reconnect_timeout = _seconds("reconnect_timeout", options.get("reconnect_timeout", 10))
        self.response_timeout = _seconds("response_timeout", options.get("response_timeout", 60))
        self.overload_timeout = _seconds("overload_timeout", options.get("overload_timeout", 10))
        self.refresh_period = _seconds("refresh_period", options.get("refresh_period", 30))
        if not self.refresh_period:
            raise InvalidArgumentError("refresh_period must be above 0")
        handshake = min(max(self.reconnect_timeout, _SHORTEST_HANDSHAKE), _LONGEST_HANDSHAKE)
        self.arguments = [
            *_CHANNEL_ARGUMENTS.items(),
            # Despite its name, this is how long one attempt to connect may take.
            ("grpc.min_reconnect_backoff_ms", int(1000 * handshake)),
            ("grpc.default_authority", options.get("tls_server_name") or listed[0]),
            # Through $http_proxy, loopback traffic would leave the machine.
            ("grpc.enable_http_proxy", int(not loopback)),
        ]

    def read_secrets(self) -> Secrets:
        return Secrets(
            _read_pem("CERTIFICATE", self._options.get("tls_ca")),
            _read_pem("CERTIFICATE", self._options.get("tls_cert")),
            _read_pem("PRIVATE KEY", self._options.get("tls_key")),
            _read_token(self._options.get("token_file")),
        )
