"""Usage: python -m tests.packaging.manual_examples FOLDER

Runs the manual's examples with the `hullcast` that is installed, and fails if one does.
FOLDER holds level.glb, and localhost.pem and localhost.key, which root.pem signed.
"""

import contextlib
import io
import shutil
import signal
import subprocess
import sys
import tempfile

import hullcast
from hullcast import _compiled
from tests.support import manual
from tests.support.manual import ROOT

# The pages whose Python goes on from a `client`, and needs nothing else.
PAGES = ("bezier-trace", "sight", "target-scan")


def shell(command):
    return subprocess.run(command, shell=True, check=True, stdout=subprocess.PIPE, text=True).stdout


@contextlib.contextmanager
def server(*flags):
    with subprocess.Popen(["hullcast-server", *flags], stdout=subprocess.PIPE, text=True) as child:
        try:
            assert child.stdout.readline().startswith("listening on ")
            yield
        finally:
            child.send_signal(signal.SIGTERM)
    assert child.returncode == 0


def run_python(name, **variables):
    """What the page's Python prints."""
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        manual.run_python(name, variables)
    return printed.getvalue()


def try_commands():
    print(shell("hullcast --open=level.glb maps"), end="")
    for page in ("command-line", "README"):
        examples = manual.commands(page, "hullcast --(open=level.glb|built_in) ")
        assert examples
        for command in examples:
            print(shell(command), end="")
    pictures = manual.pictures()
    assert pictures
    for name, command in pictures.items():
        drawn = (ROOT / "docs/images" / name).read_text("utf-8")
        assert shell(f"hullcast {command}") == shell(f"hullcast --built_in {command}") == drawn


def try_python():
    print(run_python("python-client"), end="")
    with hullcast.Client("127.0.0.1:50051") as client, hullcast.Engine() as engine:
        for name in PAGES:
            served = run_python(name, hullcast=hullcast, client=client)
            assert run_python(name, hullcast=hullcast, client=engine) == served
            print(served, end="")
    with hullcast.Engine("level.glb") as engine:
        assert [each.name for each in engine.maps()] == ["level"]


def main():
    assert hullcast.__file__.startswith(sys.prefix), hullcast.__file__
    # Without these the clients would still work, in pure Python.
    assert _compiled.load("_codec")
    assert _compiled.load("_transport")
    print(sys.version)
    print(shell(f"{ROOT}/tests/demo.sh {sys.prefix}/bin"))
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        shutil.copytree(sys.argv[1], ".", dirs_exist_ok=True)
        with server():
            try_commands()
            try_python()
        with server("--tls_cert=localhost.pem", "--tls_key=localhost.key"):
            assert (
                shell("hullcast --tls_ca=root.pem --tls_server_name=localhost health")
                == "SERVING\n"
            )
            with hullcast.Client("localhost:50051", tls_ca="root.pem") as client:
                assert client.maps()


if __name__ == "__main__":
    main()
