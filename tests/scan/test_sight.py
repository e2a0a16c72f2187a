"""Exact sight through the real server: views, smoke, large surveys and the example."""

import os
import re
import subprocess
import sys

import numpy as np
import pytest

import hullcast
from hullcast import BlockerKind, Outcome, Unit, Visibility
from tests.support import manual
from tests.support.files import ROOT, data_path
from tests.support.server import Server

MINS, MAXS = (-15, -15, -24), (15, 15, 32)
# Across the arena's open floor.
NORTH = [0, 0, 50, -15, 585, 0, 15, 615, 56]


def views_between(eyes, origins, padding=0):
    return np.hstack([eyes, origins + MINS - padding, origins + MAXS + padding])


def sees(client, views, **settings):
    return client.view_array(views, **settings)["visibility"] == Visibility.VISIBLE


def test_a_player_that_every_probe_misses_is_seen_by_default():
    units = [
        Unit(1, origin=(325, 437, 17), preset="player"),
        Unit(2, origin=(-731, 117, 51), preset="player"),
    ]
    with Server(data_path("quake/plat23.bsp")) as server, server.client() as client:
        assert client.scan(1, 2, units=units, method="fixed").visibility == Visibility.HIDDEN
        seen = client.scan(1, 2, units=units)
        assert seen.visibility == Visibility.VISIBLE
        straight = {"acceleration": (0, 0, 0), "blocked_by": "sight", "skin": 0}
        way = np.subtract(seen.aim, seen.origin)
        assert client.trace(seen.origin, way, 1, **straight).outcome == Outcome.CLEAR


@pytest.mark.parametrize("method", ["exact", "fixed"])
def test_views_equal_scans_of_ghosts(client, method):
    places = np.random.default_rng(1).integers((-1000, -1000, 24), (1000, 1000, 200), (100, 3))
    units = [
        Unit(i, origin=place, preset="player", eye=(0, 0, 26), ghost=True)
        for i, place in enumerate(places)
    ]
    pairs = np.argwhere(~np.eye(len(places), dtype=bool))
    settings = {"map": "arena", "exposure": True, "method": method, "smoke": [((0, 0, 50), 144)]}
    eyes = np.add(places[pairs[:, 0]], (0, 0, 26))
    viewed = client.view_array(views_between(eyes, places[pairs[:, 1]]), **settings)
    assert set(viewed["blocker_kind"]) == {0, BlockerKind.SOLID, BlockerKind.SMOKE}
    assert (viewed == client.scan_array(pairs, units=units, **settings)).all()


def test_padding_hides_nobody_on_a_real_map():
    with Server(data_path("quake/plat23.bsp")) as server, server.client() as client:
        eyes, origins = np.random.default_rng(2).uniform(
            (-1500, -200, 20), (1500, 1500, 200), (2, 30_000, 3)
        )
        seen = [sees(client, views_between(eyes, origins, padding)) for padding in (0, 0.1, 4, 32)]
    assert (np.diff(np.array(seen, int), axis=0) >= 0).all()
    assert 1000 < seen[0].sum() < seen[2].sum() < seen[3].sum() < 25_000


def test_doors_and_units_block_views(client):
    gate = [[0, 0, 50, -515, -15, 0, -485, 15, 56]]
    assert not sees(client, gate, map="arena")
    assert sees(client, gate, map="arena", world_only=True)
    assert sees(client, gate, map="arena", placements=[(1, (0, 0, 26))])
    tyrant = Unit(7, origin=(0, 99, 24), preset="tyrant")
    assert client.view_array([NORTH], map="arena", units=[tyrant])["blocker_unit"] == 7


def test_smoke_stops_sight_and_no_shot(server, client):
    smoke = [hullcast.Sphere((0, 300, 40), 144)]
    assert client.view_array([NORTH], map="arena", smoke=smoke)["blocker_kind"] == BlockerKind.SMOKE
    assert sees(client, [NORTH], map="arena", smoke=smoke, origin="weapon")
    command = "scan --map=arena --from=player@0,0,25 --to=player@0,600,25 --smoke=0,300,40,144"
    assert server.cli(*command.split()).stdout.startswith("hidden by smoke\n")


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"packed_views": bytes(35)}, "packed_views: 35 bytes are not a whole number of 36-byte"),
        ({"packed_views": bytes(36)}, "packed_views[0].target has no size along x"),
        ({"packed_views": b"\xff" * 36}, "packed_views[0].eye"),
        ({"scans": [(1, 2)]}, "packed_views: replaces scans"),
        ({"packed": bytes(8)}, "packed_views: replaces packed and survey"),
        ({"survey": ([1], [1])}, "packed_views: replaces packed and survey"),
        ({"map": "village"}, "packed_views are for a map of solids"),
        ({"map": "village", "smoke": [((0, 0, 0), 1)]}, "smoke is for a map of solids"),
        ({"smoke": [((0, 0, 0), -1)]}, "smoke[0].radius"),
        ({"smoke": [((0, np.nan, 0), 1)]}, "smoke[0].centre"),
        ({"smoke": [{"radius": 1}]}, "smoke[0].centre is missing"),
        ({"smoke": [((0, 0, 0), 1)] * 1025}, "smoke has 1025; the limit is 1024"),
    ],
)
def test_bad_requests_are_named(client, fields, message):
    good = {"map": "arena", "packed_views": np.array(NORTH, "<f4").tobytes()}
    with pytest.raises(hullcast.HullcastError, match=re.escape(message)):
        client.call(hullcast.TargetScanRequest(**good | fields))


@pytest.mark.parametrize(("rows", "columns"), [(2100, 2000), (2, 300_000)])
def test_a_survey_of_any_size_is_split(client, rows, columns):
    random = np.random.default_rng(3)
    places = random.uniform((-1000, -1000, 25), (1000, 1000, 60), (60, 3))
    units = [Unit(i, origin=place, preset="player", ghost=True) for i, place in enumerate(places)]
    settings = {"map": "arena", "units": units, "range": 250, "exposure": True}
    whole = client.survey(range(60), range(60), **settings)
    observers, targets = random.integers(60, size=rows), random.integers(60, size=columns)
    large = client.survey(observers.tolist(), targets.tolist(), **settings)
    assert large.visible.any()
    assert (large.visible == whole.visible[np.ix_(observers, targets)]).all()
    assert (large.exposure == whole.exposure[np.ix_(observers, targets)]).all()


def test_an_empty_survey_is_an_error(client):
    for observers, targets in ([], [1]), ([1], []):
        with pytest.raises(hullcast.InvalidArgumentError, match="is empty"):
            client.survey(observers, targets, map="arena")


def run_example(server, *arguments):
    script = ROOT / "client/examples/first_sight.py"
    return subprocess.check_output(
        [sys.executable, script, f"--server={server.address}", *arguments],
        env={**os.environ, "PYTHONPATH": str(ROOT / "client/python")},
        text=True,
    )


def test_the_example_says_who_first_saw_whom(server, tmp_path):
    # Player 1 walks north, a unit a tick, out from behind the wall that ends at (-240, 384).
    origins = np.zeros((700, 2, 3))
    origins[:, 0], origins[:, 1] = (0, 384, 25), (-400, 0.5, 25)
    origins[:, 1, 1] += np.arange(700)
    origins[:9, 1] = np.nan
    np.save(tmp_path / "match.npy", origins)
    body = "--eye 0 0 26 --box -15 -15 -24 15 15 32"
    printed = run_example(server, tmp_path / "match.npy", "--map=arena", *body.split())
    # Its shoulder is out at y = 369. Its eye sees past (-272, 384) to (-15, 399) from y = 376.53.
    assert re.findall(r"tick (\d+): player (\d) sees", printed) == [("369", "0"), ("377", "1")]
    shown = dict(manual.transcripts("sight"))
    assert run_example(server) == shown["python client/examples/first_sight.py"]


def test_the_command_line_takes_a_box_in_place_of_a_preset(server):
    def scan(body):
        flags = (f"--from={body}@0,0,25", f"--to={body}@640,0,153", "--exposure")
        return server.cli("scan", "--map=arena", *flags)

    assert scan("-15,-15,-24 15,15,32").stdout == scan("player").stdout
    assert scan("player").stdout.startswith("visible")
    assert scan("-15,-15,-24 15,15,0").stdout.startswith("hidden")
    assert scan("-15,-15,-24").returncode != 0
