"""Every query on every kind of map, through the server and its clients."""

import contextlib
import re
import time

import numpy as np
import pytest

import hullcast
from hullcast import (
    AimOutcome,
    BlockerKind,
    Outcome,
    Query,
    SolidKind,
    TilePart,
    Unit,
    Verdict,
    Visibility,
)
from tests.support.files import data_path
from tests.support.server import Server

STANDING = (18, 56)
THROUGH_THE_GATE = [[(-100, 0), (-200, 40), (-400, 0)]]
EITHER_SIDE = [
    Unit(1, origin=(-100, 0, 25), preset="player"),
    Unit(2, origin=(-400, 0, 25), preset="player"),
]
OPEN_GATE = [(1, (0, 0, 120))]
GRENADE = {"map": "village", "acceleration": (0, 0, -100)}


def test_each_map_answers_the_queries_that_it_lists_and_says_why_not(client):
    asks = {
        Query.PARABOLIC_TRACE: lambda **s: client.trace_many([], acceleration=(0, 0, -1), **s),
        Query.BEZIER_TRACE: lambda **s: client.sweep_many([], **s),
        Query.AIM_ARC: lambda **s: client.aim_many([], acceleration=(0, 0, -1), **s),
        Query.BEZIER_CHECK: lambda map: client.check_many(
            [], map=map, heights=None if map == "warehouse" else STANDING
        ),
        Query.TARGET_SCAN: lambda **s: client.scan_many([], **s),
    }
    listed = {each.name: set(each.queries) for each in client.maps()}
    assert listed == {"arena": set(asks), "village": set(asks), "warehouse": {Query.BEZIER_CHECK}}
    for name, queries in listed.items():
        for query, ask in asks.items():
            if query in queries:
                assert ask(map=name) == []
                continue
            with pytest.raises(hullcast.FailedPreconditionError, match="walls have no height"):
                ask(map=name)
    with pytest.raises(hullcast.FailedPreconditionError, match="not a voxel map"):
        client.battle("arena")
    with pytest.raises(hullcast.FailedPreconditionError, match="needs a planar map"):
        client.segments("arena")


def test_a_path_and_a_look_meet_the_same_door(client):
    def ask(**settings):
        path = client.check(THROUGH_THE_GATE, map="arena", heights=STANDING, **settings)
        return path, client.scan(1, 2, map="arena", units=EITHER_SIDE, **settings)

    path, look = ask()
    assert [contact.point.x for contact in path.contacts] == pytest.approx([-248, -264])
    assert (look.blocker.kind, look.blocker.tile) == (BlockerKind.SOLID, None)
    assert (look.blocker.solid.kind, look.blocker.solid.submodel) == (SolidKind.BRUSH, 1)
    assert path.contacts[0].solid == look.blocker.solid
    for path, look in (ask(placements=OPEN_GATE), ask(world_only=True)):
        assert (path.verdict, look.visibility) == (Verdict.CLEAR, Visibility.VISIBLE)


def test_heights_choose_what_blocks(client):
    def verdict(at, heights, **settings):
        return client.check([[at]], map="arena", heights=heights, **settings).verdict

    assert verdict((500, 0), STANDING) == Verdict.INSIDE
    assert verdict((500, 0), (129, 185)) == Verdict.CLEAR
    assert verdict((-800, -800), (1, 56)) == Verdict.CLEAR
    assert verdict((-800, -800), (1, 56), blocked_by="sight") == Verdict.INSIDE  # Lava.
    assert verdict((370, 0), STANDING, clearance=15) == Verdict.COLLISION


def test_sight_passes_through_glass_in_every_query():
    eye, way = (770, 1430, 120), (100, 0, 0)
    path, band = [[(770, 1430), (870, 1430)]], (120, 120)
    units = [Unit(2, origin=(870, 1430, 120), box=((-1, -1, -1), (1, 1, 1)))]
    with Server(data_path("quake/plat23.bsp")) as server, server.client() as client:
        # The same bits, so the two must not share a cached outline either.
        for mask, is_clear in (({"contents_mask": 0x19}, False), ({"blocked_by": "sight"}, True)):
            line = client.trace(eye, way, 1, acceleration=(0, 0, 0), **mask)
            assert (line.outcome == Outcome.CLEAR) == is_clear
            assert (client.check(path, heights=band, **mask).verdict == Verdict.CLEAR) == is_clear
        for origin, seen in (("eye", Visibility.VISIBLE), ("weapon", Visibility.HIDDEN)):
            look = client.scan(None, 2, look_from=eye, units=units, origin=origin)
            assert look.visibility == seen


def test_a_contact_names_its_tile_or_its_obstacle(client):
    walls = [((0, 0), (1, 0)), ((0, 170), (200, 170))]
    path = [[(88, 200), (88, 161)]]
    result = client.check(path, map="village", heights=(3, 20), obstacles=walls)
    obstacle, wall = (contact.solid for contact in result.contacts)
    assert (obstacle.kind, obstacle.id) == (SolidKind.OBSTACLE, 1)
    assert (wall.kind, wall.tile, wall.part) == (SolidKind.TILE, (5, 10, 0), TilePart.NORTH_WALL)
    assert client.check(path, map="village", heights=(23, 40)).verdict == Verdict.CLEAR


@pytest.mark.parametrize(
    ("name", "heights", "size"), [("arena", (5, 61), 2000), ("village", (3, 19), 320)]
)
def test_packed_checks_equal_listed_ones_in_any_batches(client, name, heights, size):
    random = np.random.default_rng(1)
    spread = random.choice([0.005, 0.05], (1500, 1, 1))
    cubics = size * (random.uniform(-0.5, 1, (1500, 1, 2)) + random.normal(0, spread, (1500, 4, 2)))
    settings = {"map": name, "heights": heights, "distance": True, "report": "first"}
    packed = client.check_array(cubics, **settings)
    assert len(set(packed["verdict"])) == 3
    for cubic, record in zip(cubics[:200], packed, strict=False):
        listed = client.check([cubic], **settings)
        near = listed.nearest
        assert (listed.verdict, near.distance) == record[["verdict", "distance"]].item()
        assert near.solid.kind == record["nearest_solid_kind"]
        assert near.solid.id == record["nearest_feature"]
        for first in listed.contacts:
            names = ["t", "segment", "solid_kind", "feature", "solid_submodel"]
            solid = first.solid
            assert (first.t, first.segment, solid.kind, solid.id, solid.submodel) == record[
                names
            ].item()


@pytest.mark.parametrize(
    ("name", "heights", "size"), [("arena", (70, 99), 2000), ("village", (9, 30), 320)]
)
def test_short_timeouts_neither_starve_nor_change_an_answer(client, name, heights, size):
    # No other test asks for these bands, so the hasty requests come first.
    settings = {"map": name, "heights": heights, "distance": True, "report": "first"}
    random = np.random.default_rng(3)
    cubics = size * (random.uniform(0, 0.6, (40, 1, 2)) + random.normal(0, 0.02, (40, 4, 2)))
    give_up = time.monotonic() + 60

    def hastily(cubic):
        while time.monotonic() < give_up:
            with contextlib.suppress(hullcast.DeadlineExceededError):
                return client.check([cubic], timeout_us=900, **settings)
        pytest.fail("starved")

    assert [hastily(cubic) for cubic in cubics] == [
        client.check([cubic], **settings) for cubic in cubics
    ]


def test_settings_that_voxels_have_no_use_for_change_nothing(client):
    path, place = [[(88, 200), (88, 150)]], {"map": "village", "heights": (3, 20)}
    plain = client.check(path, **place)
    assert plain.verdict == Verdict.COLLISION
    for setting in ({"world_only": True}, {"blocked_by": "shot"}, {"blocked_by": "sight"}):
        assert client.check(path, **place, **setting) == plain


def test_a_mesh_answers_checks_and_scans(tmp_path):
    fence = tmp_path / "fence.obj"
    fence.write_text("v 0 -5 0\nv 0 5 0\nv 0 5 1.7\nv 0 -5 1.7\nf 1 2 3 4\n")
    body = ((-0.3, -0.3, 0), (0.3, 0.3, 1.8))
    units = [Unit(1, origin=(-9, 0, 0), box=body), Unit(2, origin=(1, 0, 0), box=body)]
    with Server("--up=z", fence) as server, server.client() as client:
        path = [[(-1, 0), (1, 0)]]
        assert client.check(path, heights=(0.1, 1)).contacts[0].solid.kind == SolidKind.TRIANGLE
        assert client.check(path, heights=(1.8, 3)).verdict == Verdict.CLEAR
        head = client.scan(1, 2, units=units, exposure=True)
        assert head.origin == pytest.approx((-9, 0, 1.62))
        assert head.aim.z > 1.7
        assert 0 < head.exposure < 0.2
        from_below = client.scan(None, 2, look_from=(-1, 0, 0.5), units=units)
        assert from_below.blocker.solid.kind == SolidKind.TRIANGLE


def test_a_head_over_the_ledge_is_seen_where_a_centre_ray_is_stopped(client):
    units = [
        Unit(1, origin=(0, 0, 25), preset="player"),
        Unit(2, origin=(640, 0, 153), preset="player"),
    ]
    seen = client.scan(1, 2, map="arena", units=units, exposure=True)
    assert seen.visibility == Visibility.VISIBLE
    assert seen.aim.z > 128 + 48
    straight = {"map": "arena", "acceleration": (0, 0, 0)}
    for point, outcome in [((640, 0, 157), Outcome.HIT), (seen.aim, Outcome.CLEAR)]:
        way = np.subtract(point, seen.origin)
        assert client.trace(seen.origin, way, 1, **straight).outcome == outcome


def test_listed_packed_and_surveyed_scans_agree(client):
    random = np.random.default_rng(2)
    places = random.uniform((-1000, -1000, 25), (1000, 1000, 60), (40, 3)).astype("f4")
    units = [
        Unit(i, origin=at, preset="tyrant", yaw=90, ghost=i > 30) for i, at in enumerate(places)
    ]
    settings = {"map": "arena", "units": units, "exposure": True}
    pairs = np.indices((40, 40)).reshape(2, -1).T
    packed = client.scan_array(pairs, **settings)
    assert set(packed["blocker_kind"]) == {0, BlockerKind.UNIT, BlockerKind.SOLID}
    for listed, record in zip(client.scan_many(pairs.tolist(), **settings), packed, strict=True):
        assert (listed.visibility, listed.exposure) == record[["visibility", "exposure"]].item()
        if listed.blocker and listed.blocker.solid:
            assert listed.blocker.solid.id == record["blocker_solid_id"]

    visible = (packed["visibility"] == Visibility.VISIBLE).reshape(40, 40)
    assert (client.survey(range(40), range(40), **settings).visible == visible).all()
    east, north, _ = (places[None] - places[:, None]).transpose(2, 0, 1)
    in_view = (np.hypot(east, north) <= 900) & (north >= abs(east))
    narrowed = client.survey(range(40), range(40), range=900, cone=90, **settings)
    assert (narrowed.visible == visible & in_view).all()


def test_a_grenade_goes_over_the_garden_wall(client):
    # The wall fills y = 160 to 162, up to z = 22. The ground's top is at z = 2.
    flat = client.trace((88, 200, 16), (0, -120, 20), 2, **GRENADE)
    assert (flat.struck.tile, flat.struck.part) == ((5, 10, 0), TilePart.NORTH_WALL)
    assert flat.position == pytest.approx((88, 162, 17.319), abs=1e-3)
    lob = client.trace((88, 200, 16), (0, -60, 50), 2, **GRENADE)
    assert (lob.struck.tile, lob.struck.part) == ((5, 7, 0), TilePart.FLOOR)
    assert lob.time == pytest.approx(0.5 + 0.53**0.5, abs=1e-4)
    aimed = client.aim((88, 200, 16), (88, 140, 3), 85, **GRENADE)
    assert aimed.outcome == AimOutcome.SOLVED
    assert [each.velocity.z > 60 for each in aimed.solutions] == [True]


def test_a_grenade_goes_through_a_window_that_a_crate_does_not_fit(client):
    # The window is open at x = 112, for y from 67 to 77 and z from 12 to 22.
    start, inside = (160, 72, 18), (80, 72, 4)
    aimed = client.aim(start, inside, 130, box=((-1, -1, -1), (1, 1, 1)), **GRENADE)
    (throw,) = aimed.solutions
    landed = client.trace(start, throw.velocity, 2, **GRENADE)
    assert (landed.struck.tile, landed.struck.part) == ((4, 4, 0), TilePart.FLOOR)
    crate = client.trace(start, throw.velocity, 2, box=((-1, -5, -1), (1, 5, 1)), **GRENADE)
    assert (crate.struck.tile, crate.struck.part) == ((7, 4, 0), TilePart.WEST_WALL)


def check(client, **settings):
    return client.check(THROUGH_THE_GATE, **{"map": "arena", "heights": STANDING, **settings})


def scan(client, **settings):
    return client.scan(1, 2, **{"map": "arena", "units": EITHER_SIDE, **settings})


@pytest.mark.parametrize(
    ("ask", "settings", "message"),
    [
        (check, {"heights": None}, "heights is missing"),
        (check, {"heights": (0, 0)}, "heights is empty"),
        (check, {"heights": (9, 1)}, "heights.low is 9"),
        (check, {"heights": (0, np.inf)}, "heights must be finite"),
        (check, {"map": "warehouse"}, "are for a map of solids or voxels"),
        (check, {"obstacles_only": True}, "are for a map of solids or voxels"),
        (check, {"placements": [(7,)]}, "placements[0].submodel is 7"),
        (check, {"map": "village", "placements": [(1,)]}, "placements[0].submodel is 1"),
        (scan, {"map": "village", "world_only": True}, "world_only and placements are for"),
        (
            scan,
            {"map": "village", "units": [Unit(1, (9, 12, 0), type="tank", radius=2)]},
            "units[0].radius is for a unit of size 1",
        ),
        (scan, {"changes": [((0, 0, 0), "floor", "remove")]}, "changes are for a voxel map"),
        (scan, {"look_from": (np.nan, 0, 0)}, "scans[0].look_from"),
        (scan, {"units": EITHER_SIDE[:1]}, "scans[0].target is 2"),
        (scan, {"units": [Unit(1, (1, 1, 0), height=22)]}, "units[0].tile, height"),
        (scan, {"units": [Unit(1, preset="player")]}, "units[0].origin is missing"),
        (scan, {"units": [Unit(1, origin=(0, 0, 0))]}, "units[0].box is missing"),
        (scan, {"map": "village"}, "units[0].origin, box"),
    ],
)
def test_a_bad_request_names_its_field(client, ask, settings, message):
    with pytest.raises(hullcast.InvalidArgumentError, match=re.escape(message)):
        ask(client, **settings)


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("maps", "answers parabolic trace, aim arc, bezier check, target scan, bezier trace"),
        ("check --map=arena --heights=18,56 --curve=0,0,500,0", "segment 3 of brush 5,"),
        ("scan --map=arena --from=player@-100,0,25 --to=dretch@-400,0,16", "of submodel 1"),
        (
            "trace --map=village --start=88,200,16 --velocity=0,-99,0 --duration=1"
            " --acceleration=0,0,-9",
            "hit the north wall of tile (5, 10, 0)",
        ),
    ],
)
def test_the_command_line_names_what_was_met(server, command, said):
    assert said in server.cli(*command.split()).stdout
