"""Replicas, reconnecting and security, for both Python clients."""

import math
import signal
import socket
import threading

import numpy as np
import pytest

import hullcast
from hullcast._methods import PIECES_IN_FLIGHT
from hullcast._retries import Retries
from tests.python.test_client import ARENA, drops
from tests.support.certificates import make_certificate
from tests.support.server import Server

METRICS = "--metrics_listen=127.0.0.1:0"
# For connections that must fail.
IMPATIENT = {"reconnect_timeout": 0.3}


def traces_answered(server):
    return server.metrics()['hullcast_queries_total{rpc="ParabolicTrace"}']


@pytest.mark.parametrize("end", [signal.SIGKILL, signal.SIGTERM], ids=["crash", "shutdown"])
def test_losing_a_replica_under_load_loses_and_repeats_no_answer(connect, end):
    arcs, times = drops(100_000)
    with Server(METRICS) as doomed, Server(METRICS) as survivor:
        client = connect(f"{doomed.address}, {survivor.address}")

        def ask():
            np.testing.assert_allclose(client.trace_array(arcs, **ARENA)["time"], times, atol=1e-5)

        for _ in range(100):
            ask()
            if traces_answered(doomed) and traces_answered(survivor):
                break
        else:
            pytest.fail("one replica got all the work")

        # Frozen first, so that it is sure to die with requests unanswered.
        doomed.freeze()

        def finish():
            doomed.kill() if end == signal.SIGKILL else doomed.process.terminate()
            doomed.process.send_signal(signal.SIGCONT)

        timer = threading.Timer(0.3, finish)
        timer.start()
        for _ in range(3):
            ask()
        timer.join()


def test_a_request_waits_for_a_server_to_come_back(connect):
    with Server() as first:
        client = connect(first.address, reconnect_timeout=60)
        maps = client.maps()
    restarted = []
    timer = threading.Timer(0.2, lambda: restarted.append(Server(f"--listen={first.address}")))
    timer.start()
    try:
        assert client.maps() == maps
    finally:
        timer.join()
        restarted[0].stop()


@pytest.fixture
def failures(monkeypatch):
    """For each try that fails, the Retries of its request."""
    seen, pause_after = [], Retries.pause_after

    def record(retries, *arguments):
        seen.append(retries)
        return pause_after(retries, *arguments)

    monkeypatch.setattr(Retries, "pause_after", record)
    return seen


def test_a_server_that_is_silent_or_gone_gives_an_error(connect, failures):
    with Server() as server:
        client = connect(server.address, response_timeout=1, **IMPATIENT)
        client.maps()
        server.freeze()
        try:
            with pytest.raises(hullcast.DeadlineExceededError):
                client.maps()
        finally:
            server.kill()
    failures.clear()
    with pytest.raises(hullcast.UnavailableError, match=f"cannot reach {server.address}"):
        client.trace_array(drops(1_000_000)[0], **ARENA)
    # The pieces that had not begun do not each wait in turn.
    assert 1 <= len({id(retries) for retries in failures}) <= PIECES_IN_FLIGHT


def test_a_listener_that_never_speaks_is_given_up_after_reconnect_timeout(connect, failures):
    # The kernel accepts for it. gRPC's own 20 s for a handshake would pass response_timeout.
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"127.0.0.1:{listener.getsockname()[1]}"
        with pytest.raises(hullcast.UnavailableError, match=f"cannot reach {address}"):
            connect(address, response_timeout=15, **IMPATIENT).maps()
    # The wait for the handshake used up reconnect_timeout, so there was no second try.
    assert len(failures) == 1


def test_timeouts_may_be_endless(connect, server):
    assert connect(server.address, response_timeout=math.inf, reconnect_timeout=math.inf).maps()


@pytest.fixture(scope="module")
def secured(tmp_path_factory):
    """A server that wants a certificate and a token, and the options that satisfy it."""
    folder = tmp_path_factory.mktemp("secrets")
    root = make_certificate(folder, "root")
    server_cert, server_key = make_certificate(folder, "hullcast", root)
    cert, key = make_certificate(folder, "bot", root)
    (folder / "token").write_bytes(b"\xef\xbb\xbf s3cret\r\n\r\n")
    flags = [f"--tls_cert={server_cert}", f"--tls_key={server_key}", f"--tls_client_ca={root[0]}"]
    with Server(*flags, f"--token_file={folder / 'token'}") as server:
        yield (
            server.address,
            {
                "tls_ca": root[0],
                "tls_cert": cert,
                "tls_key": key,
                "tls_server_name": "hullcast",
                "token_file": folder / "token",
            },
        )


def test_mutual_tls_with_a_token(connect, secured, tmp_path):
    address, options = secured
    assert len(connect(address, **options).maps()) == 3

    (tmp_path / "wrong").write_text("s3cre")
    for token_file in (None, tmp_path / "wrong"):
        with pytest.raises(hullcast.UnauthenticatedError):
            connect(address, **options | {"token_file": token_file}).maps()

    stranger, stranger_key = make_certificate(tmp_path, "stranger")
    for change in (
        {"tls_cert": None, "tls_key": None},
        {"tls_cert": stranger, "tls_key": stranger_key},
        {"tls_ca": stranger},
        {"tls_server_name": "other"},
    ):
        with pytest.raises(hullcast.UnavailableError):
            connect(address, **options | change, **IMPATIENT).maps()


def test_a_token_for_loopback_needs_no_tls_and_passes_no_proxy(connect, tmp_path, monkeypatch):
    (tmp_path / "token").write_text("s3cret\n")
    with Server(f"--token_file={tmp_path / 'token'}") as server:
        # Our own server, which is no proxy.
        monkeypatch.setenv("grpc_proxy", f"http://{server.address}")
        address = server.address.replace("127.0.0.1", "LocalHost")
        assert connect(address, token_file=tmp_path / "token").maps()


@pytest.mark.parametrize(
    ("server", "options", "message"),
    [
        ("hullcast.invalid:1", {"token_file": "token"}, "only over TLS or to loopback"),
        ("127.0.0.1:1,192.0.2.1:1", {"token_file": "token"}, "only over TLS or to loopback"),
        ("localhost.invalid:1", {"token_file": "token"}, "only over TLS or to loopback"),
        ("127.0.0.1:1", {"token_file": "two-words"}, "one word of printable ASCII$"),
        ("127.0.0.1:1", {"token_file": "blank"}, "holds no token"),
        ("127.0.0.1:1", {"refresh_period": 0}, "refresh_period must be above 0"),
        ("127.0.0.1:1", {"token_file": "absent"}, "absent: No such file"),
        ("127.0.0.1:1", {"tls_ca": "token"}, "not a PEM file"),
        ("127.0.0.1:1", {"tls_cert": "token"}, "go together"),
        ("127.0.0.1:1", {"response_timeout": -1}, "response_timeout must be 0 or more"),
        ("127.0.0.1:1", {"reconnect_timeout": math.nan}, "reconnect_timeout must be 0 or more"),
        ("127.0.0.1", {}, "not HOST:PORT"),
        ("127.0.0.1:65536", {}, "not HOST:PORT"),
        ("unix:/socket", {}, "not HOST:PORT"),
        ("127.0.0.1:1,[::1]:1", {}, "only IPv4 addresses or only IPv6"),
        ("a.invalid:1,b.invalid:1", {}, "one name"),
    ],
)
def test_bad_options_are_refused_before_connecting(tmp_path, monkeypatch, server, options, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "token").write_text("s3cret")
    (tmp_path / "blank").write_text(" \n\n")
    (tmp_path / "two-words").write_text("s3cret other")
    with pytest.raises(hullcast.InvalidArgumentError, match=message):
        hullcast.Client(server, **options)


def test_a_misspelt_option_cannot_turn_tls_off():
    with pytest.raises(TypeError, match="'tsl'"):
        hullcast.Client(tsl=True)
