"""When to send a request again, by the same rules as the C++ client.

Queries have no side effects, so sending one again is always safe.
"""

import math
import time
from typing import NoReturn

import grpc

from hullcast._channel import Channel
from hullcast._channels import Channels, with_jitter
from hullcast.errors import (
    DeadlineExceededError,
    HullcastError,
    ResourceExhaustedError,
    UnauthenticatedError,
    UnavailableError,
    error_for,
)

# A broken connection or a reset stream gives any of these.
_DISCONNECTIONS = (
    grpc.StatusCode.UNAVAILABLE,
    grpc.StatusCode.CANCELLED,
    grpc.StatusCode.UNKNOWN,
    grpc.StatusCode.INTERNAL,
)
# How the server says that it is overloaded. See docs/protocol.md.
_SEND_LATER = "send this again later"
# How gRPC's message begins when a request found no connection to travel on.
_NEVER_SENT = "connections to all backends failing"

# In seconds.
_LONGEST_RECONNECT_BACKOFF = 0.1
_SHORTEST_OVERLOAD_BACKOFF, _LONGEST_OVERLOAD_BACKOFF = 0.004, 0.5
# The server enforces `timeout_us`. Its response gets this long to arrive.
_TIMEOUT_GRACE = 0.2


def _is_overload(error: HullcastError) -> bool:
    """A request that is itself past a limit has the same code, and would never succeed."""
    if isinstance(error, ResourceExhaustedError):
        # gRPC resets streams to free memory.
        return _SEND_LATER in str(error) or "RST_STREAM" in str(error)
    return isinstance(error, UnavailableError) and _SEND_LATER in str(error)


class Retries:
    """The tries of one request. Each backoff is the time since the first failure, capped."""

    __slots__ = ("_began", "_cause", "_channels", "_deadline", "_failing_since", "_refused_since")

    def __init__(self, channels: Channels, timeout_us: int) -> None:
        self._channels = channels
        self._began = time.monotonic()
        self._deadline = self._began + timeout_us / 1e6 if timeout_us else math.inf
        self._failing_since = self._refused_since = math.inf
        self._cause = ""

    def timeout(self) -> float:
        """The seconds that the next try may take."""
        left = self._deadline + _TIMEOUT_GRACE - time.monotonic()
        return min(left, self._channels.connection.response_timeout)

    def pause_after(self, failure: grpc.RpcError | HullcastError, channel: Channel) -> float:
        """Returns the seconds to wait before the next try, or raises."""
        error = (
            failure
            if isinstance(failure, HullcastError)
            else error_for(failure.code().value[0], failure.details() or "")
        )
        now = time.monotonic()
        if _is_overload(error):
            return self._pause_for_overload(error, now)
        if error.code in _DISCONNECTIONS:
            return self._pause_to_reconnect(str(error), now)
        if isinstance(error, UnauthenticatedError):
            if self._channels.reload_secrets().token != channel.secrets.token:
                return 0
        elif isinstance(error, DeadlineExceededError) and now >= self._deadline:
            self._time_out()
        raise error from None

    def _pause_to_reconnect(self, cause: str, now: float) -> float:
        connection = self._channels.connection
        self._cause = cause
        if self._failing_since == math.inf:
            # Time spent waiting for a connection counts, and waiting for an answer does not.
            self._failing_since = self._began if cause.startswith(_NEVER_SENT) else now
        failing_for = now - self._failing_since
        if failing_for > connection.reconnect_timeout:
            raise UnavailableError(f"cannot reach {connection.server}: {cause}") from None
        if now >= self._deadline:
            self._time_out()
        self._channels.reload_secrets()
        # The first retry is immediate, as another replica is usually ready.
        return min(failing_for, _LONGEST_RECONNECT_BACKOFF)

    def _pause_for_overload(self, error: HullcastError, now: float) -> float:
        self._failing_since = math.inf
        self._refused_since = min(self._refused_since, now)
        backoff = max(now - self._refused_since, _SHORTEST_OVERLOAD_BACKOFF)
        pause = with_jitter(min(backoff, _LONGEST_OVERLOAD_BACKOFF))
        give_up = self._refused_since + self._channels.connection.overload_timeout
        if now + pause > min(give_up, self._deadline):
            raise error from None
        return pause

    def _time_out(self) -> NoReturn:
        cause = f": {self._cause}" if self._cause else ""
        raise DeadlineExceededError(
            f"timeout_us: passed with no response from {self._channels.connection.server}{cause}"
        ) from None
