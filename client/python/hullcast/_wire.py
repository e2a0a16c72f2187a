"""Plain Python values to the wire's bytes and back, by the compiled or the generated code."""

import functools
from typing import TYPE_CHECKING, Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from google.protobuf.descriptor import Descriptor, FieldDescriptor

from hullcast import _compiled, _values, messages

if TYPE_CHECKING:
    from hullcast import _codec

_PACKAGE = "hullcast.v1"
_LENGTH_DELIMITED = 2  # The wire type.

# A pool of our own cannot clash with classes that a user generated with protoc.
_POOL = descriptor_pool.DescriptorPool()
for _file in descriptor_pb2.FileDescriptorSet.FromString(messages.DESCRIPTORS).file:
    _POOL.Add(_file)
SERVICE = _POOL.FindServiceByName(f"{_PACKAGE}.CollisionService")


def is_repeated(field: FieldDescriptor) -> bool:
    # Releases of protobuf share no direct way to ask.
    return isinstance(field.default_value, list)


@functools.cache
def compiled_codec() -> "_codec.Codec | None":
    module = _compiled.load("_codec")
    return module.make_codec(messages.SCHEMA) if module else None


class Codec:
    """Converts one type of message. The generated code does what the compiled codec leaves."""

    def __init__(self, descriptor: Descriptor) -> None:
        name = descriptor.full_name.removeprefix(_PACKAGE).replace(".", "")
        self.fields = descriptor.fields_by_name
        self.plain: Any = getattr(messages, name)
        self.wire: Any = message_factory.GetMessageClass(descriptor)
        self.to_plain = getattr(messages, f"_read_{name}")
        # Only what a request can hold has a writer.
        self._writer = f"_write_{name}"

    def write(self, value: Any) -> bytes:
        """Takes the plain class, a dict of its fields, or a sequence of them in order."""
        if (codec := compiled_codec()) and (data := codec.write(self.plain, value)) is not None:
            return data
        return self.write_in_python(value)

    def write_in_python(self, value: Any) -> bytes:
        return getattr(messages, self._writer)(value)  # type: ignore[no-any-return]

    def read(self, data: bytes) -> Any:
        if (codec := compiled_codec()) and (plain := codec.read(self.plain, data)) is not None:
            return plain
        return self.read_in_python(data)

    def read_in_python(self, data: bytes) -> Any:
        return self.to_plain(self.wire.FromString(data))

    def to_wire(self, value: Any) -> Any:
        """protobuf's own message for what write() takes."""
        return self.wire.FromString(self.write(value))

    def as_dict(self, value: Any) -> dict[str, Any]:
        """The fields of what write() takes."""
        return dict(
            zip(self.plain.__annotations__, _values.in_order(value, self.plain), strict=True)
        )

    def bytes_tag(self, name: str) -> bytes:
        """What goes before the length and the content of a bytes field."""
        return _values.varint(self.fields[name].number << 3 | _LENGTH_DELIMITED)


@functools.cache
def codec_of(descriptor: Descriptor) -> Codec:
    return Codec(descriptor)
