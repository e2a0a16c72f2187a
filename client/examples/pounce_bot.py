"""Finds the ledges that a dragoon can pounce to, and where each jump pad lands.

With no map named, it takes the built-in arena. For one of your own:

    hullcast-server plat23.bsp &
    python client/examples/pounce_bot.py plat23
"""

import argparse
from collections import deque

import numpy as np
from numpy.typing import NDArray

import hullcast
from hullcast import JumpPad, MapInfo, Outcome, Preset, Vec3, VolumeKind

Points = NDArray[np.float32]

CHARGES = (0.4, 0.6, 0.8)  # Seconds. The last is a full one.
SPEED_PER_SECOND = 937.5
JUMP_HEIGHT = 45
GRID = 64  # Between the places to land, across and up.
START_SPACING = 128  # Between the places to pounce from.
FALL_DAMAGE_SPEED = 632
HARMFUL = (VolumeKind.LAVA, VolumeKind.SLIME, VolumeKind.HURT)


def show(point: Vec3 | Points | None) -> str:
    return "({:.0f}, {:.0f}, {:.0f})".format(*np.asarray(point))


def ground_below(
    client: hullcast.Client, name: str, points: Points, depth: float
) -> NDArray[np.void]:
    """Lowers a dragoon from each point, and returns the traces that end on its feet."""
    arcs = np.zeros(len(points), hullcast.ARC_RECORD)
    arcs["start"], arcs["velocity"], arcs["duration"] = points, (0, 0, -depth), 1
    found = client.trace_array(arcs, map=name, preset=Preset.DRAGOON, acceleration=(0, 0, 0))
    return found.compress((found["outcome"] == Outcome.HIT) & (found["walkable"] == 1))


def standing_places(client: hullcast.Client, level: MapInfo) -> NDArray[np.void]:
    """Where a dragoon can stand, on a grid over the whole map."""
    axes = [np.arange(low, high, GRID) for low, high in np.array(level.bounds).T]
    grid = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 3)
    return ground_below(client, level.name, grid.astype(np.float32), GRID)


def pounces_from(
    client: hullcast.Client, level: MapInfo, start: Points, targets: Points, gravity: float
) -> Points:
    """For each target, the velocity of the gentlest pounce that comes down on it, or NaN."""
    velocities = np.full(targets.shape, np.nan, np.float32)
    aims = np.zeros(len(targets), hullcast.AIM_RECORD)
    aims["start"], aims["target"] = start, targets
    for charge in sorted(CHARGES, reverse=True):
        aims["speed"] = charge * SPEED_PER_SECOND
        results = client.aim_array(aims, map=level.name, preset=Preset.DRAGOON)
        for solution in results["solutions"].T:
            # One that arrives on its way up would fly on. One that does not exist is all zero.
            lands = solution["velocity"][:, 2] < gravity * solution["time"]
            velocities[lands] = solution["velocity"][lands]
    return velocities


def report_ledges(client: hullcast.Client, level: MapInfo, gravity: float) -> None:
    """Spreads out from the spawn points, pounce by pounce, and notes each climb."""
    places = standing_places(client, level)
    points, reached = places["position"], np.zeros(len(places), bool)
    spawns = np.array(level.spawn_points, np.float32).reshape(-1, 3)
    starts = deque(
        ground_below(client, level.name, spawns + np.array([0, 0, 32], np.float32), 512)["position"]
    )
    reach = (max(CHARGES) * SPEED_PER_SECOND) ** 2 / gravity
    visited: set[tuple[float, ...]] = set()
    ledges: dict[tuple[int, int], tuple[Points, Points, Points]] = {}
    while starts:
        start = starts.popleft()
        if (cell := tuple(start // START_SPACING)) in visited:
            continue
        visited.add(cell)
        near = np.flatnonzero(~reached & (np.linalg.norm(points - start, axis=1) < reach))
        for i, velocity in zip(
            near, pounces_from(client, level, start, points[near], gravity), strict=True
        ):
            if np.isnan(velocity[0]):
                continue
            reached[i] = True
            starts.append(points[i])
            if points[i, 2] > start[2] + JUMP_HEIGHT:
                solid = places[i]["struck_kind"], places[i]["struck_id"]
                ledges.setdefault(solid, (points[i], start, velocity))

    print(f"{len(ledges)} ledges too high to jump to, among {reached.sum()} places in reach")
    for ledge, start, velocity in sorted(ledges.values(), key=lambda each: -each[0][2]):
        charge = np.linalg.norm(velocity) / SPEED_PER_SECOND
        print(f"  {show(ledge)} from {show(start)}: charge {charge:.1f} s, launch {show(velocity)}")


def describe_pad(client: hullcast.Client, level: MapInfo, pad: JumpPad) -> str:
    box = np.array(client.preset_box(Preset.PLAYER))
    bounds, velocity = np.array(pad.bounds), np.array(pad.velocity)
    # A trigger may be sunk into its floor or slope, so try ever higher places above its middle.
    starts = np.tile(bounds.mean(0), (16, 1))
    starts[:, 2] = np.linspace(bounds[0, 2], bounds[1, 2], 16) - box[0, 2]
    # The pad keeps setting the velocity, so the arc begins where the player leaves it.
    border = np.where(velocity > 0, bounds[1] - box[0], bounds[0] - box[1])
    moving = velocity != 0
    starts += velocity * ((border - starts)[:, moving] / velocity[moving]).min(1, keepdims=True)

    arcs = [(start, velocity, 10) for start in starts]
    results = client.trace_many(arcs, map=level.name, preset=Preset.PLAYER, report_volumes=True)
    result = next((each for each in results if each.outcome <= Outcome.HIT), results[0])
    for volume in result.volumes:
        if volume.kind in (*HARMFUL, VolumeKind.TELEPORT):
            return f"enters {volume.kind.name.lower()} at {show(volume.position)}"
        if volume.kind == VolumeKind.PUSH and volume.submodel != pad.submodel:
            return f"reaches pad {volume.submodel} at {show(volume.position)}"
    if result.outcome != Outcome.HIT:
        # Some maps hide a pad under a lift, where no player can touch it.
        return "lands nowhere" if result.outcome == Outcome.CLEAR else "is buried in a solid"
    if not result.walkable:
        return f"meets a wall or a ceiling at {show(result.position)}"
    hurts = ", and the fall hurts" if result.impact_speed > FALL_DAMAGE_SPEED else ""
    return f"lands at {show(result.position)} after {result.time:.2f} s{hurts}"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("map", nargs="?", default="arena")
    parser.add_argument("--server", default="127.0.0.1:50051")
    options = parser.parse_args()
    with hullcast.Client(options.server) as client:
        level = next((m for m in client.maps() if m.name.lower() == options.map.lower()), None)
        if level is None or level.gravity is None:
            parser.error(f"the server has no map with gravity named {options.map}")
        report_ledges(client, level, -level.gravity.z)
        for pad in level.jump_pads:
            print(f"pad {pad.submodel} {describe_pad(client, level, pad)}")


if __name__ == "__main__":
    try:
        main()
    except hullcast.HullcastError as error:
        raise SystemExit(str(error)) from None
