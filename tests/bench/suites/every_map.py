"""Each query on the other kinds of map: outlines, scans among solids, and arcs among voxels."""

import math
import tempfile
from pathlib import Path

import numpy as np

import hullcast
from hullcast import BezierCheckRequest, ParabolicTraceRequest, TargetScanRequest, Verdict
from hullcast._records import sized
from tests.bench.harness import BATCH, Figure, Row, Subject, batches, cpu_seconds
from tests.engine import workloads
from tests.peers.engine.engine import SOLID
from tests.peers.mesh import mesh
from tests.peers.voxel.voxel import Battle
from tests.trace import quake

MAPS = ("plat23", "atcshd", "oa_dm5", "oa_shouse", "delta", "czest1dm")
PLAYERS = 64
SINGLES = 256
TABLE = "One map, every query"


def verdicts(ours):
    return ours.records(sized(hullcast.CHECK_RECORD, ours.responses[0].record_size))["verdict"]


def in_new_bands(subject, name, cubics, bands, **settings):
    """The server's CPU time for a request of one path, in a band that is asked only then."""
    with subject.client() as client:
        client.check([cubics[0]], heights=(-1e9, -1e9))  # Opens the stream.
        times = []
        for cubic, heights in zip(cubics, bands, strict=True):
            began = cpu_seconds(subject.process.pid)
            client.check([cubic], heights=heights, **settings)
            times.append(1e6 * (cpu_seconds(subject.process.pid) - began))
    median, slow = np.percentile(times, (50, 99))
    column = "With distance" if settings else "One path in a new band"
    value = f"{median:.0f} µs; 99%: {slow:.0f} µs"
    return Figure(name, value, table=TABLE, column=column)


def outline_rows(subject, name, cubics, heights, peer=(), is_clear=None):
    """Without `is_clear`, the verdicts are checked against those of the first row."""
    few = cubics[:SINGLES]
    yield in_new_bands(subject, name, few, np.add.outer(np.arange(1, SINGLES + 1) / -1024, heights))
    for work, size, paths, rise, extra in [
        ("Paths in a band, verdicts", BATCH, cubics, 0, {"report": "verdict"}),
        ("Paths in a band, first contacts", BATCH, cubics, 0, {}),
        ("Paths in a band, distances", BATCH, cubics, 0, {"distance": True}),
        ("Paths in a band, signed distances", BATCH, cubics, 0, {"signed_distance": True}),
        ("Paths in a band, 64 to a request", 64, cubics, 0, {}),
        ("Paths in a band, one to a request", 1, few, 0, {}),
        ("Paths in a band, one to a request, heights that vary", 1, few, 1e-3, {}),
    ]:
        settings = {"world_only": True, **extra}
        requests = [
            BezierCheckRequest(packed=packed, heights=np.add(heights, i * rise), **settings)
            for i, packed in enumerate(batches(paths, size))
        ]
        ours = subject.measure(requests, len(paths))
        clear = verdicts(ours) == Verdict.CLEAR
        is_clear = clear if is_clear is None else is_clear
        agreement = np.mean(clear == is_clear[: len(paths)])
        beside = peer if size == BATCH else ()
        yield Row(work, name, ours, *beside, agreement=agreement, least_agreement=0.98)


def scan_rows(subject, name, engine, options):
    """The engine casts one ray, at the centre. Whatever that sees, a scan must."""
    ghosts = workloads.players(engine, PLAYERS, options.seed, ghost=True)
    places = np.array([unit.origin for unit in ghosts])
    pairs = np.argwhere(~np.eye(PLAYERS, dtype=bool)).astype("<u4", order="C")
    rays = engine.workload("sight", len(pairs), options.seed)
    rays["start"], rays["mask"] = places[pairs[:, 0]] + (0, 0, 26.4), SOLID | 0x18
    rays["velocity"] = places[pairs[:, 1]] + (0, 0, 4) - rays["start"]
    answers, ray_ns = engine.trace(rays, step=1, timed=True)
    centre_shows = (answers["hit"] == 0) & (answers["start_solid"] == 0)
    for work, extra in [
        ("Scans among solids", {"units": ghosts}),
        ("Scans among solids, with exposure", {"units": ghosts, "exposure": True}),
    ]:
        request = TargetScanRequest(packed=pairs.tobytes(), world_only=True, **extra)
        ours = subject.measure([request], len(pairs))
        seen = (
            ours.records(hullcast.SCAN_RESULT_RECORD)["visibility"] == hullcast.Visibility.VISIBLE
        )
        agreement = np.mean(seen | ~centre_shows)
        yield Row(work, name, ours, "one ray in the engine", ray_ns, agreement, 0.995)
    yield Figure(name, str(seen.sum()), table=TABLE, column="Players seen by scans")
    yield Figure(name, str(centre_shows.sum()), table=TABLE, column="By centre rays")


def town_rows(subject, name, town, random):
    count = 4 * BATCH
    places = town.places[town.places[:, 2] == 0]
    starts = random.choice(places, count) * (16, 16, 24) + (8, 8, 18)
    arcs = np.zeros(count, hullcast.ARC_RECORD)
    arcs["start"], arcs["duration"] = starts, 3
    arcs["velocity"] = random.uniform((-100, -100, 0), (100, 100, 120), (count, 3))
    settings = {"acceleration": (0, 0, -100)}
    ours = subject.measure(
        [ParabolicTraceRequest(packed=p, **settings) for p in batches(arcs)], count
    )
    results = quake.results_of(ours.responses)
    # Each strike is on the side of a voxel.
    struck = results[results["outcome"] == hullcast.Outcome.HIT]
    depth = (struck["position"] * struck["normal"]).sum(1)
    yield Row("Arcs among voxels", name, ours, agreement=np.mean(abs(depth - depth.round()) < 0.01))

    cubics = starts[:, None, :2] + random.normal(0, 12, (count, 4, 2)).cumsum(1)
    yield from outline_rows(subject, name, cubics, (8.5, 21.5))


def terrain(side):
    """Rolling hills, as 2 * side * side triangles that are 32 units across."""
    x, y = np.meshgrid(*[32.0 * np.arange(side + 1)] * 2)
    grid = np.dstack([x, y, 200 * np.sin(x / 700) * np.cos(y / 900)])
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
    return np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3, 3)


def large_mesh_rows(options):
    """Paths about 150 units long, each starting over a random triangle."""
    count = 50_000 if options.quick else 1_000_000
    random = np.random.default_rng(options.seed)
    level = mesh.level("pandora")
    for name, triangles, band in [
        ("pandora", mesh.tiled(level, math.ceil((count / len(level)) ** 0.5)), (18, 56)),
        ("a terrain, in a tall band", terrain(math.ceil((count / 2) ** 0.5)), (-1000, 1000)),
    ]:
        places = random.choice(triangles, 2 * SINGLES).mean(axis=1)
        cubics = places[:, None, :2] + random.normal(0, 40, (len(places), 4, 2)).cumsum(1)
        bands = places[:, 2:] + band + random.random((len(places), 1))
        case = f"{len(triangles):,} triangles: {name}"
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "mesh.tri")
            triangles.astype("<f4").tofile(path)
            with Subject(path, options) as subject:
                yield in_new_bands(subject, case, cubics, bands)
                yield in_new_bands(subject, case, cubics, bands + 1, distance=True)


def rows(options):
    yield from large_mesh_rows(options)
    for path, engine in quake.engines(MAPS[:1] if options.quick else MAPS):
        arcs = workloads.walks(engine, 1, 4 * BATCH, options.seed)[0]
        answers, engine_ns = engine.trace(arcs, step=1, timed=True)
        is_clear = (answers["hit"] == 0) & (answers["start_solid"] == 0)
        cubics, heights = workloads.cubics_along(arcs), workloads.band_of(arcs)
        with Subject(path, options) as subject:
            peer = ("a thin box in the engine", engine_ns)
            yield from outline_rows(subject, path.stem, cubics, heights, peer, is_clear)
            yield from scan_rows(subject, path.stem, engine, options)
    with tempfile.TemporaryDirectory() as folder:
        town, path = Battle(options.seed), Path(folder, "town.battle")
        path.write_text(town.layout())
        with Subject(path, options) as subject:
            yield from town_rows(subject, path.stem, town, np.random.default_rng(options.seed))
