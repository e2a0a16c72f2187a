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
        (["trace", *FALL, "--duration=-1"], "arcs[0].duration"),
        (["trace", *FALL, "--map=\x1b[2J"], r'none is named "\x1b[2J"'),
        (["load", "maps"], "load needs a query command"),
        (["load", "trace", "--seconds=0"], "--seconds"),
    ],
)
def test_a_mistake_is_named(server, arguments, cause):
    run = server.cli(*arguments)
    assert (run.returncode, run.stdout) == (1, "")
    assert cause in run.stderr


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
