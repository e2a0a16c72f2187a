"""Curve workloads on a planar map, and what GEOS and Boost's R-tree make of them."""

import dataclasses
import json
import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from tests.support.files import BIN

# name: a curve's length as a share of the map's diagonal
WORKLOADS = {"short": 0.005, "medium": 0.03, "long": 0.15}


def read_segments(path: Path) -> np.ndarray:
    """Rows of x0, y0, x1, y1 from a Moving AI grid or a GeoJSON file, coordinates as written."""
    if path.suffix == ".map":
        rows = path.read_text().split()[7:]
        return _outline(np.array([[cell not in ".GS" for cell in row] for row in rows]))
    features = json.loads(path.read_text())["features"]
    lines = [line for f in features for line in _lines(f["geometry"]["coordinates"])]
    return np.concatenate([np.hstack([line[:-1], line[1:]]) for line in lines])


def _lines(coordinates: list) -> list[np.ndarray]:
    if not isinstance(coordinates[0], list):
        return []
    if not isinstance(coordinates[0][0], list):
        return [np.array(coordinates, float)[:, :2]]
    return [line for part in coordinates for line in _lines(part)]


def _outline(blocked: np.ndarray) -> np.ndarray:
    def runs(grid: np.ndarray) -> np.ndarray:
        sides = np.diff(np.pad(grid, 1, constant_values=True).astype(int), axis=0)
        row, cut = np.nonzero(np.diff(sides, axis=1))
        wall = sides[row[:-1], cut[:-1] + 1] != 0
        return np.stack([cut[:-1], row[:-1], cut[1:], row[:-1]], axis=1)[wall]

    return np.concatenate([runs(blocked), runs(blocked.T)[:, [1, 0, 3, 2]]]).astype(float)


def workload(segments: np.ndarray, kind: str, count: int, seed: int) -> np.ndarray:
    """Smoothly turning cubics, shape (count, 4, 2), that start anywhere in the map's bounds."""
    random = np.random.default_rng(seed)
    low, high = segments.reshape(-1, 2).min(0), segments.reshape(-1, 2).max(0)
    leg = WORKLOADS[kind] * np.linalg.norm(high - low) / 3 * random.uniform(0.5, 1.5, (count, 3, 1))
    heading = random.uniform(0, 2 * np.pi, (count, 1)) + random.normal(0, 0.6, (count, 3)).cumsum(1)
    steps = leg * np.stack([np.cos(heading), np.sin(heading)], axis=2)
    return np.concatenate([random.uniform(low, high, (count, 1, 2)), steps], axis=1).cumsum(1)


def as_wkt(segments: np.ndarray) -> str:
    """The same segments in the same order, as thin walls."""
    walls = ",".join(f"({a!r} {b!r},{c!r} {d!r})" for a, b, c, d in segments.tolist())
    return f"MULTILINESTRING({walls})\n"


@dataclasses.dataclass(frozen=True)
class Timing:
    nanoseconds: float  # For each curve.
    hits: np.ndarray  # Whether each curve does.
    tested: float | None  # Segments for each curve, if the peer says.


def _run(segments: np.ndarray, curves: np.ndarray, folder: str, *more: str) -> dict[str, Timing]:
    segments.tofile(f"{folder}/segments")
    curves.tofile(f"{folder}/curves")
    command = [BIN / "peer-planar", "segments", "curves", *more]
    report = subprocess.check_output(command, cwd=folder, text=True)
    tested = {name: float(count) for name, count in re.findall(r"(\w+) tested=([\d.]+)", report)}
    rows = re.findall(r"(\w+) ns_per_curve=([\d.]+)", report)
    return {
        name: Timing(float(ns), np.fromfile(f"{folder}/{name}", bool), tested.get(name))
        for name, ns in rows
    }


def time_peers(segments: np.ndarray, curves: np.ndarray) -> dict[str, Timing]:
    """Hit or no hit, by `geos`, `rtree`, `rtree_4` and `rtree_16`."""
    with tempfile.TemporaryDirectory() as folder:
        return _run(segments, curves, folder)


def time_distances(
    segments: np.ndarray, curves: np.ndarray, clearance: float
) -> tuple[dict[str, Timing], np.ndarray]:
    """`geos_within` and `geos_distance`, and the distance of each curve's 16 chords."""
    with tempfile.TemporaryDirectory() as folder:
        timings = _run(segments, curves, folder, repr(float(clearance)), "distances")
        return timings, np.fromfile(f"{folder}/distances")


def time_footprints(
    segments: np.ndarray, curves: np.ndarray, footprint: np.ndarray
) -> dict[str, Timing]:
    """Hit or no hit at 32 poses, by `geos_poses` and, with no interior, `geos_outlines`."""
    with tempfile.TemporaryDirectory() as folder:
        footprint.astype(float).tofile(f"{folder}/footprint")
        return _run(segments, curves, folder, "footprint")


def chord_error(curves: np.ndarray) -> np.ndarray:
    """The furthest that each cubic can be from its 16 chords."""
    return 6 * np.linalg.norm(np.diff(curves, 2, axis=1), axis=2).max(1) / (8 * 16**2)
