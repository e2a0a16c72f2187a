"""Floods a server that has little memory with the largest listed requests, beside small bots."""

import argparse
import collections
import contextlib
import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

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


@contextlib.contextmanager
def bots(server, count, seconds):
    """Bots that each ask for one arc 20 times a second. Gives their process."""
    arc = ["--map=arena", "--velocity=300,0,300", "--start=0,0,64", "--duration=2"]
    pace = [f"--streams={count}", f"--rate={20 * count}", f"--seconds={seconds}"]
    command = [BIN / "hullcast", f"--server={server.address}", "--json", "load", "trace"]
    with subprocess.Popen([*command, *arc, *pace], stdout=subprocess.PIPE) as process:
        yield process


def main():
    parser = argparse.ArgumentParser("./dev flood", description=__doc__)
    parser.add_argument("seconds", type=float, nargs="?", default=10)
    seconds = parser.parse_args().seconds

    with small_server() as server:
        before = megabytes(server)
        with bots(server, 200, seconds + 5) as process:
            time.sleep(2)
            outcomes = flood(server, 200, seconds)
            report = json.loads(process.communicate()[0])
        time.sleep(3)
        peak, after = megabytes(server, "VmHWM"), megabytes(server)
        bots_shed = server.metrics()[SHED] - outcomes["shed"]

    latency = report["latency_us"]
    print(
        f"large requests: {dict(outcomes)}\n"
        f"memory: {before:.0f} MB before, {peak:.0f} MB at most, {after:.0f} MB after; "
        f"the limit is {LIMIT_MB:.0f} MB\n"
        f"bots: {report['requests']:,} requests, {report['errors']} errors, "
        f"{bots_shed:.0f} streams ended; p99 {latency['p99'] / 1000:.0f} ms, "
        f"longest {latency['max'] / 1000:.0f} ms"
    )
    bots_served = report["errors"] == 0 and latency["max"] < 1e6
    return 0 if peak < LIMIT_MB and outcomes["answered"] and bots_served else 1


if __name__ == "__main__":
    sys.exit(main())
