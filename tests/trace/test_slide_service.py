"""Slides, frames and aimed jumps through the server, and the examples that use them."""

import json
import os
import re
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

import hullcast
from hullcast import Aim, AimOutcome, EndState
from tests.support.files import ROOT, data_path
from tests.support.server import Server

PLAYER = {"map": "arena", "preset": "player"}
INTO_LEDGE = ((330, 0, 100), (300, 100, 0), 2)


def test_listed_and_packed_slides_agree(client):
    listed = client.trace(*INTO_LEDGE, slide=True, report_legs=True, **PLAYER)
    assert [strike.normal for strike in listed.strikes] == [(-1, 0, 0), (0, 0, 1)]
    assert listed.end.state == EndState.LANDED
    assert listed.end.position == approx((368.875, 100 * listed.end.time, 24.125))
    assert [leg.velocity.x for leg in listed.legs] == [300, 0]
    [packed] = client.trace_array([np.hstack(INTO_LEDGE)], slide=True, **PLAYER)
    assert (packed["end_state"], packed["strike_count"]) == (5, 2)
    assert tuple(packed["end_position"]) == listed.end.position


def test_a_body_slides_among_voxels(client):
    result = client.trace(
        (88, 200, 20), (0, -200, 20), 3, map="village", acceleration=(0, 0, -100), slide=True
    )
    assert not result.walkable
    assert result.end.state == EndState.LANDED


@pytest.mark.parametrize(
    "shared",
    [
        {"vertical_speed": 400},
        {"vertical_speed": 400, "slide": True, "landing_distance": 40},
        {"min_speed": 200, "max_time": 1},
        {"target_velocity": (0, 50, 0), "launcher_velocity": (30, 0, 0)},
        {"target_id": 7},
    ],
)
def test_packed_aims_give_what_listed_ones_do(client, shared):
    random = np.random.default_rng(1)
    starts = random.uniform((150, -200, 25), (300, 200, 90), (200, 3)).astype("f4")
    targets = random.uniform((300, -300, 0), (368, 300, 0), (200, 3)).astype("f4")
    settings = PLAYER | {"obstacles": [(7, ((0, 0, 0), (30, 30, 56)))]}
    packed = client.aim_array(np.column_stack([starts, targets, [550] * 200]), **settings, **shared)
    own = {name: value for name, value in shared.items() if name != "slide"}
    listed = client.aim_many(
        [
            Aim(start, None if "target_id" in own else target, 550, **own)
            for start, target in zip(starts, targets, strict=True)
        ],
        slide=shared.get("slide"),
        **settings,
    )
    assert sum(result.outcome == AimOutcome.SOLVED for result in listed) > 50
    for record, result in zip(packed, listed, strict=True):
        assert record["solution_count"] == len(result.solutions)
        if result.solutions:
            assert tuple(record["position"]) == result.solutions[0].position
            assert tuple(record["slowest"]["velocity"]) == result.solutions[-1].velocity
            assert tuple(record["slowest_position"]) == result.solutions[-1].position


def test_an_aims_own_field_beats_the_requests(client):
    aims = [Aim((0, 0, 25), (99, 0, 0), 320), Aim((0, 0, 25), (99, 0, 0), 320, vertical_speed=400)]
    results = client.aim_many(aims, vertical_speed=270, **PLAYER)
    assert [result.solutions[0].velocity.z for result in results] == [270, 400]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"slide": True, "max_bounces": 1}, "slide replaces max_bounces"),
        ({"step_height": 18}, "step_height needs slide"),
        ({"max_bounces": 1, "frame_time": -1}, "frame_time is -1"),
        ({"report_legs": True}, "report_legs needs listed arcs"),
    ],
)
def test_bad_settings_are_named(client, settings, message):
    with pytest.raises(hullcast.InvalidArgumentError, match=message):
        client.trace_array([np.hstack(INTO_LEDGE)], **PLAYER, **settings)


def run_example(name, server, *arguments):
    return subprocess.check_output(
        [sys.executable, ROOT / "client/examples" / name, f"--server={server.address}", *arguments],
        env={**os.environ, "PYTHONPATH": str(ROOT / "client/python")},
        text=True,
    )


def checked_links(server, folder, arguments, settings):
    """Runs the example, and flies each of its links again."""
    picture = folder / "links.svg"
    printed = run_example("jump_links.py", server, f"--picture={picture}", *arguments.split())
    links = [json.loads(line) for line in printed.splitlines()]
    with server.client() as client:
        arcs = [(link["start"], link["velocity"], 5) for link in links]
        for link, result in zip(
            links, client.trace_many(arcs, slide=True, **settings), strict=True
        ):
            assert result.end.state == EndState.LANDED
            assert result.end.position == approx(link["landing"], abs=0.01)
    drawn = [part.get("class") for part in ElementTree.parse(picture).getroot()]
    assert list(filter(None, drawn)) == [link["kind"] for link in links]
    return links


def test_the_example_links_the_arenas_floors(server, tmp_path):
    links = checked_links(server, tmp_path, "arena", PLAYER)
    climbs = {(link["kind"], round(link["from"][2]), round(link["to"][2])) for link in links}
    # The pad throws to the tower. The tower and the ledge are left by dropping.
    assert climbs >= {("pad", 24, 408), ("drop", 408, 24), ("drop", 152, 24)}
    # A jump reaches the side of the ramp, and no higher than its apex and a step.
    rises = [link["landing"][2] - link["start"][2] for link in links if link["kind"] == "jump"]
    assert 18 < max(rises) < 45.6 + 18.2
    assert not any(max(link["landing"][:2]) < -512 for link in links), "that is lava"


def test_the_example_links_a_y_up_mesh_with_a_capsule(tmp_path):
    settings = {
        "capsule": ((0, 0.5, 0), (0, 1.5, 0), 0.5),
        "acceleration": (0, -9.81, 0),
        "step_height": 0.5,
    }
    with Server(data_path("meshes/dungeon.obj"), "--up=y") as server:
        arguments = "dungeon --capsule 0.5 2 --gravity 9.81 --step_height 0.5"
        links = checked_links(server, tmp_path, arguments, settings)
    assert {link["kind"] for link in links} == {"jump", "drop"}


@pytest.mark.parametrize(("rise", "jumped"), [(0.3, set()), (0.7, set(range(10)))])
def test_the_examples_capsule_walks_the_steps_that_it_can(tmp_path, rise, jumped):
    # Ten risers, each at another offset from the example's grid.
    tread = 4.07
    corners = [(tread * (i + end), rise * i) for i in range(11) for end in (0, 1)]
    (tmp_path / "stairs.obj").write_text(
        "".join(f"v {x} {y} 0\nv {x} {y} 3\n" for x, y in corners)
        + "".join(f"f {i} {i + 1} {i + 3} {i + 2}\n" for i in range(1, 2 * len(corners) - 1, 2))
    )
    settings = {
        "capsule": ((0, 0.4, 0), (0, 1.4, 0), 0.4),
        "acceleration": (0, -9.81, 0),
        "step_height": 0.5,
    }
    with Server(tmp_path / "stairs.obj", "--up=y") as server:
        arguments = "stairs --capsule 0.4 1.8 --gravity 9.81 --step_height 0.5"
        links = checked_links(server, tmp_path, arguments, settings)
    ups = [link for link in links if link["to"][1] > link["from"][1]]
    assert {round(link["from"][1] / rise) for link in ups} >= jumped
    assert bool(links) == bool(jumped)


def test_the_examples_grenades_end_by_the_target_though_a_degree_off(server, client):
    start, target = (0, 200, 50), (700, 0, 128)
    places = ["--start", *map(str, start), "--target", *map(str, target)]
    printed = run_example("grenade_lineups.py", server, "arena", *places)
    lineups = re.findall(r"yaw (\S+), (\S+) degrees up", printed)
    assert lineups
    for angles in np.array(lineups, float):
        yaw, pitch = np.radians(angles + np.array([1, -1]))
        direction = np.array([np.cos(yaw), np.sin(yaw), np.tan(pitch)]) * np.cos(pitch)
        grenade = {"blocked_by": "shot", "max_bounces": 64, "frame_time": 0.05}
        end = client.trace(start, 700 * direction, 2.5, map="arena", **grenade).end
        assert np.linalg.norm(np.subtract(end.position, target)) <= 100.01
