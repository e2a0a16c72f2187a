"""Runs the manual's commands and the deployment files' arguments against real servers."""

import contextlib
import os
import shutil
import signal
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import yaml

import hullcast
from tests.support import manual
from tests.support.files import ROOT
from tests.support.server import PATIENCE, Server, run_cli, wait_for


def shell(script, **environment):
    done = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", script],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=PATIENCE,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def read_yaml(relative):
    return yaml.safe_load((ROOT / "docker" / relative).read_text())


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def accepts(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def daemon(command, port, stop=signal.SIGTERM):
    """Runs a program for the length of a block, which starts once it listens on `port`."""
    with subprocess.Popen(command) as process:
        try:
            wait_for(lambda: process.poll() is not None or accepts(port))
            assert process.poll() is None, f"{command[0]} did not start"
            yield process
        finally:
            process.send_signal(stop)


class Replicas:
    """Two servers with a container's arguments and probe, and `folder` for its /secret."""

    def __init__(self, arguments, probe, folder):
        def outside(words):
            return [word.replace("=/secret/", f"={folder}/") for word in words]

        assert probe[0] == "hullcast"
        self._arguments = outside(word for word in arguments if word.startswith("--"))
        self._probe = outside(probe[1:])
        self.servers = [Server(*self._arguments) for _ in range(2)]
        self.address = ",".join(server.address for server in self.servers)

    def healthy(self):
        return all(
            run_cli(*self._probe, f"--server={server.address}").returncode == 0
            for server in self.servers
        )

    def restart(self, index):
        old = self.servers.pop(index)
        old.stop()
        self.servers.insert(index, Server(*self._arguments, f"--listen={old.address}"))

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        for server in self.servers:
            server.stop()


def kubernetes_replicas(deployment, folder):
    (container,) = deployment["spec"]["template"]["spec"]["containers"]
    probe = container["startupProbe"]["exec"]
    assert probe == container["readinessProbe"]["exec"] == container["livenessProbe"]["exec"]
    return Replicas(container["args"], probe["command"], folder)


def mutual_tls(folder):
    """A client's options for a copy of `folder` as it is now."""
    copy = shutil.copytree(folder, f"copy-{os.urandom(4).hex()}")
    return {
        "tls_ca": f"{copy}/ca.crt",
        "tls_cert": f"{copy}/tls.crt",
        "tls_key": f"{copy}/tls.key",
        "tls_server_name": "hullcast",
    }


def ask(client):
    assert client.trace((0, 0, 100), (0, 0, 0), 2, map="arena").outcome is hullcast.Outcome.HIT


def served(address, options):
    try:
        with hullcast.Client(address, reconnect_timeout=0.5, **options) as client:
            ask(client)
    except (hullcast.UnavailableError, hullcast.UnauthenticatedError):
        return False
    return True


@contextlib.contextmanager
def calling(address, options):
    """Calls throughout a block, on a lasting connection and on new ones. No call may fail."""
    stop = threading.Event()

    def ask_twice():
        ask(lasting)
        with hullcast.Client(address, **options) as new:
            ask(new)

    def keep_asking():
        while not stop.wait(0.02):
            ask_twice()

    with hullcast.Client(address, **options) as lasting, ThreadPoolExecutor(1) as thread:
        ask_twice()
        bot = thread.submit(keep_asking)
        try:
            yield
        finally:
            stop.set()
        bot.result()
        ask_twice()


def rotate_certificates(replicas, publish):
    """Renews, then replaces the root, by the manual. `publish` has the servers take each step."""
    original = mutual_tls("secrets/bot")
    steps = manual.blocks("networks", "sh", "Renewing certificates")
    steps += manual.blocks("networks", "sh", "Replacing the root")
    for step in steps:
        with calling(replicas.address, mutual_tls("secrets/bot")):
            shell(step)
            # Clients may take the new files before the servers do, or after.
            with calling(replicas.address, mutual_tls("secrets/bot")):
                publish()
        assert replicas.healthy(), step

    current = mutual_tls("secrets/bot")
    for server in replicas.servers:
        assert served(server.address, current)
        assert not served(server.address, original | {"tls_ca": current["tls_ca"]})
        assert not served(server.address, current | {"tls_ca": original["tls_ca"]})
