"""One exception for each way that a request can fail."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import grpc

__all__ = [
    "AbortedError",
    "DeadlineExceededError",
    "FailedPreconditionError",
    "HullcastError",
    "InvalidArgumentError",
    "NotFoundError",
    "ResourceExhaustedError",
    "UnauthenticatedError",
    "UnavailableError",
]


class _Code:
    """An error's gRPC status. It is looked up when read, so that an Engine never imports grpc."""

    def __get__(self, error: Any, kind: Any) -> "grpc.StatusCode":
        import grpc

        number = (kind if error is None else error)._number
        codes = {code.value[0]: code for code in grpc.StatusCode}
        return codes.get(number, grpc.StatusCode.UNKNOWN)


class HullcastError(Exception):
    """A request got no results. The client stays usable."""

    _number = 2
    code = _Code()


class InvalidArgumentError(HullcastError, ValueError):
    """A query, a setting or an option is wrong. The message names it."""

    _number = 3


class NotFoundError(HullcastError, LookupError):
    """The server has no such map."""

    _number = 5


class FailedPreconditionError(HullcastError):
    """The map cannot answer this kind of query."""

    _number = 9


class ResourceExhaustedError(HullcastError):
    """The request passes a limit, or the server stayed overloaded. The message says which."""

    _number = 8


class DeadlineExceededError(HullcastError, TimeoutError):
    """The request's `timeout_us` passed, or the client's `response_timeout`."""

    _number = 4


class AbortedError(HullcastError):
    """The requests of one call were answered from different versions of a map."""

    _number = 10


class UnauthenticatedError(HullcastError):
    """The token is missing or wrong."""

    _number = 16


class UnavailableError(HullcastError, ConnectionError):
    """No replica could be reached within `reconnect_timeout`."""

    _number = 14


_CLASSES = {error._number: error for error in HullcastError.__subclasses__()}


def error_for(number: int, message: str) -> HullcastError:
    """The exception for a gRPC status code."""
    error = _CLASSES.get(number, HullcastError)(message)
    error._number = number
    return error
