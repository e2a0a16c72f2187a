"""hullcast.Engine against a server's client, and what only an engine has to get right."""

import collections
import copy
import decimal
import gc
import os
import runpy
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import hullcast
from hullcast import _wire
from hullcast._rpc import _method
from tests.python.test_client import ARENA, REST, drops
from tests.support.engine import Engine
from tests.support.files import ROOT
from tests.support.server import PATIENCE, Server, wait_for
from tests.support.traffic import channel_to, on_the_wire
from tests.support.workloads import unary_requests, workloads

FEATURES = workloads(8200, seed=3)
FLOOR = "v -9 -9 0\nv 9 -9 0\nv 0 9 0\nf 1 2 3\n"


def exactly(value):
    """Tells apart what == does not: 0 and -0.0, a tuple and a Vec3, an int and an enum."""
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.flags.writeable, value.tobytes()
    if isinstance(value, hullcast.Sightings):
        return exactly(value.visible), exactly(value.exposure)
    return repr(value)


def outcome(asked, method, *arguments, **settings):
    try:
        return exactly(getattr(asked, method)(*arguments, **settings))
    except hullcast.HullcastError as error:
        return error.code, type(error), str(error)


def run_python(program):
    """Returns what it prints. It must end cleanly, with nothing on stderr."""
    done = subprocess.run(
        [sys.executable, "-W", "ignore::DeprecationWarning", "-c", program],
        env=os.environ | {"PYTHONPATH": f"{ROOT}:{ROOT / 'client/python'}"},
        capture_output=True,
        text=True,
        timeout=PATIENCE,
        check=False,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_every_rpc_gives_the_servers_bytes(server, engine):
    requests = unary_requests()
    for workload in FEATURES.values():
        requests += workload.first(40).requests(40) + workload.first(40).requests(40, False)
    with channel_to(server.address) as channel:
        for request in requests:
            path, question = on_the_wire(request)
            rpc = path.rpartition("/")[2]
            assert _wire.compiled_codec().write(type(request), request) == question
            assert _method(rpc).request.write_in_python(request) == question
            call = engine._service.start(rpc, question, None)
            assert call.wait() == channel.unary_unary(path)(question)
    assert len(set(map(type, requests))) == len(_wire.SERVICE.methods)


def calls():
    """Yields the name of a method, its arguments and its settings."""
    for workload in FEATURES.values():
        name, settings = workload.kind.command, workload.settings
        # Enough for two pieces, where that is quick.
        is_long = settings in (FEATURES["arcs"].settings, FEATURES["curves"].settings)
        objects = workload.first(1030 if is_long else 30).objects()
        yield name, objects[:1] if name in ("check", "sweep") else objects[0], settings
        yield f"{name}_many", [objects], settings
        for rows in (
            workload.rows[:1],
            workload.rows[: 8200 if is_long else 1500],
        ) * workload.packable:
            yield f"{name}_array", [rows], settings
    village = FEATURES["exposure"].settings
    views = FEATURES["3D curves"].rows[:, [0, 1, 1]].reshape(-1, 9) + np.repeat([0, 0, 30], 3)
    robot = {"map": "warehouse", "footprint": [(1, 0), (-1, 1), (-1, -1)], "report": "first"}
    cubics = FEATURES["curves"].rows[:50]
    yield "view_array", [views], {"map": "arena"}
    yield "check_array", [cubics], robot | {"headings": cubics[:, :2, 0], "discs": cubics[:, 3]}
    yield "survey", [range(16), range(9)], village
    yield "explain_scan", [0, 1], village
    yield "explain_check", [cubics[:1]], {"map": "warehouse"}
    yield "call", FEATURES["arcs"].first(5).requests(5), {}
    yield "call_many", [unary_requests()], {}
    yield "maps", [], {}
    yield "nodes", ["arena"], {}
    yield "preset_box", ["dretch"], {}
    yield "segments", ["warehouse"], {}
    yield "battle", ["village"], {}
    yield "shapes", ["village"], {}


def test_every_method_gives_the_pure_clients_answers_and_errors(client_alone, client, engine):
    asked = set()
    for method, arguments, settings in calls():
        asked.add(method)
        expected = exactly(getattr(client_alone, method)(*arguments, **settings))
        for compiled in client, engine:
            assert outcome(compiled, method, *arguments, **settings) == expected, method
        if settings:
            lost = settings | {"map": "nowhere"}
            expected = outcome(client_alone, method, *arguments, **lost)
            assert expected[1] is hullcast.NotFoundError
            for compiled in client, engine:
                assert outcome(compiled, method, *arguments, **lost) == expected
    assert asked == {name for name in dir(hullcast.Client) if name[0] != "_"} - {"close"}


def test_the_first_of_several_errors_is_the_clients(client, engine):
    arcs = [((0, 0, 9), REST, 1)] * 3000
    arcs[1500], arcs[2500] = ((0, 0, 9), REST, -1), "no arc"
    expected = outcome(client, "trace_many", arcs, **ARENA)
    assert "counting from query 1024" in expected[2]
    assert outcome(engine, "trace_many", arcs, **ARENA) == expected


ODD_VALUES = [
    *(None, True, 0, 1, -1, 127, 128, 2**31, 2**32, 2**63, 2**64, -(2**31) - 1, 10**400),
    *(-0.0, 0.1, 1e39, 1e-50, float("inf"), float("nan"), decimal.Decimal(2), 1j),
    *(np.float16(0.1), np.float32(0.1), np.int8(-1), np.uint64(2**63), np.True_),
    *(np.timedelta64(1), np.array(1.0), np.ma.masked, hullcast.BlockedBy.SHOT),
    *("", "shot", "Shot", "é" * 100, "\ud800", b"", b"x" * 20_000, bytearray(1)),
    *((), [1], (1, 2), [1.5, 2, 3], (1, 2, None), (1, 2, True), range(3), {}, {"x": 1}, {1: 1}),
    *(np.ones(2), np.ones(3, "i2"), np.ones(3, bool), np.ones((2, 3)), np.ones((1, 4, 2))),
    *(hullcast.Vec3(1, 2, 3), hullcast.Tile(1, 2, 3), {"z": 1, "y": 2, "x": 3}, [(1, 2)] * 99),
    collections.namedtuple("Reversed", "z y x")(1, 2, 3),
    np.array([(1, 2), (3, 4)], [("y", "f8"), ("x", "f8")]),
]


def test_the_writers_agree_with_each_other_and_with_protobuf():
    """Tries each odd value as each message that a request can hold, and in each field."""
    waiting, seen = [method.input_type for method in _wire.SERVICE.methods], set()
    compiled, agreed = _wire.compiled_codec(), 0
    while waiting:
        seen.add(message := waiting.pop())
        waiting += {field.message_type for field in message.fields} - {None, *seen}
        codec = _wire.codec_of(message)
        is_tuple = issubclass(codec.plain, tuple)
        others = dict.fromkeys(codec.fields, 1) if is_tuple else {}
        in_fields = [others | {name: odd} for name in codec.fields for odd in ODD_VALUES]
        for value in ODD_VALUES + in_fields:
            if (written := compiled.write(codec.plain, value)) is not None:
                assert written == codec.write_in_python(value), (message.name, value)
                read = compiled.read(codec.plain, written)
                assert exactly(read) == exactly(codec.read_in_python(written))
                agreed += 1
    assert agreed > 1000


def test_the_readers_agree_on_responses_that_our_server_would_not_send(server):
    """A later server, a proxy or a fault may add, repeat, cut or change anything."""
    compiled, random = _wire.compiled_codec(), np.random.default_rng(1)
    requests = [workload.first(2).requests(2, False)[0] for workload in FEATURES.values()]
    # Field 99 as a varint, 8 bytes, a string, a group and 4 bytes.
    unknown = b"\x98\6\1\x99\6abcdefgh\x9a\6\1a\x9b\6\x08\1\x9c\6\x9d\6abcd"
    outcomes = collections.Counter()
    with channel_to(server.address) as channel:
        for path, question in map(on_the_wire, requests):
            codec = _method(path.rpartition("/")[2]).response
            sent = channel.unary_unary(path)(question)
            assert compiled.read(codec.plain, unknown + sent) == codec.read_in_python(sent)
            assert codec.read(sent + sent) == codec.read_in_python(sent + sent)
            for at, byte in random.integers((len(sent), 256), size=(100, 2)).tolist():
                for changed in sent[:at], sent[:at] + bytes([byte]) + sent[at + 1 :]:
                    read = compiled.read(codec.plain, changed)
                    outcomes[read is None] += 1
                    # Only the compiled reader takes text that is not UTF-8.
                    if read is not None and "\ufffd" not in exactly(read):
                        assert exactly(read) == exactly(codec.read_in_python(changed)), changed
    assert min(outcomes[True], outcomes[False]) > 1000


def test_the_collector_has_no_results_to_walk(engine):
    result = engine.trace((0, 0, 100), REST, 2, max_bounces=1, **ARENA)
    assert result.strikes
    assert not any(map(gc.is_tracked, (result, result.position, result.strikes)))


def test_a_written_request_is_the_one_that_protobuf_builds():
    codec = _wire.codec_of(_wire.SERVICE.methods_by_name["TargetScan"].input_type)
    fields = {
        "id": 2**64 - 1,
        "map": "é" * 100,
        "packed": bytes(20_000),
        "survey": {"observers": [0, 128, 2**32 - 1], "targets": [], "range": 1e39, "cone": 0},
        "units": [{"tile": {"x": -1, "y": 0, "z": 2**31 - 1}, "yaw": -0.1, "ghost": True}, {}],
        "method": 99,
    }
    assert codec.wire.FromString(codec.write_in_python(fields)) == codec.wire(**fields)


def test_a_generator_is_read_once_though_the_compiled_writer_meets_it_first(engine):
    lid = (1, ((-9, -9, 40), (9, 9, 50)))
    result = engine.trace((0, 0, 100), REST, 2, obstacles=iter([lid]), **ARENA)
    assert result.struck.kind is hullcast.SolidKind.OBSTACLE


def test_an_array_of_records_is_read_by_name(engine):
    through_a_rack = np.array([(9, 17), (13, 17)], [("y", "f8"), ("x", "f8")])
    expected = engine.check([[(17, 9), (17, 13)]], map="warehouse")
    assert expected.verdict is hullcast.Verdict.COLLISION
    for curves in [through_a_rack], through_a_rack[None], [np.ma.array(through_a_rack)]:
        assert engine.check(curves, map="warehouse") == expected
    start = np.array((90, 2, 1), [("z", "f8"), ("y", "f8"), ("x", "f8")])
    assert engine.trace(start, REST, 2, **ARENA) == engine.trace((1, 2, 90), REST, 2, **ARENA)
    with pytest.raises(hullcast.InvalidArgumentError, match="masked"):
        engine.check([np.ma.array(through_a_rack, mask=[(0, 1), (0, 0)])], map="warehouse")


def test_an_example_runs_with_no_server(tmp_path, monkeypatch, capsys):
    # Player 1 walks out from under a y-up floor, which hides it from player 0 until then.
    (tmp_path / "floor.obj").write_text("v -9 0 -9\nv 9 0 -9\nv 9 0 9\nv -9 0 9\nf 1 2 3 4\n")
    np.save(tmp_path / "match.npy", [[(0, 9, 0), (x, -3, 0)] for x in range(20)])
    words = "first_sight.py match.npy --open floor.obj --eye 0 1 0 --box -.5 0 -.5 .5 2 .5"
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", words.split())
    runpy.run_path(ROOT / "client/examples/first_sight.py", run_name="__main__")
    # The shadow of the floor's edge is at x = 9.9 at the height of its head.
    assert "tick 10: player 0 sees player 1" in capsys.readouterr().out


def test_paths_and_up_mean_what_they_do_to_a_server(tmp_path):
    (path := tmp_path / os.fsdecode(b"caf\xe9") / "floor.obj").parent.mkdir()
    path.write_text(FLOOR)
    drop = {"start": (0, 0, 100), "velocity": REST, "duration": 2, "acceleration": (0, 0, -800)}
    with Server("--up=y", path) as server, server.client() as client:
        for given in path, str(path), path.parent:
            with Engine(given, up="Y") as engine:
                assert engine.maps() == client.maps()
                assert engine.trace(**drop) == client.trace(**drop)
    assert Engine(path).maps()[0].up is hullcast.UpAxis.UNSPECIFIED


def test_a_bad_path_is_named_and_a_bad_map_in_a_folder_is_a_warning(tmp_path):
    (tmp_path / "floor.obj").write_text(FLOOR)
    (tmp_path / "torn.bsp").write_text("IBSP")
    for name in "missing.glb", "torn.bsp":
        with pytest.raises(hullcast.HullcastError, match=name):
            Engine(tmp_path / name)
    for path in "", f"{tmp_path}/floor.obj\0":
        with pytest.raises(hullcast.InvalidArgumentError, match="is no path"):
            Engine(path)
    with pytest.raises(TypeError, match="not list"):
        Engine([tmp_path])
    for up in "x", "", 2:
        with pytest.raises(hullcast.InvalidArgumentError, match="up must be y or z"):
            Engine(up=up)
    with pytest.warns(RuntimeWarning, match="torn.bsp"):
        engine = Engine(tmp_path)
    assert [each.name for each in engine.maps()] == ["floor"]
    with pytest.raises(hullcast.FailedPreconditionError, match="torn"):
        engine.trace(REST, REST, 1, map="torn")
    (tmp_path / "floor.obj").unlink()
    with pytest.raises(hullcast.InvalidArgumentError, match=r"no map could be loaded; .*torn.bsp"):
        Engine(tmp_path)


def threads():
    return set(os.listdir("/proc/self/task"))  # noqa: PTH208


def test_closing_ends_the_threads_and_keeps_the_results():
    before = threads()
    arcs, times = drops(5000)
    with Engine() as engine:
        results = engine.trace_array(arcs, **ARENA)
        workers = threads() - before
        with pytest.raises(TypeError, match="make one in each process"):
            copy.copy(engine)
    assert workers
    wait_for(lambda: not workers <= threads())
    engine.close()
    with pytest.raises(ValueError, match="closed"):
        engine.maps()
    np.testing.assert_allclose(results["time"], times, atol=1e-5)


def test_threads_share_an_engine(engine):
    arcs, times = drops(30_000)
    parts = [slice(first, first + size) for first in range(20) for size in (1, 900, 20_000)]
    with ThreadPoolExecutor(8) as threads:
        answers = threads.map(lambda part: engine.trace_array(arcs[part], **ARENA), parts)
        for part, results in zip(parts, answers, strict=True):
            np.testing.assert_allclose(results["time"], times[part], atol=1e-5)


def slow_call(engine, count, **settings):
    """Each query is among so many discs that `count` of 5,000 takes many seconds."""
    discs = np.random.default_rng(1).uniform(-9, 9, (300, 3)) * (1, 1, 0)
    angles = np.linspace(0, 2 * np.pi, 64, endpoint=False)
    footprint = np.column_stack([np.cos(angles), np.sin(angles)]).tolist()
    cubics = np.tile([(-9.0, -9), (90, 0), (-90, 0), (9, 9)], (count, 1, 1))
    return engine.check_array(
        cubics, obstacles_only=True, discs=discs, footprint=footprint, distance=True, **settings
    )


def is_idle():
    began = time.process_time()
    time.sleep(0.05)
    return time.process_time() - began < 0.005


@pytest.mark.parametrize("count", [5000, 50_000], ids=["one piece", "several"])
def test_another_thread_runs_during_a_call_and_ctrl_c_ends_it(engine, count):
    """The thread can send the signal in time only if the call has released the GIL."""
    began = time.process_time()

    def press_ctrl_c():
        wait_for(lambda: time.process_time() > began + 0.1)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with ThreadPoolExecutor(1) as other, pytest.raises(KeyboardInterrupt) as caught:  # noqa: PT012
            other.submit(press_ctrl_c)
            slow_call(engine, count)
    finally:
        signal.signal(signal.SIGINT, previous)
    # The traceback is still held here, and must keep no work alive.
    assert caught.traceback
    assert any(is_idle() for _ in range(5))
    assert time.process_time() - began < 1
    assert len(engine.maps()) == 3


def test_a_timeout_ends_a_call(engine):
    with pytest.raises(hullcast.DeadlineExceededError, match="timeout_us"):
        slow_call(engine, 50_000, timeout_us=20_000)


def test_an_engine_works_without_grpc_after_a_fork_and_to_the_end():
    program = """
import os, sys, threading
import hullcast
from tests.support.engine import Engine
from tests.support.workloads import workloads

def ask(engine, height):
    # So many paths in one band start the thread that builds its outline.
    paths = workloads(20_000, seed=1)["outlines"]
    return engine.check_array(paths.rows, **paths.settings | {"heights": (18, height)}).tobytes()

engine = Engine()
expected = ask(engine, 56)
if (child := os.fork()) == 0:
    with engine:
        same = [ask(engine, height) for height in (57, 58, 59, 56)][-1] == expected
    sys.exit(0 if same else 1)
print(os.waitpid(child, 0)[1], ask(engine, 56) == expected)
try:
    engine.battle("nowhere")
except hullcast.NotFoundError:
    print("grpc" in sys.modules or "hullcast._transport" in sys.modules)

def keep_asking():
    while True:
        ask(engine, 56)
        asking.set()

asking = threading.Event()
threading.Thread(target=keep_asking, daemon=True).start()
asking.wait()
"""
    assert run_python(program) == "0 True\nFalse\n"


def test_the_client_alone_works_and_says_how_to_get_the_engine(server):
    program = f"""
import hullcast
with hullcast.Client("{server.address}") as client:
    assert len(client.maps()) == 3
try:
    hullcast.Engine()
except ImportError as error:
    print(error)
"""
    assert "./dev wheel" in run_python(program)
