"""Steady, checked traffic of every kind, for tests that disturb a server."""

import dataclasses
import itertools
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc

import hullcast
from tests.support.server import PATIENCE, Server
from tests.support.workloads import views_request, workloads


def channel_to(address, credentials=None, host=None):
    """A connection of its own, which carries bytes. With TLS, the server must be `host`."""
    options = [
        ("grpc.enable_http_proxy", 0),
        ("grpc.use_local_subchannel_pool", 1),
        ("grpc.max_receive_message_length", -1),
    ]
    if credentials:
        return grpc.secure_channel(
            address, credentials, [*options, ("grpc.default_authority", host)]
        )
    return grpc.insecure_channel(address, options)


def on_the_wire(request):
    """The method's path, and the request's bytes."""
    (piece,) = hullcast.Client.call(request).pieces
    return piece.path, piece.write()


def megabytes(server, field="VmRSS"):
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(re.search(rf"{field}:\s*(\d+)", status)[1]) / 1000


def known_answers(count):
    """Maps each method's path to requests of several sizes, each with its response.

    The responses are those of a quiet server with one worker.
    """
    requests = [views_request(size, seed=1) for size in (1, count)]
    for workload in workloads(count, seed=1).values():
        requests += workload.first(3).requests(1) + workload.first(128).requests(64, False)
        requests += workload.requests(count)
    known = {}
    with Server("--workers=1") as reference, channel_to(reference.address) as channel:
        for number, request in enumerate(requests):
            path, question = on_the_wire(dataclasses.replace(request, id=number))
            answer = channel.unary_unary(path)(question, timeout=PATIENCE)
            hullcast.Client.call(request).pieces[0].read(answer)  # It must be no error.
            known.setdefault(path, []).append((question, answer))
    return known


class Traffic:
    """A well-behaved stream for each RPC, which compares every answer, while in a block.

    Leaving the block fails if an answer was wrong or lost, or a stream broke.
    """

    WINDOW = 8

    def __init__(self, server, known):
        self.answered = dict.fromkeys(known, 0)
        self._stop = threading.Event()
        self._channel = channel_to(server.address)
        self._threads = ThreadPoolExecutor(len(known))
        self._streams = [self._threads.submit(self._run, *each) for each in known.items()]

    def _run(self, path, exchanges):
        window, sent = threading.Semaphore(self.WINDOW), 0

        def questions():
            nonlocal sent
            for question, _ in itertools.cycle(exchanges):
                if self._stop.is_set() or not window.acquire(timeout=PATIENCE):
                    return
                sent += 1
                yield question

        try:
            for answer in self._channel.stream_stream(path)(questions()):
                assert answer == exchanges[self.answered[path] % len(exchanges)][1], path
                self.answered[path] += 1
                window.release()
        finally:
            window.release()
        assert self.answered[path] == sent, path

    def advance(self, answers=20):
        """Waits until every stream has had this many more answers."""
        goal = {path: count + answers for path, count in self.answered.items()}
        give_up = time.monotonic() + PATIENCE
        while any(self.answered[path] < count for path, count in goal.items()):
            for stream in self._streams:
                assert not stream.done(), stream.exception()
            assert time.monotonic() < give_up, "a well-behaved stream is starved"
            time.sleep(0.01)

    def endings(self):
        """Waits for the streams to end, and hands over the exception of each."""
        streams, self._streams = self._streams, []
        return [stream.exception(PATIENCE) for stream in streams]

    def __enter__(self):
        return self

    def __exit__(self, kind, *exception):
        self._stop.set()
        with self._threads, self._channel:
            failures = [each for each in self.endings() if each]
        if failures and not kind:
            raise failures[0]
