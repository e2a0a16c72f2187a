"""Checks what callers give for fields, and encodes numbers. The generated module calls it."""

import decimal
import enum
import math
import numbers
import struct
from collections.abc import Iterable, Mapping
from typing import Any, NoReturn

import numpy as np

from hullcast.errors import InvalidArgumentError as InvalidArgumentError

BAD = (TypeError, ValueError, OverflowError)
REAL = frozenset((float, int, np.float32, np.float64))
SMALL_VARINTS = tuple(bytes([number]) for number in range(128))
_SINGLE, _DOUBLE = struct.Struct("<f").pack, struct.Struct("<d").pack
_NO_LISTS = (str, bytes, bytearray, Mapping)
_ACCEPTED: dict[type, tuple[type, ...]] = {
    float: (numbers.Real, decimal.Decimal),
    int: (numbers.Integral,),
    bool: (np.bool_,),
}


def blame(field: str, error: Exception) -> NoReturn:
    raise InvalidArgumentError(f"{field}: {error}") from None


def scalar(kind: type, value: Any) -> Any:
    """Stricter than protobuf, which takes True for 1.0, 2 for True and 1+1j for 1.0."""
    fits = isinstance(value, (kind, *_ACCEPTED.get(kind, ()))) and not isinstance(value, bool)
    if fits or (kind is bool and isinstance(value, numbers.Integral) and int(value) in (0, 1)):
        return value if kind is str else kind(value)
    raise TypeError(f"{value!r} is no {kind.__name__}")


def whole(value: Any, low: int, high: int) -> int:
    number: int = value if type(value) is int else scalar(int, value)
    if not low <= number < high:
        raise ValueError(f"{number} is not from {low} to {high - 1}")
    return number


def varint(number: int) -> bytes:
    if 0 <= number < 128:
        return SMALL_VARINTS[number]
    number %= 2**64
    return bytes([number & 127 | 128]) + varint(number >> 7)


def single(value: Any) -> bytes:
    number = value if type(value) is float else _real(value)
    try:
        return _SINGLE(number)
    except OverflowError:  # The server refuses an infinity by name, where it is no valid value.
        return _SINGLE(math.copysign(math.inf, number))


def double(value: Any) -> bytes:
    return _DOUBLE(_real(value))


def _real(value: Any) -> float:
    return float(value if type(value) in REAL else scalar(float, value))


def elements(value: Any) -> Any:
    """The value of a repeated field. Text would give its letters, and a dict its keys."""
    if type(value) is not list and type(value) is not tuple and isinstance(value, _NO_LISTS):
        raise TypeError(f"{value!r} is no list")
    return value


def enum_number(members: type[enum.IntEnum], value: Any) -> int:
    if isinstance(value, str) and value.upper() in members.__members__:
        return members[value.upper()]
    if type(value) in (members, int) or isinstance(value, np.integer):
        return whole(int(value), -(2**31), 2**31)
    choices = ", ".join(member.name.lower() for member in members if member.value)
    raise ValueError(f"{value!r} is not one of {choices}")


def _disc_bytes(field: str, rows: Any) -> bytes:
    if rows.dtype.names == ("centre", "radius"):
        rows = np.ma.column_stack([rows["centre"], rows["radius"]])
    if rows.dtype.kind not in "iuf" or (rows.shape[1:] not in ((2,), (3,)) and rows.shape != (0,)):
        raise InvalidArgumentError(
            f"{field}: an array must hold numbers in the shape (n, 2) or (n, 3), "
            f"not {rows.dtype} in {rows.shape}"
        )
    if np.ma.is_masked(rows):
        raise InvalidArgumentError(f"{field}: the array holds a masked value")
    records = np.zeros((len(rows), 3), "<f8")
    records[:, : rows.shape[-1]] = rows
    return records.tobytes()


def pack_discs(discs: Any, packed: Any) -> tuple[Any, Any]:
    """Turns an array of rows (x, y) or (x, y, radius) into bytes, with no object for any row."""
    if isinstance(packed, np.ndarray):
        packed = _disc_bytes("packed_discs", packed)
    if isinstance(discs, np.ndarray) and isinstance(packed, bytes | None):
        return None, _disc_bytes("discs", discs) + (packed or b"")
    return discs, packed


def _names_of(value: Any) -> Any:
    """The fields of a named tuple or a NumPy record, or None."""
    if isinstance(value, (np.void, np.ma.mvoid)):
        return value.dtype.names
    return getattr(value, "_fields", None)


def in_order(value: Any, plain: Any, is_one_list: bool = False) -> Iterable[Any]:
    """A value for every field of the class `plain`, with None for each that was left out."""
    names = plain.__annotations__
    if type(value) is not tuple and type(value) is not list:
        if isinstance(value, np.ndarray) and not isinstance(value, np.ma.mvoid):
            # tolist() would drop the names of records' fields.
            if value.dtype.names:
                return in_order(list(value) if value.ndim else value[()], plain, is_one_list)
            value = value.tolist()
        elif isinstance(value, plain):
            return value if isinstance(value, tuple) else [getattr(value, name) for name in names]
        elif isinstance(value, (dict, Mapping)):
            for name in value:
                if name not in names:
                    raise InvalidArgumentError(f"{plain.__name__} has no field {name!r}")
            return map(value.get, names)
        elif (own := _names_of(value)) and all(name in names for name in own):
            # Its fields have our names, though perhaps in another order.
            return map(dict(zip(own, value, strict=True)).get, names)
        if type(value) is not list and (
            isinstance(value, _NO_LISTS) or not hasattr(value, "__getitem__")
        ):
            raise InvalidArgumentError(f"{value!r} is no {plain.__name__}")
    if is_one_list:
        return (value, *(None,) * (len(names) - 1))
    left_out = len(names) - len(value)
    if left_out < 0 or (left_out and issubclass(plain, tuple)):
        raise InvalidArgumentError(f"a {plain.__name__} is ({', '.join(names)}), not {value!r}")
    return (*value, *(None,) * left_out) if left_out else value
