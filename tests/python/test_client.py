"""What the Python client does for every RPC, shown mostly on ParabolicTrace."""

import asyncio
import collections
import contextlib
import dataclasses
import inspect
import pickle
import re
import subprocess
import sys
import types
from concurrent.futures import ThreadPoolExecutor

import grpc
import numpy as np
import pytest

import hullcast
from hullcast import _records, _wire
from tests.python.conftest import Awaited
from tests.support import manual
from tests.support.files import ROOT

ARENA = {"map": "arena", "skin": 0}
REST = (0, 0, 0)


def drops(count):
    """Falls onto the arena's floor, each from its own height, and how long they take."""
    arcs = np.zeros((count, 7), np.float32)
    arcs[:, 2], arcs[:, 6] = np.linspace(10, 700, count), 2
    return arcs, np.sqrt(2 * arcs[:, 2] / 800)


@pytest.fixture
def awaited(server):
    with contextlib.closing(Awaited(server.address)) as connected:
        yield connected


@pytest.fixture(params=["client", "client_alone", "awaited", "engine"])
def anyone(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["client_alone", "engine"])
def blocking(request):
    """One for each codec: the generated one, and the compiled one."""
    return request.getfixturevalue(request.param)


def test_one_query_gives_plain_values(anyone):
    result = anyone.trace((0, 0, 100), (10, 0, 0), 2, **ARENA)
    assert result.outcome is hullcast.Outcome.HIT
    assert result.time == pytest.approx(0.5, abs=1e-4)
    assert result.normal == hullcast.Vec3(x=0, y=0, z=1) == (0, 0, 1)
    assert (result.end, result.strikes) == (None, ())
    assert pickle.loads(pickle.dumps(result)) == result
    assert type(result) is hullcast.TraceResult
    assert result == dataclasses.replace(result)
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.time = 0


@pytest.mark.parametrize("name", ["Outcome", "AimOutcome", "ProbeOutcome", "Verdict", "Visibility"])
def test_an_answer_cannot_pass_for_true(name):
    for member in getattr(hullcast, name):
        with pytest.raises(TypeError, match=f"compare .* with a member of {name}"):
            bool(member)


def test_an_empty_message_is_present_and_an_unknown_enum_value_is_kept():
    codec = _wire.codec_of(_wire.SERVICE.methods_by_name["ParabolicTrace"].output_type)
    sent = codec.wire(results=[{"outcome": 99, "struck": {}}]).SerializeToString()
    for read in codec.read, codec.read_in_python:
        (result,) = read(sent).results
        assert (result.outcome, result.struck.id, result.end) == (99, 0, None)


def test_every_spelling_of_a_value_means_the_same(blocking):
    mins, maxs = (-15, -15, -24), (15, 15, 32)
    spellings = [
        ((mins, maxs), "shot"),
        (np.array([mins, maxs], np.float32), "SHOT"),
        ({"mins": list(mins), "maxs": dict(zip("xyz", maxs, strict=True))}, 2),
        (types.MappingProxyType({"maxs": maxs, "mins": mins}), np.uint32(2)),
        (collections.namedtuple("Reversed", "maxs mins")(maxs, mins), "shot"),
        (np.array([(maxs, mins)], [("maxs", "f4", 3), ("mins", "i2", 3)])[0], "shot"),
        (hullcast.Box(hullcast.Vec3(*mins), hullcast.Vec3(*maxs)), hullcast.BlockedBy.SHOT),
    ]
    for box, blocked_by in spellings:
        result = blocking.trace((0, 0, 124), REST, 2, box=box, blocked_by=blocked_by, **ARENA)
        assert result.time == pytest.approx(0.5, abs=1e-4)


def test_zero_is_sent_and_none_is_left_out(blocking):
    def outcome(acceleration):
        return blocking.trace((0, 0, 100), REST, 2, acceleration=acceleration, **ARENA).outcome

    assert outcome(REST) is hullcast.Outcome.CLEAR
    assert outcome(None) is hullcast.Outcome.HIT


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"acceleration": (0, 0)}, r"acceleration: a Vec3 is \(x, y, z\)"),
        ({"acceleration": (0, 0, None)}, "acceleration: a Vec3 needs z"),
        ({"acceleration": {"x": 0, "y": 0}}, "acceleration: a Vec3 needs z"),
        ({"acceleration": "xyz"}, "acceleration: 'xyz' is no Vec3"),
        ({"acceleration": {1, 2, 3}}, "acceleration: .* is no Vec3"),
        ({"obstacles": [(1, (REST, (1, 1, "a")))]}, "obstacles: box: maxs: z: "),
        ({"obstacles": [(1, (REST, REST)), (-1, (REST, REST))]}, "obstacles: id: "),
        ({"acceleration": np.zeros(4)}, r"acceleration: a Vec3 is \(x, y, z\)"),
        ({"acceleration": bytearray(3)}, "acceleration: .* is no Vec3"),
        ({"acceleration": (0, 0, True)}, "acceleration: z: True is no float"),
        ({"acceleration": (0, 0, np.complex64(1j))}, "acceleration: z: .* is no float"),
        ({"acceleration": (0, 0, np.ma.masked)}, "acceleration: z: masked is no float"),
        ({"acceleration": np.ma.masked_equal([0, 0, 1], 1)}, "acceleration: a Vec3 needs z"),
        ({"acceleration": (0, 0, 1e39)}, "acceleration"),
        ({"acceleration": (0, 0, 10**400)}, "acceleration: z: "),
        ({"restitution": np.True_}, "restitution: .* is no float"),
        ({"restitution": "1"}, "restitution: '1' is no float"),
        ({"obstacles": ""}, "obstacles: '' is no list"),
        ({"obstacles": {(1, (REST, REST)): 0}}, "obstacles: .* is no list"),
        ({"world_only": 2}, "world_only: 2 is no bool"),
        ({"world_only": "no"}, "world_only: 'no' is no bool"),
        ({"ignore_id": True}, "ignore_id: True is no int"),
        ({"ignore_id": 1.5}, "ignore_id: 1.5 is no int"),
        ({"ignore_id": -1}, "ignore_id: "),
        ({"blocked_by": "wall"}, "blocked_by: 'wall' is not one of player, shot, sight"),
        ({"blocked_by": hullcast.Outcome.HIT}, "blocked_by: .* is not one of"),
        ({"gravity": 800}, "has no field 'gravity'"),
    ],
)
def test_a_bad_value_is_named(blocking, settings, message):
    with pytest.raises(hullcast.InvalidArgumentError, match=message):
        blocking.trace((0, 0, 100), REST, 2, **ARENA, **settings)


def test_an_empty_option_does_not_turn_tls_off(server):
    with pytest.raises(hullcast.InvalidArgumentError, match="tls_ca is empty"):
        server.client(tls_ca="")


def test_a_range_needs_both_its_ends(blocking):
    for heights in ((-5,), {"low": -5}, hullcast.HeightRange(low=-5)):
        with pytest.raises(hullcast.InvalidArgumentError, match="a HeightRange needs high"):
            blocking.check([[(0, 0), (9, 9)]], map="arena", heights=heights)


def test_the_servers_errors_are_exceptions_and_the_client_goes_on(anyone):
    with pytest.raises(hullcast.NotFoundError, match="nowhere") as caught:
        anyone.trace(REST, REST, 1, map="nowhere")
    assert pickle.loads(pickle.dumps(caught.value)).code is grpc.StatusCode.NOT_FOUND
    with pytest.raises(hullcast.NotFoundError, match="nowhere"):
        anyone.battle("nowhere")
    with pytest.raises(hullcast.HullcastError, match="warehouse"):
        anyone.trace(REST, REST, 1, map="warehouse")
    with pytest.raises(hullcast.InvalidArgumentError, match="duration"):
        anyone.trace(REST, REST, -1, **ARENA)
    with pytest.raises(hullcast.DeadlineExceededError):
        anyone.trace_array(drops(50_000)[0], timeout_us=1, **ARENA)
    with pytest.raises(hullcast.ResourceExhaustedError, match="the limit is 16777216"):
        anyone.call(hullcast.ParabolicTraceRequest(packed=bytes(hullcast.Limit.REQUEST_BYTES)))
    assert len(anyone.maps()) == 3


def test_an_array_of_more_than_one_request_can_hold_comes_back_in_order(anyone):
    arcs, times = drops(hullcast.Limit.QUERIES + 1)
    results = anyone.trace_array(arcs, **ARENA)
    assert (results["outcome"] == hullcast.Outcome.HIT).all()
    np.testing.assert_allclose(results["time"], times, atol=1e-5)


def test_a_long_list_comes_back_in_order(anyone):
    arcs, times = drops(2500)
    results = anyone.trace_many(((arc[:3], arc[3:6], arc[6]) for arc in arcs), **ARENA)
    np.testing.assert_allclose([result.time for result in results], times, atol=1e-5)


def test_no_queries_give_no_results_but_the_settings_are_checked(anyone):
    assert anyone.trace_many([], **ARENA) == []
    assert anyone.trace_array([], **ARENA)["time"].shape == (0,)
    assert anyone.call_many([]) == []
    with pytest.raises(hullcast.NotFoundError):
        anyone.trace_array(np.empty((0, 7)), map="nowhere")


def test_an_error_in_bulk_locates_the_first_bad_query(anyone):
    arcs, _ = drops(100_000)
    arcs[[54_321, 99_999], 6] = np.nan
    with pytest.raises(hullcast.InvalidArgumentError) as caught:
        anyone.trace_array(arcs, **ARENA)
    index, first = re.search(r"\[(\d+)\].*counting from query (\d+)", str(caught.value)).groups()
    assert int(index) + int(first) == 54_321


def test_every_layout_of_an_array_means_the_same(blocking):
    arcs, _ = drops(100)
    reordered = np.zeros(100, [("duration", ">f8"), ("velocity", "i2", 3), ("start", "f8", 3)])
    reordered["start"], reordered["duration"] = arcs[:, :3], arcs[:, 6]
    layouts = [
        arcs.tolist(),
        arcs.astype(">f8"),
        np.asfortranarray(arcs),
        np.repeat(arcs, 2, axis=0)[::2],
        arcs.view(hullcast.ARC_RECORD)[:, 0],
        reordered,
        np.ma.masked_invalid(arcs),
    ]
    expected = blocking.trace_array(arcs, **ARENA)
    for layout in layouts:
        np.testing.assert_array_equal(blocking.trace_array(layout, **ARENA), expected)


@pytest.mark.parametrize(
    ("method", "queries", "message"),
    [
        ("trace_array", np.zeros((7, 6)), r"shape \(n, 7\), not \(7, 6\)"),
        ("trace_array", [[0] * 7, [0] * 6], "rows of one length"),
        ("trace_array", np.zeros(7), r"shape \(n, 7\)"),
        ("trace_array", np.zeros((1, 7), complex), "must be numbers"),
        ("trace_array", np.zeros(1, [("start", "f4", 3)]), "start, velocity, duration"),
        ("trace_array", np.ones((1, 7), bool), "must be numbers"),
        ("trace_array", [[0] * 6 + [None]], "must be numbers"),
        ("trace_array", [[1e39] + [1] * 6], "start"),
        ("trace_array", np.ma.masked_equal([[0] * 6 + [1]], 1), "masked"),
        ("trace_array", np.ma.masked_all(1, hullcast.ARC_RECORD), "masked"),
        ("check_array", np.zeros((1, 2, 4)), r"\(n, 2, 2\), not \(1, 2, 4\)"),
        ("scan_array", [[1, -1]], "no uint32"),
        ("scan_array", [[1, 2**32 + 2]], "no uint32"),
        ("scan_array", [[1, 2.5]], "no uint32"),
    ],
)
def test_an_array_that_would_be_misread_is_refused(blocking, method, queries, message):
    with pytest.raises(hullcast.InvalidArgumentError, match=message):
        getattr(blocking, method)(queries, map="arena")


def test_appended_fields_are_skipped_and_missing_results_are_an_error():
    collector = _records.Collector(np.dtype([("a", "<u4"), ("b", "<u4")]), 3)
    sent = np.arange(6, dtype="<u4").tobytes()
    collector.add(1, 2, sent, record_size=12)
    collector.add(0, 1, sent[16:], record_size=8)
    assert collector.results().tolist() == [(4, 5), (0, 1), (3, 4)]
    for packed, record_size in ((sent[:8], 8), (sent[:8], 4), (b"", 0)):
        with pytest.raises(hullcast.HullcastError, match="2 queries got"):
            collector.add(0, 2, packed, record_size)


def test_whole_requests_of_several_rpcs(anyone):
    request = hullcast.ParabolicTraceRequest(id=2**64 - 1, arcs=[((0, 0, 9), REST, 1)], **ARENA)
    traced, listed = anyone.call_many([request, hullcast.ListMapsRequest()])
    assert (traced.id, len(traced.results)) == (2**64 - 1, 1)
    assert (listed.maps[0].name, listed.maps[0].hash) == ("arena", traced.map_hash)
    assert anyone.call(request) == traced
    with pytest.raises(hullcast.InvalidArgumentError, match="a dict is no request"):
        anyone.call(ARENA)


def test_shapes_are_those_that_a_trace_would_meet(blocking):
    with_body = blocking.shapes("arena", trace={"obstacles": [(7, (REST, (9, 9, 9)))]}).shapes
    assert [s.solid.id for s in with_body if s.material is hullcast.Material.BODY] == [7]


def test_help_shows_a_methods_own_parameters(blocking):
    parameters = inspect.signature(blocking.trace).parameters
    assert list(parameters) == ["start", "velocity", "duration", "settings"]


def test_threads_and_tasks_share_a_client_and_get_their_own_answers(server, client):
    arcs, times = drops(200)

    def ask(asked, arc):
        return asked.trace(arc[:3], REST, 2, **ARENA)

    async def gather():
        async with hullcast.AsyncClient(server.address) as shared:
            abandoned = asyncio.create_task(shared.trace_array(drops(100_000)[0], **ARENA))
            await asyncio.sleep(0)
            abandoned.cancel()
            return await asyncio.gather(*(ask(shared, arc) for arc in arcs))

    with ThreadPoolExecutor(8) as threads:
        results = list(threads.map(ask, [client] * len(arcs), arcs))
    assert results == asyncio.run(gather())
    np.testing.assert_allclose([result.time for result in results], times, atol=1e-5)


def test_every_rpc_has_a_method_and_every_method_is_in_the_manual():
    page = manual.text("python-client")
    for name in dir(hullcast.Client):
        assert name.startswith("_") or f"`{name}(" in page
    sources = "".join(
        path.read_text()
        for path in (ROOT / "client/python/hullcast").glob("*.py")
        if path.stem != "messages"
    )
    for rpc in _wire.SERVICE.methods:
        assert f'"{rpc.name}"' in sources or f"{rpc.name}Request(" in sources


TYPED_PROGRAM = """
import hullcast

async def ask(blocking: hullcast.Client, other: hullcast.AsyncClient) -> float:
    first = blocking.trace((0, 0, 1), (0, 0, 0), 1, box=((0, 0, 0), (1, 1, 1)), blocked_by="shot")
    second = await other.trace((0, 0, 1), (0, 0, 0), 1)
    name: str = blocking.call(hullcast.ListMapsRequest()).maps[0].name
    blocking.trace((0, 0, 1), (0, 0, 0), 1, gravity=1)  # type: ignore[call-arg]
    blocking.trace((0, 0, 1), (0, 0, 0), 1, skin="thin")  # type: ignore[arg-type]
    first.verdict  # type: ignore[attr-defined]
    return first.time + second.time + len(name)
"""


def test_a_type_checker_sees_settings_and_results():
    """In strict mode an `ignore` that hides no error is itself one."""
    command = [sys.executable, "-m", "mypy", "--config-file=", "--strict", "-c", TYPED_PROGRAM]
    done = subprocess.run(
        command, cwd=ROOT / "client/python", capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_manuals_examples_run(server, capsys):
    examples = manual.blocks("python-client", "python")
    for example in examples:
        exec(example.replace("127.0.0.1:50051", server.address), {})
    printed = capsys.readouterr().out.splitlines()
    assert len(printed) == len(examples)
    assert printed[0].startswith("lands after 0.68 s")
