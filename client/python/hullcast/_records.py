"""NumPy arrays as the little-endian records of `packed`."""

import functools
import threading
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hullcast.errors import HullcastError, InvalidArgumentError

Records = NDArray[np.void]


def _cast(values: NDArray[Any], scalar: np.dtype[Any]) -> NDArray[Any]:
    if values.dtype == scalar:
        return np.ascontiguousarray(values)
    if values.dtype.kind not in "iuf":
        raise InvalidArgumentError(f"queries must be numbers, not {values.dtype}")
    # A float that overflows becomes infinite, which the server refuses by name.
    with np.errstate(over="ignore", invalid="ignore"):
        cast = np.ascontiguousarray(values, scalar)
    if scalar.kind != "f" and not np.array_equal(cast, values):
        raise InvalidArgumentError(f"the queries hold a value that is no {scalar}")
    return cast


def to_records(queries: ArrayLike, record: np.dtype[np.void]) -> Records:
    """Takes an array with the fields of `record`, or a row of numbers for each query.

    Makes no copy of an array that is already laid out as the wire has it.
    """
    # np.asarray() would drop the mask, and send what lies under it.
    if isinstance(queries, np.ma.MaskedArray) and b"\1" in np.ma.getmask(queries).tobytes():
        raise InvalidArgumentError("the queries hold a masked value")
    try:
        array = np.asarray(queries)
    except ValueError as error:
        raise InvalidArgumentError(f"queries must be rows of one length: {error}") from None
    names = record.names or ()
    if array.dtype.names:
        if array.ndim != 1 or set(array.dtype.names) != set(names):
            raise InvalidArgumentError(f"queries must be a list of records of {', '.join(names)}")
        if array.dtype == record:
            return np.ascontiguousarray(array)
        records = np.empty(len(array), record)
        for name in names:
            if array.dtype[name].shape != record[name].shape:
                raise InvalidArgumentError(f"{name} must have the shape {record[name].shape}")
            records[name] = _cast(array[name], record[name].base)
        return records

    if array.shape == (0,):
        return np.empty(0, record)
    scalar = record[0].base
    width = record.itemsize // scalar.itemsize
    # (n, 2, 4) has as many numbers as (n, 4, 2), and would be other curves.
    shapes = [(width,), *([record[0].shape] if len(names) == 1 else [])]
    if array.shape[1:] not in shapes:
        expected = " or ".join(f"(n, {', '.join(map(str, shape))})" for shape in shapes)
        raise InvalidArgumentError(f"queries must have the shape {expected}, not {array.shape}")
    return _cast(array, scalar).reshape(-1).view(record)


def shape_of(values: ArrayLike) -> tuple[int, ...]:
    """Empty if the rows are uneven, which to_records() reports."""
    try:
        return np.shape(values)
    except ValueError:
        return ()


def with_rows(records: Records, name: str, rows: ArrayLike) -> Records:
    """Appends to each record a field that holds its row of doubles."""
    shape = shape_of(rows)
    if len(shape) != 2 or shape[0] != len(records):
        raise InvalidArgumentError(f"{name} must have a row for each of {len(records)} queries")
    field = np.dtype([(name, "<f8", shape[1:])])
    joined = np.empty(len(records), [("query", records.dtype), *field.descr])
    joined["query"] = records
    if field.itemsize:
        joined[name] = to_records(rows, field)[name]
    return joined


@functools.cache
def sized(record: np.dtype[np.void], size: int) -> np.dtype[np.void]:
    """The fields that fit in `size` bytes: a record ends with the last that was asked for."""
    fields = (record.fields or {}).items()
    return np.dtype([(name, kind) for name, (kind, at, *_) in fields if at + kind.itemsize <= size])


class Collector:
    """Gathers `count` results into one array, from any threads and in any order."""

    def __init__(self, record: np.dtype[np.void], count: int) -> None:
        self._record, self._count = record, count
        self._lock = threading.Lock()
        self._results: Records | None = None

    def add(self, first: int, count: int, packed: bytes, record_size: int) -> None:
        with self._lock:
            if self._results is None:
                known = sized(self._record, record_size or self._record.itemsize)
                self._results = np.empty(self._count, known)
        size = self._results.itemsize
        # The array starts as garbage, so nothing in it may go unwritten.
        if len(packed) != count * record_size or (count and record_size < size):
            raise HullcastError(f"{count} queries got {len(packed)} bytes of results")
        if count:
            # A later server may append fields, which are skipped.
            received = np.frombuffer(packed, np.uint8).reshape(count, record_size)[:, :size]
            self._results[first : first + count].view(np.uint8).reshape(count, size)[:] = received

    def results(self) -> Records:
        assert self._results is not None
        return self._results
