"""Plain Python values to protobuf messages and back, led by the descriptors.

Each type's two conversions are compiled from a template, a statement for each field,
as `dataclasses` compiles an `__init__`. A loop over the fields takes thrice as long.
"""

import enum
import functools
from collections.abc import Callable, Iterable
from typing import Any, NoReturn

import numpy as np
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from google.protobuf.descriptor import Descriptor, EnumDescriptor, FieldDescriptor

from hullcast import messages
from hullcast.errors import InvalidArgumentError

_PACKAGE = "hullcast.v1"
_LENGTH_DELIMITED = 2  # The wire type.
_Convert = Callable[[Any], Any]
_BAD_VALUE = (TypeError, ValueError, OverflowError)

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
    choices = ", ".join(member.name.lower() for member in members if member.value)
    raise ValueError(f"{value!r} is not one of {choices}")


def _compile(title: str, body: list[str], scope: dict[str, Any]) -> _Convert:
    """The function of `given` with these statements, which see the names in `scope`."""
    exec(compile("\n    ".join(["def convert(given):", *body]), f"<{title}>", "exec"), scope)
    function: _Convert = scope["convert"]
    return function


class Codec:
    """Converts one type of message."""

    def __init__(self, descriptor: Descriptor) -> None:
        self.plain = _plain_class(descriptor)
        self.wire: Any = message_factory.GetMessageClass(descriptor)
        self._fields = {field.name: field for field in descriptor.fields}
        self._is_one_list = [is_repeated(field) for field in descriptor.fields] == [True]
        self._is_tuple = issubclass(self.plain, tuple)
        self._nones = (None,) * len(self._fields)
        self._to_dict = self._compile_writer()
        self.to_plain = self._compile_reader()

    def _compile_writer(self) -> _Convert:
        """Makes nested dicts, from which protobuf builds a whole request in one call."""
        scope: dict[str, Any] = {"in_order": self._in_order, "lacking": self._lacking}
        scope |= {"BAD_VALUE": _BAD_VALUE, "InvalidArgumentError": InvalidArgumentError}
        body = [f"[{', '.join(f'_{name}' for name in self._fields)}] = in_order(given)"]
        body += ["fields = {}"]
        for name, field in self._fields.items():
            if field.message_type:
                scope[f"write_{name}"] = codec_of(field.message_type)._to_dict
            elif field.enum_type:
                members = _plain_class(field.enum_type)
                scope[f"write_{name}"] = functools.partial(enum_number, members)
            write = f"write_{name}" if f"write_{name}" in scope else ""
            value = f"[{write}(x) for x in _{name}]" if is_repeated(field) else f"{write}(_{name})"
            body += [
                f"if _{name} is not None:",
                f"    try: fields['{name}'] = {value}",
                "    except BAD_VALUE as error:",
                f"        raise InvalidArgumentError(f'{name}: {{error}}') from None",
            ]
        if self._is_tuple:
            # A short vector must not be filled up with zeros.
            body += [f"if len(fields) < {len(self._fields)}: lacking(fields)"]
        return _compile(f"write {self.plain.__name__}", [*body, "return fields"], scope)

    def _compile_reader(self) -> _Convert:
        scope: dict[str, Any] = {"Plain": self.plain, "new_tuple": tuple.__new__}
        values = {}
        for name, field in self._fields.items():
            read = "{}"
            if field.message_type:
                scope[f"read_{name}"] = codec_of(field.message_type).to_plain
                read = f"read_{name}({{}})"
            elif field.enum_type:
                scope[f"known_{name}"] = {int(m): m for m in _plain_class(field.enum_type)}
                # A later server may know more values.
                read = f"known_{name}.get(number := {{}}, number)"
            value = read.format(f"given.{name}")
            if is_repeated(field):
                # Slicing protobuf's list is quicker than iterating over it.
                value = (
                    f"tuple([{read.format('x')} for x in xs[:]]) if (xs := given.{name}) else ()"
                )
            elif field.has_presence:
                value += f" if given.HasField('{name}') else None"
            values[name] = value
        if self._is_tuple:
            body = [f"return new_tuple(Plain, ({', '.join(values.values())},))"]
        else:
            # A frozen class is slow to fill, so a twin that is not frozen stands in until the end.
            scope["Draft"] = type("Draft", self.plain.__bases__, {"__slots__": tuple(values)})
            body = ["plain = Draft()", *(f"plain.{name} = {v}" for name, v in values.items())]
            body += ["plain.__class__ = Plain", "return plain"]
        return _compile(f"read {self.plain.__name__}", body, scope)

    def _in_order(self, value: Any) -> Iterable[Any]:
        """A value for every field, with None for each that was left out."""
        names = self._fields
        if type(value) is not tuple and type(value) is not list:
            if isinstance(value, dict):
                for name in value:
                    if name not in names:
                        raise InvalidArgumentError(f"{self.plain.__name__} has no field {name!r}")
                return map(value.get, names)
            if isinstance(value, np.ndarray):
                value = value.tolist()
            elif isinstance(value, self.plain) and not self._is_tuple:
                return [getattr(value, name) for name in names]
            if isinstance(value, (str, bytes)) or not hasattr(value, "__getitem__"):
                raise InvalidArgumentError(f"{value!r} is no {self.plain.__name__}")
        if self._is_one_list:
            return [value]
        left_out = len(names) - len(value)
        if left_out == 0:
            return value  # type: ignore[no-any-return]
        if left_out < 0 or self._is_tuple:
            spelling = f"a {self.plain.__name__} is ({', '.join(names)})"
            raise InvalidArgumentError(f"{spelling}, not {value!r}")
        return (*value, *self._nones[:left_out])

    def _lacking(self, fields: dict[str, Any]) -> NoReturn:
        missing = ", ".join(name for name in self._fields if name not in fields)
        raise InvalidArgumentError(f"a {self.plain.__name__} needs {missing}")

    def to_wire(self, value: Any) -> Any:
        """Takes the plain class, a dict of its fields, or a sequence of them in order."""
        return self._build(self._to_dict(value))

    def _build(self, fields: dict[str, Any]) -> Any:
        try:
            return self.wire(**fields)
        except _BAD_VALUE:
            # protobuf's own errors do not name the field, so try each alone.
            for name, given in fields.items():
                try:
                    if inner := self._fields[name].message_type:
                        for each in given if isinstance(given, list) else [given]:
                            codec_of(inner)._build(each)
                    else:
                        self.wire(**{name: given})
                except _BAD_VALUE as error:
                    raise InvalidArgumentError(f"{name}: {error}") from None
            raise

    def bytes_header(self, name: str, length: int) -> bytes:
        """What goes before the content of a bytes field. protobuf would copy it thrice."""
        number = self._fields[name].number
        return _varint(number << 3 | _LENGTH_DELIMITED) + _varint(length)


@functools.cache
def codec_of(descriptor: Descriptor) -> Codec:
    return Codec(descriptor)
