"""Slides and framed bounces, against flights recorded from the game's own movement code.

`pytest -s` prints the figures that the manual gives.
"""

import itertools

import numpy as np
import pytest

import hullcast
from hullcast import AimOutcome, EndState
from tests.support.server import Server
from tests.trace import quake
from tests.trace.quake import GRENADE, JUMP

# Bits of what a recorded jump touched.
CEILING, STEP = 2, 4


@pytest.fixture(scope="module")
def game():
    with Server(*quake.map_paths()) as server, server.client() as connected:
        yield connected


def misses(client, name, rows, settings, seconds, nudge=(0, 0, 0)):
    """How far each flight ends from where the game ended it."""
    arcs = np.column_stack([rows[:, :3] + nudge, rows[:, 3:6], np.full(len(rows), seconds)])
    results = client.trace_array(arcs, map=name, **settings)
    field = "end_position" if "end_position" in results.dtype.names else "position"
    return np.linalg.norm(results[field] - rows[:, 6:9], axis=1)


def are_close_calls(client, name, rows, settings, seconds, within):
    """Whether a start up to a unit away gives the game's end."""
    nudges = np.array(list(itertools.product((-1, 0, 1), repeat=3))) / np.sqrt(3)
    return np.any(
        [
            misses(client, name, rows, settings, seconds, nudge * size) <= within
            for nudge in nudges
            for size in (0.25, 1)
        ],
        axis=0,
    )


def test_jumps_land_where_the_games_do(game):
    agreed, kinds = [], []
    for name, rows in quake.recorded("jumps"):
        is_near = misses(game, name, rows, JUMP, 3) <= 16
        plain = misses(game, name, rows, JUMP | {"slide": False}, 3) <= 16
        print(f"\n{name}: {is_near.mean():.1%}; one parabola {plain.mean():.1%}", end="")
        assert is_near.mean() >= 0.97
        agreed += list(is_near)
        missed = rows[~is_near]
        touched = missed[:, 10].astype(int)
        kinds += list(
            np.select(
                [are_close_calls(game, name, missed, JUMP, 3, 16), touched & CEILING > 0],
                ["close call", "ceiling"],
                np.where(touched & STEP, "step", "other"),
            )
        )
    print(f"\nall {len(agreed)}: {np.mean(agreed):.2%}", *np.unique(kinds, return_counts=True))
    assert np.mean(agreed) >= 0.98


def test_grenades_end_where_the_games_do(game):
    agreed, close_calls = [], []
    for name, rows in quake.recorded("grenades"):
        is_near = misses(game, name, rows, GRENADE, 2.5) <= 8
        plain = misses(game, name, rows, GRENADE | {"frame_time": 0}, 2.5) <= 8
        print(f"\n{name}: {is_near.mean():.1%}; with no frames {plain.mean():.1%}", end="")
        assert is_near.mean() >= 0.93
        agreed += list(is_near)
        close_calls += list(are_close_calls(game, name, rows[~is_near], GRENADE, 2.5, 8))
    print(f"\nall {len(agreed)}: {np.mean(agreed):.2%}")
    print(f"{sum(close_calls)} of {len(close_calls)} misses are close calls")


def test_aimed_jumps_reach_where_the_games_jumps_landed(game):
    direct, sliding = [], []
    for name, rows in quake.recorded("jumps"):
        jumps = rows[rows[:, 5] == 270]
        aims = np.column_stack([jumps[:, :3], jumps[:, 6:9], np.full(len(jumps), 320)])
        settings = JUMP | {"map": name, "vertical_speed": 270}
        plain = game.aim_array(aims, **settings | {"slide": False})
        results = game.aim_array(aims, **settings)
        is_solved = results["outcome"] == AimOutcome.SOLVED
        direct += list(plain["outcome"] == AimOutcome.SOLVED)
        sliding += list(is_solved)

        added = is_solved & (plain["outcome"] != AimOutcome.SOLVED)
        arcs = np.zeros(added.sum(), hullcast.ARC_RECORD)
        arcs["start"], arcs["duration"] = jumps[added, :3], 9
        arcs["velocity"] = results["solutions"]["velocity"][added, 0]
        ends = game.trace_array(arcs, map=name, **JUMP)
        assert (ends["end_state"] == EndState.LANDED).all()
        assert ends["end_position"] == pytest.approx(results["position"][added], abs=0.01)
        assert np.linalg.norm(ends["end_position"] - jumps[added, 6:9], axis=1).max() < 15.2
    print(f"\nof {len(direct)}: {np.mean(direct):.1%} directly, {np.mean(sliding):.1%} with slide")
    assert np.mean(sliding) >= 0.95
