"""Plain Python values to protobuf messages and back, by the generated functions."""

import functools
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from google.protobuf.descriptor import Descriptor, FieldDescriptor

from hullcast import _values, messages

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


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + _varint(value >> 7)


class Codec:
    """Converts one type of message."""

    def __init__(self, descriptor: Descriptor) -> None:
        name = descriptor.full_name.removeprefix(_PACKAGE).replace(".", "")
        self.wire: Any = message_factory.GetMessageClass(descriptor)
        self.to_plain = getattr(messages, f"_read_{name}")
        self._to_dict = getattr(messages, f"_write_{name}")
        self._fields = descriptor.fields_by_name

    def to_wire(self, value: Any) -> Any:
        """Takes the plain class, a dict of its fields, or a sequence of them in order."""
        return self._build(self._to_dict(value))

    def _build(self, fields: dict[str, Any]) -> Any:
        try:
            return self.wire(**fields)
        except _values.BAD:
            # protobuf's own errors do not name the field, so try each alone.
            for name, given in fields.items():
                try:
                    if inner := self._fields[name].message_type:
                        for each in given if isinstance(given, list) else [given]:
                            codec_of(inner)._build(each)
                    else:
                        self.wire(**{name: given})
                except _values.BAD as error:
                    _values.blame(name, error)
            raise

    def bytes_header(self, name: str, length: int) -> bytes:
        """What goes before the content of a bytes field. protobuf would copy it thrice."""
        number = self._fields[name].number
        return _varint(number << 3 | _LENGTH_DELIMITED) + _varint(length)


@functools.cache
def codec_of(descriptor: Descriptor) -> Codec:
    return Codec(descriptor)
