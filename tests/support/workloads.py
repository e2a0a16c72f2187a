"""Seeded queries for every feature, on the built-in maps, in both forms of request."""

import dataclasses
from collections.abc import Callable

import numpy as np

import hullcast

ROOM = ((-1000, -1000, 30), (1000, 1000, 200))
ROBOT = [(0.6, 0.35), (-0.6, 0.35), (-0.6, -0.35), (0.6, -0.35)]


@dataclasses.dataclass(frozen=True)
class Kind:
    """How one RPC takes its queries."""

    command: str
    request: type
    list_field: str
    as_object: Callable


TRACE = Kind("trace", hullcast.ParabolicTraceRequest, "arcs", lambda r: (r[:3], r[3:6], r[6]))
AIM = Kind("aim", hullcast.AimArcRequest, "aims", lambda r: (r[:3], r[3:6], r[6]))
CHECK = Kind(
    "check",
    hullcast.BezierCheckRequest,
    "trajectories",
    lambda r: {"curves": [{"control_points": r}]},
)
SWEEP = Kind("sweep", hullcast.BezierTraceRequest, "paths", CHECK.as_object)
SCAN = Kind("scan", hullcast.TargetScanRequest, "scans", tuple)


@dataclasses.dataclass(frozen=True)
class Workload:
    kind: Kind
    rows: np.ndarray
    settings: dict
    # Some results have no packed form.
    packable: bool = True

    def first(self, count):
        return dataclasses.replace(self, rows=self.rows[:count])

    def objects(self):
        return [self.kind.as_object(row) for row in self.rows.tolist()]

    def requests(self, size, packed=True):
        """All the queries, `size` to a request."""
        packed = packed and self.packable
        queries = self.rows if packed else self.objects()
        parts = (queries[first : first + size] for first in range(0, len(queries), size))
        return [
            self.kind.request(
                **({"packed": part.tobytes()} if packed else {self.kind.list_field: part}),
                **self.settings,
            )
            for part in parts
        ]


def _flights(random, count, low, high):
    """Arcs and aims that start within a box."""
    start, target = random.uniform(low, high, (2, count, 3))
    reach = float(np.max(np.subtract(high, low)))
    velocity = random.normal((0, 0, reach / 8), reach / 6, (count, 3))
    arcs = np.column_stack([start, velocity, random.uniform(0, 2.5, count)])
    aims = np.column_stack([start, target, random.uniform(500, 1200, count)])
    return arcs.astype("<f4"), aims.astype("<f4")


def _cubics(random, count, low, high, leg):
    start = random.uniform(low, high, (count, 1, 2))
    return np.concatenate([start, random.normal(0, leg, (count, 3, 2))], axis=1).cumsum(1)


def workloads(count, seed):
    """Maps each feature's name to `count` queries."""
    random = np.random.default_rng(seed)
    arcs, aims = _flights(random, count, *ROOM)
    arena = {"map": "arena", "preset": "player"}
    places = random.uniform(*ROOM, (30, 3)).tolist()
    bodies = [(n, (np.subtract(at, 20), np.add(at, 20))) for n, at in enumerate(places)]

    cubics = _cubics(random, count, (0, 0), (60, 40), 2)
    warehouse = {"map": "warehouse"}

    tiles = [(n % 20, n // 20, 0) for n in random.choice(400, 16, replace=False).tolist()]
    units = [{"id": n, "tile": tile, "height": 22} for n, tile in enumerate(tiles)]
    ghosts = [unit | {"ghost": unit["id"] >= 8} for unit in units]
    scans = random.integers(len(units), size=(count, 2)).astype("<u4")
    village = {"map": "village", "units": units}
    door = [((12, 14, 0), "west_wall", "open_door")]

    paths = _cubics(random, count, ROOM[0][:2], ROOM[1][:2], 60)
    band = {"map": "arena", "heights": (18, 56), "report": "first"}
    players = [{"id": n, "origin": at, "preset": "player"} for n, at in enumerate(places[:16])]

    flights = np.concatenate([arcs[:, None, :3], random.normal(0, 90, (count, 3, 3))], axis=1)
    flights = flights.cumsum(1).astype("<f4")
    capsule = {"map": "arena", "capsule": ((0, 0, -9), (0, 0, 17), 15)}

    robot = warehouse | {"report": "first", "footprint": ROBOT}
    lidar = [(at, 0.1) for at in random.uniform((0, 0), (60, 40), (300, 2)).tolist()]
    crate = [(20, 3), (22, 3), (22, 5), (20, 5)]
    live = warehouse | {"report": "first", "discs": lidar, "polygons": [crate]}
    among_solids = {"map": "arena", "units": players}
    smoke = [(at, 150) for at in places[16:20]]

    return {
        "arcs": Workload(TRACE, arcs, arena),
        "bounces": Workload(TRACE, arcs, arena | {"max_bounces": 8}),
        "bodies": Workload(TRACE, arcs, arena | {"obstacles": bodies}),
        "aiming": Workload(AIM, aims, arena),
        "curves": Workload(CHECK, cubics, warehouse | {"report": "first"}),
        "clearance": Workload(CHECK, cubics, warehouse | {"report": "first", "clearance": 0.5}),
        "distance": Workload(CHECK, cubics, warehouse | {"report": "first", "distance": True}),
        "all pairs": Workload(CHECK, cubics, warehouse | {"report": "all"}, packable=False),
        "scans": Workload(SCAN, scans, village),
        "exposure": Workload(SCAN, scans, village | {"exposure": True}),
        "ghosts": Workload(SCAN, scans, village | {"units": ghosts}),
        "changed terrain": Workload(SCAN, scans, village | {"changes": door}),
        "outlines": Workload(CHECK, paths, band),
        "scans among solids": Workload(SCAN, scans, among_solids),
        "capsules": Workload(TRACE, arcs, capsule | {"max_bounces": 2}),
        "3D curves": Workload(SWEEP, flights, capsule),
        "least gap": Workload(SWEEP, flights, arena | {"distance": True}),
        "slides": Workload(TRACE, arcs, arena | {"slide": True}),
        "frames": Workload(TRACE, arcs, arena | {"max_bounces": 4, "frame_time": 0.05}),
        "aimed slides": Workload(AIM, aims, arena | {"slide": True, "vertical_speed": 270}),
        "footprints": Workload(CHECK, cubics, robot),
        "live obstacles": Workload(CHECK, cubics, live),
        "signed distance": Workload(
            CHECK, cubics, warehouse | {"report": "first", "signed_distance": True}
        ),
        "smoke": Workload(SCAN, scans, among_solids | {"smoke": smoke, "exposure": True}),
    }


def views_request(count, seed):
    """Views have only a packed form, in a field of their own."""
    eyes, places = np.random.default_rng(seed).uniform(*ROOM, (2, count, 3))
    views = np.hstack([eyes, places - 15, places + 15]).astype("<f4")
    return hullcast.TargetScanRequest(map="arena", packed_views=views.tobytes())


def unary_requests():
    """One request for each RPC that is no stream."""
    features = workloads(1, seed=1)
    return [
        hullcast.ListMapsRequest(),
        hullcast.GetSegmentsRequest(map="warehouse"),
        hullcast.GetBattleRequest(map="village"),
        hullcast.GetShapesRequest(map="arena"),
        hullcast.ExplainCheckRequest(check=features["all pairs"].requests(1)[0]),
        hullcast.ExplainScanRequest(scan=features["scans"].requests(1, packed=False)[0]),
    ]


def results_of(responses):
    """All the results of some responses: bytes if they are packed, else a list."""
    packed = b"".join(response.packed for response in responses)
    return packed or [result for response in responses for result in response.results]
