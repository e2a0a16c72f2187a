"""A server that runs short of file descriptors, on loopback."""

import contextlib
import resource
import socket
from resource import RLIMIT_NOFILE

import pytest

from tests.support.certificates import make_certificate
from tests.support.files import SANITIZED
from tests.support.server import PATIENCE, Server, wait_for

REFUSED = 'hullcast_refusals_total{reason="descriptors"}'
WALL = "LINESTRING(1 -1, 1 1)"


@contextlib.contextmanager
def idle_connections(address, count):
    host, port = address.split(":")
    with contextlib.ExitStack() as connections:
        for _ in range(count):
            connections.enter_context(socket.create_connection((host, int(port)), PATIENCE))
        yield


def names(client):
    return [each.name for each in client.maps()]


@pytest.fixture(params=["plain", "tls"])
def served(request, tmp_path):
    """A server on the folder `maps` at a hard limit of 200, and the options of its clients."""
    (tmp_path / "maps").mkdir()
    (tmp_path / "maps/first.wkt").write_text(WALL)
    for name in ("tokens", "bot-token"):
        (tmp_path / name).write_text("first")
    flags = [f"--token_file={tmp_path}/tokens", "--metrics_listen=127.0.0.1:0", "--workers=2"]
    options = {"token_file": tmp_path / "bot-token"}
    if request.param == "tls":
        root = make_certificate(tmp_path, "root")
        certificate, key = make_certificate(tmp_path, "replica.test", root)
        flags += [f"--tls_cert={certificate}", f"--tls_key={key}"]
        options |= {"tls_ca": root[0], "tls_server_name": "replica.test"}
    with Server(tmp_path / "maps", *flags) as server:
        resource.prlimit(server.process.pid, RLIMIT_NOFILE, (200, 200))
        yield server, options


def test_the_soft_limit_is_raised_to_the_hard_one():
    soft, hard = resource.getrlimit(RLIMIT_NOFILE)
    resource.setrlimit(RLIMIT_NOFILE, (hard // 2, hard))
    try:
        with Server() as server:
            assert resource.prlimit(server.process.pid, RLIMIT_NOFILE) == (hard, hard)
    finally:
        resource.setrlimit(RLIMIT_NOFILE, (soft, hard))


def test_too_many_connections_leave_room_for_metrics_and_reloads(served, tmp_path):
    server, options = served
    with server.client(**options) as early:
        assert names(early) == ["first"]
        with idle_connections(server.address, 300):
            wait_for(lambda: server.metrics()[REFUSED] >= 100)
            (tmp_path / "maps/second.wkt").write_text(WALL)
            (tmp_path / "tokens").write_text("second\nfirst")
            server.reload()
            assert names(early) == ["first", "second"]
    with server.client(**options) as late:
        assert names(late) == ["first", "second"]
    assert "refused a connection: the limit of 200 open files" in server.log()
    assert "keeping" not in server.log()


@pytest.mark.skipif(SANITIZED, reason="UBSan opens a pipe to check each new type of object")
def test_with_no_descriptor_at_all_nothing_is_lost_and_both_ports_recover(served):
    server, options = served
    with server.client(**options) as early:
        assert names(early) == ["first"]
        resource.prlimit(server.process.pid, RLIMIT_NOFILE, (3, 200))
        with idle_connections(server.address, 5), idle_connections(server.metrics_address, 5):
            wait_for(lambda: "cannot accept connections for now: Too many open" in server.log())
            server.reload()
            assert "keeping the old tokens" in server.log()
            assert names(early) == ["first"]
        resource.prlimit(server.process.pid, RLIMIT_NOFILE, (200, 200))
    with server.client(**options) as late:
        assert names(late) == ["first"]
    assert server.metrics()['hullcast_reload_failures_total{what="maps"}'] == 1
