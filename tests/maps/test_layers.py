"""A level with layers and a placed door answers as one with only what blocks, where it stands."""

import numpy as np
import pytest

from hullcast import Placement, Unit
from tests.support.server import Server

LAYERS = {
    "wall": ["player", "shot", "sight"],
    "glass": ["player", "shot"],
    "clip": ["player"],
    "net": ["shot"],
    "foliage": ["sight"],
    "decal": [],
}
OFFSET = (30, 10, -20)
BODIES = [
    {},
    {"box": ((-6, -9, -6), (6, 9, 6))},
    {"capsule": {"a": (0, -8, 0), "b": (0, 8, 0), "radius": 6}},
]


def write_level(folder, name, mover=None):
    """Y is up. Layers alternate, so that they share the leaves of the BVH."""
    random = np.random.default_rng(1)
    places = random.integers((-300, 0, -300), (300, 120, 300), (600, 1, 3))
    lines = []
    for i, corners in enumerate(places + random.integers(-50, 50, (600, 3, 3))):
        material = list(LAYERS)[i % len(LAYERS)]
        is_door = i % 5 == 0
        if mover is None or mover in LAYERS[material]:
            lines += [f"o {'door' if is_door else 'level'}", f"usemtl {material}"]
            shift = OFFSET if mover and is_door else 0
            lines += ["v {} {} {}".format(*corner) for corner in corners + shift]
            lines.append("f -3 -2 -1")
    (folder / f"{name}.obj").write_text("\n".join(lines))
    text = f"version: 1\nsource: {name}.obj\nup: y\ngravity: 800\n"
    if mover is None:
        layers = [{"match": material, "blocks": blocks} for material, blocks in LAYERS.items()]
        text += f"layers: {[*layers, {'match': 'door', 'movable': True}]}\n"
    (folder / f"{name}.hullcast").write_text(text)


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    folder = tmp_path_factory.mktemp("layers")
    write_level(folder, "layered")
    for mover in LAYERS["wall"]:
        write_level(folder, mover, mover)
    with Server(folder) as server, server.client() as connected:
        yield connected


def on_both(ask, queries, mover, **settings):
    """Pairs each result on the layered level with that on the plain one."""
    placements = [Placement(1, offset=OFFSET)]
    layered = ask(queries, map="layered", placements=placements, **settings)
    return list(zip(layered, ask(queries, map=mover, **settings), strict=True))


def places(*shape):
    return np.random.default_rng(2).uniform((-300, 0, -300), (300, 150, 300), (*shape, 3))


def assert_same_ends(pairs):
    for got, wanted in pairs:
        assert got.outcome == wanted.outcome
        assert got.position == pytest.approx(wanted.position, abs=0.05)
        assert (got.struck and got.struck.material) == (wanted.struck and wanted.struck.material)
    assert len({got.struck.node for got, _ in pairs if got.struck}) == 2


@pytest.mark.parametrize("mover", ["player", "shot"])
@pytest.mark.parametrize("body", BODIES)
@pytest.mark.parametrize("slide", [False, True])
def test_arcs(client, mover, body, slide):
    arcs = [(start, velocity, 0.7) for start, velocity in places(300, 2).tolist()]
    assert_same_ends(on_both(client.trace_many, arcs, mover, blocked_by=mover, slide=slide, **body))


@pytest.mark.parametrize("mover", ["player", "shot"])
@pytest.mark.parametrize("body", BODIES)
def test_curves(client, mover, body):
    paths = places(300, 1, 4).tolist()
    assert_same_ends(on_both(client.sweep_many, paths, mover, blocked_by=mover, **body))


@pytest.mark.parametrize("mover", ["player", "shot"])
def test_heights(client, mover):
    starts = places(300, 1, 1)[..., ::2]
    paths = (starts + np.array([(0, 0), (20, 5), (25, 30)])).tolist()
    pairs = on_both(client.check_many, paths, mover, blocked_by=mover, heights=(40, 60))
    assert all(got.verdict == wanted.verdict for got, wanted in pairs)
    assert len({got.verdict for got, _ in pairs}) > 1


@pytest.mark.parametrize(("origin", "mover"), [("eye", "sight"), ("weapon", "shot")])
def test_exact_sight(client, origin, mover):
    units = [Unit(i, origin=at, preset="player") for i, at in enumerate(places(20).tolist())]
    scans = [(a, b) for a in range(20) for b in range(20) if a != b]
    settings = {"units": units, "origin": origin, "method": "exact", "exposure": True}
    pairs = on_both(client.scan_many, scans, mover, **settings)
    for got, wanted in pairs:
        assert got.visibility == wanted.visibility
        assert got.exposure == pytest.approx(wanted.exposure, abs=1e-3)
    assert len({got.visibility for got, _ in pairs}) > 1
