"""What all the commands of `hullcast` share."""

import json
import os
import re
import shlex
import socket
import subprocess
import time

import pytest

from tests.support.files import BIN, ROOT
from tests.support.server import Server, run_cli

FALL = ["--map=arena", "--start=0,0,64", "--velocity=300,0,0", "--duration=2"]
FALL_JSON = {"arcs": [{"start": {"z": 64}, "velocity": {"x": 300}, "duration": 2}]}


def answer(server, *arguments):
    run = server.cli(*arguments, "--json")
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout)


def commands():
    return re.findall(r"^  ([a-z]+) ", run_cli("--help").stdout, re.MULTILINE)


def test_every_example_in_the_help_works(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert {"maps", "trace", "check", "scan", "load", "health"} <= set(commands())
    tried = 0
    for command in commands():
        text = run_cli(command, "--help").stdout.replace("\\\n", " ")
        for example in re.findall(r"^ +hullcast ([^<|\n]*?)(?: >.*)?$", text, re.MULTILINE):
            run = server.cli(*shlex.split(example))
            assert (run.returncode, run.stderr) == (0, ""), example
            tried += 1
    assert tried >= 3


def test_leading_zeros_do_not_make_a_number_octal(server):
    trace = ("trace", "--map=arena")
    padded = answer(server, *trace, "--id=010", "--start=-010,00,064", "--duration=00.5")
    assert padded == answer(server, *trace, "--id=10", "--start=-10,0,64", "--duration=0.5")


def test_flags_may_be_spelt_as_people_do(server):
    plain = answer(server, "trace", *FALL, "--blocked_by=shot", "--world_only")
    assert plain["results"][0]["outcome"] == "OUTCOME_HIT"
    assert plain == answer(
        server,
        *("trace", "--map", "ARENA", "--start", '{"z": 64}', "--velocity", "3e2, -0, 0"),
        *("--duration", "2.0", "--blocked-by=BLOCKED_BY_SHOT", "--world_only=true"),
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["fly"], '"fly" is not a command'),
        (["trace", "--sped=1"], "--sped: is not a flag"),
        (["trace", "--rate=1"], "--rate: is not a flag"),
        (["trace", "--start=1,2"], "--start: too few numbers; expected X,Y,Z"),
        (["trace", "--start=1,2,3,4"], "--start: too many numbers"),
        (["trace", "--start=1,2,up"], '"up" is not a float'),
        (["trace", "--duration=2 3"], '"2 3" is not a float'),
        (["trace", "--duration"], "--duration: needs a value"),
        (["trace", "--blocked_by=wall"], "is not one of player|shot|sight"),
        (["trace", "--map", "--world_only"], "--map: needs a value"),
        (["trace", "--world_only="], "--world_only: needs a value"),
        (["--tls_ca=", "maps"], "--tls_ca: needs a value"),
        (["trace", "--duration=2#s"], '"2#s" is not a float'),
        (["trace", "--duration=1e39"], "too large for a float"),
        (["check", "--clearance=1e999"], "too large for a double"),
        (["trace", "--ignore_id=1.5"], '"1.5" is not a uint32'),
        (["trace", "--ignore_id=4294967296"], "is not a uint32"),
        (["trace", "--start=1,,2,3"], "a comma needs a value on each side"),
        (["scan", "--from=5,,13,0"], "a comma needs a value on each side"),
        (["trace", "--start=1,5 2"], "wrong number of parts"),
        (["trace", "--box=1,2 3,4 5,6"], "wrong number of parts"),
        (["check", "--curve=1,2,1 9,2,1"], "wrong number of parts"),
        (["check", "--curve=1 2 1, 9 2 1"], "wrong number of parts"),
        (["check", "--curve=1,2,1, 9,2,1"], "wrong number of parts"),
        (["check", "--curve=1 2 1\n9 2 1"], "wrong number of parts"),
        (["check", "--curve=1, 2, 1,\r\n9, 2, 1"], "wrong number of parts"),
        (["check", "--curve=1,2,0,1 9,2,0,1"], "wrong number of parts"),
        (["check", "--obstacle=5,0,5 10"], "wrong number of parts"),
        (["trace", '--start={"x": null}'], "x: is null"),
        (["trace", "--skin=0", "--skin=1"], "--skin: is given twice"),
        (["trace", "--max_bounces=0", "--max-bounces", "1"], "--max_bounces: is given twice"),
        (["trace", "--map=arena", "--map=village"], "--map: is given twice"),
        (["--wait=1s", "maps", "--wait=2s"], "--wait: is given twice"),
        (["scan", "--from=5,13,0", "--from=5,8,0"], "--from: is given twice"),
        (["scan", "--observer=0", "--from=5,8,0"], "observer is given twice"),
        (["scan", "--range=1", '--survey={"range": 2}'], "range is given twice"),
        (["trace", "--map=arena", "--preset=player"], "the flags hold no query"),
        (["draw", "--map=arena", "--query=1"], "--query: needs a command"),
        (["trace", *FALL[:-1], "--duration=-1"], "arcs[0].duration"),
        (["trace", *FALL[1:], "--map=\x1b[2J"], r'none is named "\x1b[2J"'),
        (["load", "maps"], "load needs a query command"),
        (["load", "trace", "--seconds=0"], "--seconds"),
    ],
)
def test_a_mistake_is_named(server, arguments, cause):
    run = server.cli(*arguments)
    assert (run.returncode, run.stdout) == (1, "")
    assert cause in run.stderr


@pytest.mark.parametrize(
    "curve",
    [
        "1,2 9,2",
        "1,2,9,2",
        "1 2 9 2",
        "1 2, 9 2",
        "1,2, 9,2",
        "1, 2, 9, 2",
        "1,2\t9, 2",
        "1 2\n9 2",
        "1 2 3 2\r\n7 2 9 2",
        "1\n2\n9\n2",
    ],
)
def test_points_may_be_grouped_in_any_one_way(server, curve):
    flags = ("--obstacles_only", "--obstacle=5,0 5,10", "--obstacle=20,0 20,10", f"--curve={curve}")
    (contact,) = answer(server, "check", *flags)["results"][0]["contacts"]
    assert contact["point"] == pytest.approx({"x": 5, "y": 2})


MISREADABLE = {
    '{"arcs": [{}, {"start": {"x": null}}]}': "arcs[1].start.x: is null",
    '{"arcs": [null]}': "arcs[0]: is null",
    '{"box": null}': "box: is null",
    '{"id": 0, "id": 2}': "id: is given twice",
    '{"max_bounces": 0, "maxBounces": 2}': "max_bounces: is given twice",
    '{"arcs": [], "arcs": []}': "arcs: is given twice",
    '{"arcs": {}}': "arcs: expected a list",
    '{"arcs": [[{}]]}': "arcs[0]: expected a message, not a list",
    '{"box": 1}': 'box: "1" is not a message',
    '{"skin": true}': "skin: expected a float",
    '{"skin": ""}': 'skin: "" is not a float',
    '{"skin": 1e39}': "too large for a float",
    '{"skin": NaN}': "syntax error",
    '{"world_only": 2}': "world_only: expected a bool",
    '{"id": 9007199254740993.0}': "is not a uint64",
    '{"ignore_id": -1}': "is not a uint32",
    '{"packed": "!"}': "packed: is not base64",
    '{"map": "village"}': 'map is "village", but --map is "arena"',
    "{} {}": "expected end of input",
    "{}\0{}": "zero byte",
    "[{}]": "expected an object",
    "null": "expected an object",
}


def test_a_json_line_that_could_be_misread_is_refused(server):
    run = server.cli("trace", "--map=arena", stdin="\n".join(MISREADABLE))
    for cause, line in zip(MISREADABLE.values(), run.stdout.splitlines(), strict=True):
        assert cause in json.loads(line)["error"]["message"]


def test_every_spelling_in_protobufs_json_means_the_same(server):
    arc = {"start": {"z": "6.4e1"}, "velocity": {"x": 300.0}, "duration": "2"}
    other = {"id": 1e3, "map": "ARENA", "arcs": [arc], "blockedBy": 2, "maxBounces": "3"}
    plain = {"id": "1000", **FALL_JSON, "blocked_by": "BLOCKED_BY_SHOT", "max_bounces": 3}
    run = server.cli("trace", "--map=arena", stdin=f"{json.dumps(plain)}\n{json.dumps(other)}")
    flags = ("--id=1000", "--blocked_by=shot", "--max_bounces=0x3")
    expected = answer(server, "trace", *FALL, *flags)
    assert list(map(json.loads, run.stdout.splitlines())) == [expected] * 2


def test_json_lines_answer_each_line_and_a_bad_one_fails_alone(server):
    def line(number, **fields):
        return json.dumps({"id": number, **FALL_JSON, **fields})

    lines = ["\ufeff" + line(1), "", "{oops", line(4, skin=-1), line(5, colour=1), line(6), " "]
    run = server.cli("trace", "--map=arena", stdin="\r\n".join(lines))
    first, torn, refused, unknown, last = map(json.loads, run.stdout.splitlines())
    assert (run.returncode, first["id"], refused["id"], last["id"]) == (1, "1", "4", "6")
    assert first["results"] == last["results"] == answer(server, "trace", *FALL)["results"]
    assert torn["error"]["message"].startswith("line 3: ")
    assert "skin" in refused["error"]["message"]
    assert "colour" in unknown["error"]["message"]


def test_a_program_can_talk_to_it_through_pipes(server):
    command = [BIN / "hullcast", f"--server={server.address}", "trace", "--map=arena"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as bot:
        for number in range(3):
            print(json.dumps({"id": number, **FALL_JSON}), file=bot.stdin, flush=True)
            assert json.loads(bot.stdout.readline())["id"] == str(number)

        # A line that is half written holds back no earlier answer.
        print('{"id": 3}\n{"id"', end="", file=bot.stdin, flush=True)
        assert json.loads(bot.stdout.readline())["id"] == "3"
        assert json.loads(bot.communicate(": 4}")[0])["id"] == "4"
    assert bot.returncode == 0


def test_input_that_cannot_be_read_is_not_taken_for_its_end(server, tmp_path):
    command = [BIN / "hullcast", f"--server={server.address}", "trace", "--map=arena"]
    folder = os.open(tmp_path, os.O_RDONLY)
    run = subprocess.run(command, stdin=folder, capture_output=True, text=True, check=False)
    os.close(folder)
    assert (run.returncode, run.stderr) == (1, "hullcast: cannot read standard input\n")


def test_it_waits_for_a_server_that_starts_late_or_starts_again(monkeypatch):
    # Without this, a thread of gRPC's own would connect in the end, after many seconds.
    monkeypatch.setenv("GRPC_CLIENT_CHANNEL_BACKUP_POLL_INTERVAL_MS", "0")
    with Server() as gone:
        address = gone.address
    command = [BIN / "hullcast", f"--server={address}", "--wait=60s", "trace", "--map=arena"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as bot:
        for number in range(2):
            print(json.dumps({"id": number, **FALL_JSON}), file=bot.stdin, flush=True)
            time.sleep(0.3)
            with Server(f"--listen={address}"):
                assert json.loads(bot.stdout.readline())["id"] == str(number)
    assert bot.returncode == 0
    assert "refused" in run_cli(f"--server={address}", "--wait=200ms", "maps").stderr


def test_a_host_that_accepts_and_never_speaks_is_out_of_reach():
    with socket.create_server(("127.0.0.1", 0)) as mute:
        run = run_cli(f"--server=127.0.0.1:{mute.getsockname()[1]}", "--wait=0", "maps")
    assert run.returncode == 1
    assert "it does not answer" in run.stderr


def test_load_sends_what_the_rate_says_and_counts_queries(server):
    series = 'hullcast_queries_total{rpc="ParabolicTrace"}'
    before = server.metrics()[series]
    request = json.dumps({"map": "arena", "arcs": FALL_JSON["arcs"] * 3})
    flags = ("--rate=200", "--seconds=0.25", "--streams=2", "--json")
    report = json.loads(server.cli("load", "trace", *flags, stdin=request).stdout)
    assert 0 < report["requests"] <= 50
    assert (report["queries"], report["errors"]) == (3 * report["requests"], 0)
    # Each stream sends one more request, to connect.
    assert server.metrics()[series] - before == report["queries"] + 2 * 3
    assert list(report["latency_us"].values()) == sorted(report["latency_us"].values())


def test_load_fails_when_requests_do(server):
    run = server.cli("load", "trace", *FALL, "--skin=-1", "--seconds=0.25")
    assert run.returncode == 1
    assert "skin" in run.stderr


def test_health(server):
    assert server.cli("health").stdout == "SERVING\n"


def test_the_demo_answers_each_query_under_its_name():
    shown = subprocess.check_output([ROOT / "tests/demo.sh", BIN], text=True)
    answers = dict(re.findall(r"^(\w+): .*\n\$ .*\n(.*)", shown, re.MULTILINE))
    assert "hit" in answers["ParabolicTrace"].lower()
    assert "collision" in answers["BezierCheck"].lower()
    assert "visible" in answers["TargetScan"].lower()
