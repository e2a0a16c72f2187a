"""`hullcast draw` for capsules and BezierTrace."""

import base64
import json

import numpy as np
from pytest import approx  # noqa: PT013

from tests.draw.picture import draw


def test_a_capsule_is_round_at_its_strike(server, client):
    capsule = ((0, 0, -9), (0, 0, 17), 15)
    x, _, z = client.trace((0, 0, 25), (420, 0, 494), 2, map="arena", capsule=capsule).position
    flight = "trace --map=arena --start=0,0,25 --velocity=420,0,494 --duration=2"
    _, side = draw(server, flight, "--capsule=0,0,-9,0,0,17,15").panels
    (outline,) = side.lines("capsule-at-the-strike")
    from_axis = outline - np.clip(outline, (x, z - 9), (x, z + 17))
    assert np.linalg.norm(from_axis, axis=1) == approx(15, abs=1)


def test_a_path_shows_its_hit_and_what_lies_beyond(server, client):
    curves = [[(0, 0, 30), (200, 90, 30)], [(200, 90, 30), (500, 0, 90)]]
    hit = client.sweep(curves, map="arena", preset="player").position
    path = "sweep --map=arena --preset=player --waypoints=0,0,30,200,90,30,500,0,90"
    above, _ = draw(server, path).panels
    assert above.marks("strike") == [approx(hit[:2], abs=1)]
    assert above.lines("path")[-1][-1] == approx(hit[:2], abs=1)
    assert above.lines("the-rest-of-it")[-1][-1] == approx((500, 0), abs=1)


def test_a_packed_curve_shows_its_least_gap(server, client):
    curves = np.float32([[(0, 0, 99)] * 3, [(0, 0, 90), (100, 200, -20), (200, 0, 90)]])
    nearest = client.sweep(curves[1:], map="arena", distance=True).nearest
    packed = base64.b64encode(curves.tobytes()).decode()
    request = json.dumps({"map": "arena", "packed": packed, "degree": 2, "distance": True})
    above, side = draw(server, "sweep --query=1", stdin=request).panels
    assert above.marks("nearest-approach") == [approx(nearest.position[:2], abs=1)]
    assert side.marks("nearest-approach")[0][1] == approx(35, abs=1)
    x, y = np.concatenate(above.lines("path")).T
    assert y == approx(2 * x * (1 - x / 200), abs=1)
