"""docker/nginx, set up by the manual's commands, in Debian's nginx on loopback."""

import contextlib
import queue
import re
import shutil
import time
from pathlib import Path

import grpc
import pytest

import hullcast
from tests.deploy.rig import calling, daemon, free_port, served, shell
from tests.support import manual
from tests.support.files import cached_path
from tests.support.server import PATIENCE, Server, run_cli, wait_for
from tests.support.traffic import channel_to, on_the_wire
from tests.support.workloads import workloads

# Stands for Debian's nginx.conf, with no path outside the test's folder.
MAIN_CONFIGURATION = """
daemon off;
pid nginx.pid;
error_log {folder}/error.log notice;
events {{}}
http {{
    access_log off;
    client_body_temp_path temp;
    fastcgi_temp_path temp;
    proxy_temp_path temp;
    scgi_temp_path temp;
    uwsgi_temp_path temp;
    include conf.d/*.conf;
}}
"""
SIZE_LIMIT = "client_max_body_size"
IDLE_LIMITS = "client_body_timeout|grpc_read_timeout|grpc_send_timeout"


def replace(pattern, replacement, text):
    changed, count = re.subn(pattern, replacement, text)
    assert count, pattern
    return changed


class Nginx:
    """In front of these two addresses. Directives that match `without` keep their defaults."""

    def __init__(self, upstreams, without=None):
        self._port = free_port()
        self.address = f"127.0.0.1:{self._port}"
        self.folder = Path(f"nginx-{self._port}").resolve()
        self._command = [cached_path("nginx"), "-p", self.folder, "-c", "nginx.conf"]
        (self.folder / "conf.d").mkdir(parents=True)
        (self.folder / "nginx.conf").write_text(MAIN_CONFIGURATION.format(folder=self.folder))
        install, self._reload = manual.blocks("networks", "sh", "nginx")
        self._shell(install + self._reload)
        self.token = Path("secrets/token").read_text().strip()

        site = self.folder / "conf.d/hullcast.conf"
        addresses = iter(upstreams)
        text = replace(r"127\.0\.0\.1:5005\d", lambda _: next(addresses), site.read_text())
        text = replace("listen 443", f"listen {self.address}", text)
        text = replace("/var/log/nginx", str(self.folder), text)
        site.write_text(replace(rf"({without}) .*;", "", text) if without else text)

    def _shell(self, script, nginx=":"):
        shell(f'nginx() {{ {nginx} "$@"; }}\n' + script.replace("/etc/nginx", str(self.folder)))

    def reload(self):
        def retired_workers():
            return (self.folder / "error.log").read_text().count("gracefully shutting down")

        before = retired_workers()
        self._shell(self._reload, " ".join(map(str, self._command)))
        wait_for(lambda: retired_workers() > before)

    def channel(self):
        roots = grpc.ssl_channel_credentials(Path("secrets/bot/ca.crt").read_bytes())
        return channel_to(self.address, roots, "hullcast")

    def __enter__(self):
        self._running = daemon(self._command, self._port)
        self._running.__enter__()
        return self

    def __exit__(self, *exception):
        return self._running.__exit__(*exception)


def with_token(name):
    """A client's options for a copy, under this name, of the token file as it is now."""
    shutil.copy("secrets/token", name)
    return {"tls_ca": "secrets/bot/ca.crt", "tls_server_name": "hullcast", "token_file": name}


@contextlib.contextmanager
def stream_through(nginx):
    """Opens one stream, which nothing reopens. Gives a function that makes an exchange on it."""
    (request,) = next(iter(workloads(2048, seed=1).values())).requests(2048)
    path, question = on_the_wire(request)
    questions = queue.SimpleQueue()

    def exchange():
        questions.put(question)
        hullcast.Client.call(request).pieces[0].read(next(answers))  # It must be no error.
        return len(question)

    with nginx.channel() as channel:
        answers = channel.stream_stream(path)(
            iter(questions.get, None),
            metadata=[("authorization", f"Bearer {nginx.token}")],
            timeout=PATIENCE,
        )
        try:
            yield exchange
        finally:
            questions.put(None)


def send(exchange, mebibytes):
    sent = 0
    while sent < mebibytes * 2**20:
        sent += exchange()


@pytest.fixture
def upstreams(server):
    return [server.address] * 2


def test_both_clients_are_served_with_a_token_and_refused_without(upstreams):
    with Nginx(upstreams) as nginx:
        options = with_token("token")
        assert served(nginx.address, options)
        with (
            hullcast.Client(nginx.address, **options | {"token_file": None}) as stranger,
            pytest.raises(hullcast.UnauthenticatedError),
        ):
            stranger.maps()

        flags = [f"--server={nginx.address}", *(f"--{k}={v}" for k, v in options.items())]
        trace = ["trace", "--map=arena", "--start=0,0,100", "--velocity=0,0,0", "--duration=2"]
        assert "OUTCOME_HIT" in run_cli(*flags, *trace, "--json").stdout
        assert run_cli(*flags, "health").stdout == "SERVING\n"
        assert "token is missing or wrong" in run_cli(*flags[:-1], *trace).stderr


def test_no_call_without_a_token_is_passed_on():
    # Nothing listens behind nginx, so a call that it passes on ends as UNAVAILABLE.
    with Nginx([f"127.0.0.1:{free_port()}"] * 2) as nginx, nginx.channel() as channel:

        def code(path, *headers):
            metadata = [("authorization", header) for header in headers]
            with pytest.raises(grpc.RpcError) as ending:
                channel.unary_unary(path)(b"", metadata=metadata, timeout=PATIENCE)
            return ending.value.code().name

        for path in (
            "/hullcast.v1.CollisionService/ListMaps",
            "/grpc.health.v1.Health/Check",
            "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo",
        ):
            assert code(path, f"Bearer {nginx.token}") == "UNAVAILABLE"
            assert code(path) == "UNAUTHENTICATED"
            for wrong in ("Bearer", "Bearer wrong", f"Bearer {nginx.token}0", nginx.token):
                assert code(path, wrong) == "UNAUTHENTICATED"
        assert code("/grpc.health.v1.Health/Watch") == "UNIMPLEMENTED"
        refused = nginx.folder / "hullcast-refused.log"
        wait_for(lambda: len(refused.read_text().splitlines()) == 15)
        assert nginx.token not in refused.read_text()


def test_a_token_file_may_be_untidy_and_its_tokens_stay_text(upstreams):
    tokens = ["plain", 'a";b\\n$c{#']
    with Nginx(upstreams) as nginx:
        untidy = f"\ufeff{tokens[0]}\r\n\r\n  {tokens[1]} \r\n{tokens[0]}"
        Path("secrets/token").write_bytes(untidy.encode())
        nginx.reload()
        options = with_token("token")
        for token in [*tokens, "other"]:
            Path("token").write_text(token)
            assert served(nginx.address, options) == (token in tokens)


def test_a_stream_outlives_the_default_size_limit(upstreams):
    with Nginx(upstreams) as nginx, stream_through(nginx) as exchange:
        send(exchange, mebibytes=4)
    with Nginx(upstreams, without=SIZE_LIMIT) as nginx, stream_through(nginx) as exchange:
        send(exchange, mebibytes=0.5)
        with pytest.raises(grpc.RpcError):
            send(exchange, mebibytes=1)


@pytest.mark.slow
def test_a_stream_outlives_the_default_idle_limit(upstreams):
    with (
        Nginx(upstreams) as shipped,
        Nginx(upstreams, without=IDLE_LIMITS) as default,
        stream_through(shipped) as lasting,
        stream_through(default) as cut,
    ):
        lasting()
        cut()
        time.sleep(65)
        lasting()
        with pytest.raises(grpc.RpcError):
            cut()


def test_calls_go_on_when_a_replica_stops(server):
    with (
        Server() as other,
        Nginx([server.address, other.address]) as nginx,
        calling(nginx.address, with_token("token")),
    ):
        other.kill()


def test_replacing_the_token_fails_no_call(upstreams):
    add, drop = manual.blocks("networks", "sh", "Replacing the token")
    with Nginx(upstreams) as nginx, stream_through(nginx) as exchange:
        exchange()
        old = with_token("old")
        with calling(nginx.address, old):
            shell(add)
            nginx.reload()
        new = with_token("new")
        Path("new").write_text(Path("new").read_text().split()[0])
        with calling(nginx.address, new):
            shell(drop)
            nginx.reload()
        assert not served(nginx.address, old)
        exchange()
