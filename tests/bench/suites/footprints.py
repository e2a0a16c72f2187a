"""A turning footprint beside GEOS at 32 poses, live obstacles, and signed distance."""

import time
from statistics import fmean

import numpy as np

from client.examples.smooth_path import FOOTPRINT
from hullcast import BezierCheckRequest, Verdict
from tests.bench.harness import Figure, Row, Subject, serialise
from tests.bench.suites.curves import hits, measure
from tests.peers.planar import field, planar
from tests.support.files import data_path

# Each map, and its units to a metre.
MAPS = {
    "depot.yaml": 1,
    "willow-2010-02-18-0.10.yaml": 1,
    "Berlin_1_256.map": 2,
    "Milan_1_1024.map": 4,
}
PEER_CURVES = 500
LIDAR_POINTS = 30_000


def footprint_rows(subject, case, segments, curves, footprint):
    ours, records = measure(subject, curves, report="verdict", footprint=footprint)
    peers = planar.time_footprints(segments, curves[:PEER_CURVES], footprint)
    for name, key in (("32 poses", "geos_poses"), ("32 outlines", "geos_outlines")):
        # GEOS misses what lies between poses, so only its hits can be checked.
        sound = fmean(~peers[key].hits | hits(records)[:PEER_CURVES])
        peer_ns = peers[key].nanoseconds
        yield Row("Footprint, verdict", case, ours, f"GEOS at {name}", peer_ns, sound, 0.998)
    ours, first = measure(subject, curves, footprint=footprint)
    agreement = fmean(first["verdict"] == records["verdict"])
    yield Row("Footprint, first contact", case, ours, agreement=agreement)
    possible = fmean(records["verdict"] == Verdict.POSSIBLE)
    yield Figure(f"{case}: footprint verdicts that are possible", f"{possible:.3%}")


def elevated(curves):
    """The same curves, of one degree more."""
    share = np.linspace(0, 1, curves.shape[1] + 1)[:, None]
    padded = np.pad(curves, ((0, 0), (1, 1), (0, 0)))
    return share * padded[:, :-1] + (1 - share) * padded[:, 1:]


def feature_rows(subject, case, curves):
    _, plain = measure(subject, curves, report="verdict", distance=True)
    ours, records = measure(subject, elevated(elevated(curves)), report="verdict", degree=5)
    agreement = fmean(records["verdict"] == plain["verdict"])
    yield Row("Quintics, verdict", case, ours, agreement=agreement)

    ours, records = measure(subject, curves, report="verdict", signed_distance=True)
    signed = records["signed_distance"]
    right = np.where(plain["verdict"] == Verdict.CLEAR, signed == plain["distance"], signed < 0)
    yield Row("Cubics, signed distance", case, ours, agreement=fmean(right), least_agreement=0.999)


def lidar_figure(subject, seed):
    random = np.random.default_rng(seed)
    angles = np.linspace(0, 2 * np.pi, LIDAR_POINTS)
    ranges = random.uniform(3, 9, (LIDAR_POINTS, 1))
    points = ranges * np.stack([np.cos(angles), np.sin(angles)], 1)
    request = BezierCheckRequest(
        trajectories=[[[(0, 0), (1, 0), (2, 1)]]],
        obstacles_only=True,
        footprint=FOOTPRINT,
        discs=points,
    )
    began = time.process_time()
    for _ in range(10):
        serialise([request])
    client_ms = 100 * (time.process_time() - began)
    server_ms = subject.measure([request], 1).served_ns / 1e6
    value = f"{client_ms:.2f} ms in Python, {server_ms:.1f} ms in the server"
    return Figure(f"One footprint check among {LIDAR_POINTS:,} lidar points", value)


def optimiser_figure(client, options):
    level = client.maps()[0]
    by_field, by_us = field.compare(client, level, 40 if options.quick else 450, options.seed)
    chosen = np.flatnonzero(by_field)[:300]
    return Figure(
        f"{level.name}: colliding paths that gradient descent frees",
        f"{by_us[chosen].sum()} of {len(chosen)} that a distance field frees; "
        f"{by_us.sum()} of all {len(by_us)}, and the field {by_field.sum()}",
    )


def rows(options):
    for file, unit in list(MAPS.items())[: 1 if options.quick else None]:
        path = data_path(f"planar/{file}")
        with Subject(path, options) as subject, subject.client() as client:
            segments = np.array(client.segments().segments).reshape(-1, 4)
            curves = planar.workload(segments, "medium", 8192, options.seed)
            yield from footprint_rows(
                subject, path.stem, segments, curves, unit * np.array(FOOTPRINT)
            )
            yield from feature_rows(subject, path.stem, curves[:1024])
            if file == "depot.yaml":
                yield lidar_figure(subject, options.seed)
                yield optimiser_figure(client, options)
