import pytest

from tests.packaging.commands import run
from tests.support.files import BIN, ROOT


@pytest.fixture(scope="session", autouse=True)
def optimised_build():
    if BIN != ROOT / "build/bin":
        pytest.skip("only the optimised build is packaged")


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """An installation that has been moved since it was made."""
    folder = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", BIN.parent, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved here")
