"""A sampled signed distance field, as path optimisers commonly use, and paths to free with it."""

import numpy as np
from scipy import ndimage

from client.examples import smooth_path
from hullcast import Verdict

CELL = 0.05
SAMPLES_PER_CURVE = 8
CONTROL_POINTS = 14
# A path is free if it keeps this far from every obstacle.
CLEARANCE = smooth_path.HALF_WIDTH


class DistanceField:
    """A Measure for smooth_path: Euclidean distance transforms, interpolated bilinearly."""

    def __init__(self, client, level):
        self.low, high = np.array(level.bounds.mins[:2]) - 1, np.array(level.bounds.maxs[:2]) + 1
        cells = np.mgrid[self.low[0] : high[0] : CELL, self.low[1] : high[1] : CELL] + CELL / 2
        records = client.check_array(cells.reshape(2, -1, 1).transpose(1, 2, 0), map=level.name)
        free = (records["verdict"] == Verdict.CLEAR).reshape(cells.shape[1:])
        outside, inside = (ndimage.distance_transform_edt(part) for part in (free, ~free))
        distance = CELL * np.where(free, outside - 0.5, 0.5 - inside)
        self._grids = [distance, *np.gradient(distance, CELL)]

    def __call__(self, curves):
        t = (np.arange(SAMPLES_PER_CURVE) + 0.5) / SAMPLES_PER_CURVE
        weights = np.stack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3], 1)
        cells = ((weights @ curves - self.low) / CELL - 0.5).transpose(2, 0, 1)
        distance, dx, dy = (
            ndimage.map_coordinates(grid, cells, order=1, mode="nearest") for grid in self._grids
        )
        return np.broadcast_to(t, distance.shape), distance, np.stack([dx, dy], -1)


def are_free(client, level, paths, clearance=CLEARANCE):
    curves = smooth_path.to_curves(paths)
    records = client.check_array(curves.reshape(-1, 4, 2), map=level.name, clearance=clearance)
    return (records["verdict"] == Verdict.CLEAR).reshape(curves.shape[:2]).all(1)


def colliding_paths(client, level, count, seed):
    """Straight paths of 3 to 6 metres between roomy places, which cross an obstacle."""
    random = np.random.default_rng(seed)
    tries = 100 * count
    starts = random.uniform(level.bounds.mins[:2], level.bounds.maxs[:2], (tries, 2))
    angles = random.uniform(0, 2 * np.pi, tries)
    steps = random.uniform(3, 6, (tries, 1)) * np.stack([np.cos(angles), np.sin(angles)], 1)
    paths = np.linspace(starts, starts + steps, CONTROL_POINTS, axis=1)
    wanted = ~are_free(client, level, paths, clearance=0)
    for end in (paths[:, :1], paths[:, -1:]):
        wanted &= are_free(client, level, end, clearance=smooth_path.MARGIN)
    return paths[wanted][:count]


def compare(client, level, count, seed):
    """For each colliding path, whether the example's optimiser frees it: by field, by Hullcast."""
    paths = colliding_paths(client, level, count, seed)
    return [
        are_free(client, level, smooth_path.smooth(paths, measure))
        for measure in (DistanceField(client, level), smooth_path.measure_with(client, level.name))
    ]
