"""One call, or one picture, holds the answers of one version of a map."""

import itertools

import numpy as np
import pytest

import hullcast
from hullcast._rpc import _method
from tests.support.relays import rewriting_relay
from tests.support.server import Server, run_cli
from tests.support.workloads import unary_requests, workloads


def floor_at(folder, height):
    folder.mkdir(exist_ok=True)
    corners = "".join(f"v {x} {y} {height}\n" for x, y in [(-9, -9), (9, -9), (0, 9)])
    (folder / "floor.obj").write_text(corners + "f 1 2 3\n")
    return folder


def change_hash(method, response):
    """The response as another version of its map would give it."""
    message = _method(method).response.wire.FromString(response)
    if method == "ListMaps":
        for info in message.maps:
            info.hash ^= 1
    else:
        message.map_hash ^= 1
    return message.SerializeToString()


def changing(is_changed):
    """A rewrite for the responses whose numbers, from 0, satisfy `is_changed`."""
    numbers = itertools.count()
    return lambda method, response: (
        change_hash(method, response) if is_changed(next(numbers)) else response
    )


def test_replicas_with_different_versions_give_an_error(connect, tmp_path):
    arcs = np.tile(np.float32([0, 0, 5, 0, 0, -10, 1]), (100_000, 1))
    with (
        Server("--up=z", floor_at(tmp_path / "a", 0)) as old,
        Server("--up=z", floor_at(tmp_path / "b", 1)) as new,
    ):
        client = connect(f"{old.address},{new.address}")

        def ask_until_both_are_connected():
            for _ in range(100):
                results = client.trace_array(arcs, acceleration=(0, 0, 0))
                assert len(np.unique(results["time"])) == 1

        with pytest.raises(hullcast.AbortedError, match="differs between replicas"):
            ask_until_both_are_connected()


@pytest.mark.parametrize("form", ["array", "many"])
@pytest.mark.parametrize("feature", ["arcs", "aiming", "curves", "scans"])
def test_every_bulk_method_notices_a_change(connect, server, feature, form):
    workload = workloads(8193 if form == "array" else 1025, seed=1)[feature]
    queries = workload.rows if form == "array" else workload.objects()
    with rewriting_relay(server, changing(lambda n: n % 2)) as address:
        method = getattr(connect(address), f"{workload.kind.command}_{form}")
        with pytest.raises(hullcast.AbortedError, match=f'"{workload.settings["map"]}" changed'):
            method(queries, **workload.settings)


def test_a_call_that_spans_a_reload_runs_again_on_the_new_version(connect, server):
    requests = workloads(6, seed=1)["arcs"].requests(1)
    old_hash = connect(server.address).call(requests[0]).map_hash
    with rewriting_relay(server, changing(lambda n: n >= 3)) as address:
        assert [r.map_hash for r in connect(address).call_many(requests)] == [old_hash ^ 1] * 6


def test_a_second_run_sends_what_a_generator_gave_the_first(connect, server):
    lid, drop = (1, ((-9, -9, 40), (9, 9, 50))), ((0, 0, 100), (0, 0, 0), 2)
    requests = [
        hullcast.ParabolicTraceRequest(map="arena", arcs=[drop], obstacles=iter([lid]))
        for _ in range(2)
    ]
    with rewriting_relay(server, changing(lambda n: n >= 1)) as address:
        for response in connect(address).call_many(requests):
            assert response.results[0].struck.kind is hullcast.SolidKind.OBSTACLE


def test_call_many_compares_each_map_with_itself(connect, server):
    assert connect(server.address).call_many(unary_requests())
    *_, explain_check, _ = unary_requests()
    with (
        rewriting_relay(server, changing(lambda n: n % 2)) as address,
        pytest.raises(hullcast.AbortedError, match='"warehouse" changed'),
    ):
        connect(address).call_many([hullcast.GetSegmentsRequest("WareHouse"), explain_check])


@pytest.mark.parametrize(
    "picture",
    [
        "--map=arena",
        "--map=warehouse",
        "--map=village",
        "trace --map=arena --start=0,0,24 --velocity=500,0,550 --duration=2",
        "aim --map=arena --start=0,0,50 --target=500,0,160 --speed=800",
        "check --map=warehouse --curve=12,2,20,14",
        "check --map=arena --heights=18,56 --curve=0,0,900,0",
        "scan --map=village --from=5,13,0 --to=5,8,0 --versus=fixed",
    ],
)
def test_a_picture_notices_a_change_in_any_one_response(server, picture):
    def draw(rewrite):
        with rewriting_relay(server, rewrite) as address:
            return run_cli(f"--server={address}", "draw", *picture.split())

    seen = []
    assert draw(changing(seen.append)).returncode == 0
    assert len(seen) > 1
    for number in seen:
        done = draw(changing(number.__eq__))
        assert (done.returncode, done.stdout) == (1, ""), number
        assert "changed while it was being drawn" in done.stderr
