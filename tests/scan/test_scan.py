"""TargetScan through the real server: against the voxel peer, and in each client."""

import base64
import json
import os
import re
import struct
import subprocess
import sys

import numpy as np
import pytest

import hullcast
from hullcast import BlockerKind, TilePart, Unit, Visibility
from tests.peers.voxel.voxel import Battle
from tests.support.files import ROOT, data_path
from tests.support.server import Server

# Either side of the village's garden wall, and of its sliding door.
UNITS = [
    Unit(1, (5, 13, 0), height=22),
    Unit(2, (5, 8, 0), type="Soldier"),
    Unit(3, (9, 14, 0), type="soldier"),
    Unit(4, (14, 14, 0), type="drone"),
]
DOOR = (12, 14, 0), "west_wall"


def scan(client, observer=1, target=2, **settings):
    return client.scan(observer, target, **{"map": "village", "units": UNITS, **settings})


def sees(client, *pair, **settings):
    return scan(client, *pair, **settings).visibility == Visibility.VISIBLE


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_every_scan_of_a_town_equals_voxel_stepping(seed, tmp_path):
    town = Battle(seed)
    (tmp_path / "town.battle").write_text(town.layout())
    scans, units = town.scans(), town.request_units()
    seen = {}
    with Server(tmp_path) as server, server.client() as client:
        for method in ("openxcom", "fixed", "exact"):
            ours = client.scan_array(scans, units=units, method=method)["visibility"]
            seen[method], _ = town.step(scans, method)
            np.testing.assert_array_equal(ours, np.where(seen[method], 1, 2), method)
        # Large enough that each query of the server is a run of pairs.
        grid = client.survey([*range(300)] * 3, range(300), 20, units=units).visible
    assert 1000 < seen["openxcom"].sum() < seen["fixed"].sum() < seen["exact"].sum()
    np.testing.assert_array_equal(grid[600:][*scans.T], seen["exact"])


def test_listed_packed_and_surveyed_answers_agree(client):
    battle = client.battle("village")
    ghosts = [
        Unit(100 + i, tile, type="soldier", kneeling=i % 2 == 0, ghost=True, stands_for=1)
        for i, tile in enumerate(battle.standable)
    ]
    settings = {"map": "village", "units": [*battle.units, *ghosts], "exposure": True}
    observers, targets = [2, 3, 4, 5], [ghost.id for ghost in ghosts]
    pairs = [(observer, target) for observer in observers for target in targets]
    listed, packed = client.scan_many(pairs, **settings), client.scan_array(pairs, **settings)
    for result, record in zip(listed, packed, strict=True):
        assert (result.visibility, result.exposure) == (record["visibility"], record["exposure"])
        assert result.origin == tuple(record["origin"])
        assert (result.aim or (0, 0, 0)) == tuple(record["aim"])
        if blocker := result.blocker:
            fields = (record[f"blocker_{name}"] for name in ("kind", "part", "unit"))
            assert (blocker.kind, blocker.part, blocker.unit) == tuple(fields)
            assert blocker.tile == tuple(record["blocker_tile"])
    assert set(packed["blocker_kind"]) == {0, BlockerKind.TERRAIN, BlockerKind.UNIT}

    surveyed = client.survey(observers, targets, **settings)
    np.testing.assert_array_equal(surveyed.visible.ravel(), packed["visibility"] == 1)
    np.testing.assert_allclose(surveyed.exposure.ravel(), packed["exposure"], atol=1 / 255)

    # Unit 2 faces south.
    ahead = client.survey([2], targets, 6, 90, **settings).visible[0]
    dx, dy, _ = (np.array(battle.standable) - (5, 8, 0)).T
    in_view = (dy >= abs(dx)) & (dx**2 + dy**2 <= 36)
    np.testing.assert_array_equal(ahead, surveyed.visible[0] & in_view)


@pytest.mark.parametrize("method", ["fixed", "openxcom", "cross", "exact"])
def test_packed_equals_listed_among_random_units(client, method):
    random = np.random.default_rng(len(method))
    tiles = client.battle("village").standable
    units = [
        Unit(i, tiles[place], height=int(random.integers(1, 49)), radius=i % 5 + 1, ghost=i > 40)
        for i, place in enumerate(random.choice(len(tiles), 60, replace=False))
    ]
    pairs = random.integers(60, size=(500, 2))
    settings = {"map": "village", "units": units, "method": method, "origin": "weapon"}
    listed = client.scan_many(map(tuple, pairs.tolist()), **settings)
    packed = client.scan_array(pairs, **settings)
    assert [result.visibility for result in listed] == packed["visibility"].tolist()
    assert [result.aim or (0, 0, 0) for result in listed] == list(map(tuple, packed["aim"]))
    assert 50 < (packed["visibility"] == Visibility.VISIBLE).sum() < 450


def test_each_setting_reaches_the_scan(client):
    assert scan(client).aim == (88, 136, 22)
    assert not sees(client, method="openxcom")
    assert scan(client, method="cross").aim == (88, 133, 22)
    shot = scan(client, origin="weapon")
    assert (shot.blocker.tile, shot.blocker.part) == ((5, 10, 0), TilePart.NORTH_WALL)
    assert not sees(client, units=[UNITS[0], Unit(2, (5, 8, 0), type="soldier", kneeling=True)])
    assert not sees(client, units=[UNITS[0], Unit(2, (5, 8, 0), type="soldier", height=21)])
    assert sees(client, units=[UNITS[0], Unit(2, (5, 8, 0), height=16, float_height=6, size=2)])
    assert scan(client, None, look_from=(88.9, 150, 5.5)).origin == (88, 150, 5)


def test_a_point_with_no_observer_is_not_taken_for_unit_0(client):
    units = [Unit(0, (5, 13, 0), height=23, radius=5), Unit(1, (5, 15, 0), height=10)]
    settings = {"units": units, "look_from": (88, 190, 10)}
    assert sees(client, None, 0, **settings)
    assert scan(client, None, 1, **settings).blocker.kind == BlockerKind.UNIT
    assert sees(client, 0, 1, **settings)


def test_changes_last_for_one_request(client):
    for action in ("open_door", "destroy", "remove"):
        assert sees(client, 3, 4, changes=[(*DOOR, action)])
        assert not sees(client, 3, 4)
    assert not sees(client, 3, 4, changes=[(*DOOR, "open_door"), (*DOOR, "close_door")])
    assert sees(client, 3, 4, changes=[(*DOOR, "replace", "village", 0)])
    assert not sees(client, 3, 4, changes=[(*DOOR, "replace", "village", 2)])


def with_unit(**fields):
    return {"units": [*UNITS, Unit(**{"id": 9, "tile": (0, 0, 0), **fields})]}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"target": 7}, "scans[0].target is 7"),
        ({"look_from": (float("nan"), 0, 0)}, "scans[0].look_from must be finite"),
        ({"look_from": (-0.5, 0, 0)}, "scans[0].look_from (-1, 0, 0) is outside"),
        ({"world_only": True}, "placements are for a map of solids"),
        ({"method": 9}, "method: 9 is unknown"),
        ({"origin": 9}, "origin: 9 is unknown"),
        ({"survey": ([1], [2])}, "survey: replaces scans"),
        (with_unit(), "units[4].height is missing"),
        (with_unit(height=9, tile=None), "units[4].tile is missing"),
        (with_unit(height=2**32 - 1), "units[4].height is"),
        (with_unit(height=0), "units[4].height is 0"),
        (with_unit(height=9, radius=400), "units[4].radius names template 400"),
        (with_unit(height=9, kneeling=True), "units[4].kneeling needs a type"),
        (with_unit(height=9, size=2, templates=[1]), "units[4].templates must be four"),
        (with_unit(type="dragon"), "units[4].type: the map's rules have no unit type"),
        ({"changes": [DOOR]}, "changes[0].action is missing"),
        ({"changes": [(DOOR[0], None, "remove")]}, "changes[0].part is missing"),
        ({"changes": [((0, 0, 9), "floor", "remove")]}, "changes[0].tile (0, 0, 9) is outside"),
        ({"changes": [(DOOR[0], "floor", "open_door")]}, "is not a door"),
        ({"changes": [(*DOOR, "replace")]}, "changes[0].data_set and record"),
        ({"changes": [(*DOOR, "replace", "village", 99)]}, "has no record 99"),
    ],
)
def test_a_bad_request_names_its_field(client, settings, message):
    with pytest.raises(hullcast.InvalidArgumentError, match=re.escape(message)):
        scan(client, **settings)


def test_a_saved_battles_units_can_be_sent_back(tmp_path):
    (tmp_path / "units.rul").write_text(
        "units: [{type: GUARD, standHeight: 22, kneelHeight: 14, armor: SHIRT}]\n"
        "armors: [{type: SHIRT, loftemps: 3}, {type: SUIT, loftemps: 5, standHeight: 23}]"
    )
    ground = (struct.pack("<I8h3B", i, 1, -1, -1, -1, 0, -1, -1, -1, 0, 0, 0) for i in range(5))
    guard = {"genUnitType": "GUARD", "genUnitArmor": "SHIRT", "direction": 2, "faction": 1}
    game = {
        "width": 5,
        "length": 1,
        "height": 2,
        "mapdatasets": ["BLANKS"],
        "totalTiles": 5,
        "tileTotalBytesPer": 23,
        "binTiles": base64.b64encode(b"".join(ground)).decode(),
        "units": [
            guard | {"id": 1000000, "position": [0, 0, 0], "kneeled": True},
            guard | {"id": 1000001, "position": [3, 0, 0], "genUnitArmor": "SUIT"},
            guard | {"id": 1000002, "position": [4, 0, 0]},
        ],
    }
    (tmp_path / "ambush.sav").write_text(f"name: ambush\n---\n{json.dumps({'battleGame': game})}")
    layout = {"data": [str(data_path("xcom")), "."], "save": "ambush.sav"}
    (tmp_path / "ambush.battle").write_text(json.dumps(layout))
    (tmp_path / "old").mkdir()
    (tmp_path / "old/broken.rul").write_text("units: 3")
    with Server(tmp_path) as server, server.client() as client:
        assert "without the rulesets in subfolders" in server.log()
        (info,) = client.maps()
        battle = client.battle()
        result = client.scan(1000000, 1000002, units=battle.units)
    assert (info.size, info.bounds.maxs, info.unit_count) == ((5, 1, 2), (80, 16, 48), 3)
    assert len(battle.standable) == 5
    assert [(unit.height, unit.radius) for unit in battle.units[:2]] == [(None, None), (23, 5)]
    assert (result.origin, result.blocker.unit) == ((8, 8, 13), 1000001)


def test_the_example_finds_the_best_cover(server, client):
    printed = subprocess.check_output(
        [sys.executable, ROOT / "client/examples/best_cover.py", f"--server={server.address}"],
        env={**os.environ, "PYTHONPATH": str(ROOT / "client/python")},
        text=True,
    )
    best = tuple(map(int, re.findall(r"[xyz]=(\d+)", printed)))
    battle = client.battle("village")
    others = battle.units[1:]
    tank = {(11, 1, 0), (10, 2, 0), (11, 2, 0)}

    # The long way: a real unit on one tile after another.
    dangers = {}
    for tile in set(battle.standable) - tank - {other.tile for other in others}:
        units = [Unit(1, tile, type="soldier"), *others]
        if sees(client, units=units, origin="weapon"):
            looks = [(other.id, 1) for other in others]
            results = client.scan_array(looks, map="village", units=units, exposure=True)
            dangers[tile] = results["exposure"].sum()
    assert printed.startswith(f"{len(dangers)} of ")
    assert dangers[best] == pytest.approx(min(dangers.values()), abs=4 / 255)
    assert 0 < dangers[best] < 1
