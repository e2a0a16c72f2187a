"""Real handshakes between the server and the C++ client, on loopback."""

from types import SimpleNamespace

import pytest

from tests.support.certificates import make_certificate
from tests.support.server import Server

TOKEN = "correct-horse"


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
