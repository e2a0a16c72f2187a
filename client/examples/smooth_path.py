"""Plans a path for a rectangular robot, smooths it by gradient descent, and proves it clear.

The robot measures 1.2 by 0.7, and the map is in metres, as a ROS map is:

    python client/examples/smooth_path.py depot --open depot.yaml --start 2 2 --goal 28 13

With no arguments it crosses the warehouse, on a server that has the built-in maps.
"""

import argparse
import heapq
import itertools
import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

import hullcast
from hullcast import Verdict

Array = NDArray[np.float64]
# Takes cubics of the shape (n, 4, 2). For k places on each, it gives their t (n, k), their
# signed distance (n, k), and its gradient (n, k, 2).
Measure = Callable[[Array], tuple[Array, Array, Array]]

FOOTPRINT = [(0.6, 0.35), (-0.6, 0.35), (-0.6, -0.35), (0.6, -0.35)]
HALF_WIDTH = 0.35
# The distance that a path keeps from obstacles where it can. It leaves room to turn.
MARGIN = 0.8
GRID = 0.2
CELLS_PER_CONTROL_POINT = 3

# From four control points of a uniform cubic B-spline to the Bezier curve that they govern.
TO_BEZIER = np.array([[1, 4, 1, 0], [0, 4, 2, 0], [0, 2, 4, 0], [0, 1, 4, 1]]) / 6


def plan(
    client: hullcast.Client | hullcast.Engine, level: hullcast.MapInfo, start: Array, goal: Array
) -> Array:
    """A* on a grid, through cells that the robot's width fits in. It prefers roomy ones."""
    assert level.bounds is not None
    low, high = np.array(level.bounds.mins[:2]), np.array(level.bounds.maxs[:2])
    centres = np.mgrid[low[0] : high[0] : GRID, low[1] : high[1] : GRID].transpose(1, 2, 0)
    # A point is a curve of degree 0.
    records = client.check_array(centres.reshape(-1, 1, 2), map=level.name, signed_distance=True)
    room = dict(zip(np.ndindex(centres.shape[:2]), records["signed_distance"], strict=True))

    first, last = (tuple(np.rint((end - low) / GRID).astype(int)) for end in (start, goal))
    costs, previous, queue = {first: 0.0}, {first: first}, [(0.0, first)]
    while queue and (cell := heapq.heappop(queue)[1]) != last:
        for dx, dy in itertools.product((-1, 0, 1), repeat=2):
            step = (cell[0] + dx, cell[1] + dy)
            if room.get(step, 0) <= HALF_WIDTH + GRID / 2:
                continue
            cost = costs[cell] + math.hypot(dx, dy) * (1 + 20 * max(MARGIN - room[step], 0))
            if cost < costs.get(step, math.inf):
                costs[step], previous[step] = cost, cell
                heapq.heappush(queue, (cost + math.dist(step, last), step))
    if last not in previous:
        raise SystemExit("no route is wide enough for the robot")
    cells = [last]
    while cells[-1] != first:
        cells.append(previous[cells[-1]])
    between = cells[-1 - CELLS_PER_CONTROL_POINT : 1 : -CELLS_PER_CONTROL_POINT]
    return np.array([start, *(centres[cell] for cell in between), goal])


def windows(count: int) -> NDArray[np.intp]:
    """The control points that govern each curve. Each end counts thrice, so the path reaches it."""
    indices: NDArray[np.intp] = np.add.outer(np.arange(-2, count - 1), np.arange(4))
    return np.clip(indices, 0, count - 1)


def to_curves(paths: Array) -> Array:
    """From control points (paths, points, 2) to cubics (paths, points + 1, 4, 2)."""
    curves: Array = TO_BEZIER @ paths[:, windows(paths.shape[1])]
    return curves


def measure_with(client: hullcast.Client | hullcast.Engine, map: str) -> Measure:
    """Finds the deepest or nearest place of each curve, all in one call."""

    def measure(curves: Array) -> tuple[Array, Array, Array]:
        records = client.check_array(curves, map=map, report="verdict", signed_distance=True)
        places = records[:, None]
        return places["nearest_t"], places["signed_distance"], places["gradient"]

    return measure


def smooth(paths: Array, measure: Measure, margin: float = MARGIN, steps: int = 100) -> Array:
    """Gradient descent on many paths at once, with their ends fixed.

    The cost is the square of each curve's shortfall from `margin`, plus that of each leg
    between control points, which straightens the path and spaces them evenly.
    """
    paths = paths.copy()
    for _ in range(steps):
        curves = to_curves(paths)
        t, distance, gradient = measure(curves.reshape(-1, 4, 2))
        push = np.clip(margin - distance, 0, 2 * margin)[..., None] * gradient / t.shape[1]
        # The chain rule: a control point moves the place at t by its weight there.
        bernstein = np.stack([math.comb(3, i) * t**i * (1 - t) ** (3 - i) for i in range(4)], -1)
        forces = ((bernstein @ TO_BEZIER).swapaxes(1, 2) @ push).reshape(curves.shape)
        descent = np.zeros_like(paths)
        np.add.at(descent.swapaxes(0, 1), windows(paths.shape[1]), forces.transpose(1, 2, 0, 3))
        paths[:, 1:-1] += 0.5 * descent[:, 1:-1] + 0.1 * np.diff(paths, 2, axis=1)
    return paths


def describe(
    client: hullcast.Client | hullcast.Engine, map: str, path: Array
) -> tuple[Verdict, str]:
    result = client.check(to_curves(path[None])[0], map=map, footprint=FOOTPRINT, report="first")
    legs = np.diff(path, axis=0)
    turning = np.abs(np.diff(np.unwrap(np.arctan2(legs[:, 1], legs[:, 0])))).sum()
    text = f"{np.linalg.norm(legs, axis=1).sum():.1f} m, {math.degrees(turning):.0f}° of turns: "
    if result.verdict == Verdict.CLEAR:
        return result.verdict, text + "proven clear"
    x, y = result.contacts[0].obstacle_point or (math.nan, math.nan)
    return result.verdict, text + f"{result.verdict.name.lower()} at ({x:.2f}, {y:.2f})"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("map", nargs="?", default="warehouse")
    parser.add_argument("--start", nargs=2, type=float, default=(12, 2), metavar=("X", "Y"))
    parser.add_argument("--goal", nargs=2, type=float, default=(38, 21), metavar=("X", "Y"))
    parser.add_argument("--server", default="127.0.0.1:50051")
    parser.add_argument("--open", metavar="PATH", help="answer from this file, with no server")
    options = parser.parse_args()
    client = hullcast.Engine(options.open) if options.open else hullcast.Client(options.server)
    with client:
        level = next((m for m in client.maps() if m.name.lower() == options.map.lower()), None)
        if level is None:
            parser.error(f"there is no map named {options.map}")
        planned = plan(client, level, np.array(options.start, float), np.array(options.goal, float))
        print("planned: ", describe(client, level.name, planned)[1])
        smoothed = smooth(planned[None], measure_with(client, level.name))[0]
        verdict, text = describe(client, level.name, smoothed)
        print("smoothed:", text)
        raise SystemExit(0 if verdict == Verdict.CLEAR else 1)


if __name__ == "__main__":
    try:
        main()
    except hullcast.HullcastError as error:
        raise SystemExit(str(error)) from None
