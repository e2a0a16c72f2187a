"""Finds the ledges that a dragoon can pounce to, and where each jump pad lands.

hullcast-server plat23.bsp &
python client/examples/pounce_bot.py plat23
"""

import argparse
import itertools

import numpy as np
from numpy.typing import NDArray

import hullcast
from hullcast import Aim, AimSolution, JumpPad, MapInfo, Outcome, Preset, Vec3, VolumeKind

Points = NDArray[np.float32]

# A pounce is charged for 0.2 to 0.8 seconds.
WEAKEST_POUNCE, STRONGEST_POUNCE = 187.5, 750.0
JUMP_HEIGHT = 45
GRID = 48  # Between the places tried, across and up.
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


def ledges_from(
    client: hullcast.Client, level: MapInfo, start: Points, gravity: float
) -> list[AimSolution]:
    """The gentlest pounce onto each brush that is too high to jump to, lowest first."""
    reach = STRONGEST_POUNCE**2 / gravity
    across, up = np.arange(-reach, reach, GRID), np.arange(JUMP_HEIGHT, reach / 2, GRID) + GRID
    grid = np.array(list(itertools.product(across, across, up)), np.float32)
    spots = ground_below(client, level.name, start + grid, GRID)

    aims = [
        Aim(Vec3(*start), Vec3(*spot), STRONGEST_POUNCE, WEAKEST_POUNCE)
        for spot in spots["position"]
    ]
    results = client.aim_many(aims, map=level.name, preset=Preset.DRAGOON)
    pounces: dict[tuple[int, int], list[AimSolution]] = {}
    for spot, result in zip(spots, results, strict=True):
        for solution in result.solutions:
            # It must be on its way down, or it would fly on.
            if solution.velocity and solution.velocity.z < gravity * solution.time:
                pounces.setdefault((spot["struck_kind"], spot["struck_id"]), []).append(solution)
    gentlest = [min(options, key=speed_of) for options in pounces.values()]
    return sorted(gentlest, key=lambda pounce: np.asarray(pounce.position)[2])


def speed_of(pounce: AimSolution) -> float:
    return float(np.linalg.norm(np.asarray(pounce.velocity)))


def report_ledges(client: hullcast.Client, level: MapInfo, gravity: float) -> None:
    spawns = np.array(level.spawn_points, np.float32).reshape(-1, 3) + np.array(
        [0, 0, 32], np.float32
    )
    for start in ground_below(client, level.name, spawns, 512)["position"]:
        ledges = ledges_from(client, level, start, gravity)
        print(f"from {show(start)}: {len(ledges)} ledges")
        for pounce in ledges[-3:]:
            charge = 0.8 * speed_of(pounce) / STRONGEST_POUNCE
            print(
                f"  {show(pounce.position)}: charge {charge:.2f} s, launch {show(pounce.velocity)}"
            )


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
        return "lands nowhere" if result.outcome == Outcome.CLEAR else "starts in a solid"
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
    main()
