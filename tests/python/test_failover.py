"""Running bots outlive frozen and added replicas, overload and rotation, in every client."""

import contextlib
import itertools
import json
import signal
import subprocess
import time
from pathlib import Path

import pytest

import hullcast
from hullcast import _connection
from hullcast._rpc import _method
from tests.python.conftest import Awaited
from tests.python.test_connection import METRICS, traces_answered
from tests.support.certificates import make_certificate
from tests.support.client_alone import ClientAlone
from tests.support.files import BIN
from tests.support.relays import name_server, resetting_relay, rewriting_relay
from tests.support.server import Server, run_cli, wait_for

ARC = {"start": {"x": 0, "y": 0, "z": 100}, "velocity": {"x": 0, "y": 0, "z": 0}, "duration": 2}
REQUEST = {"map": "arena", "skin": 0, "arcs": [ARC]}


class CommandLine:
    """The C++ client, as a running `hullcast trace` that takes JSON lines."""

    def __init__(self, server, refresh_period=30, **options):
        flags = [f"--{name}={value}" for name, value in options.items()]
        flags += [f"--server={server}", f"--refresh_period={refresh_period}s", "--wait=10s"]
        self._process = subprocess.Popen(
            [BIN / "hullcast", "trace", *flags], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )

    def drop_time(self, **settings):
        self._process.stdin.write(json.dumps(REQUEST | settings).encode() + b"\n")
        self._process.stdin.flush()
        response = json.loads(self._process.stdout.readline())
        if error := response.get("error"):
            raise hullcast.errors.error_for(error["code"], error["message"])
        return response["results"][0]["time"]

    def close(self):
        with self._process:
            self._process.kill()


@pytest.fixture(
    params=[hullcast.Client, ClientAlone, Awaited, CommandLine],
    ids=["blocking", "alone", "asyncio", "c++"],
)
def start_bot(request):
    """Makes bots. A bot is a function that asks one question and checks the answer."""

    def start(server, **options):
        client = stack.enter_context(contextlib.closing(request.param(server, **options)))

        def bot(**settings):
            if isinstance(client, CommandLine):
                seconds = client.drop_time(**settings)
            else:
                seconds = client.call(hullcast.ParabolicTraceRequest(**REQUEST | settings))
                seconds = seconds.results[0].time
            assert seconds == pytest.approx(0.5, abs=1e-5)

        return bot

    with contextlib.ExitStack() as stack:
        yield start


def answered(server):
    with contextlib.suppress(KeyError):
        return traces_answered(server)
    return 0


def ask_until_answered_by(server, bot):
    before = answered(server)
    wait_for(lambda: bot() or answered(server) > before)


@contextlib.contextmanager
def frozen(server):
    server.freeze()
    try:
        yield
    finally:
        server.process.send_signal(signal.SIGCONT)


def test_a_frozen_replica_is_left(start_bot):
    with Server(METRICS) as one, Server(METRICS) as other:
        bot = start_bot(f"{one.address},{other.address}")
        bot()
        time.sleep(0.6)  # A C++ stream chooses again once all replicas are connected.
        before = answered(one)
        bot()
        with frozen(one if answered(one) > before else other):
            began = time.monotonic()
            for _ in range(10):
                bot()
            # It takes under 3 s. The rest allows for a busy machine.
            assert time.monotonic() - began < 5


def test_timeout_us_holds_when_the_server_is_frozen_or_gone(start_bot):
    with Server() as server:
        bot = start_bot(server.address)
        bot()
        with frozen(server):
            began = time.monotonic()
            with pytest.raises(hullcast.DeadlineExceededError, match="timeout_us: passed"):
                bot(timeout_us=50_000)
            assert time.monotonic() - began < 1.5  # Sooner than pings could tell.
        bot()
    with pytest.raises(hullcast.DeadlineExceededError, match=r"timeout_us: .*refused"):
        bot(timeout_us=500_000)


def test_neither_an_idle_bot_nor_a_slow_server_loses_its_connection(start_bot, server):
    """Each lasts longer than it takes to give up on a frozen replica."""
    frames, pauses = [], iter([0, 3.2])

    def slow(_method, response):
        time.sleep(next(pauses))  # A request that was sent again would find no pause left.
        return response

    with rewriting_relay(server, slow) as address:
        bot = start_bot(address)
        bot()
        bot()

    # Each new connection would begin with a watch on health, whose request is empty.
    with resetting_relay(server, 0, frames.append) as address:
        bot = start_bot(address)
        bot()
        time.sleep(5)
        bot()
    assert sum(b"arena" not in frame and len(frame) > 9 for frame in frames) == 1


def test_a_listed_replica_that_starts_late_gets_work(start_bot):
    with Server() as early, Server() as placeholder:
        address = placeholder.address
        placeholder.kill()
        bot = start_bot(f"{early.address},{address}", refresh_period=0.1)
        bot()
        with Server(METRICS, f"--listen={address}") as late:
            ask_until_answered_by(late, bot)


def test_a_replica_that_is_added_to_a_name_gets_its_share(connect, monkeypatch):
    addresses = ["127.0.0.1"]
    with Server(METRICS) as first, name_server(addresses) as dns:
        port = first.address.split(":")[1]
        monkeypatch.setattr(_connection, "_target_of", lambda _: f"dns://{dns}/bots.test:{port}")
        client = connect(first.address, refresh_period=0.1)

        def bot():
            assert client.call(hullcast.ParabolicTraceRequest(**REQUEST)).results

        bot()
        with Server(METRICS, f"--listen=127.0.0.2:{port}") as added:
            addresses.append("127.0.0.2")
            ask_until_answered_by(added, bot)
            before = answered(added)
            for _ in range(200):
                bot()
            assert 70 < answered(added) - before < 130


def open_files():
    return len(list(Path("/proc/self/fd").iterdir()))


def test_refreshing_loses_no_answer_and_leaks_no_socket(connect, server):
    client = connect(server.address, refresh_period=0.001)
    requests = [hullcast.ParabolicTraceRequest(**REQUEST, id=n) for n in range(500)]
    client.call_many(requests[:9])
    before = open_files()
    assert [response.id for response in client.call_many(requests)] == list(range(500))
    wait_for(lambda: open_files() < before + 5)


def test_two_streams_use_two_replicas():
    with Server(METRICS) as one, Server(METRICS) as other:
        for _ in range(4):
            before = answered(one), answered(other)
            flags = [f"--server={one.address},{other.address}", "--streams=2", "--seconds=1"]
            done = run_cli("load", "trace", "--rate=200", *flags, stdin=json.dumps(REQUEST))
            assert done.returncode == 0, done.stderr
            assert min(answered(one) - before[0], answered(other) - before[1]) > 40


@pytest.mark.parametrize("code", [2, 8, 11], ids=["internal", "cancel", "enhance_your_calm"])
def test_a_stream_that_is_reset_is_sent_again(start_bot, server, code):
    tries = itertools.count()
    with resetting_relay(server, code, lambda f: b"arena" in f and next(tries) < 3) as address:
        start_bot(address)()
    assert next(tries) == 4


def refusing(times, message):
    """A rewrite that turns the first `times` responses into refusals, and its count of them all."""
    tries = itertools.count()

    def rewrite(method, response):
        refusal = _method(method).response.wire(error={"code": 8, "message": message})
        return refusal.SerializeToString() if next(tries) < times else response

    return rewrite, tries


def test_only_a_refusal_that_says_so_is_sent_again(start_bot, server):
    rewrite, tries = refusing(3, "memory is short; send this again later")
    with rewriting_relay(server, rewrite) as address:
        start_bot(address)()
    assert next(tries) == 4

    with (
        rewriting_relay(server, refusing(1, "too large")[0]) as address,
        pytest.raises(hullcast.ResourceExhaustedError, match="too large"),
    ):
        start_bot(address)()


def test_resending_backs_off_and_ends(connect, server):
    rewrite, tries = refusing(10_000, "send this again later")
    with (
        rewriting_relay(server, rewrite) as address,
        pytest.raises(hullcast.ResourceExhaustedError, match="again later"),
    ):
        connect(address, overload_timeout=0.5).call(hullcast.ParabolicTraceRequest(**REQUEST))
    assert 1 < next(tries) < 20


def test_a_bot_outlives_a_change_of_token_and_certificates(start_bot, tmp_path):
    def issue():
        root = make_certificate(tmp_path, "root")
        return make_certificate(tmp_path, "hullcast", root), make_certificate(tmp_path, "bot", root)

    (cert, key), (bot_cert, bot_key) = issue()
    (tmp_path / "token").write_text("first")
    flags = [f"--tls_cert={cert}", f"--tls_key={key}", f"--tls_client_ca={tmp_path}/root.pem"]
    flags.append(f"--token_file={tmp_path}/token")
    with Server(*flags) as server:
        bot = start_bot(
            server.address,
            tls_ca=tmp_path / "root.pem",
            tls_cert=bot_cert,
            tls_key=bot_key,
            tls_server_name="hullcast",
            token_file=tmp_path / "token",
        )
        bot()

    flags.append(f"--listen={server.address}")
    issue()
    (tmp_path / "token").write_text("second")
    with Server(*flags):
        bot()


def test_a_bot_that_is_refused_reads_its_token_again(start_bot, tmp_path):
    accepted, token = tmp_path / "accepted", tmp_path / "token"
    accepted.write_text("new")
    token.write_text("old")
    with Server(f"--token_file={accepted}") as server:
        bot = start_bot(server.address, token_file=token)
        time.sleep(0.3)  # The command line reads the file as it starts.
        token.write_bytes(b"\r\n new \r\nold\r\n")
        bot()
