"""BezierTrace and capsules through the real server, on the built-in maps."""

import os
import re
import subprocess
import sys

import numpy as np
import pytest

import hullcast
from hullcast import AimOutcome, EndState, Outcome, SolidKind
from tests.support import manual
from tests.support.files import ROOT, data_path
from tests.support.server import Server

BALL = ((0, 0, 0), (0, 0, 0), 12)
UPRIGHT = ((0, 0, -9), (0, 0, 17), 15)
LINE = [[(0, 0, 40), (0, 0, 80)]]


def test_a_capsule_bounces_and_is_aimed(client):
    result = client.trace((0, 0, 99), (9, 0, 0), 9, map="arena", capsule=UPRIGHT, max_bounces=64)
    assert result.end.state == EndState.AT_REST
    assert result.end.position.z == pytest.approx(24.125)

    aim = client.aim((0, 0, 25), (500, 0, 128), 750, map="arena", capsule=UPRIGHT)
    assert aim.outcome == AimOutcome.SOLVED
    assert aim.solutions[-1].position == pytest.approx((500, 0, 152.125), abs=0.01)


def test_a_capsule_meets_a_placed_door(client):
    def first(**settings):
        ray = ((0, 0, 64), (-500, 0, 0), 1)
        return client.trace(*ray, map="arena", capsule=BALL, acceleration=(0, 0, 0), **settings)

    closed = first()
    assert closed.struck.submodel == 1
    moved = first(placements=[{"submodel": 1, "offset": (10, 0, 0)}])
    assert moved.position.x == pytest.approx(closed.position.x + 10)
    turned = first(placements=[{"submodel": 1, "angles": (0, 30, 0)}])
    assert turned.normal == pytest.approx((0.75**0.5, 0.5, 0), abs=1e-6)


def test_a_sphere_among_voxels(client):
    ball = ((0, 0, 0), (0, 0, 0), 2)
    swept = client.sweep([[(88, 200, 12), (88, 60, 12)]], map="village", capsule=ball)
    traced = client.trace(
        (88, 200, 12), (0, -140, 0), 1, map="village", capsule=ball, acceleration=(0, 0, 0)
    )
    assert swept.struck.kind == SolidKind.TILE
    assert swept.struck == traced.struck
    assert swept.position == pytest.approx(traced.position, abs=1e-3)


def test_obstacles_block_unless_ignored(client):
    body = {"map": "arena", "obstacles": [(7, ((-5, -5, 60), (5, 5, 70)))], "distance": True}
    assert client.sweep(LINE, **body).struck.id == 7
    clear = client.sweep(LINE, ignore_id=7, **body)
    assert (clear.outcome, clear.nearest.distance) == (Outcome.CLEAR, pytest.approx(40, abs=1e-3))


@pytest.mark.parametrize("degree", [0, 1, 3, 7, 15])
def test_packed_and_listed_curves_agree(client, degree):
    random = np.random.default_rng(degree)
    curves = random.uniform((-900, -900, 0), (900, 900, 300), (80, 1, 3))
    curves = curves + random.normal(0, 90, (80, degree + 1, 3))
    settings = {"map": "arena", "capsule": UPRIGHT, "distance": True}
    records = client.sweep_array(curves, **settings)
    flat = client.sweep_array(curves.reshape(80, -1), degree=degree, **settings)
    assert records.tobytes() == flat.tobytes()
    assert len(set(records["outcome"])) > 1
    for record, result in zip(records, client.sweep_many(curves[:, None], **settings), strict=True):
        assert (record["outcome"], record["t"]) == (result.outcome, result.t)
        assert tuple(record["position"]) == result.position
        assert tuple(record["normal"]) == (result.normal or (0, 0, 0))
        assert record["struck_id"] == (result.struck.id if result.struck else 0)
        assert record["started_in_kind"] == (result.started_in.kind if result.started_in else 0)
        nearest = result.nearest
        assert (record["distance"], record["nearest_t"]) == (nearest.distance, nearest.t)
        assert tuple(record["nearest_position"]) == nearest.position
        assert tuple(record["nearest_direction"]) == (nearest.direction or (0, 0, 0))
        assert record["nearest_solid_id"] == nearest.solid.id
    assert "distance" not in client.sweep_array(curves, map="arena").dtype.names


def test_nothing_in_the_way_is_an_infinite_distance(client):
    settings = {"map": "arena", "contents_mask": 0, "distance": True}
    assert client.sweep(LINE, **settings).nearest is None
    assert client.sweep_array(LINE, **settings)["distance"] == [np.inf]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"paths": [LINE, []]}, r"paths\[1\].curves is empty"),
        ({"paths": [[*LINE, []]]}, r"paths\[0\].curves\[1\].control_points is empty"),
        ({"paths": [[[(0, 0, 0)] * 17]]}, "control_points has 17; the limit is 16"),
        ({"paths": [[[(0, 0, 0), (0, np.nan, 0)]]]}, r"control_points\[1\].y is nan"),
        ({"packed": np.float32([0] * 23 + [2e9]).tobytes()}, r"packed\[1\].control_points\[3\].z"),
        ({"packed": bytes(48), "degree": 2}, "36-byte records"),
        ({"packed": bytes(48), "degree": 2**32 - 1}, "the limit is 15"),
        ({"paths": [LINE], "degree": 1}, "degree is only for packed"),
        ({"paths": [LINE], "tolerance": -1}, "tolerance is -1"),
        ({"paths": [LINE], "capsule": BALL, "preset": "player"}, "capsule replaces box"),
        ({"paths": [LINE], "capsule": (*BALL[:2], -1)}, "capsule.radius is -1"),
        ({"paths": [LINE], "map": "warehouse"}, "is planar"),
    ],
)
def test_a_bad_request_names_its_field(client, fields, message):
    with pytest.raises(hullcast.HullcastError, match=message):
        client.call(hullcast.BezierTraceRequest(**{"map": "arena"} | fields))


def test_a_capsule_needs_its_radius(server):
    flags = ["sweep", "--map=arena", "--curve=0,0,50", "--capsule=0,0,0,0,0,9"]
    assert "capsule.radius is missing" in server.cli(*flags).stderr


def test_the_manual_s_python_runs(client):
    names = manual.run_python("bezier-trace", {"client": client, "hullcast": hullcast})
    assert names["result"].outcome == Outcome.CLEAR
    assert names["result"].nearest.distance > 0


def test_the_example_fits_a_figure_of_eight_into_a_corridor():
    with Server(data_path("flight/geb079.bt")) as server:
        example = [ROOT / "client/examples/fit_flight.py", data_path("flight/figure8.csv")]
        printed = subprocess.check_output(
            [sys.executable, *example, "--map=geb079", f"--server={server.address}"],
            env={**os.environ, "PYTHONPATH": str(ROOT / "client/python")},
            text=True,
        )
        assert printed in manual.text("bezier-trace")

        # A sphere there fits if it is a little smaller than the gap allows, and not if larger.
        place = tuple(map(float, re.search(r"s in, at \((.*)\)", printed)[1].split(",")))
        gap = float(re.search(r"gap there is ([\d.]+)", printed)[1])
        with server.client() as client:
            for extra, outcome in (-0.01, Outcome.CLEAR), (0.01, Outcome.ALL_SOLID):
                ball = ((0, 0, 0), (0, 0, 0), 0.1 + gap + extra)
                assert client.sweep([[place]], capsule=ball).outcome == outcome
