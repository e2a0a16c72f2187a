"""Real handshakes and tokens, and what the server tells of those it refuses, on loopback."""

import re
import subprocess
import time
from types import SimpleNamespace

import grpc
import pytest

import hullcast
from tests.support.certificates import encrypted, make_certificate
from tests.support.server import PATIENCE, Server, wait_for
from tests.support.traffic import channel_to

TOKEN = "correct-horse"
METRICS = "--metrics_listen=127.0.0.1:0"
SERVICE = "/hullcast.v1.CollisionService/"


@pytest.fixture(scope="module")
def flags(tmp_path_factory):
    folder = tmp_path_factory.mktemp("secrets")
    root, other_root = make_certificate(folder, "root"), make_certificate(folder, "other")
    (folder / "token").write_text(f"{TOKEN}\r\n")
    (folder / "wrong").write_text("battery-staple")

    def identity(name, signed_by):
        certificate, key = make_certificate(folder, name, signed_by)
        return [f"--tls_cert={certificate}", f"--tls_key={key}"]

    return SimpleNamespace(
        server=identity("replica.test", root),
        bot=identity("bot", root),
        stranger=identity("stranger", other_root),
        client_ca=f"--tls_client_ca={root[0]}",
        trust=[f"--tls_ca={root[0]}", "--tls_server_name=replica.test"],
        distrust=[f"--tls_ca={other_root[0]}", "--tls_server_name=replica.test"],
        token=f"--token_file={folder}/token",
        wrong_token=f"--token_file={folder}/wrong",
    )


def served(server, *client_flags):
    run = server.cli("--wait=0", *client_flags, "maps")
    assert (run.returncode == 0) == ("arena" in run.stdout)
    return run.returncode == 0


def test_tls_checks_the_servers_root_and_name(flags):
    with Server(*flags.server) as server:
        assert served(server, *flags.trust)
        assert not served(server)
        assert not served(server, *flags.distrust)
        assert not served(server, flags.trust[0], "--tls_server_name=elsewhere.test")


def test_mutual_tls_admits_only_what_its_root_signed(flags):
    with Server(*flags.server, flags.client_ca) as server:
        assert served(server, *flags.trust, *flags.bot)
        assert not served(server, *flags.trust)
        assert not served(server, *flags.trust, *flags.stranger)


@pytest.mark.parametrize("tls", [False, True])
def test_a_token_guards_every_rpc_but_health_and_is_never_logged(flags, tls):
    trust = flags.trust if tls else []
    with Server(*(flags.server if tls else []), flags.token) as server:
        assert served(server, *trust, flags.token)
        assert not served(server, *trust, flags.wrong_token)
        for command in ("maps", "trace", "check", "scan"):
            assert "token is missing or wrong" in server.cli(*trust, command, stdin="{}").stderr
        assert server.cli(*trust, "health").stdout == "SERVING\n"
        assert TOKEN not in server.log()


def test_a_key_that_does_not_match_stops_start_up(flags):
    with pytest.raises(RuntimeError, match="do not match"):
        Server(flags.server[0], flags.bot[1])


def relabel(pem, label):
    return re.sub(rb"(-----(?:BEGIN|END) )[A-Z ]+", rb"\1" + label, pem.read_bytes())


@pytest.mark.parametrize(
    ("option", "content", "missing"),
    [
        ("tls_ca", lambda cert, _: cert.read_bytes()[:200], "certificate"),
        ("tls_ca", lambda _, key: key.read_bytes(), "certificate"),
        ("tls_ca", lambda cert, _: cert.read_bytes()[:-3], "certificate"),
        ("tls_ca", lambda cert, _: cert.read_bytes().replace(b"\n", b" "), "certificate"),
        ("tls_ca", lambda cert, _: cert.read_bytes().replace(b"\n", b"\n  "), "certificate"),
        ("tls_cert", lambda cert, _: relabel(cert, b"CERTIFICATE REQUEST"), "certificate"),
        ("tls_key", lambda _, key: relabel(key, b"OPENSSH PRIVATE KEY"), "private key"),
        ("tls_cert", lambda _, key: key.read_bytes(), "certificate"),
        ("tls_key", lambda cert, _: cert.read_bytes(), "private key"),
        ("tls_key", lambda _, key: key.read_bytes()[:100], "private key"),
        ("tls_key", lambda _, key: encrypted(key), "private key"),
        ("tls_key", lambda _, key: encrypted(key, "-traditional"), "private key"),
    ],
)
def test_clients_name_a_file_of_the_wrong_kind(tmp_path, option, content, missing):
    cert, key = make_certificate(tmp_path, "bot")
    (tmp_path / "bad").write_bytes(content(cert, key))
    options = {"tls_ca": cert, "tls_cert": cert, "tls_key": key, option: tmp_path / "bad"}
    message = f"bad: holds no whole, unencrypted {missing}"
    with Server() as server:
        assert message in server.cli(*(f"--{k}={v}" for k, v in options.items()), "maps").stderr
        with pytest.raises(hullcast.InvalidArgumentError, match=message):
            hullcast.Client(server.address, **options)


@pytest.mark.parametrize("line_end", [b"\n", b" \n", b"\r\n", b"\r"])
def test_clients_take_one_file_that_holds_everything(tmp_path, line_end):
    cert, key = make_certificate(tmp_path, "replica.test")
    text = b"\xef\xbb\xbf" + key.read_bytes() + b"# Not ENCRYPTED\n" + cert.read_bytes()
    (tmp_path / "all").write_bytes(text.replace(b"\n", line_end))
    options = dict.fromkeys(["tls_ca", "tls_cert", "tls_key"], tmp_path / "all")
    options["tls_server_name"] = "replica.test"
    with Server(f"--tls_cert={cert}", f"--tls_key={key}", f"--tls_client_ca={cert}") as server:
        assert served(server, *(f"--{k}={v}" for k, v in options.items()))
        with hullcast.Client(server.address, **options) as client:
            assert client.maps()


def test_clients_take_other_labels_and_blocks_that_openssl_reads(tmp_path):
    cert, key = make_certificate(tmp_path, "replica.test")
    curve = subprocess.check_output(["openssl", "ecparam", "-name", "prime256v1"])
    contents = {
        "tls_ca": relabel(cert, b"TRUSTED CERTIFICATE") + cert.read_bytes()[:200],
        "tls_cert": relabel(cert, b"X509 CERTIFICATE"),
        "tls_key": curve + subprocess.check_output(["openssl", "pkey", "-in", key, "-traditional"]),
    }
    options = {"tls_server_name": "replica.test"}
    for option, content in contents.items():
        options[option] = tmp_path / option
        options[option].write_bytes(content)
    with Server(f"--tls_cert={cert}", f"--tls_key={key}", f"--tls_client_ca={cert}") as server:
        assert served(server, *(f"--{k}={v}" for k, v in options.items()))
        with hullcast.Client(server.address, **options) as client:
            assert client.maps()


def refusals(server):
    counts = {
        re.fullmatch(r'hullcast_refusals_total{reason="(.*)"}', series): count
        for series, count in server.metrics().items()
    }
    return {match[1]: count for match, count in counts.items() if match and count}


def code_of(channel, method, message=b"", **options):
    with pytest.raises(grpc.RpcError) as ending:
        channel.unary_unary(SERVICE + method)(message, timeout=PATIENCE, **options)
    return ending.value.code()


def test_failed_handshakes_are_counted_and_logged(flags):
    with Server(*flags.server, flags.client_ca, METRICS) as server:
        assert served(server, *flags.trust, *flags.bot)
        assert refusals(server) == {}
        for client_flags, cause in [
            (flags.trust, "peer did not return a certificate"),
            (flags.trust + flags.stranger, "certificate verify failed"),
            ([], "wrong version number"),
            (flags.distrust + flags.bot, "Handshaking failed"),
        ]:
            before = refusals(server).get("handshake", 0)
            assert not served(server, *client_flags)
            wait_for(lambda before=before: refusals(server).get("handshake", 0) > before)
            wait_for(lambda cause=cause: cause in server.log())


def test_compressed_and_oversized_messages_are_counted_once_each():
    oversized = bytes(hullcast.Limit.REQUEST_BYTES + 1)
    with Server(METRICS) as server, channel_to(server.address) as channel:
        for method in ("ListMaps", "BezierCheck"):
            assert code_of(channel, method, oversized) == grpc.StatusCode.RESOURCE_EXHAUSTED
            for compression in (grpc.Compression.Gzip, grpc.Compression.Deflate):
                code = code_of(channel, method, bytes(1000), compression=compression)
                assert code == grpc.StatusCode.UNIMPLEMENTED
        wait_for(lambda: refusals(server) == {"compressed": 4, "oversized": 2})
        wait_for(lambda: "larger than max" in server.log())


def test_refusals_are_all_counted_but_logged_at_a_limited_rate(flags):
    right, wrong = ([("authorization", f"Bearer {each}")] for each in (TOKEN, "battery-staple"))
    started = time.monotonic()
    with Server(flags.token, METRICS) as server, channel_to(server.address) as channel:
        for _ in range(200):
            code_of(channel, "ListMaps", metadata=wrong)
            code_of(
                channel, "ListMaps", bytes(1000), metadata=right, compression=grpc.Compression.Gzip
            )
        assert refusals(server) == {"compressed": 200}
        assert (
            server.metrics()['hullcast_errors_total{code="UNAUTHENTICATED",rpc="ListMaps"}'] == 200
        )
        log = server.log()
    allowed = 5 * (1 + (time.monotonic() - started) // 10)
    assert 5 <= len(re.findall(r"error wrong token from ipv4:127\.0\.0\.1:\d+", log)) <= allowed
    assert 5 <= log.count("Compression algorithm") <= allowed
    assert "battery-staple" not in log
