import pytest

from tests.deploy.rig import shell
from tests.support import manual
from tests.support.files import ROOT


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """Works in a folder that stands for the project's root, with the manual's certificates."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "docker").symlink_to(ROOT / "docker")
    shell(*manual.blocks("networks", "sh", "Making certificates"))
