"""Keeps a client's gRPC channel up to date.

A channel reads its credentials once, and resolves its name again only when a
replica disconnects. So every `refresh_period` a request also starts a new channel,
which replaces the current one once it is ready. No request waits for that.
"""

import contextlib
import random
import threading
import time
from collections.abc import Callable

from hullcast._channel import Channel
from hullcast._connection import Connection, Secrets
from hullcast.errors import InvalidArgumentError


def with_jitter(seconds: float) -> float:
    """From half of `seconds` to all of them, so that clients do not act in step."""
    # Not the shared generator, whose sequence a seeded program relies on.
    return seconds * random.SystemRandom().uniform(0.5, 1)


class Channels:
    """The current channel, its replacement, and old ones with calls still under way.

    Closing may need an `await`, so channels are handed back to the client to close.
    Thread-safe.
    """

    def __init__(
        self, connection: Connection, open_channel: Callable[[Connection, Secrets], Channel]
    ) -> None:
        self.connection = connection
        self._open_channel = open_channel
        self._lock = threading.Lock()
        self._current = self._open(connection.read_secrets())
        self._next: Channel | None = None
        self._retired: list[Channel] = []
        self._refresh_at = time.monotonic() + with_jitter(connection.refresh_period)
        self._closed = False

    def acquire(self) -> Channel:
        """The channel for one call, which release() must follow."""
        with self._lock:
            if time.monotonic() >= self._refresh_at and not self._closed:
                self._refresh()
            self._current.calls_under_way += 1
            return self._current

    def release(self, channel: Channel) -> list[Channel]:
        """Returns the retired channels that no call uses any longer."""
        with self._lock:
            channel.calls_under_way -= 1
            if not self._retired:
                return []
            unused = [old for old in self._retired if not old.calls_under_way]
            self._retired = [old for old in self._retired if old.calls_under_way]
            return unused

    def reload_secrets(self) -> Secrets:
        """Replaces the channel at once if a file has changed, or if it is lost to a fork.

        Returns the secrets in use.
        """
        with self._lock:
            secrets = self._read_secrets()
            if (secrets != self._current.secrets or self._current.is_lost()) and not self._closed:
                self._retired += filter(None, (self._current, self._next))
                self._current, self._next = self._open(secrets), None
            return self._current.secrets

    def take_all(self) -> list[Channel]:
        """Returns every channel, and opens no more."""
        with self._lock:
            self._closed = True
            return [*filter(None, (self._current, self._next)), *self._retired]

    def _open(self, secrets: Secrets) -> Channel:
        return self._open_channel(self.connection, secrets)

    def _read_secrets(self) -> Secrets:
        # In the middle of a rotation, a file may be missing or empty.
        with contextlib.suppress(InvalidArgumentError):
            return self.connection.read_secrets()
        return self._current.secrets

    def _refresh(self) -> None:
        """Takes the next step of a refresh, without blocking."""
        if self._next is None:
            self._next = self._open(self._read_secrets())
            self._next.start_connecting()
        elif (connected := self._next.connected()) is not None:
            if connected:
                self._current, self._next = self._next, self._current
            self._retired.append(self._next)
            self._next = None
            self._refresh_at = time.monotonic() + with_jitter(self.connection.refresh_period)
