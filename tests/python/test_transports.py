"""What a blocking client needs of its transport, which is the compiled module or grpcio."""

import contextlib
import signal
import threading
import time
import types
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

import hullcast
from hullcast import _channel
from tests.python.test_engine import is_idle, run_python, threads
from tests.python.test_failover import frozen
from tests.support.certificates import make_certificate
from tests.support.client_alone import ClientAlone
from tests.support.relays import resetting_relay
from tests.support.server import PATIENCE, Server, wait_for

LIST_MAPS = "/hullcast.v1.CollisionService/ListMaps"


@pytest.fixture(params=[hullcast.Client, ClientAlone], ids=["compiled", "grpcio"])
def kind(request):
    return request.param


@pytest.fixture(scope="module")
def freezable():
    with Server() as server:
        yield server


def is_waiting(client):
    return client._channels._current.calls_under_way and is_idle()


def test_grpcio_carries_only_what_the_compiled_transport_cannot(tmp_path):
    def transport(kind=hullcast.Client, **options):
        with kind("127.0.0.1:1", **options) as client:
            return type(client._channels._current)

    root, _ = make_certificate(tmp_path, "root")
    assert transport() is transport(tls_ca=root) is _channel.CompiledChannel
    assert transport(tls=True) is transport(ClientAlone) is _channel.GrpcioChannel


def test_a_wait_is_idle_lets_other_threads_run_and_ends_at_ctrl_c(kind, freezable):
    def press_ctrl_c():
        wait_for(lambda: is_waiting(client))
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    with kind(freezable.address, response_timeout=1.5) as client:
        maps = client.maps()
        previous = signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            with frozen(freezable), ThreadPoolExecutor(1) as other:
                other.submit(press_ctrl_c)
                with pytest.raises(KeyboardInterrupt) as caught:
                    client.maps()
        finally:
            signal.signal(signal.SIGINT, previous)
        assert caught.value.__context__ is None  # It did not wait for the timeout.
        assert client.maps() == maps


def test_closing_ends_a_call_under_way_and_refuses_later_ones(kind, freezable):
    with kind(freezable.address) as client, ThreadPoolExecutor(1) as other:
        client.maps()
        with frozen(freezable):
            waiting = other.submit(client.maps)
            wait_for(lambda: is_waiting(client))
            client.close()
            with pytest.raises(ValueError, match="closed"):
                waiting.result(1.5)  # Sooner than pings could tell.
        with pytest.raises(ValueError, match="closed"):
            client.maps()


@contextlib.contextmanager
def mock_server(handle):
    """Yields an address where `handle(request, context)` yields each call's responses."""

    class Handler(grpc.GenericRpcHandler):
        def service(self, details):
            is_ours = "CollisionService" in details.method
            return grpc.unary_stream_rpc_method_handler(handle) if is_ours else None

    with ThreadPoolExecutor(2) as pool:
        options = {
            "grpc.http2.max_ping_strikes": 0,
            # A window wider than the sockets hold.
            "grpc.http2.lookahead_bytes": 32 << 20,
            "grpc.http2.bdp_probe": 0,
        }
        server = grpc.server(pool, [Handler()], options=list(options.items()))
        port = server.add_insecure_port("127.0.0.1:0")
        server.start()
        try:
            yield f"127.0.0.1:{port}"
        finally:
            server.stop(None).wait()


def test_bytes_headers_and_statuses_arrive_whole(kind, tmp_path):
    announced = []

    def echo(request, context):
        headers = dict(context.invocation_metadata())
        announced.append((headers["authorization"], headers.get("hullcast-request-bytes")))
        if request == b"fail":
            context.abort(grpc.StatusCode.DATA_LOSS, "café: 100%")
        yield request

    (tmp_path / "token").write_text("s3cret")
    with mock_server(echo) as address, kind(address, token_file=tmp_path / "token") as client:
        channel = client._channels._current
        for request in b"", b"\0", bytes(range(256)) * 4097:
            assert channel.call(LIST_MAPS, request, 60) == request
        with pytest.raises(grpc.RpcError) as caught:
            channel.call(LIST_MAPS, b"fail", 60)
    assert (caught.value.code(), caught.value.details()) == (
        grpc.StatusCode.DATA_LOSS,
        "café: 100%",
    )
    assert announced == [("Bearer s3cret", size) for size in (None, None, "1048832", None)]


def test_a_request_that_is_stuck_in_the_socket_keeps_its_timeout_and_leaks_no_thread():
    large = hullcast.ParabolicTraceRequest(packed=bytes(15 << 20), timeout_us=300_000)
    released = threading.Event()

    def hold(frame):
        return len(frame) > 1000 and not released.wait(PATIENCE)

    with (
        mock_server(lambda *_: iter([b""])) as address,
        resetting_relay(types.SimpleNamespace(address=address), 0, hold) as relay,
        hullcast.Client(relay) as client,
    ):
        client.maps()
        before, began = threads(), time.monotonic()
        try:
            with pytest.raises(hullcast.DeadlineExceededError, match="timeout_us: passed"):
                client.call(large)
            assert time.monotonic() - began < 1.5  # Sooner than pings could tell.
            time.sleep(0.1)
            waiting_for_the_write = threads() - before
        finally:
            released.set()
        assert waiting_for_the_write
        wait_for(lambda: not waiting_for_the_write <= threads())
        assert not client.maps()


def test_a_call_that_ends_with_no_response_is_sent_again():
    responses = [[], [b""]]
    with (
        mock_server(lambda *_: iter(responses.pop(0))) as address,
        hullcast.Client(address) as client,
    ):
        assert not client.maps()
    assert not responses


def test_a_client_loads_no_engine_and_works_after_a_fork_and_to_the_end(server):
    program = f"""
import os, signal, sys, threading
import hullcast
import tests.support.engine

def ask(client):
    return all(len(client.maps()) == 3 for _ in range(50))

client = hullcast.Client("{server.address}")
modules = "hullcast._codec", "hullcast._transport", "hullcast._engine"
print(ask(client), *(name in sys.modules for name in modules), flush=True)
if (child := os.fork()) == 0:
    signal.alarm(60)
    with client, hullcast.Client("{server.address}") as own:
        sys.exit(0 if ask(own) and ask(client) else 1)
print(ask(client), os.waitpid(child, 0)[1], ask(client))

def keep_asking():
    while ask(client):
        asking.set()

asking = threading.Event()
threading.Thread(target=keep_asking, daemon=True).start()
asking.wait()
"""
    assert run_python(program) == "True True True False\nTrue 0 True\n"
