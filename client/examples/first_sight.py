"""Says who first saw whom, and when, in a recording of a match.

The recording is a NumPy array of the shape (ticks, players, 3): each player's origin at
each tick, or NaN while the player is dead. The first half of the players are one team.
With a server on the built-in maps, and no recording, four players walk about the arena:

    python client/examples/first_sight.py

A recording needs the players' eye and box, relative to their origin. With no server, on a
Quake map, on a Counter-Strike map, and on a y-up mesh in metres:

    python client/examples/first_sight.py match.npy --open plat23.bsp --tick_rate 40 \\
        --eye 0 0 26 --box -15 -15 -24 15 15 32
    python client/examples/first_sight.py match.npy --open de_mirage.tri \\
        --eye 0 0 64 --box -16 -16 0 16 16 72
    python client/examples/first_sight.py match.npy --open level.glb \\
        --eye 0 1.6 0 --box -0.3 0 -0.3 0.3 1.8 0.3
"""

import argparse

import numpy as np
from numpy.typing import ArrayLike, NDArray

import hullcast

# A Quake player's eye, mins and maxs, from its origin.
QUAKE_BODY = (0, 0, 26, -15, -15, -24, 15, 15, 32)
# Bounds the memory that a long match takes.
TICKS_PER_CALL = 10_000


def demonstration() -> NDArray[np.float64]:
    """Ten seconds in the arena. Two players walk east, and two walk west."""
    starts = [(-900, -600, 25), (-900, 600, 25), (900, -800, 25), (900, 800, 25)]
    ends = [(-100, -600, 25), (-100, 600, 25), (100, -800, 25), (100, 800, 25)]
    return np.linspace(starts, ends, 640)


def first_sightings(
    client: hullcast.Client | hullcast.Engine,
    map_name: str | None,
    origins: NDArray[np.float64],
    body: ArrayLike,
) -> list[tuple[int, int, int]]:
    """The tick, the observer and the target of each first sight of an enemy, in order."""
    team = np.arange(origins.shape[1]) < origins.shape[1] / 2
    observers, targets = np.nonzero(team[:, None] != team)
    seen = np.zeros((len(origins), len(observers)), bool)
    for first in range(0, len(origins), TICKS_PER_CALL):
        ticks = slice(first, first + TICKS_PER_CALL)
        eyes, bodies = origins[ticks, observers], origins[ticks, targets]
        views = np.concatenate([eyes, bodies, bodies], axis=2) + np.asarray(body)
        both_alive = ~np.isnan(views).any(axis=2)
        results = client.view_array(views[both_alive], map=map_name)
        seen[ticks][both_alive] = results["visibility"] == hullcast.Visibility.VISIBLE
    return sorted(
        (int(seen[:, pair].argmax()), int(observers[pair]), int(targets[pair]))
        for pair in np.flatnonzero(seen.any(axis=0))
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("recording", nargs="?", help="a .npy file")
    parser.add_argument("--server", default="127.0.0.1:50051")
    parser.add_argument("--open", metavar="PATH", help="answer from this file, with no server")
    parser.add_argument("--map", help="default: the only map, or without a recording the arena")
    parser.add_argument("--tick_rate", type=float, default=64, help="ticks a second")
    parser.add_argument("--eye", nargs=3, type=float, help="from a player's origin")
    parser.add_argument("--box", nargs=6, type=float, help="its mins and maxs, from its origin")
    options = parser.parse_args()
    if bool(options.eye) != bool(options.box):
        parser.error("give both --eye and --box")
    if options.recording and not options.eye:
        parser.error("a recording needs --eye and --box, since each game's players differ")
    if options.open and not options.recording:
        parser.error("--open needs a recording")
    body = options.eye + options.box if options.eye else QUAKE_BODY
    try:
        origins = np.load(options.recording) if options.recording else demonstration()
        if origins.ndim != 3 or origins.shape[2] != 3:
            raise SystemExit(f"the shape must be (ticks, players, 3), not {origins.shape}")
        map_name = options.map or (None if options.recording else "arena")
        client = hullcast.Engine(options.open) if options.open else hullcast.Client(options.server)
        with client:
            for tick, observer, target in first_sightings(client, map_name, origins, body):
                seconds = tick / options.tick_rate
                print(f"{seconds:7.2f} s  tick {tick}: player {observer} sees player {target}")
    except (hullcast.HullcastError, OSError, ValueError) as error:
        raise SystemExit(str(error)) from None


if __name__ == "__main__":
    main()
