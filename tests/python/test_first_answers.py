"""The manual's examples on the reader's own files, with real maps in their place.

These are the commands with `--open`, and the programs in `py` blocks.
"""

import os
import shutil
import subprocess

import numpy as np
import pytest

from tests.support import engine, manual  # noqa: F401  `engine` finds the compiled module.
from tests.support.files import BIN, data_path

FILES = {
    "level.glb": "meshes/room.glb",
    "level.obj": "meshes/dungeon.obj",
    "depot.yaml": "planar/depot.yaml",
    "depot.pgm": "planar/depot.pgm",
    "geb079.bt": "flight/geb079.bt",
}


@pytest.fixture(autouse=True)
def _own_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(BIN), prepend=os.pathsep)
    for name, source in FILES.items():
        shutil.copy(data_path(source), name)


@pytest.mark.parametrize(
    ("page", "answer"),
    [
        ("README", "clear\n  position (18, -30.145, 0)"),  # The throw goes out of the door.
        ("bezier-trace", "clear\n  position (23, 0, 0.8)"),
        ("command-line", "clear\n"),
        ("footprints", "clear\n"),
        ("planar-maps", "clear\n"),
        ("sight", "visible\n"),
    ],
)
def test_the_commands_answer(page, answer):
    script = "\n".join(manual.commands(page, r"hullcast --open=\w+\.|\w+="))
    assert answer in subprocess.check_output(["bash", "-ec", script], text=True)


def test_a_bot_s_jump_lands():
    end = manual.run_python("README", {}, "py")["jump"].end
    assert end.state.name == "LANDED"
    seconds = (4 + np.sqrt(4**2 + 2 * 9.81 * (0.1 - end.position.y))) / 9.81
    assert end.position.x == pytest.approx(3 * seconds, abs=1e-3)


def test_a_bot_jumps_from_a_spawn_point_of_a_quake_map():
    shutil.copy(data_path("quake/plat23.bsp"), ".")
    jump = manual.run_python("python-client", {}, "py")["jump"]
    assert jump.outcome.name == "HIT"
    assert jump.time > 0


def test_a_robot_s_path_is_checked():
    result = manual.run_python("footprints", {}, "py")["result"]
    assert result.verdict.name == "COLLISION"
    assert result.contacts[0].curve == 2


def test_an_analyst_learns_who_saw_whom(tmp_path, capsys):
    wall = [(100, -500, 0), (100, 500, 0), (100, 0, 200)]
    np.array([wall], "<f4").tofile("de_mirage.tri")
    # Ben is behind the wall, then beside it. Cy is dead by then, and Dee is on Ann's side.
    (tmp_path / "ticks.csv").write_text(
        "tick,name,side,X,Y,Z\n"
        "7,Ann,ct,0,0,0\n7,Ben,t,200,0,0\n7,Cy,t,200,40,0\n7,Dee,ct,0,40,0\n"
        "8,Ann,ct,0,0,0\n8,Ben,t,200,1200,0\n"
    )
    manual.run_python("sight", {}, "py")
    assert capsys.readouterr().out.split() == [
        "VISIBLE", "name", "name_target", "Ann", "Ben", "8", "Ben", "Ann", "8"
    ]  # fmt: skip
