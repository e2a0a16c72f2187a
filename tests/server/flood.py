"""Floods a server that has little memory with the largest listed requests, beside small bots."""

import argparse
import collections
import contextlib
import json
import multiprocessing
import subprocess
import sys
import time
import types
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import grpc

import tests.conftest  # noqa: F401  It generates the Python client's messages.

# isort: split
import hullcast
from tests.support.files import BIN
from tests.support.server import PATIENCE, Server
from tests.support.traffic import channel_to, megabytes, on_the_wire
from tests.support.workloads import workloads

LIMIT_MIB = 512
LIMIT_MB = LIMIT_MIB * 1024 / 1000  # In the units of megabytes().
SHED = 'hullcast_refusals_total{reason="memory"}'
REFUSED = 'hullcast_errors_total{code="RESOURCE_EXHAUSTED",rpc="ParabolicTrace"}'


def small_server():
    return Server(f"--memory_limit={LIMIT_MIB}MiB", "--workers=2", "--metrics_listen=127.0.0.1:0")


def largest_listed_request():
    """The path and the bytes. Repeating a message's bytes repeats its lists."""
    count = 1024
    (request,) = workloads(count, seed=1)["arcs"].requests(count, packed=False)
    path, part = on_the_wire(request)
    return path, part * (hullcast.Limit.QUERIES // count)


def flood(server, streams, seconds):
    """Each stream sends until it is answered or the time is up. Counts the outcomes."""
    path, question = largest_listed_request()
    until = time.monotonic() + seconds

    def send(channel):
        try:
            answer = channel.unary_unary(path)(question, timeout=PATIENCE)
        except grpc.RpcError as error:
            return "shed" if error.code() == grpc.StatusCode.UNAVAILABLE else error.details()
        if len(answer) > hullcast.Limit.QUERIES:
            return "answered"
        return "refused" if b"send this again later" in answer else repr(answer)

    def stream(_):
        with channel_to(server.address) as channel:
            outcomes = [send(channel)]
            while outcomes[-1] != "answered" and time.monotonic() < until:
                time.sleep(1)
                outcomes.append(send(channel))
        return outcomes

    with ThreadPoolExecutor(streams) as threads:
        each_streams = threads.map(stream, range(streams))
        return collections.Counter(outcome for each in each_streams for outcome in each)


def python_bulk(server, clients):
    """Each Python client sends the largest listed request once. Raises if any fails."""
    _, question = largest_listed_request()
    # Python takes seconds to write and to read such a request, so it is spared both.
    (empty,) = hullcast.Client.call(hullcast.ParabolicTraceRequest()).pieces

    def count_results(received):
        response = empty.method.response.wire.FromString(received)
        return len(response.results) or empty.read(received)  # With none, it is an error.

    piece = types.SimpleNamespace(
        path=empty.path, timeout_us=0, write=lambda: question, read=count_results
    )

    def send(_):
        with server.client(response_timeout=PATIENCE) as client:
            assert client._ask(piece) == hullcast.Limit.QUERIES

    with ThreadPoolExecutor(clients) as threads:
        list(threads.map(send, range(clients)))


def cpp_bulk(server, streams, window=1):
    """Each C++ stream sends small and large requests for a second. Gives the queries answered."""
    arc = {"start": {"x": 1, "y": 1, "z": 64}, "velocity": {"x": 300, "y": 1, "z": 300}}
    small, large = (
        json.dumps({"map": "arena", "arcs": [{**arc, "duration": 2}] * count})
        for count in (1, hullcast.Limit.QUERIES // 2)
    )
    lines = "\n".join([small, large, large])
    pace = [f"--streams={streams}", "--rate=0", f"--window={window}", "--seconds=1"]
    run = server.cli("--json", "load", "trace", *pace, stdin=lines)
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout)["queries"]


def python_bot(address, seconds):
    """Asks for one arc 20 times a second. Returns its longest wait, and raises on an error."""
    longest, until = 0, time.monotonic() + seconds
    with hullcast.Client(address) as client:
        while time.monotonic() < until:
            began = time.monotonic()
            client.trace((0, 0, 64), (300, 0, 300), 2, map="arena")
            longest = max(longest, time.monotonic() - began)
            time.sleep(0.05)
    return longest


@contextlib.contextmanager
def bots(server, count, seconds):
    """C++ bots that each ask for one arc 20 times a second. Gives their process."""
    arc = ["--map=arena", "--velocity=300,0,300", "--start=0,0,64", "--duration=2"]
    pace = [f"--streams={count}", f"--rate={20 * count}", f"--seconds={seconds}"]
    command = [BIN / "hullcast", f"--server={server.address}", "--json", "load", "trace"]
    with subprocess.Popen([*command, *arc, *pace], stdout=subprocess.PIPE) as process:
        yield process


def flood_with_clients(server, _seconds):
    """Like flood(), but from Hullcast's own clients, which must get every answer."""
    with ThreadPoolExecutor() as threads:
        cpp = threads.submit(cpp_bulk, server, 8, window=2)
        python_bulk(server, 16)
        answered = 16 + cpp.result() // (hullcast.Limit.QUERIES // 2)
    return collections.Counter(answered=answered, refused=int(server.metrics().get(REFUSED, 0)))


def measure(send_bulk, seconds):
    """Runs `send_bulk` beside the bots, prints a report, and returns whether all went well."""
    # In this process, Python bots would wait for the senders' hold on the interpreter.
    spawn = multiprocessing.get_context("spawn")
    with small_server() as server, ProcessPoolExecutor(2, spawn) as processes:
        before = megabytes(server)
        with bots(server, 200, seconds + 5) as process:
            python_bots = [
                processes.submit(python_bot, server.address, seconds + 5) for _ in range(2)
            ]
            time.sleep(2)
            outcomes = send_bulk(server, seconds)
            python_longest = max(bot.result() for bot in python_bots)
            report = json.loads(process.communicate()[0])
        time.sleep(3)
        peak, after = megabytes(server, "VmHWM"), megabytes(server)
        bots_shed = server.metrics()[SHED] - outcomes["shed"]

    latency = report["latency_us"]
    print(
        f"large requests: {dict(outcomes)}\n"
        f"memory: {before:.0f} MB before, {peak:.0f} MB at most, {after:.0f} MB after; "
        f"the limit is {LIMIT_MB:.0f} MB\n"
        f"C++ bots: {report['requests']:,} requests, {report['errors']} errors, "
        f"{bots_shed:.0f} streams ended; p99 {latency['p99'] / 1000:.0f} ms, "
        f"longest {latency['max'] / 1000:.0f} ms\n"
        f"Python bots: no errors; longest {python_longest * 1000:.0f} ms",
        flush=True,
    )
    bots_served = report["errors"] == 0 and latency["max"] < 1e6 and python_longest < 1
    return peak < LIMIT_MB and outcomes["answered"] > 0 and bots_served


def main():
    parser = argparse.ArgumentParser("./dev flood", description=__doc__)
    parser.add_argument("seconds", type=float, nargs="?", default=10)
    seconds = parser.parse_args().seconds
    print("200 plain gRPC clients, which do not announce their requests:")
    plain = measure(lambda server, seconds: flood(server, 200, seconds), seconds)
    print("\nThe Python and C++ clients:")
    return 0 if measure(flood_with_clients, seconds) and plain else 1


if __name__ == "__main__":
    sys.exit(main())
