"""Writes hullcast/messages.py: a typed, plain class for each type in proto/.

protoc's own Python classes would tie users to one release of protobuf, and are
not plain values. So the module holds just the descriptors, for the wire, and:

  an enum                      an IntEnum, without the prefix of its values
  a message of common.proto    a named tuple
  any other message            a frozen dataclass
  a streamed request           also a TypedDict of the settings that its queries share
  a table of packed fields     a NumPy dtype: ArcRecord becomes ARC_RECORD

Each message also gets a function that writes it and one that reads it, with a statement
for each field. A loop over the fields takes three times as long.
"""

import re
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
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeAlias, TypedDict, TypeVar

import numpy as np
from numpy.typing import NDArray

from hullcast import _values

_Response = TypeVar("_Response")
_new_tuple = tuple.__new__
_REAL = frozenset((int, np.float32, np.float64))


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


def quick_check(field: FieldDescriptor) -> str:
    """A test that spares the usual values of a scalar field a call. Empty for other fields."""
    if field.message_type or field.enum_type or is_repeated(field):
        return ""
    check = f"type(_{field.name}) is {element_type(field)}"
    return f"({check} or type(_{field.name}) in _REAL)" if element_type(field) == "float" else check


def write_expression(field: FieldDescriptor) -> str:
    write = f"_values.scalar({element_type(field)}, {{}})"
    if field.message_type:
        write = f"_write_{element_type(field)}({{}})"
    elif field.enum_type:
        write = f"_values.enum_number({element_type(field)}, {{}})"
    if is_repeated(field):
        return f"[{write.format('x')} for x in _values.elements(_{field.name})]"
    slow = write.format(f"_{field.name}")
    return f"_{field.name} if {check} else {slow}" if (check := quick_check(field)) else slow


def writer(message: Descriptor) -> Iterator[str]:
    """Makes nested dicts, from which protobuf builds a whole request in one call."""
    name, variables = class_name(message), ", ".join(f"_{f.name}" for f in message.fields)
    yield f"def _write_{name}(given: Any) -> dict[str, Any]:"
    count = len(message.fields)
    other = "(type(given) is not tuple and type(given) is not list)"
    if is_list(message):
        whole = "(given," + " None," * (count - 1) + ")"
        yield f"    given = _values.in_order(given, {name}, True) if {other} else {whole}"
    else:
        yield f"    if {other} or len(given) {'!=' if is_whole(message) else '>'} {count}:"
        yield f"        given = _values.in_order(given, {name})"
        if not is_whole(message):
            yield f"    elif len(given) < {count}:"
            yield f"        given = (*given, *{(None,) * count}[len(given):])"
    yield f"    [{variables}] = given"
    if "packed_discs" in message.fields_by_name:
        yield "    _discs, _packed_discs = _values.pack_discs(_discs, _packed_discs)"
    if is_whole(message) and all(map(quick_check, message.fields)):
        yield f"    if {' and '.join(map(quick_check, message.fields))}:"
        yield f"        return {{{', '.join(f'{f.name!r}: _{f.name}' for f in message.fields)}}}"
    yield "    fields: dict[str, Any] = {}"
    for field in message.fields:
        yield f"    if _{field.name} is not None:"
        yield f"        try: fields[{field.name!r}] = {write_expression(field)}"
        yield f"        except _values.BAD as error: _values.blame({field.name!r}, error)"
        if is_whole(message):
            yield f"    else: raise _values.InvalidArgumentError('a {name} needs {field.name}')"
    yield "    return fields\n\n"


def read_expression(field: FieldDescriptor) -> str:
    read = "{}"
    if field.message_type:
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
        self.lines += [*writer(message), *reader(message)]
        if sent:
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
    module.lines.append(f"__all__ = {sorted(module.names)!r}")
    module.lines.append(f"DESCRIPTORS = {files.SerializeToString()!r}\n")
    return "\n".join(module.lines)


if __name__ == "__main__":
    (HERE / "hullcast/messages.py").write_text(generate(), encoding="utf-8")
