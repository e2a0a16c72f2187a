"""The blocking client and the asyncio one, which have the same methods.

Each request travels on a stream of its own, through gRPC's unary interface. Unlike
grpcio's streams, that involves no second thread; and it lets round robin spread
even one array over all the replicas.
"""

import asyncio
import contextlib
import itertools
import time
from collections.abc import Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self, TypeVar, Unpack

import grpc

from hullcast._channel import open_blocking, open_for_asyncio
from hullcast._channels import Channels
from hullcast._connection import Connection, Options
from hullcast._methods import PIECES_IN_FLIGHT, Blocking, Methods
from hullcast._retries import Retries
from hullcast._rpc import Job, Piece
from hullcast.errors import AbortedError, ResourceExhaustedError

T = TypeVar("T")

DEFAULT_SERVER = "127.0.0.1:50051"


class Client(Blocking):
    """Blocks until each answer is in. Threads may share one client.

    `server` is HOST:PORT. For replicas, give a name that resolves to all of them,
    or several IP addresses with commas between. A request whose connection breaks,
    or whose replica freezes, goes to another replica, or to the same one when it is back.
    All the answers of one call come from one version of a map.
    """

    def __init__(self, server: str = DEFAULT_SERVER, **options: Unpack[Options]) -> None:
        self._channels = Channels(Connection(server, options), open_blocking)

    def close(self) -> None:
        for channel in self._channels.take_all():
            channel.close()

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

        with ThreadPoolExecutor(PIECES_IN_FLIGHT, "hullcast") as threads:
            return list(threads.map(ask_unless_failed, itertools.count(), pieces))


class AsyncClient(Methods):
    """Client for asyncio: every method is awaited. Make it inside the running loop."""

    def __init__(self, server: str = DEFAULT_SERVER, **options: Unpack[Options]) -> None:
        self._channels = Channels(Connection(server, options), open_for_asyncio)

    async def close(self) -> None:
        for channel in self._channels.take_all():
            await channel.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def _ask(self, piece: Piece, request: bytes) -> Any:
        retries = Retries(self._channels, piece.timeout_us)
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
        window = asyncio.Semaphore(PIECES_IN_FLIGHT)

        async def ask_within_window(piece: Piece) -> Any:
            await window.acquire()
            answer = await self._ask(piece, piece.write())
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

    def _run(self, job: Job[T]) -> Coroutine[Any, Any, T]:
        if len(job.pieces) == 1:
            # Encoded at once, so that the caller may change its arguments before it awaits.
            return self._run_one(job, job.pieces[0].write())
        return self._run_all(job)

    async def _run_one(self, job: Job[T], request: bytes) -> T:
        return job.combine([await self._ask(job.pieces[0], request)])

    async def _run_all(self, job: Job[T]) -> T:
        # As in Blocking._run().
        with contextlib.suppress(AbortedError):
            return job.finish(await self._ask_all(job.pieces))
        return job.finish(await self._ask_all(job.pieces))
