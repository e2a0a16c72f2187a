"""Meshes in any unit of length, and as exporters write them."""

import itertools

import numpy as np
import pytest

import hullcast
from hullcast import AimOutcome, EndState, Outcome
from tests.support.server import Server

GRAVITY = np.array([0, 0, -9.81], "f4")
BODY = np.array([(-0.3, -0.3, -0.9), (0.3, 0.3, 0.9)], "f4")
SCALES = {"plain": 1, "large": 64, "small": 1 / 64}
FLOOR = [(-9, -9, 0), (9, -9, 0), (9, 9, 0), (-9, 9, 0)]
# The fields of packed results that are lengths or speeds.
SCALED = {
    "position",
    "slowest_position",
    "velocity",
    "impact_speed",
    "end_position",
    "end_velocity",
    "aim",
    "origin",
}


def write_mesh(path, faces, scale=1):
    lines = []
    for face in faces:
        lines += ["v {!r} {!r} {!r}".format(*map(float, v)) for v in np.array(face, "f4") * scale]
        lines.append("f " + " ".join(str(i) for i in range(-len(face), 0)))
    path.write_text("\n".join(lines) + "\n")


def level(random):
    """Hills in metres, with plates standing about on them."""
    heights = random.uniform(0, 0.6, (13, 13))
    for x, y in itertools.product(range(12), repeat=2):
        square = ((x, y), (x + 1, y), (x + 1, y + 1), (x, y + 1))
        yield [(2 * i - 12, 2 * j - 12, heights[i, j]) for i, j in square]
    for _ in range(80):
        yield random.uniform((-10, -10, 0), (10, 10, 3)) + random.uniform(-1.5, 1.5, (3, 3))


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    folder = tmp_path_factory.mktemp("meshes")
    faces = list(level(np.random.default_rng(1)))
    for name, scale in SCALES.items():
        write_mesh(folder / f"{name}.obj", faces, scale)
    seat = [(2.2, -2, 0.5), (2.5, -2, 0.5), (2.5, 2, 0.5), (2.2, 2, 0.5)]
    sides = [[(x, -2, 0), (x, 2, 0), (x, 2, 0.5), (x, -2, 0.5)] for x in (2.2, 2.5)]
    write_mesh(folder / "bench.obj", [FLOOR, seat, *sides])
    ramp = [
        [(x + dx, y + dy, (x + dx) / 4) for dx, dy in ((0, 0), (4, 0), (4, 4), (0, 4))]
        for x, y in itertools.product((0, 4), repeat=2)
    ]
    write_mesh(folder / "ramp.obj", ramp)
    write_mesh(folder / "loose_edge.obj", [FLOOR[:2], FLOOR])
    with Server("--up=z", folder) as server, server.client() as connected:
        yield connected


def places(random, count):
    return random.uniform((-10, -10, 0), (10, 10, 4), (count, 3)).astype("f4")


def assert_scaled(plain, scaled, scale):
    for name in plain.dtype.names:
        if plain.dtype[name].base.names:
            assert_scaled(plain[name], scaled[name], scale)
        else:
            wanted = plain[name] * (scale if name in SCALED else 1)
            np.testing.assert_array_equal(scaled[name], wanted, name)


def at_every_scale(ask):
    """Gives the plain answers, having checked that the others are the same, to the bit."""
    plain = ask("plain", 1)
    for name in ("large", "small"):
        assert_scaled(plain, ask(name, SCALES[name]), SCALES[name])
    return plain


def mover(name, scale, box, skin):
    settings = {"map": name, "acceleration": GRAVITY * scale, "box": box * scale}
    return settings if skin is None else {**settings, "skin": skin * scale}


MOVERS = pytest.mark.parametrize(
    ("box", "skin"), list(itertools.product([BODY * 0, BODY], [None, 0.04]))
)


@MOVERS
@pytest.mark.parametrize("max_bounces", [0, 30])
def test_scale_changes_no_trace(client, box, skin, max_bounces):
    random = np.random.default_rng(2)
    arcs = np.column_stack([places(random, 3000), random.uniform(-6, 6, (3000, 3))])
    results = at_every_scale(
        lambda name, scale: client.trace_array(
            np.column_stack([arcs * scale, np.linspace(0, 6, len(arcs))]),
            max_bounces=max_bounces,
            **mover(name, scale, box, skin),
        )
    )
    assert {Outcome.CLEAR, Outcome.HIT} <= set(results["outcome"])
    if max_bounces:
        assert np.median(results["strike_count"][results["end_state"] == EndState.AT_REST]) > 3


@MOVERS
def test_scale_changes_no_aim(client, box, skin):
    random = np.random.default_rng(3)
    targets = places(random, 3000)
    drops = np.column_stack([targets, np.tile((0, 0, 0, 2), (len(targets), 1))])
    targets[::2] = client.trace_array(drops, map="plain", acceleration=GRAVITY)["position"][::2]
    aims = np.column_stack([places(random, 3000), targets, random.uniform(5, 16, 3000)])
    results = at_every_scale(
        lambda name, scale: client.aim_array(aims * scale, **mover(name, scale, box, skin))
    )
    assert {AimOutcome.SOLVED, AimOutcome.BLOCKED} <= set(results["outcome"][::2])


def test_scale_changes_no_scan(client):
    origins = places(np.random.default_rng(4), 50)
    pairs = list(itertools.permutations(range(len(origins)), 2))

    def scan(name, scale):
        units = [
            hullcast.Unit(i, origin=origin * scale, box=BODY * scale)
            for i, origin in enumerate(origins)
        ]
        return client.scan_array(pairs, map=name, units=units, exposure=True)

    assert len(set(at_every_scale(scan)["exposure"])) > 20


@pytest.mark.parametrize("clearance", [0, 0.3])
def test_scale_changes_no_check(client, clearance):
    random = np.random.default_rng(5)
    cubics = random.uniform(-10, 10, (1000, 1, 2)) + random.uniform(-2, 2, (1000, 4, 2))
    verdicts = at_every_scale(
        lambda name, scale: client.check_array(
            cubics * scale, map=name, heights=(0.5 * scale, 2 * scale), clearance=clearance * scale
        )[["verdict"]]
    )
    assert len(set(verdicts["verdict"])) > 1


def test_landing_on_a_bench_short_of_the_target_is_not_arriving(client):
    result = client.aim(
        (0, 0, 0.91), (3, 0, 0.91), 6.5, map="bench", box=BODY, acceleration=GRAVITY
    )
    assert result.outcome == AimOutcome.BLOCKED
    assert [each.trace.struck.id for each in result.blocked] == [1, 1]


def test_a_grenade_in_metres_bounces_until_it_is_slow(client):
    result = client.trace(
        (0, 0, 5), (0, 0, 0), 9, map="bench", acceleration=GRAVITY, max_bounces=20
    )
    # It lands at 9.9, and 9.9 * 0.65^7 is the first speed under 9.81 * 0.05.
    assert (len(result.strikes), result.end.state) == (7, EndState.AT_REST)


def test_an_inner_edge_of_a_ramp_has_the_ramps_normal(client):
    result = client.trace(
        (3.84, 5.49, 1.01), (5, 0, 1), 1, map="ramp", skin=0.04, acceleration=GRAVITY
    )
    assert result.normal == pytest.approx((-0.2425, 0, 0.9701), abs=1e-4)
    assert result.walkable


def test_a_loose_edge_blocks_nothing_and_keeps_its_number(client):
    assert next(each for each in client.maps() if each.name == "loose_edge").facet_count == 2
    assert (
        client.trace((1, 0, 1), (0, 0, 0), 1, map="loose_edge", acceleration=GRAVITY).struck.id == 1
    )


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_a_file_in_utf_16_is_refused_by_that_name(tmp_path, encoding):
    path = tmp_path / "wide.obj"
    path.write_text("\ufeffv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", encoding)
    with pytest.raises(RuntimeError, match="UTF-16"):
        Server(path)
