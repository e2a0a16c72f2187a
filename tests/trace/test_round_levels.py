"""Capsules and BezierTrace on real levels, against Embree's distance from the mesh."""

import numpy as np
import pytest

from hullcast import Outcome
from tests.peers.mesh import mesh
from tests.support.server import Server
from tests.trace import round_referee

COUNT = 600
DRONE = round_referee.capsule_within((12, 12, 12))


@pytest.fixture(scope="module", params=mesh.LEVELS)
def served(request):
    level = mesh.Mesh(mesh.level(request.param))
    with Server("--up=z", level.path) as server, server.client() as client:
        yield level, client
    level.close()


@pytest.mark.parametrize("kind", ["jump", "grenade"])
def test_arcs_keep_their_distance_and_hit_only_at_it(served, kind):
    level, client = served
    half, _, _, gravity, _ = mesh.ARCS[kind]
    arcs, capsule = level.arcs(kind, COUNT), round_referee.capsule_within(half)
    curves = round_referee.as_quadratics(arcs, gravity)
    results = client.trace_array(arcs, capsule=capsule, acceleration=(0, 0, -gravity))
    assert np.mean(results["outcome"] == Outcome.HIT) > 0.5
    assert not round_referee.faults(level, capsule, curves, results, results["fraction"], 64).any()

    # The same parabolas as quadratics, whose control points are rounded.
    swept = client.sweep_array(curves, capsule=capsule)
    assert not round_referee.faults(level, capsule, curves, swept, swept["t"]).any()
    assert np.mean(np.abs(swept["position"] - results["position"]).max(axis=1) < 0.05) > 0.99

    def times(half_sizes):
        box = (np.negative(half_sizes), half_sizes)
        return client.trace_array(arcs, box=box, acceleration=(0, 0, -gravity))["time"]

    # A hair larger and smaller, since their least skins differ.
    assert np.all(times(np.add(half, 0.01)) <= results["time"])
    assert np.all(times(np.subtract(half, half[0] * 0.43 + 0.01)) >= results["time"])


def test_cubics_keep_their_distance_and_give_their_least_gap(served):
    level, client = served
    cubics = level.cubics(COUNT)
    results = client.sweep_array(cubics, capsule=DRONE, distance=True)
    assert 0.1 < np.mean(results["outcome"] == Outcome.HIT) < 0.9
    assert not round_referee.faults(level, DRONE, cubics, results, results["t"], 128).any()
    assert not round_referee.gap_faults(level, DRONE, cubics, results, 128).any()

    # The referee notices a sphere that is a little too small or too large.
    for radius in 11.9, 12.1:
        other = client.sweep_array(cubics, capsule={"radius": radius})
        assert round_referee.faults(level, DRONE, cubics, other, other["t"]).mean() > 0.1
