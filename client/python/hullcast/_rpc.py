"""What to send for a call and how to read the answers, with no input or output.

An RPC's module turns arguments into a Job, and a client or an engine carries it out.
"""

import dataclasses
import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from hullcast import _values, _wire
from hullcast._records import Collector, Records, shape_of, to_records, with_rows
from hullcast.errors import AbortedError, InvalidArgumentError, ResourceExhaustedError, error_for
from hullcast.messages import Limit, Request

T = TypeVar("T")
Result = TypeVar("Result")
# A method's keywords: a dict of its own, which mypy knows only as one of the TypedDicts.
Settings = Any

# Bulk work goes in pieces, well within Limit, so that the client and the server
# work at the same time. A piece also fits the processor's cache.
_OBJECTS_PER_PIECE = 1024
_RECORDS_PER_PIECE = min(8192, Limit.QUERIES)
_REQUEST_BYTES = int(Limit.REQUEST_BYTES)


class _Method:
    def __init__(self, name: str) -> None:
        method = _wire.SERVICE.methods_by_name[name]
        self.name = name
        self.request = _wire.codec_of(method.input_type)
        self.response = _wire.codec_of(method.output_type)
        self.path = f"/{_wire.SERVICE.full_name}/{name}"
        self.can_fail = "error" in self.response.fields
        self.has_hash = "map_hash" in self.response.fields


_method = functools.cache(_Method)


@dataclasses.dataclass(slots=True)
class Piece:
    """One request of a call. It is serialised only when it is about to be sent."""

    method: _Method
    # The caller's request, or the settings that all the pieces share.
    settings: Any
    # The request is `encoded`, then `fields` once encoded, then `tail`: serialised messages
    # merge by concatenation. So pieces share the settings' bytes, and an array is not copied.
    fields: Any
    encoded: bytes = b""
    # How many of the caller's queries come before this piece's.
    first: int = 0
    # The tag and length of a bytes field, and the array that it holds.
    tail: tuple[bytes, Records] | None = None
    # What to keep of the response, if not all of it.
    convert: Callable[[Any], Any] | None = None
    response_hash: int = 0
    # `fields`, once encoded. They may hold a generator, which a second run would find empty.
    written: bytes | None = None

    @property
    def path(self) -> str:
        return self.method.path

    @property
    def timeout_us(self) -> int:
        if type(self.settings) is dict:
            return int(self.settings.get("timeout_us") or 0)
        return int(getattr(self.settings, "timeout_us", 0) or 0)

    @property
    def map_name(self) -> str:
        codec, request = self.method.request, self.settings
        if "map" not in codec.fields:
            # An Explain request wraps the request that it explains.
            ((name, field),) = codec.fields.items()
            codec, request = _wire.codec_of(field.message_type), getattr(request, name) or {}
        return str(codec.as_dict(request)["map"] or "").lower()

    def head(self) -> bytes:
        """All of the request but its array."""
        if self.written is None:
            self.written = self.method.request.write(self.fields)
        head = self.encoded + self.written
        size = len(head)
        if self.tail:
            head += self.tail[0]
            size = len(head) + self.tail[1].nbytes
        if size > _REQUEST_BYTES:
            raise ResourceExhaustedError(
                f"the request takes {size} bytes; the limit is {_REQUEST_BYTES}"
            )
        return head

    def write(self) -> bytes:
        return self.head() + self.tail[1].view(np.uint8).data if self.tail else self.head()

    def read(self, received: bytes) -> Any:
        return self.accept(self.method.response.read(received))

    def accept(self, response: Any) -> Any:
        """Raises the response's error, or returns what to keep of it."""
        if self.method.can_fail and (error := response.error):
            where = f" (counting from query {self.first})" if self.first else ""
            raise error_for(error.code, error.message + where)
        if self.method.has_hash:
            self.response_hash = response.map_hash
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


def call_many(requests: Iterable[Request[T]]) -> Job[list[T]]:
    """Sends whole requests, several at a time, and returns their responses in order."""
    requests = list(requests)
    for request in requests:
        if not isinstance(request, Request):
            raise InvalidArgumentError(f"a {type(request).__name__} is no request")
    methods = [_method(type(request).__name__.removesuffix("Request")) for request in requests]
    return Job(list(map(Piece, methods, requests, requests)), list)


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
        fields = self._method.request.wire.DESCRIPTOR.fields
        self._queries = next(field.name for field in fields if _wire.is_repeated(field))
        self._query_record = query_record
        self._result_record = result_record
        self._packed_tag = self._method.request.bytes_tag(packed_field)

    def one(self, query: object, settings: Settings) -> Job[Result]:
        piece = Piece(self._method, settings, {**settings, self._queries: [query]})
        return Job([piece], _only_result)

    def many(self, queries: Iterable[object], settings: Settings) -> Job[list[Result]]:
        listed = list(queries)
        parts = {
            first: {self._queries: listed[first : first + _OBJECTS_PER_PIECE]}
            for first in starts(len(listed), _OBJECTS_PER_PIECE)
        }
        return Job(self.pieces(parts, settings), _all_results)

    def pieces(self, parts: Mapping[int, dict[str, Any]], settings: Settings) -> list[Piece]:
        """A request for each part's fields, whose key is the number of its first query."""
        if len(parts) == 1:
            return [Piece(self._method, settings, settings | parts[0])]
        shared = self._method.request.write(settings)
        return [Piece(self._method, settings, part, shared, first) for first, part in parts.items()]

    def array(self, queries: ArrayLike, settings: Settings) -> Job[Records]:
        return self._packed(to_records(queries, self._query_record), settings)

    def curve_array(
        self, curves: ArrayLike, settings: Settings, headings: ArrayLike | None = None
    ) -> Job[Records]:
        """For an RPC whose record is a cubic unless `degree` is set. Their shape can set it."""
        if (degree := settings.get("degree")) is None:
            shape = shape_of(curves)
            degree = settings["degree"] = max(shape[1] - 1, 0) if len(shape) == 3 else 3
        else:
            self._method.request.write({"degree": degree})  # Raises unless it is a count.
        records = to_records(curves, _curve_record(self._query_record, int(degree)))
        if headings is not None:
            records = with_rows(records, "headings", headings)
            settings["packed_headings"] = records["headings"].shape[1]
        return self._packed(records, settings)

    def _packed(self, records: Records, settings: Settings) -> Job[Records]:
        _keep_freed_memory()
        collector = Collector(self._result_record, len(records))
        if len(records) <= _RECORDS_PER_PIECE:
            pieces = [Piece(self._method, settings, settings)]
        else:
            parts: dict[int, Any] = dict.fromkeys(starts(len(records), _RECORDS_PER_PIECE), ())
            pieces = self.pieces(parts, settings)
        for piece in pieces:
            part = records[piece.first : piece.first + _RECORDS_PER_PIECE]
            piece.tail = self._packed_tag + _values.varint(part.nbytes), part
            piece.convert = functools.partial(_collect, collector, piece.first, len(part))
        return Job(pieces, lambda _: collector.results())


def _only_result(responses: list[Any]) -> Any:
    return responses[0].results[0]


def _all_results(responses: list[Any]) -> list[Any]:
    results: list[Any] = []
    for response in responses:
        results += response.results
    return results


def _collect(collector: Collector, first: int, count: int, response: Any) -> None:
    collector.add(first, count, response.packed, response.record_size)


@functools.lru_cache(64)
def _curve_record(cubic: np.dtype[np.void], degree: int) -> np.dtype[np.void]:
    return np.dtype([("control_points", cubic[0].base, (degree + 1, cubic[0].shape[1]))])


@functools.cache
def _keep_freed_memory() -> None:
    """Stops glibc from returning each piece's buffers to the kernel, which halves the rate.

    It keeps twice the largest block yet freed: see M_MMAP_THRESHOLD in mallopt(3).
    """
    np.empty(16 << 20, np.uint8)


def starts(count: int, step: int) -> range:
    # With no queries one request still goes, so that bad settings are reported.
    return range(0, max(count, 1), step)
