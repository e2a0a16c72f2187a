"""The compiled module that binding/transport_module.cc builds."""

from collections.abc import Sequence

def is_usable() -> bool:
    """False in a process that was forked after a channel was opened. Every call there fails."""

def open_channel(
    target: str,
    arguments: Sequence[tuple[str, int | str]],
    ca: bytes | None,
    cert: bytes | None,
    key: bytes | None,
    /,
) -> Channel:
    """It uses TLS unless `ca` is None, and connects on first use."""

class Channel:
    def call(
        self, path: str, request: bytes, timeout: float, metadata: tuple[tuple[str, str], ...], /
    ) -> bytes | tuple[int, str]:
        """The response, or a failure's code and message. It waits without the GIL."""

    def is_ready(self) -> bool:
        """Starts connecting if need be."""

    def close(self) -> None:
        """Calls under way, and later ones, raise ValueError."""
