"""The blocking client and the asyncio one, which have the same methods.

Each request travels on a stream of its own, through gRPC's unary interface. In
Python that is the quickest path, as it involves no second thread; and it lets
round robin spread even one array over all the replicas.
"""

import asyncio
import contextlib
import functools
import inspect
import itertools
import time
import types
from collections.abc import Callable, Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Generic, ParamSpec, Self, TypeVar, Unpack, overload

import grpc

from hullcast import _rpc, aim, check, maps, pictures, sweep, target_scan, trace
from hullcast._channels import Channels
from hullcast._connection import Connection, Options
from hullcast._retries import Retries
from hullcast._rpc import Job, Piece
from hullcast.errors import AbortedError, ResourceExhaustedError

P = ParamSpec("P")
T = TypeVar("T")

DEFAULT_SERVER = "127.0.0.1:50051"
_PIECES_IN_FLIGHT = 4


class _Method(Generic[P, T]):
    """Makes a method of either client from a function that plans a Job."""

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
    def __get__(self, client: "Client", owner: type) -> Callable[P, T]: ...
    @overload
    def __get__(
        self, client: "AsyncClient", owner: type
    ) -> Callable[P, Coroutine[Any, Any, T]]: ...

    def __get__(self, client: Any, owner: type) -> Callable[P, Any]:
        return self._plan if client is None else types.MethodType(self._method, client)


class _Methods:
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


class Client(_Methods):
    """Blocks until each answer is in. Threads may share one client.

    `server` is HOST:PORT. For replicas, give a name that resolves to all of them,
    or several IP addresses with commas between. A request whose connection breaks,
    or whose replica freezes, goes to another replica, or to the same one when it is back.
    All the answers of one call come from one version of a map.
    """

    def __init__(self, server: str = DEFAULT_SERVER, **options: Unpack[Options]) -> None:
        self._channels = Channels(Connection(server, options), grpc)

    def close(self) -> None:
        for channel in self._channels.take_all():
            channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _ask(self, piece: Piece) -> Any:
        request, retries = piece.write(), Retries(self._channels, piece.timeout_us)
        while True:
            channel = self._channels.acquire()
            try:
                return piece.read(channel.call(piece.path, request, retries.timeout()))
            except (grpc.RpcError, ResourceExhaustedError) as failure:
                pause = retries.pause_after(failure, channel)
            finally:
                for unused in self._channels.release(channel):
                    unused.close()
            time.sleep(pause)

    def _ask_all(self, pieces: Sequence[Piece]) -> list[Any]:
        failed: list[int] = []

        def ask_unless_failed(number: int, piece: Piece) -> Any:
            if failed and failed[0] < number:
                return None  # An earlier piece failed, and sending this would delay its error.
            try:
                return self._ask(piece)
            except Exception:
                failed.append(number)
                raise

        with ThreadPoolExecutor(_PIECES_IN_FLIGHT, "hullcast") as threads:
            return list(threads.map(ask_unless_failed, itertools.count(), pieces))

    def _run(self, job: Job[T]) -> T:
        if len(job.pieces) == 1:
            return job.combine([self._ask(job.pieces[0])])
        # If a map was reloaded part way, a second run sees only the new version.
        with contextlib.suppress(AbortedError):
            return job.finish(self._ask_all(job.pieces))
        return job.finish(self._ask_all(job.pieces))


class AsyncClient(_Methods):
    """Client for asyncio: every method is awaited. Make it inside the running loop."""

    def __init__(self, server: str = DEFAULT_SERVER, **options: Unpack[Options]) -> None:
        self._channels = Channels(Connection(server, options), grpc.aio)

    async def close(self) -> None:
        for channel in self._channels.take_all():
            await channel.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def _ask(self, piece: Piece) -> Any:
        request, retries = piece.write(), Retries(self._channels, piece.timeout_us)
        while True:
            channel = self._channels.acquire()
            try:
                return piece.read(await channel.call(piece.path, request, retries.timeout()))
            except (grpc.RpcError, ResourceExhaustedError) as failure:
                pause = retries.pause_after(failure, channel)
            finally:
                for unused in self._channels.release(channel):
                    await unused.close()
            await asyncio.sleep(pause)

    async def _ask_all(self, pieces: Sequence[Piece]) -> list[Any]:
        window = asyncio.Semaphore(_PIECES_IN_FLIGHT)

        async def ask_within_window(piece: Piece) -> Any:
            await window.acquire()
            answer = await self._ask(piece)
            window.release()  # Not after a failure, which ends the job.
            return answer

        tasks = [asyncio.create_task(ask_within_window(piece)) for piece in pieces]
        try:
            # In order, so that the error raised is that of the first bad query.
            return [await task for task in tasks]
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def _run(self, job: Job[T]) -> T:
        if len(job.pieces) == 1:
            return job.combine([await self._ask(job.pieces[0])])
        # As in Client._run().
        with contextlib.suppress(AbortedError):
            return job.finish(await self._ask_all(job.pieces))
        return job.finish(await self._ask_all(job.pieces))
