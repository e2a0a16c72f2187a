"""ParabolicTrace and AimArc through the real server, on the built-in arena."""

import re

import numpy as np
import pytest

import hullcast
from hullcast import Aim, AimOutcome, Arc, EndState, Outcome, SolidKind, VolumeKind
from tests.support.server import Server

BODY = ((185, -15, 0), (215, 15, 56))
DROP = ((0, 0, 100), (0, 0, 0), 1)


def random_rows(count):
    random = np.random.default_rng(1)
    rows = random.uniform(-900, 900, (count, 7))
    rows[:, 2] = random.uniform(0, 400, count)
    rows[:, 6] = random.uniform(0.1, 3, count)
    return rows.astype("<f4")


def test_a_pounce_lands_on_the_ledge(client):
    result = client.trace((0, 0, 24), (500, 0, 550), 2, map="arena", preset="dragoon")
    assert result.outcome == Outcome.HIT
    assert result.position.z == 128 + 23 + 0.125
    assert result.walkable
    assert result.struck.kind == SolidKind.BRUSH


@pytest.mark.parametrize("extra", [{}, {"max_bounces": 4, "report_volumes": True}])
def test_packed_traces_equal_listed_ones(client, extra):
    rows = random_rows(1000)
    settings = {"map": "arena", "preset": "player", "obstacles": [(7, BODY)], **extra}
    listed = client.trace_many([(row[:3], row[3:6], row[6]) for row in rows], **settings)
    packed = client.trace_array(rows, **settings)
    assert set(packed["outcome"]) == {1, 2, 3, 4}
    for result, record in zip(listed, packed, strict=True):
        for name in (
            "outcome",
            "time",
            "fraction",
            "contents",
            "surface_flags",
            "impact_speed",
            "walkable",
        ):
            assert getattr(result, name) == record[name]
        for name in ("position", "velocity", "normal"):
            assert (getattr(result, name) or (0, 0, 0)) == tuple(record[name])
        for name in ("kind", "id", "submodel"):
            assert getattr(result.struck, name, 0) == record[f"struck_{name}"]
        assert (result.started_in is not None) == (result.outcome > Outcome.HIT)
        for name in ("kind", "id"):
            assert getattr(result.started_in, name, 0) == record[f"started_in_{name}"]
        if extra:
            assert result.end.state == record["end_state"]
            assert result.end.position == tuple(record["end_position"])
            assert len(result.strikes) == record["strike_count"]
            assert sum(1 << volume.kind for volume in result.volumes) == record["volume_bits"]


def test_packed_aims_equal_listed_ones(client):
    rows = random_rows(1000)
    rows[:, 5], rows[:, 6] = 30, 900
    listed = client.aim_many([(row[:3], row[3:6], row[6]) for row in rows], map="arena")
    packed = client.aim_array(rows, map="arena")
    assert set(packed["outcome"]) == {1, 2, 3, 4}
    for result, record in zip(listed, packed, strict=True):
        assert result.outcome == record["outcome"]
        assert [(each.velocity, each.time) for each in result.solutions] == [
            (tuple(velocity), time)
            for velocity, time in record["solutions"][: record["solution_count"]]
        ]
        assert len(result.blocked) == record["blocked_count"]
        assert not result.blocked or result.blocked[0].trace.struck.id == record["blocker_id"]
        started_in = result.blocked[0].trace.started_in if result.blocked else None
        assert (started_in is not None) == (result.outcome == AimOutcome.START_SOLID)
        for name in ("kind", "id"):
            assert getattr(started_in, name, 0) == record[f"started_in_{name}"]


@pytest.mark.parametrize("max_bounces", [0, 3])
def test_a_trace_names_what_it_starts_in_whatever_it_hits_later(server, client, max_bounces):
    settings = {"map": "arena", "obstacles": [(7, BODY)], "max_bounces": max_bounces}
    result = client.trace((200, 0, 30), (-200, 0, 0), 2, **settings)
    assert (result.started_in.kind, result.started_in.id) == (SolidKind.OBSTACLE, 7)
    assert result.struck.kind == SolidKind.BRUSH
    command = (
        "trace --map=arena --start=200,0,30 --velocity=-200,0,0 --duration=2"
        f" --obstacles=7,185,-15,0,215,15,56 --max_bounces={max_bounces}"
    )
    printed = server.cli(*command.split()).stdout
    assert printed.startswith("start solid in obstacle 7, then hit brush 0 after")


def test_doors_are_listed_and_open_by_their_travel(client):
    arena = next(each for each in client.maps() if each.name == "arena")
    (door,) = arena.submodels
    assert (door.class_name, door.name) == ("func_door", "gate")
    arc, straight = ((0, 0, 64), (-500, 0, 0), 1), {"map": "arena", "acceleration": (0, 0, 0)}
    assert client.trace(*arc, **straight).struck.submodel == door.number
    for settings in (
        {"placements": [(door.number, door.travel)]},
        {"placements": [{"submodel": door.number, "removed": True}]},
        {"world_only": True},
    ):
        assert client.trace(*arc, **straight, **settings).outcome == Outcome.CLEAR


def test_an_arc_may_ignore_its_own_body(client):
    arcs = [Arc((200, 0, 30), (0, 0, 0), 0.1, owner) for owner in (None, 0, 7)]
    results = client.trace_many(arcs, map="arena", obstacles=[(0, BODY)], ignore_id=0)
    assert [each.outcome for each in results] == [Outcome.CLEAR, Outcome.CLEAR, Outcome.ALL_SOLID]


def test_masks_decide_whether_lava_blocks(client):
    def depth(**mask):
        return client.trace((-700, -700, 100), (0, 0, 0), 1, map="arena", skin=0, **mask).position.z

    assert depth(blocked_by="shot") == pytest.approx(0, abs=0.01)
    assert depth(blocked_by="sight") == pytest.approx(16, abs=0.01)
    assert depth(contents_mask=0) == -300


def test_a_grenade_comes_to_rest_in_the_lava(client):
    result = client.trace(
        (-700, -700, 100), (0, 0, 0), 9, map="arena", max_bounces=9, report_volumes=True
    )
    assert result.end.state == EndState.AT_REST
    assert result.strikes[0].time == result.time
    assert [volume.kind for volume in result.volumes] == [VolumeKind.LAVA]


def test_an_aim_at_a_body_strikes_it(client):
    settings = {"map": "arena", "obstacles": [(7, BODY)]}
    result = client.aim(
        (0, 0, 50), speed=700, target_id=7, launcher_velocity=(0, 100, 0), **settings
    )
    assert result.outcome == AimOutcome.SOLVED
    for solution in result.solutions:
        assert np.linalg.norm(solution.launch_velocity) == pytest.approx(700)
        assert client.trace((0, 0, 50), solution.velocity, 9, **settings).struck.id == 7


def test_every_preset_has_a_box(client):
    presets = client.call(hullcast.ListMapsRequest()).presets
    assert [each.preset for each in presets] == list(hullcast.Preset)[1:]
    for each in presets:
        result = client.trace(*DROP, map="arena", preset=each.preset)
        assert result.position.z == 0.125 - each.box.mins.z


@pytest.mark.parametrize(
    ("arc", "settings", "message"),
    [
        (((0, np.nan, 0), (0, 0, 0), 1), {}, "arcs[1].start.y is nan"),
        (((0, 0, 0), (np.inf, 0, 0), 1), {}, "arcs[1].velocity.x is inf"),
        (((0, 0, 0), (0, 0, 0), -1), {}, "arcs[1].duration is -1"),
        (((0, 0, 0), (0, 0, 0)), {}, "arcs[1].duration is missing"),
        (DROP, {"skin": -1}, "skin is -1"),
        (DROP, {"box": ((1, 0, 0), (0, 0, 0))}, "box is inside out"),
        (DROP, {"box": BODY, "preset": "tyrant"}, "only one"),
        (DROP, {"preset": 99}, "preset has the unknown value 99"),
        (DROP, {"blocked_by": 9}, "blocked_by has the unknown value 9"),
        (DROP, {"obstacles": [{"id": 1}]}, "obstacles[0].box is missing"),
        (DROP, {"placements": [(5,)]}, "placements[0].submodel is 5"),
        (DROP, {"restitution": 2}, "restitution is 2"),
        (DROP, {"map": "village"}, "acceleration is missing"),
    ],
)
def test_a_bad_trace_names_its_field(client, arc, settings, message):
    with pytest.raises(hullcast.InvalidArgumentError, match=re.escape(message)):
        client.trace_many([DROP, arc], **{"map": "arena", **settings})


@pytest.mark.parametrize(
    ("aim", "message"),
    [
        (Aim((0, 0, 9), (9, 9, 9)), "aims[0].speed is missing"),
        (Aim((0, 0, 9), speed=9), "aims[0].target is missing"),
        (Aim((0, 0, 9), (9, 9, 9), 9, target_id=4), "aims[0].target_id replaces target"),
        (Aim((0, 0, 9), speed=9, target_id=4), "aims[0].target_id: no obstacle has the id 4"),
    ],
)
def test_a_bad_aim_names_its_field(client, aim, message):
    with pytest.raises(hullcast.InvalidArgumentError, match=re.escape(message)):
        client.aim_many([aim], map="arena")


def test_a_mesh_has_no_gravity_of_its_own(tmp_path):
    path = tmp_path / "floor.obj"
    path.write_text("v -9 0 -9\nv 9 0 -9\nv 0 0 9\nf 1 2 3\n")
    with Server(path) as server, server.client() as client:
        with pytest.raises(hullcast.InvalidArgumentError, match="no gravity"):
            client.trace((0, 5, 0), (0, 0, 0), 2)
        result = client.trace((0, 5, 0), (0, 0, 0), 2, acceleration=(0, -10, 0))
    assert result.time == pytest.approx(1)
    assert result.walkable
