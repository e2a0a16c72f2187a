"""hullcast-server as its operator sees it: start-up, signals and metrics."""

import json
import os
import subprocess

import pytest

from tests.support.files import BIN
from tests.support.server import PATIENCE, Server, on_loopback, wait_for
from tests.support.traffic import channel_to

NEAR_WALL = "LINESTRING(1 -1, 1 1)"
FAR_WALL = "LINESTRING(9 -1, 9 1)"
STEP = {"trajectories": [{"curves": [{"control_points": [{"x": 0}, {"x": 2}]}]}]}


def refusal(*arguments):
    """What the server says when it will not start."""
    command = [BIN / "hullcast-server", *on_loopback(arguments)]
    run = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, check=False)
    assert (run.returncode, run.stdout) == (1, "")
    return run.stderr


def names(server):
    return [each["name"] for each in json.loads(server.cli("maps", "--json").stdout)["maps"]]


def verdict(server, name):
    response = json.loads(server.cli("check", f"--map={name}", stdin=json.dumps(STEP)).stdout)
    return response["results"][0]["verdict"].removeprefix("VERDICT_")


@pytest.mark.parametrize(("flag", "text"), [("--help", "--listen"), ("--version", "server 0.")])
def test_help_and_version(flag, text):
    assert text in subprocess.check_output([BIN / "hullcast-server", flag], text=True)


@pytest.mark.parametrize(
    ("service", "method"),
    [(b"hullcast.v1.CollisionService", b"BezierCheck"), (b"grpc.health.v1.Health", b"Watch")],
)
def test_reflection_lists_and_describes_each_service(server, service, method):
    def ask(field, text):
        path = "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo"
        return channel.unary_unary(path)(bytes([field << 3 | 2, len(text)]) + text, PATIENCE)

    list_services, file_containing_symbol = 7, 4
    with channel_to(server.address) as channel:
        assert service in ask(list_services, b"")
        assert method in ask(file_containing_symbol, service)


def test_with_no_path_it_serves_one_map_of_each_kind(server):
    assert names(server) == ["arena", "village", "warehouse"]
    assert "loaded arena (built in)" in server.log()


def test_a_folder_passes_over_what_is_no_map(tmp_path):
    (tmp_path / "Room.WKT").write_text(NEAR_WALL)
    (tmp_path / "notes.txt").write_text("no map")
    (tmp_path / "._Room.wkt").write_bytes(b"\0\5\26\7")
    (tmp_path / "deeper").mkdir()
    with Server(tmp_path) as server:
        assert names(server) == ["Room"]
        assert verdict(server, "rOOM") == verdict(server, "") == "COLLISION"
    assert "notes.txt: not a map" in refusal(tmp_path / "notes.txt")
    assert "deeper: holds no map" in refusal(tmp_path / "deeper")
    assert "gone.wkt: cannot read it: No such file" in refusal(tmp_path / "gone.wkt")


def test_a_files_name_stays_text(tmp_path):
    (tmp_path / os.fsdecode(b"a\nerror forged \xff.wkt")).write_text(NEAR_WALL)
    with Server(tmp_path) as server:
        assert names(server) == [r"a\x0aerror forged \xff"]
        assert verdict(server, names(server)[0]) == "COLLISION"
        assert "\nerror forged" not in server.log()


def test_ports_in_use_and_bad_flags_are_errors(server):
    assert "the port is in use" in refusal(f"--listen={server.address}")
    assert "cannot serve metrics" in refusal(f"--metrics_listen={server.metrics_address}")
    assert "is not HOST:PORT" in refusal("--listen=50051")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--workers=1", "-workers", "2"], "--workers is given twice"),
        (["--allow_anonymous", "--noallow_anonymous"], "--allow_anonymous is given twice"),
        (["--token_file="], "--token_file needs a value"),
        (["--tls_cert", "", "--tls_key", ""], "--tls_cert needs a value"),
    ],
)
def test_no_flag_is_silently_dropped(flags, cause):
    assert cause in refusal(*flags)


def test_a_flag_replaces_a_default_from_the_environment(monkeypatch):
    """The container image gives its addresses in this way."""
    monkeypatch.setenv("FLAGS_workers", "3")
    for flags, workers in (([], 3), (["--workers=2"], 2)):
        with Server("--fromenv=workers", *flags) as server:
            assert f"workers: {workers}" in server.log()
    assert "--workers" in refusal("--workers=-1")
    assert "not one of this CPU's" in refusal("--instruction_set=MMX")


def test_sighup_takes_good_files_and_keeps_the_old_map_of_a_bad_one(tmp_path):
    for name in ("changed", "broken", "removed"):
        (tmp_path / f"{name}.wkt").write_text(NEAR_WALL)
    (tmp_path / "emptied.map").write_text("type octile\nheight 1\nwidth 1\nmap\n.\n")
    with Server(tmp_path) as server:
        (tmp_path / "changed.wkt").write_text(FAR_WALL)
        (tmp_path / "broken.wkt").write_text("LINESTRING(9 -1,")
        (tmp_path / "emptied.map").write_text("")
        (tmp_path / "removed.wkt").unlink()
        (tmp_path / "added.wkt").write_text(FAR_WALL)
        server.reload()
        assert names(server) == ["added", "broken", "changed", "emptied"]
        assert (verdict(server, "changed"), verdict(server, "broken")) == ("CLEAR", "COLLISION")
        assert "keeping the old broken" in server.log()

        (tmp_path / "torn.pk3").write_bytes(b"PK")
        server.reload()
        assert names(server) == ["added", "broken", "changed", "emptied"]


def pipe_through(tmp_path, servers, count):
    """Starts `hullcast check` on many numbered requests, and returns its process."""
    lines = "".join(json.dumps({"id": n, **STEP}) + "\n" for n in range(count))
    (tmp_path / "requests").write_text(lines)
    with (tmp_path / "requests").open() as requests:
        addresses = ",".join(server.address for server in servers)
        command = [BIN / "hullcast", f"--server={addresses}", "check"]
        return subprocess.Popen(command, stdin=requests, stdout=subprocess.PIPE, text=True)


def test_reloads_under_load_drop_no_request(tmp_path):
    room = tmp_path / "room.wkt"
    room.write_text(NEAR_WALL)
    with Server(room) as server, pipe_through(tmp_path, [server], 4000) as bot:
        verdicts = {}
        for n, response in enumerate(map(json.loads, bot.stdout)):
            assert response["id"] == str(n)
            seen = response["results"][0]["verdict"]
            assert verdicts.setdefault(response["map_hash"], seen) == seen
            if n % 500 == 0:
                room.write_text(NEAR_WALL if n % 1000 else FAR_WALL)
                server.reload()
    assert (bot.returncode, n) == (0, 3999)
    assert sorted(verdicts.values()) == ["VERDICT_CLEAR", "VERDICT_COLLISION"]


@pytest.mark.parametrize("end", [Server.kill, lambda server: server.process.terminate()])
def test_losing_a_replica_under_load_loses_and_repeats_no_answer(tmp_path, end):
    (tmp_path / "room.wkt").write_text(NEAR_WALL)
    flags = (tmp_path / "room.wkt", "--metrics_listen=127.0.0.1:0")

    def answered(server):
        return server.metrics()['hullcast_queries_total{rpc="BezierCheck"}']

    with Server(*flags) as a, Server(*flags) as b, pipe_through(tmp_path, [a, b], 4000) as bot:
        responses = [json.loads(bot.stdout.readline()) for _ in range(1000)]
        spare, busy = sorted([a, b], key=answered)
        end(busy)
        responses += map(json.loads, bot.stdout)
        assert answered(spare) > 0
    assert bot.returncode == 0
    assert [response["id"] for response in responses] == [str(n) for n in range(4000)]
    assert {response["results"][0]["verdict"] for response in responses} == {"VERDICT_COLLISION"}


def test_metrics_count_queries_errors_and_time():
    with Server("--metrics_listen=127.0.0.1:0") as server:
        three = {"map": "warehouse", "trajectories": STEP["trajectories"] * 3}
        lines = [three, three, {**three, "map": "nowhere"}]
        server.cli("check", stdin="\n".join(map(json.dumps, lines)))
        wait_for(lambda: server.metrics()['hullcast_streams{rpc="BezierCheck"}'] == 0)
        metrics = server.metrics()
    assert metrics['hullcast_queries_total{rpc="BezierCheck"}'] == 6
    assert metrics['hullcast_queries_total{rpc="TargetScan"}'] == 0
    assert metrics['hullcast_errors_total{code="NOT_FOUND",rpc="BezierCheck"}'] == 1
    assert metrics['hullcast_request_seconds_count{rpc="BezierCheck"}'] == 3
    assert metrics['hullcast_request_seconds_sum{rpc="BezierCheck"}'] > 0
    assert metrics['hullcast_queue_depth{rpc="BezierCheck"}'] == 0
    assert metrics["hullcast_maps"] == 3
