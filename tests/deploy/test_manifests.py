"""The manifests in a real API server on loopback, and the Compose files in Compose."""

import base64
import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from tests.deploy import rig
from tests.deploy.rig import daemon, free_port, shell
from tests.support import manual
from tests.support.files import cached_path
from tests.support.server import wait_for

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def programs(monkeypatch):
    monkeypatch.setenv("PATH", str(cached_path("kubernetes/bin")), prepend=os.pathsep)


@pytest.fixture
def cluster(monkeypatch):
    """An API server with no nodes, whose restricted namespace has had the manual's commands."""
    etcd_port, peer_port, api_port = free_port(), free_port(), free_port()
    store, peer = f"http://127.0.0.1:{etcd_port}", f"http://127.0.0.1:{peer_port}"
    token = os.urandom(16).hex()
    Path("users.csv").write_text(f"{token},test,test,system:masters\n")
    monkeypatch.setenv("KUBECONFIG", str(Path("kubeconfig").resolve()))
    shell(f"""
        docker/certificates.sh issue first api
        kubectl config set-cluster test --server=https://127.0.0.1:{api_port} \
            --certificate-authority=secrets/api/ca.crt --embed-certs --tls-server-name=api
        kubectl config set-credentials test --token={token}
        kubectl config set-context test --cluster=test --user=test --namespace=bots
        kubectl config use-context test
    """)
    monkeypatch.setenv("KUBECACHEDIR", str(Path("kubecache").resolve()))
    etcd = f"""etcd --data-dir=etcd --listen-client-urls={store} --advertise-client-urls={store}
        --listen-peer-urls={peer} --initial-advertise-peer-urls={peer}
        --initial-cluster=default={peer}"""
    api_server = f"""kube-apiserver --etcd-servers={store} --secure-port={api_port}
        --bind-address=127.0.0.1 --advertise-address=127.0.0.1 --endpoint-reconciler-type=none
        --tls-cert-file=secrets/api/tls.crt --tls-private-key-file=secrets/api/tls.key
        --token-auth-file=users.csv --authorization-mode=RBAC
        --service-cluster-ip-range=10.0.0.0/24 --service-account-issuer=test
        --service-account-key-file=secrets/api/tls.crt
        --service-account-signing-key-file=secrets/api/tls.key"""
    with (
        daemon(etcd.split(), etcd_port),
        daemon(api_server.split(), api_port, signal.SIGKILL) as process,
    ):
        wait_for(lambda: process.poll() or shell("kubectl get --raw=/readyz || sleep 1") == "ok")
        shell("""
            kubectl create namespace bots
            kubectl label namespace bots pod-security.kubernetes.io/{enforce,warn}=restricted
            kubectl create serviceaccount default
        """)
        strict = 'kubectl() { command kubectl --warnings-as-errors "$@"; }\n'
        shell(strict + manual.blocks("containers", "sh", "Kubernetes")[0])
        yield


def get(kind):
    return json.loads(shell(f"kubectl get {kind} hullcast -o json"))


def create_pod(name, template):
    metadata = template["metadata"] | {"name": name}
    pod = {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": template["spec"]}
    command = ["kubectl", "create", "-f", "-"]
    return subprocess.run(
        command, input=json.dumps(pod), capture_output=True, text=True, check=False
    )


@pytest.mark.usefixtures("cluster")
def test_the_restricted_level_admits_the_pod_and_every_object_selects_it():
    template = get("deployment")["spec"]["template"]
    admitted = create_pod("compliant", template)
    assert admitted.returncode == 0, admitted.stderr

    (container,) = template["spec"]["containers"]
    container["securityContext"]["allowPrivilegeEscalation"] = True
    assert 'violates PodSecurity "restricted' in create_pod("lax", template).stderr

    policy = get("networkpolicy")["spec"]
    for labels in (
        get("service")["spec"]["selector"],
        get("poddisruptionbudget")["spec"]["selector"]["matchLabels"],
        policy["podSelector"]["matchLabels"],
    ):
        selector = ",".join(f"{key}={value}" for key, value in labels.items())
        assert shell(f"kubectl get pods -o name -l {selector}") == "pod/compliant\n"
    opened = [port["port"] for rule in policy["ingress"] for port in rule["ports"]]
    assert opened == [port["containerPort"] for port in container["ports"]]
    assert all(rule["from"] for rule in policy["ingress"])

    # Applying the manifests again must not undo the autoscaler's work.
    target = get("horizontalpodautoscaler")["spec"]["scaleTargetRef"]
    shell(f"kubectl scale {target['kind']}/{target['name']} --replicas=5")
    shell("kubectl apply -k docker/kubernetes")
    assert get("deployment")["spec"]["replicas"] == 5


@pytest.mark.usefixtures("cluster")
def test_rotation_on_kubernetes_fails_no_call():
    volume = Path("volume")
    volume.mkdir()
    (roll_out,) = manual.blocks("containers", "sh", "Rotation on Kubernetes")

    def mount_secret():
        for name, data in get("secret")["data"].items():
            (volume / name).write_bytes(base64.b64decode(data))

    def publish():
        before = get("deployment")["spec"]["template"]
        time.sleep(1)  # kubectl refuses two restarts within a second.
        # With no node the rollout would never end, so this plays the kubelet.
        shell(roll_out.replace("rollout status", "rollout status --watch=false"))
        assert get("deployment")["spec"]["template"] != before
        mount_secret()
        for index in range(2):
            assert pods.healthy()
            pods.restart(index)

    mount_secret()
    with rig.kubernetes_replicas(get("deployment"), volume) as pods:
        rig.rotate_certificates(pods, publish)


@pytest.mark.parametrize("tls", [False, True])
def test_compose_gives_each_replica_fixed_ports_on_loopback(tls):
    files = "docker/compose.yaml" + tls * ":docker/compose.tls.yaml"
    configuration = shell(
        "docker-compose config --format=json", COMPOSE_FILE=files, HULLCAST_MAPS="/srv/maps"
    )
    services = json.loads(configuration)["services"].values()
    assert [
        [f"{port['host_ip']}:{port['published']}" for port in service["ports"]]
        for service in services
    ] == [["127.0.0.1:50051", "127.0.0.1:9464"], ["127.0.0.1:50052", "127.0.0.1:9465"]]
    for service in services:
        assert service["networks"]["default"]["aliases"] == ["hullcast"]
        assert service["command"][-1] == "/maps"
        assert ("--allow_anonymous" in service["command"]) != tls
        mounts = {volume["target"]: Path(volume["source"]) for volume in service["volumes"]}
        assert mounts.keys() == ({"/maps", "/secret"} if tls else {"/maps"})
        assert not tls or mounts["/secret"].parts[-2:] == ("secrets", "hullcast")
