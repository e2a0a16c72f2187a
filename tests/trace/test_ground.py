"""Aiming at the ground, where the real engine's jumps landed. `pytest -s` prints the figures."""

import numpy as np
import pytest

from hullcast import AimOutcome, Outcome
from tests.support.server import Server
from tests.trace import quake

# From a standing player's origin down to the floor: the box, and the skin.
STANDING_HEIGHT = 24.125
# The most that a stair, or a walkable slope under a corner of the box, adds to that.
GREATEST_RISE = 21.6


def soles(client, landings, name):
    """The point under the middle of the box, level with what it stands on."""
    return landings - (0, 0, STANDING_HEIGHT), np.full(len(landings), True)


def floor_below(client, landings, name):
    """Where a ray down from the origin meets the ground, unless it is over a drop."""
    rays = np.zeros((len(landings), 7))
    rays[:, :3], rays[:, 5], rays[:, 6] = landings, -(STANDING_HEIGHT + GREATEST_RISE), 1
    hits = client.trace_array(rays, map=name, acceleration=(0, 0, 0), skin=0, world_only=True)
    return hits["position"], hits["outcome"] == Outcome.HIT


@pytest.fixture(scope="module")
def client():
    with Server(*quake.map_paths()) as server, server.client() as connected:
        yield connected


@pytest.mark.parametrize("ground_under", [soles, floor_below])
def test_the_ground_is_solved_wherever_standing_on_it_is(client, ground_under):
    standing, both = 0, 0
    for name, jumps in quake.recorded("jumps"):
        starts, landings = jumps[:, 0:3], jumps[:, 6:9]
        ground, exists = ground_under(client, landings, name)
        # At the jump's own speed, and at that of a pounce.
        for speeds in (np.linalg.norm(jumps[:, 3:6], axis=1), np.full(len(jumps), 750)):
            at_origin, at_ground = (
                client.aim_array(
                    np.column_stack([starts, targets, speeds])[exists],
                    map=name,
                    preset="player",
                    world_only=True,
                )["outcome"]
                == AimOutcome.SOLVED
                for targets in (landings, ground)
            )
            standing += at_origin.sum()
            both += (at_origin & at_ground).sum()
    print(f"\n{ground_under.__name__}: {both} of {standing}, {both / standing:.3%}")
    assert standing > 5000
    assert both / standing >= 0.999
