"""A level turned to y-up, with its requests, gives the turned answers."""

import collections
import dataclasses
import re

import numpy as np
import pytest

import hullcast
from hullcast import Box, Point, UpAxis, Vec3, Verdict, Visibility
from tests.draw.picture import SVG, draw, subpaths
from tests.support.files import ROOT
from tests.support.server import Server

COUNT = 200
HEIGHTS = (20, 70)
# These are vectors only in form.
ANGLES = {"angles", "swing"}
HEADINGS = {"heading", "headings"}
# A planar point on a y-up map is a mirror image, so sides count the other way round.
UNCOMPARED = {"map_hash", "hash", "segment", "up"}


def turned(value):
    """`value` as on the y-up level, however deeply its vectors are nested."""
    if isinstance(value, Vec3):
        return Vec3(value.x, value.z, -value.y)
    if isinstance(value, Point):
        return Point(value.x, -value.y)
    if isinstance(value, Box):
        corners = np.array([turned(value.mins), turned(value.maxs)])
        return Box(Vec3(*corners.min(0).tolist()), Vec3(*corners.max(0).tolist()))
    if isinstance(value, hullcast.Face):
        corners = np.reshape(value.corners, (-1, 3))[:, [0, 2, 1]] * (1, 1, -1)
        return {"corners": corners.ravel().tolist()}
    if (fields := fields_of(value)) is not None:
        return {name: turned_field(name, each) for name, each in fields.items()}
    return [turned(each) for each in value] if isinstance(value, (list, tuple)) else value


def turned_field(name, value):
    if name in HEADINGS and value is not None:
        return np.negative(value).tolist()
    return value if name in ANGLES else turned(value)


def fields_of(value):
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if hasattr(value, "_asdict"):
        return value._asdict()
    return value if isinstance(value, dict) else None


def assert_alike(got, wanted, where=""):
    if (fields := fields_of(wanted)) is not None:
        assert got is not None, where
        for name in fields.keys() - UNCOMPARED:
            assert_alike(fields_of(got)[name], fields[name], f"{where}.{name}")
    elif isinstance(wanted, (list, tuple)):
        assert len(got) == len(wanted), where
        for i, pair in enumerate(zip(got, wanted, strict=True)):
            assert_alike(*pair, f"{where}[{i}]")
    elif isinstance(wanted, float):
        assert got == pytest.approx(wanted, rel=1e-4, abs=2e-2), where
    else:
        assert got == wanted, where


def write_level(folder, name, turn, up):
    """A floor, scattered triangles and a door, with no symmetry."""
    random = np.random.default_rng(1)
    places = random.uniform((-400, -400, 0), (400, 400, 120), (160, 1, 3))
    scattered = (places + random.uniform(-60, 60, (160, 3, 3))).round(1)
    floor = [[(-2000, -900, 0), (2000, -1000, 0), (100, 2000, 0)]]
    lines = []
    for part, triangles in (("level", [*floor, *scattered[30:]]), ("door", scattered[:30])):
        lines.append(f"o {part}")
        for triangle in triangles:
            lines += ["v {} {} {}".format(*turn(Vec3(*map(float, at)))) for at in triangle]
            lines.append("f -3 -2 -1")
    (folder / f"{name}.obj").write_text("\n".join(lines))
    (folder / f"{name}.hullcast").write_text(
        f"version: 1\nsource: {name}.obj\nlayers: [{{match: door, movable: true}}]\n"
        + (f"up: {up}\ngravity: 800\n" if up else "")
    )


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("up")
    write_level(folder, "z", lambda at: at, "z")
    write_level(folder, "y", turned, "y")
    write_level(folder, "unknown", turned, None)
    with Server(folder) as running:
        yield running


@pytest.fixture(scope="module")
def client(server):
    with server.client() as connected:
        yield connected


class Dice:
    def __init__(self):
        self.random = np.random.default_rng(2)

    def place(self, low=40, high=150):
        return Vec3(*self.random.uniform((-400, -400, low), (400, 400, high)).tolist())

    def vector(self, size):
        return Vec3(*self.random.uniform(-size, size, 3).tolist())

    def path(self):
        points = self.random.uniform(-400, 400, 2) + self.random.uniform(-60, 60, (4, 2))
        return {"curves": [{"control_points": [Point(*at) for at in points.tolist()]}]}

    def units(self):
        return [
            {"id": i, "origin": self.place(), "yaw": self.random.uniform(0, 360), "preset": preset}
            for i, preset in enumerate(["player", "tyrant", "marauder"] * 5)
        ]


DOOR = {"placements": [{"submodel": 1, "offset": Vec3(9, -20, 5), "angles": Vec3(10, 35, -20)}]}
NO_GRAVITY = {"acceleration": Vec3(0, 0, 0)}
CAPSULE = {"capsule": {"a": Vec3(0, 0, -10), "b": Vec3(0, 0, 15), "radius": 9}}


def cases():
    """The name of an RPC, and the fields of a request on the z-up level."""
    dice = Dice()
    arcs = [
        {"start": dice.place(), "velocity": dice.vector(400), "duration": 1} for _ in range(COUNT)
    ]
    aims = [{"start": dice.place(), "target": dice.place(0, 0), "speed": 900} for _ in range(40)]
    for settings in ({}, {"preset": "tyrant", **DOOR}, {"preset": "player", **NO_GRAVITY}):
        yield "ParabolicTrace", {"arcs": arcs, **settings}
        yield "AimArc", {"aims": aims, **settings}
    yield "ParabolicTrace", {"arcs": arcs, "max_bounces": 2}
    paths = [dice.path() for _ in range(COUNT)]
    for settings in ({}, {"clearance": 9, "distance": True, **DOOR}):
        yield "BezierCheck", {"trajectories": paths, "heights": HEIGHTS, **settings}
    units = dice.units()
    ids = list(range(len(units)))
    scans = [{"observer": a, "target": b} for a in ids for b in ids]
    for method in ("fixed", "cross", "openxcom"):
        yield "TargetScan", {"units": units, "scans": scans, "method": method, "exposure": True}
    survey = {"observers": ids, "targets": ids, "range": 500, "cone": 100}
    yield "TargetScan", {"units": units, "survey": survey, **DOOR}
    # An exact scan may aim at any visible point, so only what is visible can be compared.
    yield "TargetScan", {"units": units, "survey": (ids, ids), "method": "exact"}
    curves = [{"control_points": [dice.place() for _ in range(4)]} for _ in range(COUNT)]
    yield "BezierTrace", {"paths": [{"curves": [each]} for each in curves], "preset": "tyrant"}
    yield "ExplainScan", {"scan": {"units": units, "scans": scans[1:2], "method": "fixed"}}
    line = {"curves": [{"control_points": [Point(-400, -300), Point(400, 350)]}]}
    yield "ExplainCheck", {"check": {"trajectories": [line], "heights": HEIGHTS}}
    region = Box(Vec3(-100, 0, 30), Vec3(300, 200, 90))
    lopsided = [Point(-9, -4), Point(30, -4), Point(30, 3), Point(0, 3), Point(-9, 22)]
    steered = [
        {"curves": [{**path["curves"][0], "headings": dice.random.uniform(-3, 3, 2).tolist()}]}
        for path in paths
    ]
    live = {
        "discs": [{"centre": Point(150, -90), "radius": 40}],
        "polygons": [{"points": [Point(-300, 0), Point(-150, 60), Point(-220, 200)]}],
    }
    robot = {"heights": HEIGHTS, "footprint": lopsided, "tolerance": 1e-4, "report": "first"}
    yield "BezierCheck", {"trajectories": paths, **robot, **DOOR}
    yield "BezierCheck", {"trajectories": steered, "clearance": 3, **robot, **live}
    yield "GetShapes", {"region": region, "trace": {"preset": "tyrant", **DOOR}}
    for body in ({"preset": "player"}, CAPSULE):
        yield "ParabolicTrace", {"arcs": arcs, "slide": True, "step_height": 18, **body, **DOOR}
        for slide in (False, True):
            yield "AimArc", {"aims": aims, "vertical_speed": 400, "slide": slide, **body}
    yield "ParabolicTrace", {"arcs": arcs, "slide": True, "report_legs": True}
    yield "ParabolicTrace", {"arcs": arcs, "max_bounces": 2, "frame_time": 0.05, **CAPSULE}
    yield "ParabolicTrace", {"arcs": arcs, **CAPSULE, **DOOR}
    yield "ParabolicTrace", {"arcs": arcs, "max_bounces": 2, "frame_time": 0.05}
    yield "BezierTrace", {"paths": [{"curves": [each]} for each in curves], **CAPSULE, **DOOR}


def ask(client, name, rpc, fields):
    inner = {"ExplainScan": "scan", "ExplainCheck": "check"}.get(rpc)
    fields = {inner: {**fields[inner], "map": name}} if inner else {**fields, "map": name}
    return client.call(getattr(hullcast, f"{rpc}Request")(**fields))


def bounds_of(face):
    corners = np.reshape(fields_of(face)["corners"], (-1, 3))
    return [corners.min(0).tolist(), corners.max(0).tolist()]


def first_with_each_solid(contacts):
    """Rounding decides how many sides a section has at a corner, and so how many are touched."""
    first = {each["feature"]: {**each} for each in map(fields_of, reversed(contacts))}
    # A footprint that overlaps from the start may name any point of the overlap.
    for each in first.values():
        if each["t"] == 0:
            del each["obstacle_point"]
    return [first[solid] for solid in sorted(first)]


def comparable(rpc, response):
    """Sorts or leaves out what may depend on the order of the axes."""
    response = fields_of(response)
    if rpc == "ExplainCheck":
        ends = [np.add(fields_of(each)["a"], fields_of(each)["b"]) for each in response["touched"]]
        return [len(ends), *np.sum(ends, axis=0).tolist()]
    if rpc == "GetShapes":
        response["shapes"] = [
            [shape["solid"], bounds_of(shape["faces"][0])]
            for shape in map(fields_of, response["shapes"])
        ]
    if rpc == "BezierCheck":
        response["results"] = [
            {**result, "contacts": first_with_each_solid(result["contacts"])}
            for result in map(fields_of, response["results"])
        ]
    return response


@pytest.mark.parametrize(("rpc", "fields"), list(cases()))
def test_a_turned_request_gets_the_turned_answer(client, rpc, fields):
    wanted = turned(ask(client, "z", rpc, fields))
    got = ask(client, "y", rpc, turned(fields))
    assert_alike(comparable(rpc, got), comparable(rpc, wanted))


def test_every_rpc_on_solids_is_among_the_cases():
    service = (ROOT / "proto/hullcast/v1/collision_service.proto").read_text()
    others = {"ListMaps", "GetSegments", "GetBattle"}
    assert {rpc for rpc, _ in cases()} == set(re.findall(r"rpc (\w+)\(", service)) - others


def test_maps_list_their_up_axis(server, client):
    unknown, y, z = client.maps()
    assert (unknown.up, y.up, z.up) == (UpAxis.UNSPECIFIED, UpAxis.Y, UpAxis.Z)
    assert_alike(y, {**turned(z), "name": "y"})
    text = server.cli("maps").stdout
    assert all(words in text for words in ("y is up", "z is up", "up is unknown"))


FALL = {"arcs": [(Vec3(0, 500, 0), Vec3(0, -1, 0), 2)], "acceleration": Vec3(0, -800, 0)}
CUBE = Box(Vec3(-5, -5, -5), Vec3(5, 5, 5))
PAIR = [{"id": i, "origin": Vec3(90 * i, 500, 0), "box": CUBE} for i in range(2)]
SIGHTED = [{**unit, "eye": Vec3(0, 0, 0), "yaw": 0} for unit in PAIR]


@pytest.mark.parametrize(
    ("rpc", "fields", "cause"),
    [
        ("ParabolicTrace", {**FALL, "preset": "player"}, "preset"),
        ("ParabolicTrace", {**FALL, **DOOR}, r"placements\[0\].angles"),
        ("ParabolicTrace", {**FALL, **NO_GRAVITY}, "walkable"),
        ("AimArc", NO_GRAVITY, "acceleration is zero"),
        ("BezierCheck", {"heights": HEIGHTS}, "heights"),
        ("TargetScan", {"units": PAIR, "scans": [(0, 1)]}, "default eye of unit 0"),
        ("TargetScan", {"units": PAIR, "survey": ([0], [1])}, "default eye of unit 0"),
        ("TargetScan", {"units": SIGHTED, "scans": [(0, 1)], "method": "fixed"}, "probes"),
        (
            "TargetScan",
            {"units": SIGHTED, "survey": {"observers": [0], "targets": [1], "range": 9}},
            "range",
        ),
        (
            "TargetScan",
            {"units": SIGHTED, "survey": {"observers": [0], "targets": [1], "cone": 9}},
            "cone",
        ),
    ],
)
def test_what_needs_an_unknown_up_says_how_to_state_it(client, rpc, fields, cause):
    with pytest.raises(hullcast.FailedPreconditionError, match=f"{cause}.*--up=z.*map file"):
        ask(client, "unknown", rpc, fields)


def test_what_needs_no_up_works_without_it(client):
    moved = {"placements": [{"submodel": 1, "offset": Vec3(1, 2, 3)}], "box": CUBE}
    aims = [(Vec3(0, 500, 0), Vec3(600, 0, 0), 900)]
    for rpc, fields in [
        ("ParabolicTrace", {**FALL, **moved}),
        ("TargetScan", {"units": SIGHTED, "scans": [(0, 1)]}),
        ("BezierTrace", {"paths": [[[Vec3(0, 500, 0), Vec3(0, -9, 0)]]], **moved}),
        ("AimArc", {"aims": aims, "acceleration": FALL["acceleration"], **moved}),
    ]:
        assert ask(client, "unknown", rpc, fields).results == ask(client, "y", rpc, fields).results
    assert ask(client, "unknown", "GetShapes", {}).shapes


def test_a_low_wall_on_a_y_up_map_blocks_only_what_it_should(tmp_path):
    corners = "v 1 0 3\nv 1 0 -3\nv 1 1.4 -3\nv 1 1.4 3\nv -9 0 9\nv 9 0 9\nv 9 0 -9\nv -9 0 -9\n"
    (tmp_path / "wall.obj").write_text(corners + "f 1 2 3 4\nf 5 6 7 8\n")
    body = ((-0.3, 0, -0.3), (0.3, 1.8, 0.3))
    units = [hullcast.Unit(i, origin=(4 * i - 1, 0.01, 0), box=body) for i in range(2)]
    with Server(tmp_path, "--up=y") as server, server.client() as client:
        assert client.check([[(3, -1), (3, 1)]], heights=(0.3, 1.8)).verdict == Verdict.CLEAR
        assert client.check([[(0, 2), (3, 2)]], heights=(0.3, 1.8)).verdict == Verdict.COLLISION
        assert client.scan(0, 1, units=units).visibility == Visibility.VISIBLE


COMMANDS = [
    ("", ""),
    ("--below=60", "--below=60"),
    (
        "trace --preset=player --start=-100,-80,140 --velocity=300,200,100 --duration=2",
        "trace --preset=player --start=-100,140,80 --velocity=300,100,-200 --duration=2",
    ),
    (
        "trace --capsule=0,0,-9,0,0,17,15 --start=0,-80,140 --velocity=300,200,100 "
        "--duration=2 --slide",
        "trace --capsule=0,-9,0,0,17,0,15 --start=0,140,80 --velocity=300,100,-200 "
        "--duration=2 --slide",
    ),
    (
        "sweep --capsule=0,0,-9,0,0,17,15 --waypoints=-100,-80,240,50,0,220,300,200,40",
        "sweep --capsule=0,-9,0,0,17,0,15 --waypoints=-100,240,80,50,220,0,300,40,-200",
    ),
    (
        "aim --start=-100,-80,140 --target=300,200,0 --speed=900",
        "aim --start=-100,140,80 --target=300,0,-200 --speed=900",
    ),
    (
        "check --heights=20,70 --curve=-90,-70,0,200,150,60",
        "check --heights=20,70 --curve=-90,70,0,-200,150,-60",
    ),
    (
        "check --heights=20,70 --curve=-90,-70,0,200 --headings=0,1 --footprint=0,-9,60,0,0,40",
        "check --heights=20,70 --curve=-90,70,0,-200 --headings=0,-1 --footprint=0,9,60,0,0,-40",
    ),
    (
        "scan --from=player@-100,-80,60 --to=player@200,150,40 --method=fixed",
        "scan --from=player@-100,60,80 --to=player@200,40,-150 --method=fixed",
    ),
]


def ink_of(picture):
    """For each panel and class of line: the bounds of its lines, in pixels."""
    ink = {}
    for number, panel in enumerate(picture.root.findall(f"{SVG}g/{SVG}svg")):
        paths = collections.defaultdict(list)
        for path in panel.findall(f"{SVG}path[@class]"):
            paths[path.get("class")] += subpaths(path)
        for name, lines in paths.items():
            corners = np.concatenate(lines)
            ink[number, name] = [*corners.min(0), *corners.max(0)]
    return ink


@pytest.mark.parametrize(("on_z", "on_y"), COMMANDS)
def test_pictures_of_the_turned_level_look_the_same(server, on_z, on_y):
    z, y = draw(server, on_z, "--map=z"), draw(server, on_y, "--map=y")
    wanted = ink_of(z)
    assert len(wanted) > 1
    assert ink_of(y) == {key: pytest.approx(ink, abs=2) for key, ink in wanted.items()}
    assert "x →   z ↓" in y.texts
    assert not any(re.search(r"\bz [=≤]", text) for text in y.texts)
    elevations = [re.findall(r"\S+ degrees up", " ".join(each.texts)) for each in (z, y)]
    assert elevations[0] == elevations[1]


def test_a_map_with_no_up_cannot_be_drawn(server):
    done = server.cli("draw", "--map=unknown")
    assert done.returncode != 0
    assert "--up=z" in done.stderr
