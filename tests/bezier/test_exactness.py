"""The server against the oracle, on lattices where curves touch or miss by one bit."""

import math
import random
from collections import Counter
from fractions import Fraction
from itertools import pairwise

import pytest

from hullcast import Verdict
from tests.bezier import oracle
from tests.support.server import Server

SEED = 0
CURVES = 40
# The lattice's step, and where its origin is.
LATTICES = {
    "whole": (1.0, 0.0),
    "tenths": (0.1, -0.7),
    "surveyed": (2.0**-10, 5e6),
    "last_bit": (1.0, 2.0**52),
    "subnormal": (5e-324, 0.0),
    "huge": (2.0**990, -(2.0**992)),
}
TIME_TOLERANCE = Fraction(1, 2**24)


class Scene:
    """Thin walls, points, and overlapping polygons with holes."""

    def __init__(self, name):
        self.step, self.origin = LATTICES[name]
        self.random = random.Random(f"{name} {SEED}")
        self.lines = [self.place(self.walk(2, reach)) for reach in (0, 0, 1, 1, 1, 2, 2, 4)]
        self.polygons = [[self.ring(), self.ring()], [self.ring()]]
        chains = self.lines + [ring for polygon in self.polygons for ring in polygon]
        self.walls = [oracle.exact(wall) for chain in chains for wall in pairwise(chain)]

    def walk(self, count, reach):
        x, y = self.random.randint(-1, 13), self.random.randint(-1, 13)
        near = range(-reach, reach + 1)
        return [(x + self.random.choice(near), y + self.random.choice(near)) for _ in range(count)]

    def place(self, points):
        return [(self.origin + x * self.step, self.origin + y * self.step) for x, y in points]

    def ring(self):
        corners = self.place(self.walk(4, 5))
        return [*corners, corners[0]]

    def cubic(self):
        points = self.walk(4, 2)
        if self.random.random() < 0.5:
            (x, y), dx, dy = points[0], self.random.randint(-1, 1), self.random.randint(-1, 1)
            points = [(x + i * dx, y + i * dy) for i in range(4)]
        curve = self.place(points)
        if self.random.random() < 0.4:
            way = self.random.choice((-math.inf, math.inf))
            curve = [(x, math.nextafter(y, way)) if y != 0 else (x, y) for x, y in curve]
        return curve

    def wkt(self):
        def text(points):
            return "(" + ", ".join(f"{x!r} {y!r}" for x, y in points) + ")"

        shapes = [f"LINESTRING {text(line)}" for line in self.lines]
        shapes += [f"POLYGON ({', '.join(map(text, rings))})" for rings in self.polygons]
        return "\n".join(shapes)

    def is_blocked(self, point):
        return any(oracle.is_inside(map(oracle.exact, rings), point) for rings in self.polygons)

    def is_strictly_inside(self, point):
        for polygon in self.polygons:
            rings = [oracle.exact(ring) for ring in polygon]
            edges = (edge for ring in rings for edge in pairwise(ring))
            if oracle.is_inside(rings, point) and all(
                oracle.squared_distance(*edge, point) > 0 for edge in edges
            ):
                return True
        return False


def check_contacts(scene, curve, clearance, result, seen):
    times = {c.segment: Fraction(c.t) for c in result.contacts if not c.inside}
    for number, wall in enumerate(scene.walls):
        truth = oracle.touches(curve, wall, clearance)
        seen[truth] += 1
        assert truth in (None, number in times), number
        if number in times:
            early, late = times[number] - TIME_TOLERANCE, times[number] + TIME_TOLERANCE
            assert early < 0 or not oracle.touches(oracle.split(curve, early)[0], wall, clearance)
            until_late = oracle.split(curve, min(late, 1))[0]
            assert oracle.touches(until_late, wall, clearance) is not False
    untouched = Verdict.INSIDE if scene.is_blocked(curve[0]) else Verdict.CLEAR
    assert result.verdict == (Verdict.COLLISION if times else untouched)
    marked = [(i, c.t) for i, c in enumerate(result.contacts) if c.inside]
    assert marked == ([(0, 0)] if scene.is_strictly_inside(curve[0]) else [])


@pytest.mark.parametrize("name", LATTICES)
def test_every_report_agrees_with_the_oracle(name, tmp_path):
    scene = Scene(name)
    path = tmp_path / "scene.wkt"
    path.write_text(scene.wkt())
    seen = Counter()
    with Server(path, "--workers=1") as server, server.client() as client:
        for clearance in (0.0, scene.step):
            cubics = [scene.cubic() for _ in range(CURVES)]
            paths = [[cubic] for cubic in cubics]
            results = client.check_many(paths, clearance=clearance)
            hulls = client.check_many(paths, clearance=clearance, method="hull")
            firsts = client.check_array(cubics, clearance=clearance)
            verdicts = client.check_array(cubics, clearance=clearance, report="verdict")
            for i, result in enumerate(results):
                print(cubics[i], clearance)  # Shown on a failure.
                check_contacts(scene, oracle.exact(cubics[i]), Fraction(clearance), result, seen)
                assert firsts[i]["verdict"] == verdicts[i]["verdict"] == result.verdict
                for first in result.contacts[:1]:
                    assert (firsts[i]["segment"], firsts[i]["t"]) == (first.segment, first.t)
                assert hulls[i].verdict in (result.verdict, Verdict.POSSIBLE)
                proven = {c.segment for c in hulls[i].contacts if c.proven}
                touched = {c.segment for c in result.contacts}
                assert proven <= touched <= {c.segment for c in hulls[i].contacts}
    assert seen[True] > 10 * (seen[None] + 1)
