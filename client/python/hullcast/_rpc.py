"""What to send for a call and how to read the answers, with no input or output.

An RPC's module turns arguments into a Job, and either client carries it out.
"""

import dataclasses
import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from hullcast import _wire
from hullcast._records import Collector, Records, to_records
from hullcast.errors import InvalidArgumentError, ResourceExhaustedError, error_for
from hullcast.messages import Limit, Request

T = TypeVar("T")
Result = TypeVar("Result")

# Bulk work goes in pieces, well within Limit, so that the client and the server
# work at the same time. A piece also fits the processor's cache.
_OBJECTS_PER_PIECE = 1024
_RECORDS_PER_PIECE = min(8192, Limit.QUERIES)
_REQUEST_BYTES = int(Limit.REQUEST_BYTES)


@dataclasses.dataclass(slots=True)
class Piece:
    """One request. It is serialised only when its turn comes."""

    path: str
    write: Callable[[], bytes]
    read: Callable[[bytes], Any]


@dataclasses.dataclass(slots=True)
class Job(Generic[T]):
    """Pieces that may be answered in any order, and what makes a value of them."""

    pieces: Sequence[Piece]
    combine: Callable[[list[Any]], T]

    def then(self, function: Callable[[T], Result]) -> "Job[Result]":
        return Job(self.pieces, lambda answers: function(self.combine(answers)))


class _Method:
    def __init__(self, name: str) -> None:
        method = _wire.SERVICE.methods_by_name[name]
        self.request = _wire.codec_of(method.input_type)
        self.response = _wire.codec_of(method.output_type)
        self._path = f"/{_wire.SERVICE.full_name}/{name}"
        self._can_fail = "error" in method.output_type.fields_by_name

    def piece(self, serialise: Callable[[], bytes], first: int = 0) -> Piece:
        """`first` is how many of the caller's queries come before this piece's."""

        def write() -> bytes:
            request = serialise()
            if len(request) > _REQUEST_BYTES:
                raise ResourceExhaustedError(
                    f"the request takes {len(request)} bytes; the limit is {_REQUEST_BYTES}"
                )
            return request

        def read(received: bytes) -> Any:
            response = self.response.wire.FromString(received)
            if self._can_fail and response.HasField("error"):
                where = f" (counting from query {first})" if first else ""
                raise error_for(response.error.code, response.error.message + where)
            return response

        return Piece(self._path, write, read)


_method = functools.cache(_Method)


def call_many(requests: Iterable[Request[T]]) -> Job[list[T]]:
    """Sends whole requests, several at a time, and returns their responses in order."""
    requests = list(requests)
    for request in requests:
        if not isinstance(request, Request):
            raise InvalidArgumentError(f"a {type(request).__name__} is no request")
    methods = [_method(type(request).__name__.removesuffix("Request")) for request in requests]
    pieces = [
        method.piece(method.request.to_wire(request).SerializeToString)
        for method, request in zip(methods, requests, strict=True)
    ]
    return Job(
        pieces,
        lambda answers: [m.response.to_plain(a) for m, a in zip(methods, answers, strict=True)],
    )


def call(request: Request[T]) -> Job[T]:
    """Sends one whole request of any RPC, and returns its whole response."""
    return call_many([request]).then(lambda responses: responses[0])


class Rpc(Generic[Result]):
    """A streamed RPC, in its three forms: one query, a list, and an array."""

    def __init__(
        self, name: str, query_record: np.dtype[np.void], result_record: np.dtype[np.void]
    ) -> None:
        self._method = _method(name)
        request, response = self._method.request.wire, self._method.response.wire
        self._queries = next(f.name for f in request.DESCRIPTOR.fields if _wire.is_repeated(f))
        self._result = _wire.codec_of(response.DESCRIPTOR.fields_by_name["results"].message_type)
        self._query_record = query_record
        self._result_record = result_record

    def _serialise(self, settings: Mapping[str, Any]) -> bytes:
        # Serialised messages merge by concatenation, so pieces share the settings' bytes.
        return bytes(self._method.request.to_wire(settings).SerializeToString())

    def _results(self, responses: list[Any]) -> list[Result]:
        to_plain = self._result.to_plain
        return [to_plain(result) for response in responses for result in response.results]

    def one(self, query: object, settings: Mapping[str, Any]) -> Job[Result]:
        request = self._method.request.to_wire({**settings, self._queries: [query]})
        piece = self._method.piece(request.SerializeToString)
        return Job([piece], lambda responses: self._result.to_plain(responses[0].results[0]))

    def many(self, queries: Iterable[object], settings: Mapping[str, Any]) -> Job[list[Result]]:
        shared, listed = self._serialise(settings), list(queries)

        def piece(first: int) -> Piece:
            part = {self._queries: listed[first : first + _OBJECTS_PER_PIECE]}
            return self._method.piece(lambda: shared + self._serialise(part), first)

        return Job(list(map(piece, _starts(len(listed), _OBJECTS_PER_PIECE))), self._results)

    def array(self, queries: ArrayLike, settings: Mapping[str, Any]) -> Job[Records]:
        shared, records = self._serialise(settings), to_records(queries, self._query_record)
        _keep_freed_memory()
        collector = Collector(self._result_record, len(records))

        def piece(first: int) -> Piece:
            part = records[first : first + _RECORDS_PER_PIECE].view(np.uint8)
            count = len(part) // records.itemsize
            head = shared + self._method.request.bytes_header("packed", len(part))
            plain = self._method.piece(lambda: head + part.data, first)

            def read(received: bytes) -> None:
                response = plain.read(received)
                collector.add(first, count, response.packed, response.record_size)

            return Piece(plain.path, plain.write, read)

        pieces = list(map(piece, _starts(len(records), _RECORDS_PER_PIECE)))
        return Job(pieces, lambda _: collector.results())


@functools.cache
def _keep_freed_memory() -> None:
    """Stops glibc from returning each piece's buffers to the kernel, which halves the rate.

    It keeps twice the largest block yet freed: see M_MMAP_THRESHOLD in mallopt(3).
    """
    np.empty(16 << 20, np.uint8)


def _starts(count: int, step: int) -> range:
    # With no queries one request still goes, so that bad settings are reported.
    return range(0, max(count, 1), step)
