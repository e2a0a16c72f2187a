"""The real server and command line, as child processes."""

import os
import select
import signal
import subprocess
import tempfile
import time
import urllib.request
from pathlib import Path

import hullcast
from tests.support.files import BIN

PATIENCE = 120  # Seconds. Sanitized builds load maps slowly.


def on_loopback(arguments):
    """The server's arguments, with a free loopback port unless they say where to listen."""
    listens = any(str(argument).startswith("--listen=") for argument in arguments)
    return arguments if listens else ("--listen=127.0.0.1:0", *arguments)


class Server:
    """hullcast-server on a free loopback port, with these paths and flags.

    with Server(path, "--workers=2") as server, server.client() as client:
        client.maps()

    Leaving the block stops it, and fails if it does not exit cleanly.
    """

    def __init__(self, *arguments, program=BIN / "hullcast-server", emulator=()):
        self._folder = tempfile.TemporaryDirectory(prefix="hullcast-")
        self._log = Path(self._folder.name, "log")
        self._killed = False
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                [*emulator, program, *on_loopback(arguments)],
                stdout=subprocess.PIPE,
                stderr=log,
                bufsize=0,
            )
        self.address = self._read_address("listening on ")
        if any(str(argument).startswith("--metrics_listen") for argument in arguments):
            self.metrics_address = self._read_address("metrics on ")

    def _read_address(self, prefix):
        ready, _, _ = select.select([self.process.stdout], [], [], PATIENCE)
        line = self.process.stdout.readline().decode() if ready else ""
        if not line.startswith(prefix):
            self.kill()
            raise RuntimeError(f"the server did not start:\n{self.stop()}")
        return line.removeprefix(prefix).strip()

    def client(self, **options):
        return hullcast.Client(self.address, **options)

    def cli(self, *arguments, stdin=""):
        """Runs the `hullcast` command against this server."""
        return run_cli(f"--server={self.address}", *arguments, stdin=stdin)

    def log(self):
        return self._log.read_text(errors="replace")

    def metrics(self):
        """Maps each series, labels and all, to its value. Needs --metrics_listen."""
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"http://{self.metrics_address}/metrics", timeout=PATIENCE) as page:
            lines = page.read().decode().splitlines()
        samples = (line.rpartition(" ") for line in lines if not line.startswith("#"))
        return {series: float(value) for series, _, value in samples}

    def reload(self):
        """Sends SIGHUP, and waits until the reload is over."""

        def reloads():
            return sum(map(self.log().count, ("reload finished", "keeping all the old maps")))

        before = reloads()
        self.process.send_signal(signal.SIGHUP)
        wait_for(lambda: reloads() > before)

    def freeze(self):
        """Sends SIGSTOP, and waits until every thread has stopped."""
        self.process.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, self.process.pid, os.WSTOPPED | os.WNOWAIT)

    def kill(self):
        """Ends it at once, as a crash would."""
        self._killed = True
        self.process.kill()
        self.process.wait()

    def stop(self):
        """Sends SIGTERM, waits for a clean exit, and returns the log."""
        with self._folder, self.process:
            self.process.terminate()
            try:
                self.process.wait(PATIENCE)
            finally:
                self.process.kill()
            log = self.log()
        if self.process.returncode != 0 and not self._killed:
            raise RuntimeError(f"the server exited with {self.process.returncode}:\n{log}")
        return log

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.stop()


def run_cli(*arguments, stdin=""):
    """Runs the `hullcast` command, and returns its CompletedProcess, with text."""
    return subprocess.run(
        [BIN / "hullcast", *arguments],
        input=stdin,
        capture_output=True,
        text=True,
        timeout=PATIENCE,
        check=False,
    )


def wait_for(condition):
    give_up = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < give_up
        time.sleep(0.005)
