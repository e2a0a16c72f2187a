"""One exception for each way that a request can fail."""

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


class HullcastError(Exception):
    """A request got no results. The client stays usable."""

    code = grpc.StatusCode.UNKNOWN


class InvalidArgumentError(HullcastError, ValueError):
    """A query, a setting or an option is wrong. The message names it."""

    code = grpc.StatusCode.INVALID_ARGUMENT


class NotFoundError(HullcastError, LookupError):
    """The server has no such map."""

    code = grpc.StatusCode.NOT_FOUND


class FailedPreconditionError(HullcastError):
    """The map cannot answer this kind of query."""

    code = grpc.StatusCode.FAILED_PRECONDITION


class ResourceExhaustedError(HullcastError):
    """The request passes a limit, or the server stayed overloaded. The message says which."""

    code = grpc.StatusCode.RESOURCE_EXHAUSTED


class DeadlineExceededError(HullcastError, TimeoutError):
    """The request's `timeout_us` passed, or the client's `response_timeout`."""

    code = grpc.StatusCode.DEADLINE_EXCEEDED


class AbortedError(HullcastError):
    """The requests of one call were answered from different versions of a map."""

    code = grpc.StatusCode.ABORTED


class UnauthenticatedError(HullcastError):
    """The token is missing or wrong."""

    code = grpc.StatusCode.UNAUTHENTICATED


class UnavailableError(HullcastError, ConnectionError):
    """No replica could be reached within `reconnect_timeout`."""

    code = grpc.StatusCode.UNAVAILABLE


_CODES = {code.value[0]: code for code in grpc.StatusCode}
_CLASSES = {error.code: error for error in HullcastError.__subclasses__()}


def error_for(number: int, message: str) -> HullcastError:
    """The exception for a gRPC status code."""
    code = _CODES.get(number, grpc.StatusCode.UNKNOWN)
    error = _CLASSES.get(code, HullcastError)(message)
    error.code = code
    return error
