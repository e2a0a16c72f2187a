"""Clients that misbehave, on loopback, beside streams that must go on being answered."""

import asyncio
import random
import signal
import socket
import subprocess
import time

import grpc
import numpy as np
import pytest
from google.protobuf.internal.encoder import _VarintBytes

import hullcast
from tests.support.files import BIN, SANITIZED
from tests.support.server import PATIENCE, Server, wait_for
from tests.support.traffic import Traffic, channel_to, known_answers, megabytes, on_the_wire
from tests.support.workloads import workloads

DEPTH = 'hullcast_queue_depth{rpc="ParabolicTrace"}'
STREAMS = 'hullcast_streams{rpc="ParabolicTrace"}'
ARCS = workloads(hullcast.Limit.QUERIES, seed=2)["bounces"]


@pytest.fixture(scope="module")
def known():
    return known_answers(2000)


@pytest.fixture(scope="module")
def running():
    with Server("--metrics_listen=127.0.0.1:0", "--workers=2") as started:
        yield started


@pytest.fixture
def server(running, known):
    """A server with checked traffic before, during and after the test."""
    with Traffic(running, known) as traffic:
        running.traffic = traffic
        traffic.advance()
        yield running
        # Whatever the rough client left behind is freed.
        wait_for(lambda: running.metrics()[STREAMS] == 1)
        # A stream closes first, and its requests are dropped when the workers reach them.
        traffic.advance()
        assert running.metrics()[DEPTH] <= Traffic.WINDOW
        assert SANITIZED or megabytes(running, "VmHWM") < 500
    wait_for(lambda: running.metrics()[DEPTH] == 0)


def test_one_that_never_reads_is_no_longer_read(server):
    path, question = on_the_wire(ARCS.first(20_000).requests(20_000)[0])
    sent = 0

    def questions():
        nonlocal sent
        while sent < 2000:
            sent += 1
            yield question

    with channel_to(server.address) as channel:
        stream = channel.stream_stream(path)(questions())
        before = -1
        while sent != before:
            before = sent
            time.sleep(0.5)
            server.traffic.advance()
        assert sent < 100
        stream.cancel()


def test_one_that_vanishes_in_the_middle_of_a_batch(server):
    flags = ["--map=arena", "--velocity=300,0,300", "--start=0,0,64", "--duration=2"]
    command = [BIN / "hullcast", f"--server={server.address}", "load", "trace", *flags]
    with subprocess.Popen([*command, "--rate=0", "--streams=4", "--seconds=60"]) as bot:
        wait_for(lambda: server.metrics()[STREAMS] == 5)
        bot.kill()

    path, question = on_the_wire(ARCS.requests(len(ARCS.rows))[0])
    with channel_to(server.address) as channel:
        stream = channel.stream_stream(path)(iter([question] * 20))
        next(stream)


def test_garbage_bytes(server):
    noise = random.Random(1)
    host, port = server.address.split(":")
    for preface in (b"", b"GET / HTTP/1.1\r\n\r\n", b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n") * 20:
        with socket.create_connection((host, int(port)), PATIENCE) as connection:
            connection.sendall(preface + noise.randbytes(2000))

    path, _ = on_the_wire(ARCS.first(1).requests(1)[0])
    with channel_to(server.address) as channel:
        for message, code in [
            (b"\xff" * 100, grpc.StatusCode.INVALID_ARGUMENT),
            (bytes(hullcast.Limit.REQUEST_BYTES + 1), grpc.StatusCode.RESOURCE_EXHAUSTED),
        ]:
            with pytest.raises(grpc.RpcError) as ending:
                list(channel.stream_stream(path)(iter([message])))
            assert ending.value.code() == code


@pytest.mark.parametrize("compression", [grpc.Compression.Gzip, grpc.Compression.Deflate])
def test_a_compressed_message_is_refused_before_it_is_inflated(compression):
    path, _ = on_the_wire(ARCS.first(1).requests(1)[0])
    with Server() as server, channel_to(server.address) as channel:
        before = megabytes(server, "VmHWM")
        with pytest.raises(grpc.RpcError) as ending:
            channel.unary_unary(path)(bytes(64 << 20), compression=compression)
        assert ending.value.code() == grpc.StatusCode.UNIMPLEMENTED
        assert megabytes(server, "VmHWM") - before < 32


def test_a_message_of_millions_of_empty_queries(server):
    path, _ = on_the_wire(ARCS.first(1).requests(1)[0])
    empty_arcs = b"\x12\x05arena" + b"\x22\x00" * (hullcast.Limit.REQUEST_BYTES // 2 - 4)
    with channel_to(server.address) as channel:
        answers = list(channel.stream_stream(path)(iter([empty_arcs] * 4)))
    assert [b"the limit for a parsed request" in answer for answer in answers] == [True] * 4


def delimited(tag, content):
    return tag + _VarintBytes(len(content)) + content


ID_7, ARENA, ARC_TAG, UNKNOWN = b"\x08\x07", b"\x12\x05arena", b"\x22", b"\xfa\x07\x00"
UNKNOWN_FIELDS = {
    "at the top": lambda count: UNKNOWN * count,
    "in an arc": lambda count: delimited(ARC_TAG, UNKNOWN * count),
    "in a group": lambda count: b"\xfb\x07" + b"\x12\x00" * count + b"\xfc\x07",
    "as the id in another encoding": lambda count: b"\x0a\x00" * count,
}


@pytest.mark.parametrize("where", UNKNOWN_FIELDS)
def test_unknown_fields_count_towards_a_requests_memory(where):
    path, _ = on_the_wire(ARCS.first(1).requests(1)[0])
    many, some = (ARENA + UNKNOWN_FIELDS[where](count) + ID_7 for count in (5_000_000, 262_144))
    with Server() as server, channel_to(server.address) as channel:
        before = megabytes(server, "VmHWM")
        refusal = channel.unary_unary(path)(many)
        assert refusal.startswith(ID_7)
        assert b"too many unknown fields" in refusal
        with pytest.raises(grpc.RpcError, match="at most 4096 bytes"):
            channel.unary_unary("/grpc.health.v1.Health/Check")(many)
        # A length that overruns its message must not hide them from the count.
        with pytest.raises(grpc.RpcError, match="not a ParabolicTraceRequest"):
            channel.unary_unary(path)(delimited(ARC_TAG, b"\x0a\xff\xff\xff\x07") + many)
        assert SANITIZED or megabytes(server, "VmHWM") - before < 128
        # A later client may add a field to every query.
        assert b"too many" not in channel.unary_unary(path)(some)


def test_a_thousand_streams_at_once(server, known):
    path, _ = on_the_wire(ARCS.first(1).requests(1)[0])
    question, answer = known[path][0]

    async def crowd():
        options = [("grpc.enable_http_proxy", 0)]
        async with grpc.aio.insecure_channel(server.address, options) as channel:
            streams = [channel.stream_stream(path)() for _ in range(1000)]
            for _ in range(2):
                await asyncio.gather(*(stream.write(question) for stream in streams))
                assert set(await asyncio.gather(*(each.read() for each in streams))) == {answer}
            assert server.metrics()[STREAMS] == 1001
            server.traffic.advance()

    asyncio.run(crowd())


def test_a_storm_of_cancellations(server):
    sizes = np.random.default_rng(1).choice([1, 500, 30_000], 12)
    questions = [on_the_wire(ARCS.first(size).requests(size)[0]) for size in sizes]
    with channel_to(server.address) as channel:
        for pause in np.linspace(0, 0.01, 25):
            calls = [channel.unary_unary(path).future(question) for path, question in questions]
            time.sleep(pause)
            for call in calls:
                call.cancel()


def test_reloads_under_load(server):
    for done in range(1, 11):
        server.process.send_signal(signal.SIGHUP)
        wait_for(lambda done=done: server.log().count("reload finished") == done)
        server.traffic.advance(5)


def test_sigterm_under_load_ends_every_stream_with_unavailable(known):
    with Server() as server, Traffic(server, known) as traffic:
        traffic.advance()
        server.process.terminate()
        assert {ending.code() for ending in traffic.endings()} == {grpc.StatusCode.UNAVAILABLE}
