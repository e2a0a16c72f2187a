"""Writes hullcast/messages.py: a typed, plain class for each type in proto/.

protoc's own Python classes would tie users to one release of protobuf, and are
not plain values. So the module holds just the descriptors, for the wire, and:

  an enum                      an IntEnum, without the prefix of its values
  a message of common.proto    a named tuple
  any other message            a frozen dataclass
  a streamed request           also a TypedDict of the settings that its queries share
  a table of packed fields     a NumPy dtype: ArcRecord becomes ARC_RECORD

Each message also gets a function that writes it and one that reads it, with a statement
for each field. A loop over the fields takes three times as long. Writers make the wire's
bytes themselves, which is twice as fast as filling protobuf's messages. SCHEMA describes
the same messages to the compiled codec.
"""

import re
import struct
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool
from google.protobuf.descriptor import Descriptor, EnumDescriptor, FieldDescriptor
from grpc_tools import protoc

HERE = Path(__file__).resolve().parent
PROTO = HERE.parents[1] / "proto"
PACKAGE = "hullcast.v1"

PREAMBLE = '''"""Generated from proto/ by generate_messages.py. Do not edit."""

from __future__ import annotations

import enum
import struct
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeAlias, TypedDict, TypeVar

import numpy as np
from numpy.typing import NDArray

from hullcast import _values

_Response = TypeVar("_Response")
_new_tuple = tuple.__new__
_type = type  # A field has this name.
_REAL, _SMALL, _varint = _values.REAL, _values.SMALL_VARINTS, _values.varint


class Request(Generic[_Response]):
    """The base of every request, which names the type of its response."""

    __slots__ = ()


class _Answer(enum.IntEnum):
    """Has no truth value: as numbers, both "clear" and "blocked" would be true."""

    def __bool__(self) -> bool:
        raise TypeError(f"compare {self!r} with a member of {type(self).__name__}")
'''

# How the names end of the enums that say what a query found.
ANSWERS = ("Outcome", "Verdict", "Visibility")

SCALARS = {
    FieldDescriptor.CPPTYPE_BOOL: "bool",
    FieldDescriptor.CPPTYPE_DOUBLE: "float",
    FieldDescriptor.CPPTYPE_FLOAT: "float",
    FieldDescriptor.CPPTYPE_STRING: "str",
}

# The range of each type of whole number that a request holds.
RANGES = {
    FieldDescriptor.TYPE_INT32: (-(2**31), 2**31),
    FieldDescriptor.TYPE_UINT32: (0, 2**32),
    FieldDescriptor.TYPE_UINT64: (0, 2**64),
}
# The wire type and the format in `struct` of each type of real number.
REALS = {FieldDescriptor.TYPE_FLOAT: (5, "f"), FieldDescriptor.TYPE_DOUBLE: (1, "d")}

# The tables of packed records, as proto/records.cmake reads and checks them.
TABLE_LINE = re.compile(r"// (\w+), \d+ bytes:|//  +\d+ +(\w+)(\S*) +([\w.]+)")
NUMPY_TYPES = {"uint32": "<u4", "int32": "<i4", "uint64": "<u8", "float": "<f4", "double": "<f8"}


def packed_records(proto: str) -> dict[str, list[Any]]:
    """Maps the name of each table to its fields, as np.dtype() takes them."""
    tables: dict[str, list[Any]] = {}
    for heading, kind, lengths, field in TABLE_LINE.findall(proto):
        if heading:
            fields = tables[heading] = []
        elif field == "...":
            fields += tables[kind]
        else:
            shape = tuple(map(int, re.findall(r"\d+", lengths)))
            fields.append((field, NUMPY_TYPES.get(kind) or tables[kind], shape))
    return tables


def compile_protos() -> descriptor_pb2.FileDescriptorSet:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "descriptors.pb")
        flags = [f"-I{PROTO}", f"-o{output}", "--include_imports", "--include_source_info"]
        if protoc.main(["protoc", *flags, "hullcast/v1/collision_service.proto"]) != 0:
            raise SystemExit("the protos do not compile")
        return descriptor_pb2.FileDescriptorSet.FromString(output.read_bytes())


def comments_of(files: descriptor_pb2.FileDescriptorSet) -> dict[str, str]:
    """Maps the full name of each commented thing to its comment."""
    comments = {}
    for file in files.file:
        for location in file.source_code_info.location:
            if not location.leading_comments or len(location.path) % 2:
                continue
            # A path is pairs of a field's number and an index into that field.
            name, part = file.package, file
            for number, index in zip(location.path[::2], location.path[1::2], strict=True):
                part = getattr(part, part.DESCRIPTOR.fields_by_number[number].name)[index]
                name += "." + getattr(part, "name", "")
            comments[name] = location.leading_comments.replace("\n ", "\n").strip()
    return comments


def reachable(messages: Iterable[Descriptor]) -> Iterator[Descriptor]:
    for message in messages:
        yield message
        yield from reachable(f.message_type for f in message.fields if f.message_type)


def class_name(described: Descriptor | EnumDescriptor) -> str:
    return str(described.full_name).removeprefix(PACKAGE).replace(".", "")


def is_tuple(message: Descriptor) -> bool:
    return str(message.file.name).endswith("/common.proto")


def is_whole(message: Descriptor) -> bool:
    """Whether every field must be given. A short vector or range is not filled up with zeros."""
    return is_tuple(message) or message.name == "HeightRange"


def is_list(message: Descriptor) -> bool:
    """Whether a sequence is the first field. A Curve was only that before it had headings."""
    return message.name == "Curve" or [is_repeated(f) for f in message.fields] == [True]


def is_repeated(field: FieldDescriptor) -> bool:
    # Releases of protobuf share no direct way to ask.
    return isinstance(field.default_value, list)


def element_type(field: FieldDescriptor) -> str:
    if described := field.message_type or field.enum_type:
        return class_name(described)
    return "bytes" if field.type == field.TYPE_BYTES else SCALARS.get(field.cpp_type, "int")


def accepted_type(field: FieldDescriptor) -> str:
    """What a caller may give for the field. None leaves it out."""
    name = element_type(field)
    if field.message_type:
        name += "Like"
    elif field.enum_type:
        name += " | str"
    return f"Iterable[{name}] | None" if is_repeated(field) else f"{name} | None"


def returned_type(field: FieldDescriptor) -> str:
    name = element_type(field)
    if is_repeated(field):
        return f"tuple[{name}, ...]"
    return f"{name} | None" if field.has_presence else name


def tag_of(field: FieldDescriptor) -> bytes:
    """A repeated number is packed, so it is delimited by its length as a message is."""
    if is_repeated(field) or field.message_type or element_type(field) in ("str", "bytes"):
        wire_type = 2
    else:
        wire_type = REALS[field.type][0] if field.type in REALS else 0
    low, high = (field.number << 3 | wire_type) % 128, field.number >> 4
    assert high < 128
    return bytes([low | 128, high] if high else [low])


def vector_format(message: Descriptor | None) -> str:
    """The `struct` format of a message that is only real numbers, all required, else empty."""
    if message and is_tuple(message) and all(f.type in REALS for f in message.fields):
        return "<" + "".join("B" + REALS[f.type][1] for f in message.fields)
    return ""


def value_bytes(field: FieldDescriptor, x: str) -> str:
    """An expression for the bytes of the value `x`, with neither tag nor length."""
    kind = element_type(field)
    if field.message_type:
        return f"_write_{kind}({x})"
    if field.enum_type:
        return f"_varint(_numbers_{kind}[{x}] if _type({x}) is str and {x} in _numbers_{kind} " + (
            f"else _values.enum_number({kind}, {x}))"
        )
    if field.type in REALS:
        return f"_values.{'single' if field.type == field.TYPE_FLOAT else 'double'}({x})"
    if kind == "int":
        slow = f"_varint(_values.whole({x}, {', '.join(map(str, RANGES[field.type]))}))"
        return f"(_SMALL[{x}] if _type({x}) is int and 0 <= {x} < 128 else {slow})"
    checked = f"({x} if _type({x}) is {kind} else _values.scalar({kind}, {x}))"
    return {"bool": f"_SMALL[{checked}]", "str": f"{checked}.encode()", "bytes": checked}[kind]


def field_bytes(field: FieldDescriptor) -> str:
    """An expression for the bytes of a field, whose value is in the variable of its name."""
    tag, name = tag_of(field), field.name

    def delimited(content: str) -> str:
        if vector := vector_format(field.message_type):
            return f"{tag + bytes([struct.calcsize(vector)])!r} + {content}"
        length = "(_SMALL[_n] if (_n := len(_b := {})) < 128 else _varint(_n))"
        return f"{tag!r} + {length.format(content)} + _b"

    if is_repeated(field):
        each, loop = value_bytes(field, "_x"), f"for _x in _values.elements({name})"
        if field.message_type:
            return f"b''.join([{delimited(each)} {loop}])"
        assert element_type(field) not in ("str", "bytes")
        return delimited(f"b''.join([{each} {loop}])")
    value = value_bytes(field, name)
    return delimited(value) if tag[0] % 8 == 2 else f"{tag!r} + {value}"


def writer(message: Descriptor) -> Iterator[str]:
    """_write_X() finds the fields of any form of an X, and _join_X() makes their bytes."""
    name, names = class_name(message), [f.name for f in message.fields]
    yield f"def _write_{name}(given: Any) -> bytes:"
    yield "    kind = type(given)"
    sequence = "(kind is tuple or kind is list)"
    if vector := vector_format(message):
        tagged = ", ".join(f"{tag_of(f)[0]}, {f.name}" for f in message.fields)
        yield f"    if ({sequence} or kind is {name}) and len(given) == {len(names)}:"
        yield f"        {', '.join(names)} = given"
        yield f"        if {' and '.join(f'type({each}) in _REAL' for each in names)}:"
        yield f"            try: return _pack_{name}({tagged})"
        yield "            except (OverflowError, struct.error): pass"
        yield f"    elif kind is np.ndarray and given.shape == ({len(names)},) and " + (
            f"given.dtype.kind in 'fi': return _write_{name}(given.tolist())"
        )
    elif is_list(message):
        yield f"    if {sequence}: return _join_{name}(given)"
    else:
        fits = f"len(given) {'==' if is_whole(message) else '<='} {len(names)}"
        yield f"    if {sequence} and {fits}: return _join_{name}(*given)"
    yield f"    if kind is dict and _names_{name}.issuperset(given): return _join_{name}(**given)"
    yield f"    if kind is {name}: return _join_{name}({', '.join(f'given.{n}' for n in names)})"
    yield f"    return _join_{name}(*_values.in_order(given, {name}, {is_list(message)}))\n\n"

    yield f"def _join_{name}({', '.join(f'{each}: Any = None' for each in names)}) -> bytes:"
    if "packed_discs" in names:
        yield "    discs, packed_discs = _values.pack_discs(discs, packed_discs)"
    yield "    _out = b''"
    for field in message.fields:
        yield f"    if {field.name} is not None:"
        yield f"        try: _out += {field_bytes(field)}"
        yield f"        except _values.BAD as _error: _values.blame({field.name!r}, _error)"
        if is_whole(message):
            yield f"    else: raise _values.InvalidArgumentError('a {name} needs {field.name}')"
    yield "    return _out\n\n"
    yield f"_names_{name} = frozenset({names})"
    if vector:
        yield f"_pack_{name} = struct.Struct({vector!r}).pack"


def schema_entry(message: Descriptor) -> str:
    """A row of SCHEMA, as binding/schema.cc reads it."""

    def describe(field: FieldDescriptor) -> str:
        kind = element_type(field)
        inner = kind if field.message_type else "None"
        if field.enum_type:
            inner = f"({kind}, _numbers_{kind}, _known_{kind})"
        if is_repeated(field) or field.has_presence:
            absent = "()" if is_repeated(field) else "None"
        else:
            absent = f"{kind}(0)" if field.enum_type else f"{kind}()"
        plain = field.name, field.number, field.type, is_repeated(field)
        return f"({', '.join(map(repr, plain))}, {absent}, {inner}),"

    fields = " ".join(map(describe, message.fields))
    return f"    ({class_name(message)}, {is_whole(message)}, {is_list(message)}, ({fields})),"


def read_expression(field: FieldDescriptor) -> str:
    read = "{}"
    if field.message_type and vector_format(field.message_type):
        # Vectors are so many that a call for each counts.
        first, *others = (f.name for f in field.message_type.fields)
        parts = ", ".join([f"(v := {{}}).{first}", *(f"v.{name}" for name in others)])
        read = f"_new_tuple({element_type(field)}, ({parts}))"
    elif field.message_type:
        read = f"_read_{element_type(field)}({{}})"
    elif field.enum_type:  # A later server may know more values.
        read = f"_known_{element_type(field)}.get(number := {{}}, number)"
    if is_repeated(field):  # Slicing protobuf's list is quicker than iterating over it.
        return f"tuple([{read.format('x')} for x in xs[:]]) if (xs := given.{field.name}) else ()"
    value = read.format(f"given.{field.name}")
    return f"{value} if given.HasField({field.name!r}) else None" if field.has_presence else value


def reader(message: Descriptor) -> Iterator[str]:
    name, values = class_name(message), {f.name: read_expression(f) for f in message.fields}
    yield f"def _read_{name}(given: Any) -> Any:"
    if is_tuple(message):
        yield f"    return _new_tuple({name}, ({', '.join(values.values())},))\n\n"
        return
    # A frozen class is slow to fill, so a twin that is not frozen stands in until the end.
    yield f"    plain = _Draft{name}()"
    yield from (f"    plain.{field} = {value}" for field, value in values.items())
    yield f"    plain.__class__ = {name}\n    return plain\n\n"
    yield f"_Draft{name} = type('Draft', {name}.__bases__, {{'__slots__': {tuple(values)}}})"


class Module:
    """The text of the generated module."""

    def __init__(self, comments: dict[str, str]) -> None:
        self.lines = [PREAMBLE]
        self.names = ["Request"]
        self._comments = comments

    def _docstring(self, full_name: str) -> None:
        if comment := self._comments.get(full_name):
            self.lines.append(f"    {comment!r}")

    def _class(self, name: str, base: str, full_name: str, members: dict[str, str]) -> None:
        """`members` maps each name to the rest of its line."""
        self.names.append(name)
        self.lines.append(f"class {name}({base}):")
        self._docstring(full_name)
        for member, line in members.items():
            self.lines.append(f"    {line}")
            self._docstring(f"{full_name}.{member}")
        self.lines.append("\n" if members else "    pass\n\n")

    def add_enum(self, enum: EnumDescriptor) -> None:
        prefix = enum.values[0].name.removesuffix("UNSPECIFIED")
        members = {v.name: f"{v.name.removeprefix(prefix)} = {v.number}" for v in enum.values}
        base = "_Answer" if enum.name.endswith(ANSWERS) else "enum.IntEnum"
        self._class(name := class_name(enum), base, enum.full_name, members)
        self.lines.append(f"_known_{name} = {{int(member): member for member in {name}}}")
        numbers = {v.name.removeprefix(prefix): v.number for v in enum.values}
        numbers |= {text.lower(): number for text, number in numbers.items()}
        self.lines.append(f"_numbers_{name} = {numbers}")

    def add_message(self, message: Descriptor, *, sent: bool, base: str) -> None:
        name, fields = class_name(message), message.fields
        if is_tuple(message):
            base = "NamedTuple"
            members = {f.name: f"{f.name}: {element_type(f)}" for f in fields}
        elif sent:
            members = {f.name: f"{f.name}: {accepted_type(f)} = None" for f in fields}
        else:
            members = {f.name: f"{f.name}: {returned_type(f)}" for f in fields}
        if not is_tuple(message):
            self.lines.append("@dataclass(frozen=True, slots=True)")
        self._class(name, base, message.full_name, members)
        self.lines += reader(message)
        if sent:
            self.lines += writer(message)
            others = "Sequence[Any] | NDArray[Any] | dict[str, Any]"
            self.lines.append(f"{name}Like: TypeAlias = {name} | {others}\n\n")

    def add_settings(self, request: Descriptor, queries: str) -> None:
        own = ("id", "packed", "packed_views", "packed_headings", queries)
        shared = (f for f in request.fields if f.name not in own)
        members = {f.name: f"{f.name}: {accepted_type(f)}" for f in shared}
        name = class_name(request).removesuffix("Request") + "Settings"
        self._class(name, "TypedDict, total=False", request.full_name, members)

    def add_record(self, table: str, fields: list[Any]) -> None:
        self.names.append(name := re.sub(r"\B(?=[A-Z])", "_", table).upper())
        self.lines.append(f"{name}: np.dtype[np.void] = np.dtype({fields!r})")


def generate() -> str:
    files = compile_protos()
    module = Module(comments_of(files))
    pool = descriptor_pool.DescriptorPool()
    for file in files.file:
        file.ClearField("source_code_info")
        pool.Add(file)

    methods = pool.FindServiceByName(f"{PACKAGE}.CollisionService").methods
    responses = {method.input_type: method.output_type for method in methods}
    sent = set(reachable(responses))
    messages = sorted({*sent, *reachable(responses.values())}, key=class_name)
    enums = {f.enum_type for message in messages for f in message.fields if f.enum_type}
    for file in files.file:
        enums.update(pool.FindFileByName(file.name).enum_types_by_name.values())

    for enum in sorted(enums, key=class_name):
        module.add_enum(enum)
    for message in messages:
        response = responses.get(message)
        base = f'Request["{class_name(response)}"]' if response else ""
        module.add_message(message, sent=message in sent, base=base)
        if response and "packed" in message.fields_by_name:
            # A request's first list is its queries.
            queries = next((f.name for f in message.fields if is_repeated(f)), "")
            module.add_settings(message, queries)
    protos = "".join(path.read_text("utf-8") for path in sorted(PROTO.glob("hullcast/v1/*.proto")))
    for table, fields in packed_records(protos).items():
        if table.endswith("Record"):
            module.add_record(table, fields)
    module.lines += ["SCHEMA: tuple[Any, ...] = (", *map(schema_entry, messages), ")"]
    module.lines.append(f"__all__ = {sorted(module.names)!r}")
    module.lines.append(f"DESCRIPTORS = {files.SerializeToString()!r}\n")
    return "\n".join(module.lines)


if __name__ == "__main__":
    (HERE / "hullcast/messages.py").write_text(generate(), encoding="utf-8")
