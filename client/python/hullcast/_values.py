"""Checks of what callers give for fields. The generated module calls them."""

import decimal
import enum
import numbers
from collections.abc import Iterable, Mapping
from typing import Any, NoReturn

import numpy as np

from hullcast.errors import InvalidArgumentError as InvalidArgumentError

BAD = (TypeError, ValueError, OverflowError)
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


def elements(value: Any) -> Any:
    """The value of a repeated field. Text would give its letters, and a dict its keys."""
    if type(value) is not list and type(value) is not tuple and isinstance(value, _NO_LISTS):
        raise TypeError(f"{value!r} is no list")
    return value


def enum_number(members: type[enum.IntEnum], value: Any) -> int:
    if isinstance(value, str) and value.upper() in members.__members__:
        return members[value.upper()]
    if type(value) in (members, int) or isinstance(value, np.integer):
        return int(value)
    choices = ", ".join(member.name.lower() for member in members if member.value)
    raise ValueError(f"{value!r} is not one of {choices}")


def _names_of(value: Any) -> Any:
    """The fields of a named tuple or a NumPy record, or None."""
    return value.dtype.names if isinstance(value, np.void) else getattr(value, "_fields", None)


def in_order(value: Any, plain: Any, is_one_list: bool = False) -> Iterable[Any]:
    """A value for every field of the class `plain`, with None for each that was left out."""
    names = plain.__annotations__
    if type(value) is not tuple and type(value) is not list:
        if isinstance(value, np.ndarray):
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
        return (value,)
    left_out = len(names) - len(value)
    if left_out < 0 or (left_out and issubclass(plain, tuple)):
        raise InvalidArgumentError(f"a {plain.__name__} is ({', '.join(names)}), not {value!r}")
    return (*value, *(None,) * left_out) if left_out else value
