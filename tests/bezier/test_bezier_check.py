"""BezierCheck and GetSegments through the real server, Python and the command line."""

import json
import math

import numpy as np
import pytest

import hullcast
from hullcast import Verdict
from tests.peers.planar import planar
from tests.support.files import ROOT, data_path
from tests.support.server import Server

AISLE = [[(12, 2), (12, 8), (20, 6), (20, 14)]]
THROUGH_RACK = [[(10, 8), (10, 16)]]
HARD_CASES = json.loads((ROOT / "tests/peers/planar/bezier-cases.json").read_text())["cases"]


def test_the_forty_hard_cases(client):
    for case in HARD_CASES:
        ask = {"obstacles_only": True, "obstacles": [case["segment"]]}
        exact = client.check([case["control_points"]], **ask)
        assert exact.verdict == (Verdict.COLLISION if case["hit"] else Verdict.CLEAR), case["id"]
        if case["hit"]:
            assert exact.contacts[0].t == pytest.approx(case["first_t"], abs=1e-14), case["id"]
        hull = client.check([case["control_points"]], method="hull", **ask)
        assert hull.verdict in (exact.verdict, Verdict.POSSIBLE), case["id"]


def test_contacts_lead_back_to_segments_and_features(client):
    result = client.check(THROUGH_RACK, map="warehouse", obstacles=[((9, 15), (11, 15))])
    listed = client.segments("warehouse")
    assert result.verdict == Verdict.COLLISION
    assert [(c.t, c.point, c.feature_name, c.proven) for c in result.contacts] == [
        (0.25, (10, 10), "rack A1", True),
        (0.5, (10, 12), "rack A1", True),
        (0.875, (10, 15), "", True),
        (1, (10, 16), "rack A2", True),
    ]
    first, _, extra, _ = result.contacts
    assert listed.segments[first.segment] == ((4, 10), (18, 10))
    assert listed.features[first.feature].name == "rack A1"
    assert extra.segment == listed.segment_count == len(listed.segments)

    part = client.segments("warehouse", first=10, count=4)
    assert part.segments == listed.segments[10:14]
    assert [(f.name, f.first_segment, f.segment_count) for f in part.features] == [
        ("rack A1", 10, 2),
        ("rack B1", 12, 2),
    ]
    (info,) = (each for each in client.maps() if each.name == "warehouse")
    assert (info.segment_count, info.hash) == (listed.segment_count, listed.map_hash)
    assert (info.low, info.high, info.bounds.maxs) == ((0, 0), (60, 40), (60, 40, 0))


def test_reports_verdicts_and_gaps(client):
    def check(curves, **settings):
        return client.check(curves, map="warehouse", **settings)

    assert check(THROUGH_RACK, report="first").contacts == check(THROUGH_RACK).contacts[:1]
    assert check(THROUGH_RACK, report="verdict").contacts == ()
    assert check(THROUGH_RACK, obstacles_only=True).verdict == Verdict.CLEAR
    assert check([[(5, 11), (9, 11)]]).verdict == Verdict.INSIDE
    assert check(AISLE).verdict == Verdict.CLEAR
    assert check(AISLE, method="hull").verdict == Verdict.CLEAR
    bow = [[(10, 8), (11, 11), (12, 8)]]
    assert check(bow, method="hull", max_depth=0).verdict == Verdict.POSSIBLE
    assert check(bow, method="hull", tolerance=3).verdict == Verdict.POSSIBLE
    jump = check([[(10, 8)], [(10, 14)]]).contacts
    assert [(c.curve, c.in_gap, c.point.y) for c in jump] == [(0, True, 10), (0, True, 12)]


def test_a_start_in_a_blocked_area_is_the_first_contact(client):
    leaves, stays = [(10, 11), (10, 12), (10, 13), (10, 14)], [(5, 11)] * 4
    enters = leaves[::-1]
    for settings in ({}, {"report": "first"}, {"clearance": 1.5}, {"method": "hull"}):
        results = client.check_many([[leaves], [stays], [enters]], map="warehouse", **settings)
        firsts = [result.contacts[0] for result in results]
        assert [(c.inside, c.feature_name) for c in firsts] == [
            (True, "rack A1"),
            (True, "rack A1"),
            (False, "rack A1"),
        ]
        assert (firsts[0].t, firsts[0].point, firsts[0].proven) == (0, (10, 11), True)

    cubics = [leaves, stays, enters]
    records = client.check_array(cubics, map="warehouse", packed_inside=True)
    assert records["verdict"].tolist() == [Verdict.COLLISION, Verdict.INSIDE, Verdict.COLLISION]
    assert records["inside"].tolist() == [1, 1, 0]
    assert client.check_array(cubics, map="warehouse")["t"] == pytest.approx([0, 0, 2 / 3])
    with pytest.raises(hullcast.InvalidArgumentError, match="packed_inside"):
        client.check_array(cubics, map="warehouse", report="verdict", packed_inside=True)


def test_a_start_in_a_solid_names_it(server, client):
    ask = {"map": "arena", "heights": (18, 56)}
    entry = client.check([[(0, 0), (500, 0)]], **ask).contacts[0]
    start, leaving = client.check([[(500, 0), (0, 0)]], **ask).contacts
    assert (start.inside, start.t, start.solid) == (True, 0, entry.solid)
    assert (leaving.inside, leaving.solid) == (False, entry.solid)
    (record,) = client.check_array([[(500, 0)] * 3 + [(0, 0)]], packed_inside=True, **ask)
    assert record[["inside", "t", "feature"]].item() == (1, 0, entry.solid.id)
    done = server.cli("check", "--map=arena", "--heights=18,56", "--curve=500,0")
    assert done.stdout == "inside\n  starts inside brush 5, curve 0 at t = 0, (500, 0)\n"


def test_clearance_begins_at_the_distance(client):
    nearest = client.check(AISLE, map="warehouse", distance=True).nearest
    assert nearest.feature_name == "rack A1"
    assert math.dist(nearest.point, (18, 10)) == pytest.approx(nearest.distance)
    for change, verdict in ((-1e-9, Verdict.CLEAR), (1e-9, Verdict.COLLISION)):
        clearance = nearest.distance + change
        assert client.check(AISLE, map="warehouse", clearance=clearance).verdict == verdict


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"clearance": 0.7},
        {"method": "hull", "max_depth": 2},
        {"obstacles": [((0, 0), (60, 9))]},
    ],
)
def test_packed_equals_listed(client, settings):
    cubics = planar.workload(np.array([[-5.0, -5, 65, 45]]), "long", 500, seed=1)
    settings = {"map": "warehouse", **settings}
    listed = client.check_many(cubics[:, None], distance=True, **settings)
    packed = client.check_array(cubics, distance=True, **settings)
    assert {Verdict.CLEAR, Verdict.COLLISION} <= set(packed["verdict"])
    for result, record in zip(listed, packed, strict=True):
        first = (0xFFFFFFFF, 0, 0, 0, 0, 0)
        if result.contacts:
            c = result.contacts[0]
            first = (c.segment, c.t, *c.point, c.feature, c.proven)
        near = result.nearest
        wanted = (result.verdict, *first, near.distance, near.t, near.segment, near.feature)
        assert tuple(np.hstack(record.tolist())) == wanted
    for report, size in (("first", 40), ("verdict", 4)):
        shorter = client.check_array(cubics, report=report, **settings)
        assert shorter.itemsize == size
        assert np.array_equal(shorter["verdict"], packed["verdict"])


@pytest.mark.parametrize(
    ("curves", "settings", "message"),
    [
        ([], {}, r"trajectories\[1\].curves is empty"),
        ([[]], {}, r"trajectories\[1\].curves\[0\].control_points is empty"),
        ([[(0, 0), (math.nan, 1)]], {}, r"trajectories\[1\].curves\[0\].control_points\[1\]"),
        ([[(0, 0)] * 22], {}, "limit of 20"),
        (AISLE, {"clearance": -1}, "clearance"),
        (AISLE, {"tolerance": math.inf}, "tolerance"),
        (AISLE, {"max_depth": 2**32 - 1}, "max_depth .* limit of 48"),
        (AISLE, {"method": 9}, "method"),
        (AISLE, {"report": 9}, "report"),
        (AISLE, {"obstacles": [((0, 0), (math.inf, 0))]}, r"obstacles\[0\].b"),
        (AISLE, {"map": "nowhere"}, "nowhere"),
    ],
)
def test_bad_requests_are_named(client, curves, settings, message):
    with pytest.raises(hullcast.HullcastError, match=message):
        client.check_many([AISLE, curves], **{"map": "warehouse", **settings})


def test_bad_packed_requests_are_named(client):
    cubics = np.zeros((300, 4, 2))
    with pytest.raises(hullcast.InvalidArgumentError, match="report"):
        client.check_array(cubics, map="warehouse", report="all")
    cubics[200, 3, 1] = math.nan
    for report in ("first", "verdict"):
        with pytest.raises(hullcast.InvalidArgumentError, match=r"packed\[200\].control_points\[3"):
            client.check_array(cubics, map="warehouse", report=report)


def test_too_many_contacts_are_refused(client):
    comb = [((x, -1), (x, 1)) for x in range(2000)]
    with pytest.raises(hullcast.ResourceExhaustedError, match="limit of 67108864"):
        client.check_many([[[(-1.5, 0), (2000, 0)]]] * 700, obstacles_only=True, obstacles=comb)


def test_real_maps_have_the_segments_that_the_peers_read():
    paths = [
        data_path(f"planar/{n}") for n in ("Milan_1_1024.map", "jungfernstieg-obstacles.geojson")
    ]
    with Server(*paths) as server, server.client() as client:
        for path in paths:
            served = np.array(client.segments(path.stem).segments).reshape(-1, 4)
            assert np.array_equal(served, planar.read_segments(path))


def test_the_command_line(server):
    def run(*arguments, stdin=""):
        done = server.cli(*arguments, "--map=warehouse", stdin=stdin)
        assert done.returncode == 0, done.stderr
        return done.stdout

    assert run("check", "--curve=10,8 10,9", "--curve=10,9 10,11", "--distance") == (
        "collision\n"
        "  touches segment 8 (rack A1), curve 1 at t = 0.5, (10, 10)\n"
        "  distance 0 from segment 8 (rack A1), curve 1 at t = 0.5, (10, 10)\n"
    )
    assert run("check", "--curve=10,11 10,13", "--report=first") == (
        "collision\n  starts inside a blocked area (rack A1), curve 0 at t = 0, (10, 11)\n"
    )
    assert ">starts inside<" in run("draw", "check", "--curve=10,11 10,13")
    assert run("segments", "--first=8", "--count=1").startswith(
        "feature 3: rack A1\n  segment 8: (4, 10) to (18, 10)\n1 of "
    )
    line = {"trajectories": [{"curves": [{"control_points": [{"x": 5, "y": 11}]}]}]}
    answer = json.loads(run("check", stdin=json.dumps(line)))
    assert answer["results"][0]["verdict"] == "VERDICT_INSIDE"
