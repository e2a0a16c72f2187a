"""The wheel that `./dev wheel` made, in bare Debian roots that have only Python."""

import os
import re
import zipfile

import numpy as np
import pytest

from tests.bench.large_maps import glb
from tests.packaging.commands import run
from tests.support.certificates import make_certificate
from tests.support.files import BIN, ROOT

pytestmark = pytest.mark.slow

AS_ROOT = [] if os.geteuid() == 0 else ["sudo"]
# The manual's examples use the default port, so they get a network of their own.
OFFLINE = ["unshare", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


@pytest.fixture(scope="module")
def wheel():
    (path,) = (ROOT / "build/wheels").glob("*.whl")
    return path


@pytest.fixture(params=["bookworm", "trixie"])
def root(request, tmp_path):
    folder = tmp_path / "root"
    try:
        run(*AS_ROOT, ROOT / "docker/make_root.sh", request.param, folder, "--include=python3-venv")
        yield folder
    finally:
        run(*AS_ROOT, "rm", "-rf", "--one-file-system", folder)


def test_every_library_has_its_notice_and_none_is_under_the_gpl(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
        (index,) = (name for name in names if name.endswith(".dist-info/licenses/README"))
        text = archive.read(index).decode()
    folder = index.removesuffix("README")
    entries = re.findall(r"^(\S+) \S+: (.+)\n((?:    .+\n)+)", text, re.MULTILINE)
    bundled = {each[1] for name in names if (each := re.fullmatch(r"hullcast\.libs/(.+)", name))}
    assert len(bundled) > 20
    assert bundled <= {file for _, _, files in entries for file in files.split()}
    for source, licence, _ in entries:
        assert f"{folder}{source}/copyright" in names
        assert not re.search(r"\bA?GPL", licence)
    # The LGPL is a supplement to the GPL, and asks for both texts.
    for licence in ("Apache-2.0", "LGPL-3", "GPL-3"):
        assert f"{folder}common-licenses/{licence}" in names


def test_it_installs_and_runs_the_manuals_examples(wheel, root, tmp_path):
    shared = tmp_path / "shared"
    shared.mkdir()
    (shared / "level.glb").write_bytes(glb(np.random.default_rng(1), 1))
    make_certificate(shared, "localhost", make_certificate(shared, "root"))
    inside = [ROOT / "tests/support/in_root.sh", "--share", ROOT, "--share", shared, root]
    assert not list(root.glob("usr/lib/*/libprotobuf*")) + list(root.glob("usr/bin/cc"))

    run(*AS_ROOT, *inside, "update-ca-certificates")
    run(*AS_ROOT, *inside, "python3", "-m", "venv", "/env")
    # Some of the examples use SciPy.
    run(*AS_ROOT, *inside, "/env/bin/pip", "install", wheel, "scipy")

    script = '. /env/bin/activate && PYTHONPATH="$1" exec python -m "$2" "$3"'
    examples = ["sh", "-c", script, "sh", ROOT, "tests.packaging.manual_examples", shared]
    printed = run(*AS_ROOT, *OFFLINE, *inside, *examples)
    print(printed)
    throw = ["trace", "--start=0,2,0", "--velocity=6,4,0", "--duration=3"]
    for command in (["maps"], throw):
        assert run(BIN / "hullcast", f"--open={shared}/level.glb", *command) in printed
