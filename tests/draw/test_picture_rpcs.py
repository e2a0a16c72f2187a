"""GetShapes, ExplainCheck and ExplainScan, against the queries that they describe."""

import numpy as np
import pytest

import hullcast
from hullcast import Material, ProbeOutcome, Visibility
from tests.support.server import Server


def test_the_arenas_shapes_are_its_solids_and_volumes(client):
    (info,) = (each for each in client.maps() if each.name == "arena")
    shapes = client.shapes("arena").shapes
    patches = [shape for shape in shapes if shape.solid.kind == hullcast.SolidKind.PATCH]
    assert len(patches) == info.facet_count
    for patch in patches:
        (face,) = patch.faces
        corners = np.reshape(face.corners, (-1, 3)) - (384, -640, 0)
        assert np.hypot(corners[:, 0], corners[:, 1]) == pytest.approx(99, abs=3.1)
        assert np.cross(corners[1] - corners[0], corners[2] - corners[0])[:2] @ corners[0, :2] > 0
    assert [shape.material for shape in shapes].count(Material.SKY) == 1
    volumes = {shape.volume: shape.box for shape in shapes if shape.material == Material.VOLUME}
    assert volumes[hullcast.VolumeKind.PUSH] == info.jump_pads[0].bounds

    (ledge,) = client.shapes("arena", ((400, 0, 50), (410, 10, 60))).shapes
    assert (ledge.solid.id, ledge.box) == (5, ((384, -256, 0), (768, 256, 128)))


def test_shapes_ignore_a_traces_bounce_settings(client):
    bouncing = hullcast.GetShapesRequest("arena", trace={"max_bounces": 99, "restitution": 2})
    assert client.call(bouncing).shapes == client.shapes("arena").shapes


def test_shapes_ignore_a_scans_method(client):
    scan = {"units": [{"origin": (0, 0, 50), "preset": "player"}], "scans": [(0, 0)]}
    exact = hullcast.GetShapesRequest("arena", scan=scan | {"method": "exact"})
    assert client.call(exact) == client.call(hullcast.GetShapesRequest("arena", scan=scan))


def test_a_large_mesh_comes_in_parts_that_add_up(tmp_path):
    count = 50_000
    triangles = np.random.default_rng(3).uniform(0, 10, (count, 3, 3)).round(2)
    triangles += np.random.default_rng(4).integers(0, 1000, (count, 1, 3))
    with (tmp_path / "shards.obj").open("w") as file:
        np.savetxt(file, triangles.reshape(-1, 3), "v %.2f %.2f %.2f")
        np.savetxt(file, np.arange(3 * count).reshape(-1, 3) + 1, "f %d %d %d")
    with Server(tmp_path / "shards.obj") as server, server.client() as client:
        parts = [client.shapes()]
        while parts[-1].next:
            parts.append(client.shapes(first=parts[-1].next))
    assert len(parts) > 1
    shapes = [shape for part in parts for shape in part.shapes]
    assert [shape.solid.id for shape in shapes] == list(range(count))
    for shape, triangle in zip(shapes[::50], triangles[::50], strict=True):
        corners = np.reshape(shape.faces[0].corners, (-1, 1, 3))
        assert np.linalg.norm(corners - triangle, axis=2).min(axis=0).max() < 0.1


@pytest.mark.parametrize("method", ["exact", "hull"])
def test_an_explained_check_touches_the_segments_of_its_contacts(client, method):
    segments = client.segments("warehouse").segments
    touches = 0
    for curve in np.random.default_rng(5).uniform((0, 0), (60, 40), (40, 4, 2)):
        contacts = client.check([curve], map="warehouse", method=method).contacts
        work = client.explain_check([curve], map="warehouse", method=method)
        touched = {segments[each.segment] for each in contacts if each.proven and not each.inside}
        assert set(work.touched) == touched
        assert set(work.touched) <= set(work.found)
        assert len(set(work.cells)) == len(work.cells) > 0
        assert not work.truncated
        touches += len(work.touched)
    assert touches > 40


def test_an_explanation_stops_at_its_limit(client):
    walls = [((i, 1), (i, 2)) for i in range(20_000)]
    work = client.explain_check([[(0, 1.5), (20_000, 1.5)]], obstacles=walls, obstacles_only=True)
    assert work.truncated
    assert len(work.found) == 16384


def test_a_target_is_visible_exactly_if_an_explained_probe_is_clear(client):
    random = np.random.default_rng(6)
    tiles = random.permutation(client.battle("village").standable)[:12].tolist()
    places = random.uniform((-900, -500, 25), (300, 500, 60), (12, 3))
    cases = [
        {
            "map": "village",
            "method": method,
            "units": [{"id": i, "tile": tile, "height": 22} for i, tile in enumerate(tiles)],
        }
        for method in ("exact", "openxcom")
    ]
    boxes = [{"id": i, "origin": place, "preset": "player"} for i, place in enumerate(places)]
    for settings in (*cases, {"map": "arena", "units": boxes}):
        seen = set()
        for observer, target in random.integers(0, 12, (30, 2)).tolist():
            result = client.scan(observer, target, **settings)
            probes = client.explain_scan(observer, target, **settings).probes
            clear = [probe.point for probe in probes if probe.outcome == ProbeOutcome.CLEAR]
            assert bool(clear) == (result.visibility == Visibility.VISIBLE)
            assert not clear or clear[0] == pytest.approx(result.aim, abs=0.5)
            seen.add(bool(clear))
        assert seen == {True, False}


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        (hullcast.GetShapesRequest("warehouse"), "GetSegments"),
        (hullcast.GetShapesRequest("arena", ((1, 0, 0), (0, 0, 0))), "region"),
        (hullcast.GetShapesRequest("village", scan={"map": "village"}), "scan.scans"),
        (hullcast.GetShapesRequest("village", scan={"scans": [(1, 2)]}), "no unit"),
        (hullcast.GetShapesRequest("arena", scan={"scans": [(1, 2)]}), "no unit"),
        (hullcast.ExplainCheckRequest(), "check.trajectories"),
        (hullcast.ExplainScanRequest(), "scans"),
        (
            hullcast.ExplainScanRequest({"map": "village", "scans": [(1, 2)], "packed": bytes(8)}),
            "packed: replaces",
        ),
        (
            hullcast.ExplainScanRequest(
                {"map": "village", "scans": [(1, 2)], "survey": {"range": 1}}
            ),
            "survey: replaces",
        ),
        (hullcast.ExplainScanRequest({"map": "village", "scans": [(1, 2)]}), "no unit"),
    ],
)
def test_a_bad_request_is_named(client, asked, cause):
    with pytest.raises(hullcast.HullcastError, match=cause):
        client.call(asked)
