"""The blocking client and the asyncio one, which have the same methods.

Each request travels on a stream of its own, through gRPC's unary interface. In
Python that is the quickest path, as it involves no second thread; and it lets
round robin spread even one array over all the replicas.
"""

import asyncio
import functools
import inspect
import itertools
import time
import types
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Generic, ParamSpec, Self, TypeVar, Unpack, overload

import grpc

from hullcast import _rpc, aim, check, maps, pictures, target_scan, trace
from hullcast._connection import Connection, Options, Retries
from hullcast._rpc import Job, Piece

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

    maps = _Method(maps.maps)

    preset_box = _Method(trace.preset_box)
    trace_many = _Method(trace.trace_many)
    trace_array = _Method(trace.trace_array)
    trace = _Method(trace.trace)

    aim_many = _Method(aim.aim_many)
    aim_array = _Method(aim.aim_array)
    aim = _Method(aim.aim)

    scan = _Method(target_scan.scan)
    scan_many = _Method(target_scan.scan_many)
    scan_array = _Method(target_scan.scan_array)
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
    or several IP addresses with commas between. A request whose connection breaks
    goes to another replica, or to the same one when it is back.
    """

    def __init__(self, server: str = DEFAULT_SERVER, **options: Unpack[Options]) -> None:
        self._connection = to = Connection(server, options)
        channel = (
            grpc.secure_channel(to.target, to.credentials, to.arguments)
            if to.credentials
            else grpc.insecure_channel(to.target, to.arguments)
        )
        self._channel = channel
        self._stub: Callable[[str], Any] = functools.cache(channel.unary_unary)

    def close(self) -> None:
        self._channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _ask(self, piece: Piece) -> Any:
        to, stub, request = self._connection, self._stub(piece.path), piece.write()
        retries = Retries(to)
        while True:
            try:
                return piece.read(stub(request, timeout=to.response_timeout, metadata=to.metadata))
            except grpc.RpcError as failure:
                time.sleep(retries.pause_after(failure))

    def _run(self, job: Job[T]) -> T:
        if len(job.pieces) == 1:
            return job.combine([self._ask(job.pieces[0])])
        failed: list[int] = []

        def ask_in_turn(number: int, piece: Piece) -> Any:
            if failed and failed[0] < number:
                return None  # Nobody will read it, and the error would wait for it.
            try:
                return self._ask(piece)
            except Exception:
                failed.append(number)
                raise

        with ThreadPoolExecutor(_PIECES_IN_FLIGHT, "hullcast") as threads:
            return job.combine(list(threads.map(ask_in_turn, itertools.count(), job.pieces)))


class AsyncClient(_Methods):
    """Client for asyncio: every method is awaited. Make it inside the running loop."""

    def __init__(self, server: str = DEFAULT_SERVER, **options: Unpack[Options]) -> None:
        self._connection = to = Connection(server, options)
        channel = (
            grpc.aio.secure_channel(to.target, to.credentials, to.arguments)
            if to.credentials
            else grpc.aio.insecure_channel(to.target, to.arguments)
        )
        self._channel = channel
        self._stub: Callable[[str], Any] = functools.cache(channel.unary_unary)

    async def close(self) -> None:
        await self._channel.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def _ask(self, piece: Piece) -> Any:
        to, stub, request = self._connection, self._stub(piece.path), piece.write()
        retries = Retries(to)
        while True:
            try:
                sent = stub(request, timeout=to.response_timeout, metadata=to.metadata)
                return piece.read(await sent)
            except grpc.RpcError as failure:
                await asyncio.sleep(retries.pause_after(failure))

    async def _run(self, job: Job[T]) -> T:
        if len(job.pieces) == 1:
            return job.combine([await self._ask(job.pieces[0])])
        window = asyncio.Semaphore(_PIECES_IN_FLIGHT)

        async def ask_in_turn(piece: Piece) -> Any:
            await window.acquire()
            answer = await self._ask(piece)
            window.release()  # Not after a failure, which ends the job.
            return answer

        tasks = [asyncio.create_task(ask_in_turn(piece)) for piece in job.pieces]
        try:
            # In order, so that the error raised is that of the first bad query.
            return job.combine([await task for task in tasks])
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
