"""BezierCheck with `heights` against the real Quake 3 engine, on 52 real maps.

`pytest -s` prints the figures.
"""

import collections
import contextlib

import numpy as np

from hullcast import Verdict
from tests.engine import workloads
from tests.peers.engine.engine import Engine
from tests.support.server import Server
from tests.trace import quake, referee

FLOORS, PATHS, SEED = 4, 250, 3
# A contact is on the surface, which to the referee is through it. This is under 0.001 units.
JUST_BEFORE = 2e-6


def our_times(client, name, arcs):
    """When each path first touches anything: 0 if it starts inside, and 1 if never."""
    settings = {"map": name, "heights": workloads.band_of(arcs), "world_only": True}
    cubics = workloads.cubics_along(arcs)
    paths = client.check_array(cubics, **settings)
    starts = client.check_array(cubics[:, [0] * 4], report="verdict", **settings)
    times = np.where(paths["verdict"] == Verdict.CLEAR, 1, paths["t"])
    return np.where(starts["verdict"] == Verdict.CLEAR, times, 0)


def test_straight_paths_end_where_the_engines_do_or_the_referee_says_why():
    shares, same_verdict, causes, faults = {}, [], collections.Counter(), []
    with Server(*quake.map_paths()) as server, server.client() as client:
        for name, bsp in quake.read_maps():
            with contextlib.closing(Engine(bsp)) as engine:
                floors = workloads.walks(engine, FLOORS, PATHS, SEED)
                answers, _ = engine.trace(floors, step=1)
            arcs = floors.ravel()
            ours = np.concatenate([our_times(client, name, floor) for floor in floors])
            answers["time"][answers["start_solid"] != 0] = 0
            theirs = answers["time"]
            agrees = abs(ours - theirs) * np.linalg.norm(arcs["velocity"], axis=1) <= 1
            shares[name] = agrees.mean()
            same_verdict.append(np.mean((ours < 1) == (theirs < 1)))
            # What Hullcast answered for has no width at all.
            arcs["mins"][:, :2] = arcs["maxs"][:, :2] = 0
            judge = referee.Referee(bsp)
            for i in np.nonzero(~agrees)[0]:
                cause = judge.judge(arcs[i], max(ours[i] - JUST_BEFORE, 0), answers[i])
                causes[cause.value] += 1
                if cause not in referee.EXCUSED:
                    faults.append((cause.value, name, arcs[i], ours[i], theirs[i]))
    mean, worst = np.mean(list(shares.values())), min(shares, key=shares.get)
    print(f"\nsame verdict: {np.mean(same_verdict):.3%}; within a unit: {mean:.3%}")
    print(f"least: {shares[worst]:.1%} {worst}; {dict(causes)}")
    assert len(shares) == 52
    assert mean >= 0.98
    assert not faults, "\n".join(map(str, faults))
