"""Paths and units on the real maps, for the tests and the benchmark."""

import numpy as np

from hullcast import Unit
from tests.peers.engine.engine import PLAYER

# Of the upright box that the engine traces.
HALF_WIDTH = 1 / 64
# From a player's origin: a step above its feet, and the top of its head.
STEP, HEAD = -6.0, 32.0


def walks(engine, floors, count, seed):
    """Straight traces of a thin upright box: `count` on each of a few floors, at one height."""
    arcs = engine.workload("walk", floors * count * 8, seed)
    random = np.random.default_rng(seed)
    chosen = []
    for level in random.choice(arcs["start"][:, 2], floors):
        near = random.choice(arcs[abs(arcs["start"][:, 2] - level) < 16], count)
        near["start"][:, 2] = level
        near["start"][:, :2] += random.uniform(-24, 24, (count, 2))
        turn = random.uniform(0, 2 * np.pi, count)
        near["velocity"][:, :2] = (random.uniform(50, 400, count) * [np.cos(turn), np.sin(turn)]).T
        chosen.append(near)
    arcs = np.stack(chosen)
    arcs["mins"], arcs["maxs"] = (-HALF_WIDTH, -HALF_WIDTH, STEP), (HALF_WIDTH, HALF_WIDTH, HEAD)
    return arcs


def band_of(arcs):
    level = float(arcs["start"][0, 2])
    return level + STEP, level + HEAD


def cubics_along(arcs):
    """Cubics that run along the straight traces, at an even pace."""
    start, velocity = arcs["start"][:, None, :2], arcs["velocity"][:, None, :2]
    return start + velocity * np.linspace(0, 1, 4)[:, None]


def players(engine, count, seed, **fields):
    """Units standing where players can, with ids from 0."""
    places = engine.workload("walk", count, seed)["start"].tolist()
    return [Unit(i, origin=place, box=PLAYER, **fields) for i, place in enumerate(places)]
