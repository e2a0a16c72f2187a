"""Footprints, live obstacles and signed distance through the real server and its clients."""

import math
import os
import subprocess
import sys

import numpy as np
import pytest

import hullcast
from client.examples.smooth_path import FOOTPRINT
from hullcast import Curve, ObstacleKind, Verdict
from tests.peers.planar import field
from tests.support.files import BIN, ROOT, data_path
from tests.support.server import Server

ALONE = {"obstacles_only": True}
LINE = [[(0, 0), (10, 0)]]
SQUARE = [(2, -1), (4, -1), (4, 3), (2, 3)]
ROBOT_FLAG = "--footprint=0.6,0.35 -0.6,0.35 -0.6,-0.35 0.6,-0.35"


def run(server, *words):
    command = [BIN / "hullcast", f"--server={server.address}", *words]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_a_turn_on_the_spot(client):
    def check(post, curve):
        return client.check([curve], footprint=FOOTPRINT, obstacles=[(post, post)], **ALONE)

    turn = Curve([(0, 0)], headings=[0, math.pi / 2])
    [contact] = check((0.45, 0.45), turn).contacts
    assert (contact.proven, contact.point) == (True, (0, 0))
    assert contact.obstacle_point == pytest.approx((0.45, 0.45))
    assert contact.heading == pytest.approx(0.2031, abs=1e-3)
    assert check((0.45, -0.45), turn).verdict == Verdict.CLEAR
    assert check((0.5, 0.3), [(0, 0)]).verdict == Verdict.COLLISION


CELL = [(1, 1), (-1, 1), (-1, -1), (1, -1)]
FORKLIFT = [(-2, -1), (2, -1), (2, 0), (0, 0), (0, 1), (2, 1), (2, 2), (-2, 2)]
STILL = [(0, 0)]


@pytest.mark.parametrize("report", ["all", "first", "verdict"])
@pytest.mark.parametrize(
    ("footprint", "curve", "scene", "verdict"),
    [
        (CELL, [(-5, 0), (5, 0)], {"polygons": [CELL]}, Verdict.COLLISION),
        (CELL, STILL, {"polygons": [CELL]}, Verdict.COLLISION),
        (CELL, STILL, {"obstacles": [((-5, -5), (9, 9))]}, Verdict.COLLISION),
        (CELL, STILL, {"obstacles": [((0, -1), (0, 1))]}, Verdict.COLLISION),
        (CELL, STILL, {"polygons": [[(-9, -1), (9, -1), (0, 9)]]}, Verdict.COLLISION),
        (FORKLIFT, STILL, {"obstacles": [((-2, 0), (9, 0))]}, Verdict.COLLISION),
        (FORKLIFT, STILL, {"polygons": [[(-2, -2), (2, -2), (2, 3), (-2, 3)]]}, Verdict.COLLISION),
        # These only touch the outline.
        (CELL, [(-5, 2), (5, 2)], {"polygons": [CELL]}, Verdict.POSSIBLE),
        (FORKLIFT, STILL, {"obstacles": [((1, 0), (1, 1))]}, Verdict.POSSIBLE),
    ],
)
def test_an_overlap_on_a_grid_is_proven(client, footprint, curve, scene, verdict, report):
    result = client.check([curve], footprint=footprint, report=report, **scene, **ALONE)
    assert result.verdict == verdict


def test_cubics_may_be_passed_by_name(client):
    records = client.check_array(cubics=np.zeros((1, 8)), polygons=[CELL], **ALONE)
    assert records["verdict"].tolist() == [Verdict.INSIDE]


@pytest.mark.parametrize("degree", [0, 1, 3, 5, 20])
@pytest.mark.parametrize("heading_count", [0, 2])
def test_packed_curves_of_any_degree_match_listed_ones(client, degree, heading_count):
    random = np.random.default_rng(degree)
    curves = random.uniform(5, 25, (60, 1, 2)) + random.normal(0, 1, (60, degree + 1, 2))
    headings = random.uniform(-3, 3, (60, heading_count))
    ask = {"map": "warehouse", "footprint": FOOTPRINT, "signed_distance": True, "report": "first"}
    ask["discs"] = random.uniform(0, (25, 25, 1), (20, 3))
    records = client.check_array(curves, headings=headings, **ask)
    results = client.check_many(
        [[Curve(*each)] for each in zip(curves, headings, strict=True)], **ask
    )
    assert {Verdict.CLEAR, Verdict.COLLISION} <= {result.verdict for result in results}
    for record, result in zip(records, results, strict=True):
        assert record["verdict"] == result.verdict
        for name in ("signed_distance", "gradient"):
            assert np.array_equal(record[name], getattr(result.nearest, name))
        for name in ("point", "obstacle_point", "obstacle_kind"):
            assert np.array_equal(record[f"nearest_{name}"], getattr(result.nearest, name))
        for contact in result.contacts:
            for name in ("t", "heading", "obstacle_point", "obstacle_kind", "feature", "inside"):
                assert np.array_equal(record[name], getattr(contact, name))


def test_contacts_name_each_polygon_and_disc(client):
    result = client.check(
        LINE,
        obstacles=[((1, -1), (1, 1))],
        polygons=[SQUARE],
        discs=[((0, 9), 1), ((6, 0), 0.5)],
        packed_discs=np.array([(math.inf, math.nan), (0, -math.inf), (9, 0)]),
        **ALONE,
    )
    assert [(c.t, c.segment, c.obstacle_kind, c.feature) for c in result.contacts] == [
        (pytest.approx(0.1), 0, ObstacleKind.UNSPECIFIED, 0),
        (pytest.approx(0.2), 4, ObstacleKind.POLYGON, 0),
        (pytest.approx(0.4), 2, ObstacleKind.POLYGON, 0),
        (pytest.approx(0.55), 6, ObstacleKind.DISC, 1),
        (pytest.approx(0.9), 7, ObstacleKind.DISC, 4),
    ]
    assert client.check([[(3, 0)]], polygons=[SQUARE], **ALONE).verdict == Verdict.INSIDE
    for nothing in (np.empty((0, 2)), np.full((3, 2), np.inf)):
        result = client.check(LINE, discs=nothing, signed_distance=True, **ALONE)
        assert (result.verdict, result.nearest) == (Verdict.CLEAR, None)


def test_in_a_band_of_heights(client):
    """The nearest wall is beyond the reach of the path itself, and within the footprint's."""
    ask = {"map": "arena", "heights": (18, 56)}
    near = client.check([[(0, 0)]], signed_distance=True, **ask).nearest
    assert near.signed_distance == near.distance > 0
    towards = math.atan2(-near.gradient.y, -near.gradient.x)
    for length, verdict in ((0.99, Verdict.CLEAR), (1.01, Verdict.COLLISION)):
        nose = [(0, -1), (length * near.distance, 0), (0, 1)]
        assert client.check([Curve([(0, 0)], [towards])], footprint=nose, **ask).verdict == verdict
    deep = client.check([[(0, 0)]], signed_distance=True, discs=[((1, 0), 3)], **ask).nearest
    assert (deep.obstacle_kind, deep.feature, deep.solid) == (ObstacleKind.DISC, 0, None)
    assert (deep.signed_distance, *deep.gradient) == pytest.approx((-2, -1, 0))


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        ({"footprint": [(0, 0), (1, 1), (1, 0), (0, 1)]}, "footprint must be a simple polygon"),
        ({"footprint": np.ones((257, 2))}, "footprint has 257"),
        ({"discs": np.array([(1, 2), (math.nan, 0)])}, r"discs\[1\].centre"),
        ({"discs": np.ones((2, 4))}, "shape"),
        ({"discs": np.ones((2**19 + 1, 2))}, "the limit is 524288"),
        ({"discs": np.ma.masked_all((1, 2))}, "masked"),
        ({"discs": [{"radius": 1}]}, "centre is missing"),
        ({"packed_discs": b"123"}, "24-byte"),
        ({"polygons": [[(0, 0), (1, 1)]]}, r"polygons\[0\].points"),
        ({"degree": 1}, "only for packed"),
    ],
)
def test_bad_settings_are_named(client, ask, message):
    with pytest.raises(hullcast.HullcastError, match=message):
        client.check(LINE, **ALONE, **ask)


def test_bad_headings_are_named(client):
    with pytest.raises(hullcast.InvalidArgumentError, match="headings needs a footprint"):
        client.check([Curve([(0, 0)], [1])], **ALONE)
    with pytest.raises(hullcast.InvalidArgumentError, match="a row for each"):
        client.check_array(np.ones((3, 2, 2)), headings=[[1], [2]], footprint=FOOTPRINT, **ALONE)


def test_the_command_line_and_its_picture(server):
    words = ["check", "--obstacles_only", ROBOT_FLAG, "--curve=0,0", "--headings=0,1.57"]
    words += ["--disc=0.45,0.45 0", "--polygon=-0.1,-2 2,-2 2,-0.75 -0.1,-0.75"]
    lines = run(server, *words, "--signed_distance").stdout.splitlines()
    assert lines[0] == "collision"
    assert lines[1].startswith("  touches segment 4 (disc 0), curve 0 at t = 0.129")
    assert lines[2].endswith("obstacle at (0.45, 0.45)")
    assert lines[3].startswith("  signed distance 0.636396103 from segment 4 (disc 0)")
    picture = run(server, "draw", *words).stdout
    for name in ("swept-area", "footprint-at-the-first-contact", "disc", "polygon"):
        assert f'class="{name}"' in picture
    assert "must follow the --curve" in run(server, "check", "--headings=0").stderr


def run_example(server, *words):
    command = [sys.executable, ROOT / "client/examples/smooth_path.py", *words]
    environment = {**os.environ, "PYTHONPATH": str(ROOT / "client/python")}
    command.append(f"--server={server.address}")
    return subprocess.check_output(command, env=environment, text=True)


def test_the_example_crosses_the_warehouse(server):
    assert run_example(server).endswith("proven clear\n")


def test_the_example_on_a_ros_map_frees_what_a_distance_field_frees():
    with Server(data_path("planar/depot.yaml")) as server, server.client() as client:
        printed = run_example(server, "depot", "--start", "2", "2", "--goal", "28", "13")
        assert printed.endswith("proven clear\n")
        by_field, by_us = field.compare(client, client.maps()[0], 60, seed=1)
    assert by_field.sum() >= 20
    assert by_us[by_field].mean() >= 0.9
