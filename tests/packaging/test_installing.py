"""Each way of installing, as docs/installing.md gives it, from outside the checkout."""

import shutil
import sys
import tomllib
from pathlib import Path

import pytest

from tests.packaging.commands import build, run
from tests.support.files import BIN, ROOT
from tests.support.server import Server

BUILT_IN = ["arena", "village", "warehouse"]
WITHOUT_GRPC = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("gRPC", "Protobuf")]
PYTHON_PROGRAM = """
import sys, hullcast
assert hullcast.__file__.startswith(sys.argv[2]), hullcast.__file__
with hullcast.Client(sys.argv[1]) as client:
    print(*(map.name for map in client.maps()))
"""


def build_consumer(folder, *options):
    shutil.copytree(Path(__file__).parent / "consumer", folder)
    return build(folder, "consumer", *options)


def check_core(folder, *options):
    program = build_consumer(folder / "core", "-DCOMPONENT=core", *WITHOUT_GRPC, *options)
    # A fall of 100 under a gravity of 800.
    assert float(run(program)) == pytest.approx(0.5, abs=1e-4)
    libraries = run("ldd", program)
    assert "grpc" not in libraries
    assert "protobuf" not in libraries


def check_client(folder, server, *options):
    program = build_consumer(folder / "client", "-DCOMPONENT=client", *options)
    assert run(program, server.address).split() == BUILT_IN


def check_prefix(folder, prefix):
    check_core(folder, f"-DCMAKE_PREFIX_PATH={prefix}")
    with Server(program=prefix / "bin/hullcast-server") as server:
        assert "arena" in run(prefix / "bin/hullcast", f"--server={server.address}", "maps")
        check_client(folder, server, f"-DCMAKE_PREFIX_PATH={prefix}")


def check_python(python, server, folder, **options):
    printed = run(python, "-c", PYTHON_PROGRAM, server.address, folder, cwd=folder, **options)
    assert printed.split() == BUILT_IN


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A git URL of the last commit, so with nothing generated."""
    folder = tmp_path_factory.mktemp("repository")
    run("git", "init", "--bare", "--initial-branch=main", folder)
    run("git", "-C", folder, "fetch", "--update-shallow", ROOT, "HEAD:main")
    return folder.as_uri()


def test_cmake_install_works_after_being_moved(tmp_path, prefix):
    check_prefix(tmp_path, prefix)


def test_the_client_alone_is_pure_python(tmp_path, server):
    pip = [sys.executable, "-m", "pip"]
    run(*pip, "wheel", "--no-deps", "--no-build-isolation", "-w", tmp_path, ROOT / "client/python")
    (wheel,) = tmp_path.glob("*.whl")
    version = run(BIN / "hullcast-server", "--version").split()[1]
    assert wheel.name == f"hullcast-{version}-py3-none-any.whl"
    run(*pip, "install", "--no-deps", "--target", tmp_path / "site", wheel)
    assert (tmp_path / "site/hullcast/py.typed").exists()
    check_python(sys.executable, server, tmp_path / "site")


@pytest.mark.slow
def test_pip_from_git_with_the_oldest_dependencies_allowed(tmp_path, server, repository):
    project = tomllib.loads((ROOT / "client/python/pyproject.toml").read_text())["project"]
    oldest = [each.replace(">=", "==") + ".*" for each in project["dependencies"]]
    run(sys.executable, "-m", "venv", tmp_path)
    run(tmp_path / "bin/pip", "install", f"git+{repository}#subdirectory=client/python", *oldest)
    check_python(tmp_path / "bin/python", server, tmp_path)


@pytest.mark.slow
def test_pip_from_git_with_the_engine_and_the_programs(tmp_path, repository):
    run(sys.executable, "-m", "venv", tmp_path)
    run(tmp_path / "bin/pip", "install", f"git+{repository}")
    assert "arena" in run(tmp_path / "bin/hullcast", "--built_in", "maps")
    program = "import hullcast; print(*(map.name for map in hullcast.Engine().maps()))"
    assert run(tmp_path / "bin/python", "-c", program, cwd=tmp_path).split() == BUILT_IN
    with Server(program=tmp_path / "bin/hullcast-server") as server:
        check_python(tmp_path / "bin/python", server, tmp_path)


@pytest.mark.slow
def test_debian_packages(tmp_path):
    run("cpack", "--config", BIN.parent / "CPackConfig.cmake", "-B", tmp_path)
    packages = list(tmp_path.glob("*.deb"))
    assert sorted(each.name.split("_")[0] for each in packages) == ["hullcast", "libhullcast-dev"]
    run("apt-get", "install", "--simulate", *packages)
    for package in packages:
        run("dpkg-deb", "--extract", package, tmp_path / "root")
    check_prefix(tmp_path, tmp_path / "root/usr")


@pytest.mark.slow
def test_fetch_content(tmp_path, server, repository):
    check_core(tmp_path, f"-DREPOSITORY={repository}")
    check_client(tmp_path, server, f"-DREPOSITORY={repository}")


def test_go_can_be_generated_from_the_protos_alone():
    for proto in (ROOT / "proto/hullcast/v1").iterdir():
        assert 'option go_package = "hullcast/v1;hullcastv1";' in proto.read_text(), proto
