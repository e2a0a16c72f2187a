"""Requests past each limit, and small ones that ask for much, under a cap on memory and time."""

import contextlib
import resource

import pytest

import hullcast
from hullcast import AimArcRequest, BezierCheckRequest, ParabolicTraceRequest, TargetScanRequest
from tests.support.files import SANITIZED
from tests.support.server import Server

ARC = ((0, 0, 64), (300, 0, 0), 2)
LINE = [(0, 0), (10, 0)]
SQUARE = [(-1, -1), (1, -1), (1, 1), (-1, 1)]
UNITS = [{"id": n, "tile": (n, 0, 0), "height": 22} for n in (1, 2)]


def trace(**fields):
    return ParabolicTraceRequest(**{"map": "arena", "arcs": [ARC]} | fields)


def check(points=LINE, count=1, **fields):
    paths = [{"curves": [{"control_points": points}]}] * count
    return BezierCheckRequest(**{"map": "warehouse", "trajectories": paths} | fields)


def turning(headings):
    curve = {"control_points": LINE, "headings": headings}
    return check(trajectories=[{"curves": [curve]}], footprint=SQUARE)


def sweep(points):
    return hullcast.BezierTraceRequest(
        map="arena", paths=[{"curves": [{"control_points": points}]}]
    )


def scan(**fields):
    return TargetScanRequest(**{"map": "village", "scans": [(1, 2)], "units": UNITS} | fields)


def lattice(lines):
    """Segments of which half cross all the others."""
    along = [((n, -1), (n + 0.5, lines)) for n in range(lines)]
    return along + [(a[::-1], b[::-1]) for a, b in along]


PAST_A_LIMIT = {
    "queries": (lambda: trace(arcs=[], packed=bytes(28 * 262_145)), "is 262144"),
    "obstacles": (
        lambda: trace(obstacles=[(1, ((0, 0, 0), (1, 1, 1)))] * 65_537),
        "limit is 65536",
    ),
    "bounces": (lambda: trace(max_bounces=65), "limit is 64"),
    "listed strikes": (lambda: trace(arcs=[ARC] * 8100, max_bounces=64), "limit of 524288"),
    "listed slides": (lambda: trace(arcs=[ARC] * 8193, slide=True), "limit of 524288"),
    "listed aims": (
        lambda: AimArcRequest(map="arena", aims=[{"speed": 900, "min_speed": 1}] * 40_000),
        "limit is 524288",
    ),
    "an arc's magnitude": (lambda: trace(acceleration=(0, 0, 3e38)), "acceleration"),
    "a curve's magnitude": (lambda: check([(0, 0), (1e308, 1)]), "control_points"),
    "a clearance's magnitude": (lambda: check(clearance=1e308), "clearance"),
    "degree": (lambda: check([(n, 0) for n in range(22)]), "limit of 20"),
    "hull depth": (lambda: check(method="hull", max_depth=49), "limit of 48"),
    "a footprint's points": (lambda: check(footprint=[(n, n * n) for n in range(257)]), "is 256"),
    "headings": (lambda: turning([0] * 22), "limit of 20"),
    "a heading's magnitude": (lambda: turning([2e6]), "headings"),
    "discs": (lambda: check(packed_discs=bytes(24 * 524_289)), "is 524288"),
    "sides of polygons": (
        lambda: check(polygons=[[(n, n * n) for n in range(1024)]] * 513),
        "524288",
    ),
    "a 3D curve's degree": (lambda: sweep([(n, 0, 64) for n in range(17)]), "limit is 16"),
    "a 3D curve's magnitude": (lambda: sweep([(0, 0, 64), (3e38, 0, 64)]), "control_points"),
    "a capsule's magnitude": (lambda: trace(capsule=((0, 0, 0), (0, 0, 1), 3e38)), "capsule"),
    "views": (
        lambda: TargetScanRequest(map="arena", packed_views=bytes(36 * 262_145)),
        "is 262144",
    ),
    "smoke": (lambda: TargetScanRequest(map="arena", smoke=[((0, 0, 0), 1)] * 1025), "is 1024"),
    "response size": (lambda: check(count=30_000, clearance=1e6), "limit of 67108864"),
    "units": (lambda: scan(units=[{}] * 200_001), "limit is 200000"),
    "changes": (lambda: scan(changes=[{}] * 50_001), "limit is 50000"),
    "pairs": (
        lambda: scan(scans=[], survey={"observers": [1] * 2001, "targets": [2] * 2000}),
        "limit is 4000000",
    ),
}

# Each touches a wall, so it may be refused, but is never clear.
MUCH_WORK = {
    "a deep hull along a wall": check(
        [(0, 0), (3, 0), (7, 0), (10, 0)], method="hull", max_depth=48, obstacles=[LINE]
    ),
    "extreme exponents": check(
        [(1e299 * (-1) ** n, 1e-300 * n) for n in range(21)], obstacles=[((0, 0), (1e-300, 1e299))]
    ),
    "a huge clearance": check([(30, 20), (31, 20)], clearance=1e299, distance=True),
    "a long robot that spins": check(
        trajectories=[{"curves": [{"control_points": LINE, "headings": [0, 1e6]}]}],
        footprint=[(0, -0.1), (30, 0), (0, 0.1)],
        tolerance=1e-9,
    ),
    "segments that all cross": check(count=100, obstacles=lattice(3000), report="first"),
}


@pytest.fixture(scope="module")
def client():
    with Server("--workers=2") as server, server.client() as connected:
        if not SANITIZED:
            resource.prlimit(server.process.pid, resource.RLIMIT_DATA, (1 << 30, 1 << 30))
        resource.prlimit(server.process.pid, resource.RLIMIT_CPU, (120, 120))
        yield connected


@pytest.mark.parametrize("limit", PAST_A_LIMIT)
def test_a_refusal_names_the_limit_and_the_server_goes_on(client, limit):
    request, cause = PAST_A_LIMIT[limit]
    with pytest.raises(
        (hullcast.ResourceExhaustedError, hullcast.InvalidArgumentError), match=cause
    ):
        client.call(request())
    assert client.call(trace()).results[0].outcome == hullcast.Outcome.HIT


@pytest.mark.parametrize("work", MUCH_WORK)
def test_a_small_request_buys_bounded_work_and_never_a_clear(client, work):
    with contextlib.suppress(hullcast.ResourceExhaustedError):
        verdicts = {result.verdict for result in client.call(MUCH_WORK[work]).results}
        assert verdicts == {hullcast.Verdict.COLLISION}
