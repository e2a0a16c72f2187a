"""BezierCheck beside Boost's R-tree and GEOS, and what its decomposition saves."""

import subprocess
import tempfile
from pathlib import Path
from statistics import fmean, geometric_mean

import numpy as np

from hullcast import CHECK_RECORD, BezierCheckRequest, Verdict
from hullcast._records import sized
from tests.bench.harness import Figure, Row, Subject, batches
from tests.bench.report import duration
from tests.peers.planar import planar
from tests.support.files import BIN, data_path

MAPS = [
    "Berlin_1_256.map",
    "jungfernstieg-obstacles.geojson",
    "Milan_1_1024.map",
    "random512-20-0.map",
    "germany-hh-dammtor.geojson",
    "floor-plan.wkt",
    "depot.yaml",
    "willow-2010-02-18-0.10.yaml",
]
CURVES_PER_TRAJECTORY = 200


def measure(subject, curves, **settings):
    requests = [BezierCheckRequest(packed=packed, **settings) for packed in batches(curves)]
    ours = subject.measure(requests, len(curves))
    return ours, ours.records(sized(CHECK_RECORD, ours.responses[0].record_size))


def hits(records):
    return records["verdict"] == Verdict.COLLISION


def cell_figures(path, curves):
    with tempfile.NamedTemporaryFile() as file:
        curves.tofile(file.name)
        words = subprocess.check_output([BIN / "bench-cells", path, file.name], text=True).split()
    return {key: float(value) for key, value in (word.split("=") for word in words)}


def verdict_rows(subject, case, segments, curves):
    """Returns the best R-tree's timing."""
    ours, records = measure(subject, curves, report="verdict")
    peers = planar.time_peers(segments, curves)
    geos = peers.pop("geos")
    rtree = min(peers.values(), key=lambda timing: timing.nanoseconds)
    for name, peer, least in (("best R-tree", rtree, 0.9999), ("GEOS", geos, 0.99)):
        # These peers are not exact.
        agreement = np.mean(peer.hits == hits(records))
        yield Row(
            "Cubics, verdict", case, ours, name, peer.nanoseconds, agreement, least, charted=True
        )
    return rtree


def distance_rows(subject, case, segments, curves):
    """GEOS measures from 16 chords, so it may differ by as much as they stray."""
    spacing = np.ptp(segments.reshape(-1, 2), axis=0).max() / np.sqrt(len(segments))
    slack = planar.chord_error(curves) + 1e-9 * spacing
    for name, clearance in (("small", spacing / 4), ("wide", spacing * 8)):
        peers, distances = planar.time_distances(segments, curves[:1000], clearance)
        ours, records = measure(subject, curves, report="verdict", clearance=clearance)
        unsure = abs(distances - clearance) <= slack[:1000]
        agreement = fmean(unsure | (hits(records)[:1000] == (distances <= clearance)))
        peer_ns = peers["geos_within"].nanoseconds
        yield Row(f"Cubics, {name} clearance", case, ours, "GEOS", peer_ns, agreement=agreement)
    ours, records = measure(subject, curves, report="verdict", distance=True)
    agreement = fmean(abs(records["distance"][:1000] - distances) <= slack[:1000])
    peer_ns = peers["geos_distance"].nanoseconds
    yield Row("Cubics, distance", case, ours, "GEOS", peer_ns, agreement=agreement)


def report_rows(subject, case, curves):
    """The other reports and the hull method, checked against the exact verdicts."""
    _, exact = measure(subject, curves, report="verdict")
    ours, first = measure(subject, curves)
    agreement = fmean(first["verdict"] == exact["verdict"])
    yield Row("Cubics, first contact", case, ours, agreement=agreement)

    ours, hull = measure(subject, curves, report="verdict", method="hull")
    sound = (hull["verdict"] == exact["verdict"]) | (hull["verdict"] == Verdict.POSSIBLE)
    yield Row("Cubics, hull method", case, ours, agreement=fmean(sound))

    some = curves[:1024]
    requests = [BezierCheckRequest(trajectories=part[:, None]) for part in np.split(some, 4)]
    ours = subject.measure(requests, len(some))
    results = [result for response in ours.responses for result in response.results]
    agreement = fmean(
        result.contacts[0].t == record["t"] if result.contacts else not hits(record)
        for result, record in zip(results, first, strict=False)
    )
    yield Row("Cubics, all contacts, readable", case, ours, agreement=agreement)


def trajectory_row(subject, case, curves):
    """Chains of short curves, which must touch just what their curves do alone."""
    chains = curves[: 10 * CURVES_PER_TRAJECTORY].reshape(10, -1, 4, 2).copy()
    for i in range(1, CURVES_PER_TRAJECTORY):
        chains[:, i] = chains[:, i] - chains[:, i, :1] + chains[:, i - 1, 3:]
    ours = subject.measure([BezierCheckRequest(trajectories=chains)], chains[..., 0, 0].size)
    _, alone = measure(subject, chains.reshape(-1, 4, 2))
    agreement = fmean(
        {each.curve for each in result.contacts if not each.inside} == set(np.flatnonzero(wanted))
        for result, wanted in zip(
            ours.responses[0].results, hits(alone).reshape(10, -1), strict=True
        )
    )
    return Row("Trajectories of 200 cubics, each cubic", case, ours, agreement=agreement)


def culling_figure(name, cells, rtrees):
    def mean(key):
        return geometric_mean(figures[key] for figures in cells)

    return Figure(
        f"{name}: segments tested, and time, for each cubic",
        f"cells, batched {fmean(c['tested'] for c in cells):.1f}, {duration(mean('ns'))}; "
        f"one at a time {fmean(c['single_tested'] for c in cells):.1f}, "
        f"{duration(mean('single_ns'))}; "
        f"R-tree {fmean(r.tested for r in rtrees):.1f}, "
        f"{duration(geometric_mean(r.nanoseconds for r in rtrees))}; "
        f"all pairs {mean('all_pairs_tested'):.0f}, {duration(mean('all_pairs_ns'))}",
    )


def build_figures(options):
    """Maps as large as random512 and ten times that, scattered or long and parallel."""
    random = np.random.default_rng(options.seed)
    for count in (14_000,) if options.quick else (140_000, 1_400_000):
        starts = random.uniform(0, np.sqrt(count), (count, 2))
        scattered = np.hstack([starts, starts + random.normal(0, 0.5, (count, 2))])
        feet = np.linspace([0, 0, 0, 0], [30, 0, 30, 0], count)
        parallel = feet + (random.uniform(0, 10, (count, 2)) + np.array([0, 60])).repeat(2, axis=1)
        for name, segments in (("scattered", scattered), ("long parallel", parallel)):
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, "map.wkt")
                path.write_text(planar.as_wkt(segments))
                cells = cell_figures(path, planar.workload(segments, "short", 10, options.seed))
            value = f"{cells['build_s']:.2f} s, {cells['cells'] / count:.1f} cells a segment"
            yield Figure(f"Decomposing {count:,} {name} segments", value)


def rows(options):
    count = 8192 if options.quick else 40_960
    for file in MAPS[:2] if options.quick else MAPS:
        path = data_path(f"planar/{file}")
        with Subject(path, options) as subject, subject.client() as client:
            segments = np.array(client.segments().segments).reshape(-1, 4)
            # The peers drop segments of no length.
            has_points = (segments[:, :2] == segments[:, 2:]).all(1).any()
            cells, rtrees = [], []
            for kind in planar.WORKLOADS:
                curves = planar.workload(segments, kind, count, options.seed)
                rtrees.append((yield from verdict_rows(subject, path.stem, segments, curves)))
                cells.append(cell_figures(path, curves))
                if kind == "short":
                    yield trajectory_row(subject, path.stem, curves)
                if kind == "medium":
                    yield from report_rows(subject, path.stem, curves[:8192])
                if kind == "medium" and not has_points:
                    yield from distance_rows(subject, path.stem, segments, curves[:8192])
        yield culling_figure(path.stem, cells, rtrees)
        yield Figure(f"{path.stem}: decomposing", f"{cells[0]['build_s']:.3f} s")
    yield from build_figures(options)
