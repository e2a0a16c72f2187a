"""The methods that Client, AsyncClient and Engine share. Each plans a Job, which they run."""

import abc
import contextlib
import functools
import inspect
import types
from collections.abc import Callable, Coroutine, Sequence
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, Self, TypeVar, overload

from hullcast import _rpc, aim, check, maps, pictures, sweep, target_scan, trace
from hullcast._rpc import Job, Piece
from hullcast.errors import AbortedError

if TYPE_CHECKING:
    from hullcast.client import AsyncClient

P = ParamSpec("P")
T = TypeVar("T")

PIECES_IN_FLIGHT = 4


class _Method(Generic[P, T]):
    """Makes a method of a client or an engine from a function that plans a Job."""

    def __init__(self, plan: Callable[P, Job[T]]) -> None:
        @functools.wraps(plan)
        def method(client: Any, /, *args: P.args, **kwargs: P.kwargs) -> Any:
            return client._run(plan(*args, **kwargs))

        # So that help() shows the plan's parameters once the first is bound.
        signature = inspect.signature(plan)
        first = inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY)
        parameters = [first, *signature.parameters.values()]
        vars(method)["__signature__"] = signature.replace(parameters=parameters)
        self._plan, self._method = plan, method
        self.__doc__ = plan.__doc__

    @overload
    def __get__(self, client: None, owner: type) -> Callable[P, Job[T]]: ...
    @overload
    def __get__(self, client: "Blocking", owner: type) -> Callable[P, T]: ...
    @overload
    def __get__(
        self, client: "AsyncClient", owner: type
    ) -> Callable[P, Coroutine[Any, Any, T]]: ...

    def __get__(self, client: Any, owner: type) -> Callable[P, Any]:
        return self._plan if client is None else types.MethodType(self._method, client)


class Methods:
    call = _Method(_rpc.call)
    call_many = _Method(_rpc.call_many)

    nodes = _Method(maps.nodes)
    maps = _Method(maps.maps)

    preset_box = _Method(trace.preset_box)
    trace_many = _Method(trace.trace_many)
    trace_array = _Method(trace.trace_array)
    trace = _Method(trace.trace)

    aim_many = _Method(aim.aim_many)
    aim_array = _Method(aim.aim_array)
    aim = _Method(aim.aim)

    sweep_many = _Method(sweep.sweep_many)
    sweep_array = _Method(sweep.sweep_array)
    sweep = _Method(sweep.sweep)

    scan = _Method(target_scan.scan)
    scan_many = _Method(target_scan.scan_many)
    scan_array = _Method(target_scan.scan_array)
    view_array = _Method(target_scan.view_array)
    survey = _Method(target_scan.survey)
    battle = _Method(target_scan.battle)

    segments = _Method(check.segments)
    check_many = _Method(check.check_many)
    check_array = _Method(check.check_array)
    check = _Method(check.check)

    shapes = _Method(pictures.shapes)
    explain_check = _Method(pictures.explain_check)
    explain_scan = _Method(pictures.explain_scan)


class Blocking(Methods, abc.ABC):
    """What a Client and an Engine both are: each method returns once its answer is in."""

    @abc.abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @abc.abstractmethod
    def _ask(self, piece: Piece) -> Any: ...

    @abc.abstractmethod
    def _ask_all(self, pieces: Sequence[Piece]) -> list[Any]:
        """The answers in order, or the error of the first piece that has one."""

    def _run(self, job: Job[T]) -> T:
        if len(job.pieces) == 1:
            return job.combine([self._ask(job.pieces[0])])
        # If a map was reloaded part way, a second run sees only the new version.
        with contextlib.suppress(AbortedError):
            return job.finish(self._ask_all(job.pieces))
        return job.finish(self._ask_all(job.pieces))
