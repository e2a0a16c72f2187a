"""The compiled module that binding/ builds."""

from typing import Any

def make_codec(schema: tuple[Any, ...], /) -> Codec: ...
def open_service(paths: list[bytes], up: str, /) -> Service: ...

class Codec:
    def write(self, plain_class: type, value: Any, /) -> bytes | None:
        """None if the value is wrong or rare, which leaves it to the generated writer."""

    def read(self, plain_class: type, data: bytes, /) -> Any: ...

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
