"""Finds the roomiest place in a map for a drone's flight, and the tightest spot there.

The flight is a CSV file as Crazyswarm writes it, such as its figure of eight: for each piece
a duration, then eight coefficients each for x, y, z and yaw. With a server on a z-up map in
metres, such as OctoMap's geb079.bt:

    python client/examples/fit_flight.py figure8.csv --map geb079 --radius 0.1
"""

import argparse

import numpy as np
from numpy.typing import NDArray

import hullcast
from hullcast.curves import Curves


def read_flight(path: str) -> tuple[Curves, NDArray[np.float64]]:
    """The flight's curves, and how many seconds each takes."""
    rows = np.loadtxt(path, delimiter=",", skiprows=1, usecols=range(25), ndmin=2)
    coefficients = rows[:, 1:].reshape(-1, 3, 8).swapaxes(1, 2)
    return hullcast.curves.from_power_basis(coefficients, rows[:, 0]), rows[:, 0]


def grid(box: hullcast.Box, step: float) -> NDArray[np.float64]:
    axes = [np.arange(low + step / 2, high, step) for low, high in zip(*box, strict=True)]
    return np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 3)


def fit(
    client: hullcast.Client | hullcast.Engine, path: str, map_name: str, radius: float, step: float
) -> str:
    flight, seconds = read_flight(path)
    drone = hullcast.Capsule(radius=radius)
    bounds = {info.name.lower(): info.bounds for info in client.maps()}.get(map_name.lower())
    if bounds is None:
        raise SystemExit(f"there is no map named {map_name}")

    # Each curve in turn rules out some places, so later ones are asked about fewer.
    offsets = grid(bounds, step)
    tried = len(offsets)
    for curve in flight:
        results = client.sweep_array(curve + offsets[:, None], map=map_name, capsule=drone)
        offsets = offsets[results["outcome"] == hullcast.Outcome.CLEAR]
    paths = flight + offsets[:, None, None]
    fits = [
        (result.nearest, offset)
        for result, offset in zip(
            client.sweep_many(paths, map=map_name, capsule=drone, distance=True),
            offsets,
            strict=True,
        )
        if result.outcome == hullcast.Outcome.CLEAR and result.nearest
    ]
    if not fits:
        return f"it fits at none of {tried} places"

    nearest, offset = max(fits, key=lambda each: each[0].distance)
    share = 1 if nearest.in_gap else nearest.t
    time = seconds[: nearest.curve].sum() + share * seconds[nearest.curve]
    return (
        f"it fits at {len(fits)} of {tried} places, and best when moved by {text(offset)}\n"
        f"the tightest spot is {time:.2f} s in, at {text(nearest.position)}\n"
        f"the gap there is {nearest.distance:.3f}, and widens along {text(nearest.direction)}"
    )


def text(vector: hullcast.Vec3 | NDArray[np.float64] | None) -> str:
    return "(" + ", ".join(f"{value:z.2f}" for value in np.asarray(vector)) + ")"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("flight", help="a CSV file of polynomial pieces")
    parser.add_argument("--server", default="127.0.0.1:50051")
    parser.add_argument("--open", metavar="PATH", help="answer from this file, with no server")
    parser.add_argument("--map", required=True)
    parser.add_argument("--radius", type=float, default=0.1, help="of the drone")
    parser.add_argument("--step", type=float, default=0.25, help="between the places tried")
    options = parser.parse_args()
    try:
        client = hullcast.Engine(options.open) if options.open else hullcast.Client(options.server)
        with client:
            print(fit(client, options.flight, options.map, options.radius, options.step))
    except (hullcast.HullcastError, OSError, ValueError) as error:
        raise SystemExit(str(error)) from None


if __name__ == "__main__":
    main()
