"""The server within --memory_limit: floods, reloads, and where the limit comes from."""

import signal
import subprocess
import threading

import pytest

from tests.server.flood import (
    LIMIT_MB,
    REFUSED,
    SHED,
    cpp_bulk,
    flood,
    largest_listed_request,
    python_bulk,
    small_server,
)
from tests.server.test_descriptors import idle_connections
from tests.support.files import BIN, SANITIZED
from tests.support.server import PATIENCE, Server, wait_for
from tests.support.traffic import Traffic, channel_to, known_answers, megabytes

pytestmark = pytest.mark.skipif(SANITIZED, reason="a sanitizer takes memory of its own")


def test_a_flood_stays_within_the_limit_spares_bots_and_is_given_back():
    small = {path: exchanges[:3] for path, exchanges in known_answers(128).items()}
    with small_server() as server:
        before = megabytes(server)
        with Traffic(server, small) as traffic:
            traffic.advance()
            outcomes = flood(server, streams=80, seconds=0)
            traffic.advance()
        assert set(outcomes) <= {"answered", "refused", "shed"}
        assert outcomes["answered"] > 0
        assert megabytes(server, "VmHWM") < LIMIT_MB
        assert server.metrics()[SHED] == outcomes["shed"]
        assert ("memory is short" in server.log()) == (outcomes["shed"] > 0)
        wait_for(lambda: megabytes(server) < before + 50)


@pytest.mark.parametrize("bulk", [python_bulk, cpp_bulk])
def test_the_clients_large_requests_wait_instead_of_being_refused(bulk):
    with small_server() as server:
        bulk(server, 5)
        assert server.metrics()[SHED] == 0
        assert REFUSED not in server.metrics()


def test_a_request_that_is_announced_and_never_sent_blocks_nobody_for_long():
    path, _ = largest_listed_request()
    over = threading.Event()
    with small_server() as server, channel_to(server.address) as channel:
        silent = channel.stream_stream(path)(
            iter(over.wait, True), metadata=[("hullcast-request-bytes", str(16 << 20))]
        )
        try:
            wait_for(lambda: server.metrics()['hullcast_streams{rpc="ParabolicTrace"}'] == 1)
            python_bulk(server, 1)
            assert not silent.done()
        finally:
            over.set()


def test_the_limit_caps_idle_connections():
    with Server("--memory_limit=64MiB", "--metrics_listen=127.0.0.1:0") as server:
        with idle_connections(server.address, 600):
            wait_for(lambda: server.metrics()[SHED] >= 600 - 512)
        assert "--memory_limit allows 512 open files" in server.log()
        with server.client() as client:
            assert client.maps()


@pytest.mark.parametrize("rlimit", ["--as", "--data"])
def test_the_limit_follows_an_rlimit(rlimit, tmp_path):
    program = tmp_path / "limited"
    program.write_text(f'#!/bin/sh\nexec prlimit {rlimit}={768 << 20} {BIN}/hullcast-server "$@"\n')
    program.chmod(0o755)
    with Server("--workers=2", program=program) as server:
        assert "memory limit: 512 MiB" in server.log()
        assert flood(server, streams=12, seconds=0)["answered"] > 0


def test_a_request_that_can_never_fit_is_told_so():
    path, question = largest_listed_request()
    with Server("--memory_limit=128MiB") as server, channel_to(server.address) as channel:
        assert b"raise the server's --memory_limit" in channel.unary_unary(path)(question)
        assert megabytes(server, "VmHWM") < 128


def write_walls(path, count):
    walls = (f"({n % 1000} {n // 1000},{n % 1000}.5 {n // 1000}.5)" for n in range(count))
    path.write_text(f"MULTILINESTRING({','.join(walls)})")


def test_maps_that_do_not_fit_are_refused(tmp_path):
    write_walls(tmp_path / "walls.wkt", 10)
    with Server(tmp_path, "--memory_limit=96MiB") as server, server.client() as client:
        before = client.maps()
        write_walls(tmp_path / "walls.wkt", 1_000_000)
        server.process.send_signal(signal.SIGHUP)
        wait_for(lambda: "keeping all the old maps" in server.log())
        assert "does not fit in --memory_limit" in server.log()
        assert client.maps() == before
        assert megabytes(server, "VmHWM") < 96
    with pytest.raises(RuntimeError, match="does not fit in --memory_limit"):
        Server(tmp_path, "--memory_limit=96MiB")


@pytest.mark.parametrize(("limit", "cause"), [("lots", "is not a size"), ("512", "at least")])
def test_a_bad_limit_stops_start_up(limit, cause):
    command = [BIN / "hullcast-server", "--listen=127.0.0.1:0", f"--memory_limit={limit}"]
    run = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, check=False)
    assert run.returncode == 1
    assert cause in run.stderr
