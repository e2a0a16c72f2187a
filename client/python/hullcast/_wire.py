"""Plain Python values to protobuf messages and back, led by the descriptors."""

import enum
import functools
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from google.protobuf.descriptor import Descriptor, EnumDescriptor, FieldDescriptor

from hullcast import messages
from hullcast.errors import InvalidArgumentError

_PACKAGE = "hullcast.v1"
_LENGTH_DELIMITED = 2  # The wire type.
_Convert = Callable[[Any], Any]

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


def _plain_class(described: Descriptor | EnumDescriptor) -> Any:
    return getattr(messages, described.full_name.removeprefix(_PACKAGE).replace(".", ""))


def enum_number(members: type[enum.IntEnum], value: Any) -> int:
    if isinstance(value, str) and value.upper() in members.__members__:
        return members[value.upper()]
    if type(value) in (members, int):
        return int(value)
    choices = ", ".join(member.name.lower() for member in members if member)
    raise ValueError(f"{value!r} is not one of {choices}")


def _enum_member(members: Mapping[int, enum.IntEnum], number: int) -> int:
    # A later server may know more values.
    return members.get(number, number)


class Codec:
    """Converts one type of message."""

    def __init__(self, descriptor: Descriptor) -> None:
        self.plain = _plain_class(descriptor)
        self.wire: Any = message_factory.GetMessageClass(descriptor)
        fields = descriptor.fields
        self._writers = {field.name: self._writer(field) for field in fields}
        self._readers = [(f.name, f.has_presence, self._reader(f)) for f in fields]
        self._is_one_list = len(fields) == 1 and is_repeated(fields[0])
        # A short vector must not be filled up with zeros.
        self._needs_all = issubclass(self.plain, tuple)

    @staticmethod
    def _writer(field: FieldDescriptor) -> _Convert | None:
        write: _Convert
        if field.message_type:
            write = codec_of(field.message_type).to_wire
        elif field.enum_type:
            write = functools.partial(enum_number, _plain_class(field.enum_type))
        else:
            return None
        return (lambda values: list(map(write, values))) if is_repeated(field) else write

    @staticmethod
    def _reader(field: FieldDescriptor) -> _Convert | None:
        read: _Convert
        if field.message_type:
            read = codec_of(field.message_type).to_plain
        elif field.enum_type:
            members = {int(member): member for member in _plain_class(field.enum_type)}
            read = functools.partial(_enum_member, members)
        else:
            return tuple if is_repeated(field) else None
        return (lambda values: tuple(map(read, values))) if is_repeated(field) else read

    def _fields_of(self, value: Any) -> Iterable[tuple[str, Any]]:
        names = self._writers.keys()
        if isinstance(value, self.plain):
            return [(name, getattr(value, name)) for name in names]
        if isinstance(value, dict):
            return value.items()
        if isinstance(value, str | bytes) or not hasattr(value, "__getitem__"):
            raise TypeError(f"{value!r} is no {self.plain.__name__}")
        if self._is_one_list:
            return zip(names, [value], strict=True)
        if len(value) > len(names) or (len(value) < len(names) and self._needs_all):
            raise ValueError(f"a {self.plain.__name__} is ({', '.join(names)}), not {value!r}")
        return zip(names, value, strict=False)

    def to_wire(self, value: Any) -> Any:
        """Takes the plain class, a dict of its fields, or a sequence of them in order."""
        fields = {}
        for name, given in self._fields_of(value):
            if name not in self._writers:
                raise InvalidArgumentError(f"{self.plain.__name__} has no field {name!r}")
            if given is not None:
                write = self._writers[name]
                try:
                    fields[name] = write(given) if write else given
                except (TypeError, ValueError) as error:
                    raise InvalidArgumentError(f"{name}: {error}") from None
        if self._needs_all and len(fields) < len(self._writers):
            missing = ", ".join(name for name in self._writers if name not in fields)
            raise InvalidArgumentError(f"a {self.plain.__name__} needs {missing}")
        try:
            return self.wire(**fields)
        except (TypeError, ValueError, OverflowError):
            self._blame(fields)
            raise

    def _blame(self, fields: dict[str, Any]) -> None:
        """protobuf's own errors do not name the field."""
        for name, given in fields.items():
            try:
                self.wire(**{name: given})
            except (TypeError, ValueError, OverflowError) as error:
                raise InvalidArgumentError(f"{name}: {error}") from None

    def bytes_header(self, name: str, length: int) -> bytes:
        """What goes before the content of a bytes field. protobuf would copy it thrice."""
        number = self.wire.DESCRIPTOR.fields_by_name[name].number
        return _varint(number << 3 | _LENGTH_DELIMITED) + _varint(length)

    def to_plain(self, message: Any) -> Any:
        values: list[Any] = []
        for name, has_presence, read in self._readers:
            if has_presence and not message.HasField(name):
                values.append(None)
            else:
                value = getattr(message, name)
                values.append(read(value) if read else value)
        return self.plain(*values)


@functools.cache
def codec_of(descriptor: Descriptor) -> Codec:
    return Codec(descriptor)
