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
from hullcast._records import Collector, Records, shape_of, to_records, with_rows
from hullcast.errors import AbortedError, InvalidArgumentError, ResourceExhaustedError, error_for
from hullcast.messages import Limit, Request

T = TypeVar("T")
Result = TypeVar("Result")

# Bulk work goes in pieces, well within Limit, so that the client and the server
# work at the same time. A piece also fits the processor's cache.
_OBJECTS_PER_PIECE = 1024
_RECORDS_PER_PIECE = min(8192, Limit.QUERIES)
_REQUEST_BYTES = int(Limit.REQUEST_BYTES)


class _Method:
    def __init__(self, name: str) -> None:
        method = _wire.SERVICE.methods_by_name[name]
        self.request = _wire.codec_of(method.input_type)
        self.response = _wire.codec_of(method.output_type)
        self.path = f"/{_wire.SERVICE.full_name}/{name}"
        self.can_fail = "error" in method.output_type.fields_by_name


_method = functools.cache(_Method)


@dataclasses.dataclass(slots=True)
class Piece:
    """One request of a call. It is serialised only when it is about to be sent."""

    method: _Method
    # The request as a protobuf message, or the part of it that all the pieces share.
    settings: Any
    serialise: Callable[[], bytes]
    # How many of the caller's queries come before this piece's.
    first: int = 0
    # What to keep of the response, if not all of it.
    convert: Callable[[Any], Any] | None = None
    response_hash: int = 0

    @property
    def path(self) -> str:
        return self.method.path

    @property
    def timeout_us(self) -> int:
        return getattr(self.settings, "timeout_us", 0)

    @property
    def map_name(self) -> str:
        request = self.settings
        if not hasattr(request, "map"):
            # An Explain request wraps the request that it explains.
            request = next((inner for _, inner in request.ListFields()), None)
        return getattr(request, "map", "").lower()

    def write(self) -> bytes:
        request = self.serialise()
        if len(request) > _REQUEST_BYTES:
            raise ResourceExhaustedError(
                f"the request takes {len(request)} bytes; the limit is {_REQUEST_BYTES}"
            )
        return request

    def read(self, received: bytes) -> Any:
        response = self.method.response.wire.FromString(received)
        if self.method.can_fail and response.HasField("error"):
            where = f" (counting from query {self.first})" if self.first else ""
            raise error_for(response.error.code, response.error.message + where)
        self.response_hash = getattr(response, "map_hash", 0)
        return self.convert(response) if self.convert else response


@dataclasses.dataclass(slots=True)
class Job(Generic[T]):
    """Pieces that may be answered in any order, and how to combine their answers."""

    pieces: Sequence[Piece]
    combine: Callable[[list[Any]], T]

    def then(self, function: Callable[[T], Result]) -> "Job[Result]":
        return Job(self.pieces, lambda answers: function(self.combine(answers)))

    def finish(self, answers: list[Any]) -> T:
        """Combines the answers, unless they come from different versions of a map."""
        # A hash of 0 means that no map took part.
        answered = [(p.map_name, p.response_hash) for p in self.pieces if p.response_hash]
        # A request may leave out the name only if there is one map, which all then mean.
        one_map = not all(name for name, _ in answered)
        versions: dict[str, int] = {}
        for name, version in answered:
            if (other := versions.setdefault("" if one_map else name, version)) != version:
                which = f'the map "{name}"' if name else "the map"
                raise AbortedError(
                    f"{which} changed during the call, or differs between replicas: "
                    f"answers came from hashes {other:016x} and {version:016x}"
                )
        return self.combine(answers)


def _whole_piece(method: _Method, request: object) -> Piece:
    message = method.request.to_wire(request)
    return Piece(method, message, message.SerializeToString)


def call_many(requests: Iterable[Request[T]]) -> Job[list[T]]:
    """Sends whole requests, several at a time, and returns their responses in order."""
    requests = list(requests)
    for request in requests:
        if not isinstance(request, Request):
            raise InvalidArgumentError(f"a {type(request).__name__} is no request")
    methods = [_method(type(request).__name__.removesuffix("Request")) for request in requests]
    pieces = list(map(_whole_piece, methods, requests))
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
        self,
        name: str,
        query_record: np.dtype[np.void],
        result_record: np.dtype[np.void],
        packed_field: str = "packed",
    ) -> None:
        self._method = _method(name)
        request, response = self._method.request.wire, self._method.response.wire
        self._queries = next(f.name for f in request.DESCRIPTOR.fields if _wire.is_repeated(f))
        self._result = _wire.codec_of(response.DESCRIPTOR.fields_by_name["results"].message_type)
        self._query_record = query_record
        self._result_record = result_record
        self._packed_field = packed_field

    def _results(self, responses: list[Any]) -> list[Result]:
        to_plain = self._result.to_plain
        return [to_plain(result) for response in responses for result in response.results]

    def one(self, query: object, settings: Mapping[str, Any]) -> Job[Result]:
        piece = _whole_piece(self._method, {**settings, self._queries: [query]})
        return Job([piece], lambda responses: self._result.to_plain(responses[0].results[0]))

    def many(self, queries: Iterable[object], settings: Mapping[str, Any]) -> Job[list[Result]]:
        listed = list(queries)
        parts = {
            first: {self._queries: listed[first : first + _OBJECTS_PER_PIECE]}
            for first in starts(len(listed), _OBJECTS_PER_PIECE)
        }
        return self.in_parts(parts, settings).then(self._results)

    def in_parts(
        self, parts: Mapping[int, Mapping[str, Any]], settings: Mapping[str, Any]
    ) -> Job[list[Any]]:
        """A request for each part's fields, whose key is the number of its first query."""
        to_wire = self._method.request.to_wire
        common = to_wire(settings)
        # Serialised messages merge by concatenation, so pieces share the settings' bytes.
        shared = common.SerializeToString()

        def piece(first: int) -> Piece:
            part = parts[first]
            return Piece(
                self._method, common, lambda: shared + to_wire(part).SerializeToString(), first
            )

        return Job(list(map(piece, parts)), list)

    def array(self, queries: ArrayLike, settings: Mapping[str, Any]) -> Job[Records]:
        common = self._method.request.to_wire(settings)
        return self._packed(to_records(queries, self._query_record), common)

    def curve_array(
        self, curves: ArrayLike, settings: Mapping[str, Any], headings: ArrayLike | None = None
    ) -> Job[Records]:
        """For an RPC whose record is a cubic unless `degree` is set. Their shape can set it."""
        cubic = self._query_record[0]
        common = self._method.request.to_wire(settings)
        if not common.HasField("degree"):
            shape = shape_of(curves)
            common.degree = max(shape[1] - 1, 0) if len(shape) == 3 else 3
        record = np.dtype([("control_points", cubic.base, (common.degree + 1, cubic.shape[1]))])
        records = to_records(curves, record)
        if headings is not None:
            records = with_rows(records, "headings", headings)
            common.packed_headings = records["headings"].shape[1]
        return self._packed(records, common)

    def _packed(self, records: Records, common: Any) -> Job[Records]:
        shared = common.SerializeToString()
        _keep_freed_memory()
        collector = Collector(self._result_record, len(records))

        def piece(first: int) -> Piece:
            part = records[first : first + _RECORDS_PER_PIECE].view(np.uint8)
            count = len(part) // records.itemsize
            head = shared + self._method.request.bytes_header(self._packed_field, len(part))

            def collect(response: Any) -> None:
                collector.add(first, count, response.packed, response.record_size)

            return Piece(self._method, common, lambda: head + part.data, first, collect)

        pieces = list(map(piece, starts(len(records), _RECORDS_PER_PIECE)))
        return Job(pieces, lambda _: collector.results())


@functools.cache
def _keep_freed_memory() -> None:
    """Stops glibc from returning each piece's buffers to the kernel, which halves the rate.

    It keeps twice the largest block yet freed: see M_MMAP_THRESHOLD in mallopt(3).
    """
    np.empty(16 << 20, np.uint8)


def starts(count: int, step: int) -> range:
    # With no queries one request still goes, so that bad settings are reported.
    return range(0, max(count, 1), step)
