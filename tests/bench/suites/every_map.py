"""Each query on the other kinds of map: outlines, scans among solids, and arcs among voxels."""

import tempfile
from pathlib import Path

import numpy as np

import hullcast
from hullcast import BezierCheckRequest, ParabolicTraceRequest, TargetScanRequest, Verdict
from hullcast._records import sized
from tests.bench.harness import BATCH, Figure, Row, Subject, batches, cpu_seconds
from tests.engine import workloads
from tests.peers.engine.engine import SOLID
from tests.peers.voxel.voxel import Battle
from tests.trace import quake

MAPS = ("plat23", "atcshd", "oa_dm5", "oa_shouse", "delta", "czest1dm")
PLAYERS = 64
SINGLES = 256
TABLE = "One map, every query"


def verdicts(ours):
    return ours.records(sized(hullcast.CHECK_RECORD, ours.responses[0].record_size))["verdict"]


def first_outline(subject, name, cubic, heights):
    with subject.client() as client:
        client.check([cubic], heights=(-1e9, -1e9))  # Opens the stream, and builds nothing.
        began = cpu_seconds(subject.process.pid)
        client.check([cubic], heights=heights)
        took = cpu_seconds(subject.process.pid) - began
    return Figure(name, f"{1e3 * took:.1f} ms", table=TABLE, column="First request in a band")


def outline_rows(subject, name, cubics, heights, peer=(), is_clear=None):
    """Without `is_clear`, the verdicts are checked against those of the first row."""
    yield first_outline(subject, name, cubics[0], heights)
    few = cubics[:SINGLES]
    for work, size, paths, rise, extra in [
        ("Paths in a band, verdicts", BATCH, cubics, 0, {"report": "verdict"}),
        ("Paths in a band, first contacts", BATCH, cubics, 0, {}),
        ("Paths in a band, distances", BATCH, cubics, 0, {"distance": True}),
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
        yield Row(work, name, ours, "one ray in the engine", ray_ns, None, agreement, 0.995)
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


def rows(options):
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
