"""The compiled module that binding/engine_module.cc builds."""

from typing import Any

def open_service(paths: list[bytes], up: str, /) -> Service: ...

class Service:
    def warnings(self) -> list[str]: ...
    def start(self, rpc: str, head: bytes, records: Any, /) -> Call:
        """The request is `head` and then the bytes of the array `records`, unless that is None."""

class Call:
    """A request under way. Dropping it cancels it."""

    def wait(self) -> bytes:
        """The response. If there were `records`, its `packed` is this object's buffer instead."""

    def cancel(self) -> None: ...
    def __buffer__(self, flags: int, /) -> memoryview: ...
