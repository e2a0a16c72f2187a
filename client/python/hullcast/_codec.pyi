"""The compiled module that binding/codec_module.cc builds."""

from typing import Any

def make_codec(schema: tuple[Any, ...], /) -> Codec: ...

class Codec:
    def write(self, plain_class: type, value: Any, /) -> bytes | None:
        """None if the value is wrong or rare, which leaves it to the generated writer."""

    def read(self, plain_class: type, data: bytes, /) -> Any:
        """None if the bytes are wrong or rare, which leaves them to the generated reader."""
