"""The manual's certificates, under the arguments and probes of the deployment files."""

import re
from pathlib import Path

import pytest

from tests.deploy import rig
from tests.deploy.rig import mutual_tls, read_yaml, served, shell
from tests.support import manual


@pytest.fixture
def pods():
    deployment = read_yaml("kubernetes/deployment.yaml")
    with rig.kubernetes_replicas(deployment, "secrets/hullcast") as replicas:
        yield replicas


def test_pods_pass_their_probes_and_need_a_client_certificate(pods):
    assert pods.healthy()
    bot = mutual_tls("secrets/bot")
    assert served(pods.address, bot)
    assert not served(pods.address, bot | {"tls_cert": None, "tls_key": None})


def test_probes_pass_when_renewed_files_reach_a_running_pod(pods):
    certificate = Path("secrets/hullcast/tls.crt")
    before = certificate.read_text()
    shell(*manual.blocks("networks", "sh", "Renewing certificates"))
    assert certificate.read_text() != before
    assert pods.healthy()


def test_probes_fail_if_a_root_is_replaced_in_one_step(pods):
    shell("".join(manual.blocks("networks", "sh", "Replacing the root")))
    assert not pods.healthy()


def test_rotation_with_compose_fails_no_call():
    services = read_yaml("compose.tls.yaml")["services"]
    assert services.keys() == read_yaml("compose.yaml")["services"].keys()
    first, second = services.values()
    assert first == second
    reload = manual.blocks("containers", "sh", "Compose with mutual TLS")[-1]

    def publish():
        assert replicas.healthy()
        calls = shell('docker() { echo "$*"; }\n' + reload)
        for name in re.findall(r"^compose exec (\S+) sh -c kill -HUP 1$", calls, re.M):
            replicas.servers[list(services).index(name)].reload()

    arguments, probe = first["command"].split(), first["healthcheck"]["test"][1:]
    with rig.Replicas(arguments, probe, "secrets/hullcast") as replicas:
        rig.rotate_certificates(replicas, publish)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("root first", "exists already"),
        ("trust first missing", "there is no root missing"),
        ("issue missing bot", "there is no root missing"),
        ("issue first ../bot", "is not a name"),
    ],
)
def test_a_mistaken_command_changes_no_secret(arguments, cause):
    def secrets():
        return {file: file.read_bytes() for file in Path("secrets").rglob("*") if file.is_file()}

    before = secrets()
    assert cause in shell(f"! docker/certificates.sh {arguments} 2>&1")
    assert secrets() == before


def test_only_their_owner_can_open_the_secrets():
    assert Path("secrets").stat().st_mode & 0o077 == 0
