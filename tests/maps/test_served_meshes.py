"""Map files, layers and the names of nodes, through the server and its clients."""

import shutil

import numpy as np
import pytest

import hullcast
from hullcast import SolidKind, Unit, Verdict
from tests.support import manual
from tests.support.files import ROOT
from tests.support.server import Server

VERSION_1 = ROOT / "tests/maps/data/version_1"
ALONG = {"map": "yard", "acceleration": (0, 0, 0)}
WALL_Y_UP = "v 2 0 0\nv 4 0 0\nv 4 3 0\nv 2 3 0\nf 1 2 3 4\n"


@pytest.fixture(scope="module")
def yard():
    with Server(VERSION_1) as running:
        yield running


@pytest.fixture(scope="module")
def client(yard):
    with yard.client() as connected:
        yield connected


def test_every_kind_of_result_names_the_node(client):
    shot = client.trace((0, 0, 2), (20, 0, 0), 1, blocked_by="shot", max_bounces=1, **ALONG)
    assert (shot.struck.node, shot.struck.material) == ("window", "Glass")
    assert shot.strikes[0].struck == shot.struck
    line = [[(0, 0, 2), (20, 0, 2)]]
    assert client.sweep(line, map="yard").struck.node == "clip_1"
    assert client.sweep(line, map="yard", blocked_by="shot").struck == shot.struck
    check = client.check([[(0, 0), (7, 0)]], map="yard", heights=(1, 3))
    assert check.contacts[0].solid.node == "clip_1"
    body = ((-0.1, -0.1, -0.5), (0.1, 0.1, 0.5))
    units = [Unit(1, origin=(5, 0, 2), box=body), Unit(2, origin=(11, 0, 2), box=body)]
    assert client.scan(1, 2, map="yard", units=units).blocker.solid.node == "door_1"
    opened = [hullcast.Placement(1, removed=True)]
    assert (
        client.scan(1, 2, map="yard", units=units, placements=opened).visibility.name == "VISIBLE"
    )


def test_an_obstacle_has_no_name(client):
    obstacle = hullcast.Obstacle(1, ((1, -1, 0), (2, 1, 4)))
    struck = client.trace((0, 0, 2), (20, 0, 0), 1, obstacles=[obstacle], **ALONG).struck
    assert (struck.kind, struck.id, struck.node) == (SolidKind.OBSTACLE, 1, "")


def test_the_manual_resolves_packed_results(client, tmp_path):
    shutil.copy(VERSION_1 / "survey.obj", tmp_path)
    shutil.copy(VERSION_1 / "yard.hullcast", tmp_path / "level.hullcast")
    arcs = [(x, 0, 2, 100, 0, 0, 0.1) for x in (0, 7, 9, 11, 13)]
    with Server(tmp_path) as server, server.client() as own:
        scope = {"client": own, "arcs": arcs, "np": np, "hullcast": hullcast}
        manual.run_python("meshes", scope)
    assert scope["names"] == ["clip_1", "window", "door_1", "north outer"]
    assert client.nodes("lot") == ()


def test_the_command_line_and_pictures_name_the_node(yard):
    trace = ["trace", "--map=yard", "--start=9,0,2", "--velocity=20,0,0", "--duration=1"]
    words = "of submodel 1 (door_1, material wood)"
    assert words in yard.cli(*trace).stdout
    assert words in yard.cli("draw", *trace).stdout
    assert "ids from 3 (window, material Glass)" in yard.cli("maps", "--nodes_of=yard").stdout


def test_up_is_asked_for_and_never_guessed(tmp_path):
    wall = tmp_path / "wall.obj"
    wall.write_text(WALL_Y_UP)
    path, band = [[(3, -1), (3, 1)]], (0.3, 1.8)
    with (
        Server(wall) as server,
        server.client() as client,
        pytest.raises(hullcast.FailedPreconditionError, match="--up=z"),
    ):
        client.check(path, heights=band)
    with Server("--up=y", wall) as server, server.client() as client:
        assert client.check(path, heights=band).verdict == Verdict.COLLISION
        assert client.check(path, heights=(3.1, 4)).verdict == Verdict.CLEAR
    with pytest.raises(RuntimeError, match="--up must be y or z"):
        Server("--up=x", wall)
