"""The server's CPU time and peak memory for each kind of map and request, and for ten times it."""

import dataclasses
import tempfile
from pathlib import Path

import numpy as np

from hullcast import Client, Survey, TargetScanRequest
from tests.bench import large_maps
from tests.bench.harness import BATCH, Figure, Subject, cpu_seconds
from tests.bench.report import duration
from tests.support.traffic import channel_to, megabytes
from tests.support.workloads import views_request, workloads

PASSES = 3


def requests_at(scale, seed):
    """Maps each kind's name to its requests."""
    random = np.random.default_rng(seed)
    features = workloads(BATCH * scale, seed)

    def whole(feature):
        return features[feature].requests(BATCH * scale)

    def few(feature, **settings):
        return [dataclasses.replace(features[feature].first(64).requests(64)[0], **settings)]

    places = random.uniform(-1000, 1000, (3000 * scale, 3)).tolist()
    bodies = [(n, (at, np.add(at, 20))) for n, at in enumerate(places)]
    starts = random.uniform(0, 100 * scale**0.5, (10_000 * scale, 1, 2))
    walls = (starts + random.normal(0, 0.3, (len(starts), 2, 2))).tolist()
    lidar = random.uniform((0, 0, 0), (60, 40, 0), (30_000 * scale, 3))
    chain = features["curves"].rows[: 2000 * scale].copy()
    chain[1:, 0] = chain[:-1, 3]
    tiles = [(x, y, 0) for x, y in random.integers(20, size=(2000 * scale, 2)).tolist()]
    ghosts = [{"id": n, "tile": at, "height": 22, "ghost": True} for n, at in enumerate(tiles)]
    floors = random.permutation(list(np.ndindex(20, 20, 3)))[: 120 * scale].tolist()
    # No two of these are the same band.
    bands = (random.permutation(list(np.ndindex(20, 15)))[: 20 * scale] + 1).tolist()
    return {
        "4,096 arcs": whole("arcs"),
        "4,096 aims": whole("aiming"),
        "4,096 cubics": whole("curves"),
        "4,096 cubics, all contacts": whole("all pairs"),
        "4,096 scans": whole("scans"),
        "4,096 slides": whole("slides"),
        "4,096 3D curves": whole("3D curves"),
        "4,096 footprints": whole("footprints"),
        "4,096 views": [views_request(BATCH * scale, seed)],
        "30,000 lidar points": few("footprints", packed_discs=lidar.tobytes()),
        "100 spheres of smoke": few("smoke", smoke=[(at, 20) for at in places[: 100 * scale]]),
        "3,000 bodies": few("arcs", obstacles=bodies),
        "10,000 segments in a request": few("curves", obstacles=walls),
        "A trajectory of 2,000 cubics": few(
            "curves", packed=b"", trajectories=[chain], report="all"
        ),
        "2,000 units": few("scans", units=ghosts),
        "120 changed tiles": few("scans", changes=[(at, "floor", "remove") for at in floors]),
        "A survey of 20 by 2,000": [
            TargetScanRequest(
                map="village", units=ghosts, survey=Survey(range(20), range(len(ghosts)))
            )
        ],
        "20 new bands of heights": [
            few("curves", map="village", heights=(low, low + 2.5), contents_mask=mask)[0]
            for low, mask in bands
        ],
    }


def usage(server):
    return np.array([cpu_seconds(server.process.pid), megabytes(server, "VmHWM")])


def to_load(path, options):
    with Subject(path, options) as server:
        return usage(server)


def to_answer(requests, options):
    """On a new server, so that nothing is warm or cached."""
    pieces = Client.call_many(requests).pieces
    messages = [(piece.path, piece.write()) for piece in pieces]
    with Subject(None, options) as server, server.client() as client:
        client.maps()
        with channel_to(server.address) as channel:
            before = usage(server)
            answers = [channel.unary_unary(path)(message) for path, message in messages]
            used = usage(server) - before
        for piece, answer in zip(pieces, answers, strict=True):
            piece.read(answer)  # It must be no error.
        return used


def least(measure, *arguments):
    return np.min([measure(*arguments) for _ in range(PASSES)], axis=0)


def figures(name, usual, tenfold):
    for column, value in {
        "Time": duration(1e9 * usual[0]),
        "Time, tenfold": f"{duration(1e9 * tenfold[0])} ({tenfold[0] / usual[0]:.1f} times)",
        "Memory": f"{usual[1]:.0f} MB",
        "Memory, tenfold": f"{tenfold[1]:.0f} MB",
    }.items():
        yield Figure(name, value, table="size", column=column)


def rows(options):
    random = np.random.default_rng(options.seed)
    with tempfile.TemporaryDirectory() as name:
        point = Path(name, "point.wkt")
        point.write_text("POINT(0 0)")
        idle = least(to_load, point, options)
        for kind in large_maps.KINDS:
            paths = (large_maps.write(point.parent, kind, random, scale) for scale in (1, 10))
            yield from figures(kind, *(least(to_load, path, options) - idle for path in paths))

    usual, tenfold = (requests_at(scale, options.seed) for scale in (1, 10))
    for kind in usual:
        yield from figures(
            kind, *(least(to_answer, each[kind], options) for each in (usual, tenfold))
        )
