"""Replacing the tokens and certificates of a running server, on loopback."""

import shutil
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import grpc
import pytest

from tests.support.certificates import encrypted, expired, make_certificate
from tests.support.server import PATIENCE, Server, wait_for
from tests.support.traffic import channel_to, on_the_wire
from tests.support.workloads import workloads

HOST = "replica.test"
LIST_MAPS = "/hullcast.v1.CollisionService/ListMaps"


@pytest.fixture(scope="module")
def generations(tmp_path_factory):
    """Two sets of secrets that have nothing in common."""

    def make(name):
        folder = tmp_path_factory.mktemp(name)
        root = make_certificate(folder, f"{name}-root")
        return SimpleNamespace(
            token=f"{name}-token",
            root=root,
            server=make_certificate(folder, HOST, root),
            bot=make_certificate(folder, "bot", root),
        )

    return make("old"), make("new")


@pytest.fixture
def files(tmp_path, generations):
    """What the server's flags name, by flag, holding the old secrets."""
    old, _ = generations
    (tmp_path / "tokens").write_text(old.token)
    return {
        "token_file": tmp_path / "tokens",
        "tls_cert": shutil.copy(old.server[0], tmp_path / "server.pem"),
        "tls_key": shutil.copy(old.server[1], tmp_path / "server.key"),
        "tls_client_ca": shutil.copy(old.root[0], tmp_path / "ca.pem"),
    }


def flags_for(files):
    return [f"--{flag}={path}" for flag, path in files.items()]


def start(files):
    return Server("--metrics_listen=127.0.0.1:0", *flags_for(files))


def roots_of(*generations):
    return b"".join(each.root[0].read_bytes() for each in generations)


def connect(server, trust, identity):
    certificate, key = (path.read_bytes() for path in identity.bot)
    credentials = grpc.ssl_channel_credentials(roots_of(*trust), key, certificate)
    return channel_to(server.address, credentials, HOST)


def bearer(generation):
    return [("authorization", f"Bearer {generation.token}")]


def call(server, trust, identity, token):
    """The code of one call on a new connection. Raw gRPC, so that no retry hides a failure."""
    with connect(server, trust, identity) as channel:
        return channel.unary_unary(LIST_MAPS).future(b"", PATIENCE, bearer(token)).code()


def failed_reloads(server):
    prefix = 'hullcast_reload_failures_total{what="'
    return {
        series.removeprefix(prefix).removesuffix('"}'): count
        for series, count in server.metrics().items()
        if series.startswith(prefix) and count
    }


def test_a_rotation_under_load_fails_no_call(files, generations):
    old, new = generations
    path, question = on_the_wire(workloads(1, seed=1)["bounces"].requests(1)[0])
    secrets = {"trust": [old, new], "identity": old, "token": old}
    codes = [[], [], []]
    stop = threading.Event()

    def new_connections(seen):
        while not stop.is_set():
            seen.append(call(server, **secrets))

    def one_stream(seen):
        turn = threading.Semaphore()
        questions = iter(lambda: question if turn.acquire() and not stop.is_set() else None, None)
        with connect(server, [old], old) as channel:
            for _ in channel.stream_stream(path)(questions, metadata=bearer(old)):
                seen.append(grpc.StatusCode.OK)
                turn.release()

    def advance():
        goals = [len(seen) + 10 for seen in codes]
        for seen, goal, bot in zip(codes, goals, bots, strict=True):
            wait_for(lambda seen=seen, goal=goal, bot=bot: len(seen) >= goal or bot.done())

    with start(files) as server, ThreadPoolExecutor(len(codes)) as threads:
        bots = list(map(threads.submit, [new_connections, new_connections, one_stream], codes))
        try:
            advance()
            files["token_file"].write_text(f"{new.token}\n{old.token}\n")
            files["tls_client_ca"].write_bytes(roots_of(new, old))
            shutil.copy(new.server[0], files["tls_cert"])
            shutil.copy(new.server[1], files["tls_key"])
            for _ in range(10):
                server.reload()
            advance()
            secrets.update(trust=[new], identity=new, token=new)
            advance()
            files["token_file"].write_text(new.token)
            files["tls_client_ca"].write_bytes(roots_of(new))
            server.reload()
            advance()
        finally:
            stop.set()
        for bot, seen in zip(bots, codes, strict=True):
            bot.result()
            assert set(seen) == {grpc.StatusCode.OK}

        assert failed_reloads(server) == {}
        assert call(server, [new], new, old) == grpc.StatusCode.UNAUTHENTICATED
        assert call(server, [new], old, new) == grpc.StatusCode.UNAVAILABLE
        assert call(server, [old], new, new) == grpc.StatusCode.UNAVAILABLE


def too_weak(*_):
    command = ["openssl", "req", "-x509", "-nodes", "-newkey", "rsa:512", "-subj", "/CN=weak"]
    return subprocess.run([*command, "-keyout", "-"], check=True, capture_output=True).stdout


def and_a_half(path):
    return path.read_bytes() + path.read_bytes()[:200]


@pytest.mark.parametrize(
    ("flag", "what", "content", "cause"),
    [
        ("token_file", "tokens", lambda *_: b"", "holds no token"),
        ("token_file", "tokens", lambda *_: None, "No such file"),
        ("tls_cert", "certificate", lambda old, _: expired(*old.server), "expired at 2"),
        ("tls_cert", "certificate", lambda _, new: new.server[0].read_bytes(), "do not match"),
        ("tls_cert", "certificate", lambda old, _: and_a_half(old.server[0]), "cut short"),
        ("tls_cert", "certificate", too_weak, "key too small"),
        ("tls_key", "certificate", lambda old, _: encrypted(old.server[1]), "unencrypted"),
        ("tls_client_ca", "client_ca", lambda *_: b"", "not a PEM file"),
        ("tls_client_ca", "client_ca", lambda old, _: old.root[1].read_bytes(), "no certificate"),
        ("tls_client_ca", "client_ca", lambda old, _: expired(*old.root), "expired at 2"),
    ],
)
def test_a_bad_file_keeps_the_old_and_stops_start_up(
    files, generations, flag, what, content, cause
):
    old, new = generations
    with start(files) as server:
        files[flag].unlink()
        if (bad := content(old, new)) is not None:
            files[flag].write_bytes(bad)
        server.reload()
        assert failed_reloads(server) == {what: 1}
        assert cause in server.log()
        assert call(server, [old], old, old) == grpc.StatusCode.OK
        assert call(server, [old], old, new) == grpc.StatusCode.UNAUTHENTICATED
        assert call(server, [old], new, old) == grpc.StatusCode.UNAVAILABLE
    with pytest.raises(RuntimeError, match=cause):
        start(files)


@pytest.mark.parametrize("line_end", [b"\r\n", b"\r"])
def test_other_line_ends_and_a_byte_order_mark_change_nothing(files, generations, line_end):
    old, _ = generations
    for path in files.values():
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", line_end))
    with Server(*flags_for(files)) as server:
        assert call(server, [old], old, old) == grpc.StatusCode.OK


def test_a_bad_file_holds_back_no_good_one(files, generations):
    old, new = generations
    with start(files) as server:
        files["tls_key"].write_text("")
        files["token_file"].write_text(new.token)
        files["tls_client_ca"].write_bytes(expired(*old.root) + roots_of(new))
        server.reload()
        assert failed_reloads(server) == {"certificate": 1}
        assert call(server, [old], new, new) == grpc.StatusCode.OK
