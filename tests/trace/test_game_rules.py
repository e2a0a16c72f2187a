"""The games' rules, as they reach a client."""

import shutil

import pytest

import hullcast
from hullcast import Outcome, Placement
from tests.support.files import data_path
from tests.support.server import Server

# Model 1 of atcshd is a brush, whatever the entities make of it.
ENTITIES = """
{ "classname" "worldspawn" "gravity" "200" }
{ "classname" "func_spawn" "model" "*1" "origin" "0 0 20000" "notfree" "1" }
{ "classname" "team_CTF_redplayer" "origin" "1 2 3" "angle" "90" }
{ "classname" "info_player_intermission" "origin" "4 5 6" }
"""


@pytest.fixture(scope="module")
def edited(tmp_path_factory):
    folder = tmp_path_factory.mktemp("edited")
    shutil.copy(data_path("quake/atcshd.bsp"), folder)
    (folder / "atcshd.ent").write_text(ENTITIES)
    with Server(folder) as server, server.client() as client:
        yield server, client


def test_spawns_have_a_class_a_team_and_a_yaw(edited):
    server, client = edited
    (level,) = client.maps()
    assert level.spawns == (hullcast.Spawn((1, 2, 3), 90, "team_ctf_redplayer", "red", ""),)
    assert level.spawn_points == ((1, 2, 3),)
    assert "spawn (1, 2, 3): team_ctf_redplayer, yaw 90, team red\n" in server.cli("maps").stdout
    picture = server.cli("draw").stdout
    assert 'class="facing"' in picture
    assert ">red</text>" in picture


def test_a_placement_makes_an_absent_submodel_appear(edited):
    server, client = edited
    (submodel,) = client.maps()[0].submodels
    assert ", absent, notfree\n" in server.cli("maps").stdout
    still = ((0, 0, 0), (0, 0, 0), 0)
    assert client.trace(*still, box=submodel.bounds).outcome == Outcome.CLEAR
    placed = client.trace(*still, box=submodel.bounds, placements=[Placement(1)])
    assert placed.struck.submodel == 1


def test_shots_fall_at_800_whatever_the_maps_gravity(edited):
    _, client = edited
    drop = ((0, 0, 9000), (0, 0, 0), 1)
    assert client.trace(*drop).position.z == 8900
    assert client.trace(*drop, blocked_by="shot").position.z == 8600
    assert client.trace(*drop, blocked_by="shot", acceleration=(0, 0, 0)).position.z == 9000
    assert client.maps()[0].shot_gravity == (0, 0, -800)


def test_enemy_territorys_player_has_a_preset(client):
    assert client.preset_box("et_player") == ((-18, -18, -24), (18, 18, 48))
