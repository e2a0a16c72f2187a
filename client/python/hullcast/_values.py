"""Checks of what callers give for fields. The generated module calls them."""

import enum
from collections.abc import Iterable
from typing import Any, NoReturn

import numpy as np

from hullcast.errors import InvalidArgumentError as InvalidArgumentError

BAD = (TypeError, ValueError, OverflowError)


def blame(field: str, error: Exception) -> NoReturn:
    raise InvalidArgumentError(f"{field}: {error}") from None


def enum_number(members: type[enum.IntEnum], value: Any) -> int:
    if isinstance(value, str) and value.upper() in members.__members__:
        return members[value.upper()]
    if type(value) in (members, int):
        return int(value)
    choices = ", ".join(member.name.lower() for member in members if member.value)
    raise ValueError(f"{value!r} is not one of {choices}")


def in_order(value: Any, plain: Any, is_one_list: bool = False) -> Iterable[Any]:
    """A value for every field of the class `plain`, with None for each that was left out."""
    names = plain.__match_args__
    if type(value) is not tuple and type(value) is not list:
        if isinstance(value, np.ndarray):
            value = value.tolist()
        elif isinstance(value, dict):
            for name in value:
                if name not in names:
                    raise InvalidArgumentError(f"{plain.__name__} has no field {name!r}")
            return map(value.get, names)
        elif isinstance(value, plain):
            return value if isinstance(value, tuple) else [getattr(value, name) for name in names]
        if type(value) is not list and (
            isinstance(value, (str, bytes)) or not hasattr(value, "__getitem__")
        ):
            raise InvalidArgumentError(f"{value!r} is no {plain.__name__}")
    if is_one_list:
        return (value,)
    left_out = len(names) - len(value)
    if left_out < 0 or (left_out and issubclass(plain, tuple)):
        raise InvalidArgumentError(f"a {plain.__name__} is ({', '.join(names)}), not {value!r}")
    return (*value, *(None,) * left_out) if left_out else value
