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


@functools.lru_cache(64)
def _rows_of(record: np.dtype[np.void]) -> tuple[np.dtype[Any], list[tuple[int, ...]]]:
    """The type of a record's numbers, and the shapes that a row of them may have."""
    scalar = record[0].base
    width = record.itemsize // scalar.itemsize
    # (n, 2, 4) has as many numbers as (n, 4, 2), and would be other curves.
    return scalar, [(width,), *([record[0].shape] if len(record.names or ()) == 1 else [])]


def to_records(queries: ArrayLike, record: np.dtype[np.void]) -> Records:
    """Takes an array with the fields of `record`, or a row of numbers for each query.

    Makes no copy of an array that is already laid out as the wire has it.
    """
    if type(queries) is np.ndarray and queries.flags.c_contiguous:
        scalar, shapes = _rows_of(record)
        if queries.dtype == scalar and queries.shape[1:] in shapes:
            return np.frombuffer(queries, record)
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
    scalar, shapes = _rows_of(record)
    if array.shape[1:] not in shapes:
        expected = " or ".join(f"(n, {', '.join(map(str, shape))})" for shape in shapes)
        raise InvalidArgumentError(f"queries must have the shape {expected}, not {array.shape}")
    return _cast(array, scalar).reshape(-1).view(record)


def shape_of(values: ArrayLike) -> tuple[int, ...]:
    """Empty if the rows are uneven, which to_records() reports."""
    try:
        return values.shape if type(values) is np.ndarray else np.shape(values)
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

    def add(self, first: int, count: int, packed: bytes | memoryview, record_size: int) -> None:
        """Keeps a memoryview that holds all the results, instead of copying it."""
        known = sized(self._record, record_size or self._record.itemsize)
        if self._count == count and known.itemsize == record_size and type(packed) is memoryview:
            self._results = np.frombuffer(packed, known, count)
            return
        with self._lock:
            if self._results is None:
                self._results = np.empty(self._count, known)
        size = self._results.itemsize
        # The array starts as garbage, so nothing in it may go unwritten.
        if len(packed) != count * record_size or (count and record_size < size):
            raise HullcastError(f"{count} queries got {len(packed)} bytes of results")
        if count:
            part = self._results[first : first + count].view(np.uint8)
            if size == record_size:
                # NumPy would release the GIL, and then wait for it behind any busy thread.
                part.data[:] = packed
            else:  # A later server appended fields, which are skipped.
                received = np.frombuffer(packed, np.uint8).reshape(count, record_size)
                part.reshape(count, size)[:] = received[:, :size]

    def results(self) -> Records:
        assert self._results is not None
        return self._results
