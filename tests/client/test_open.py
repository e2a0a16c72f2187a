"""`hullcast --open` and `--built_in`, against a server on the same maps."""

import json
import re
import shlex

import pytest

from tests.bench.load import as_json
from tests.support.server import Server, run_cli
from tests.support.workloads import workloads

FEATURES = workloads(300, seed=4)
FLOOR = "v -10 0 -10\nv 0 0 10\nv 10 0 -10\nf 1 2 3\n"
DROP = ["trace", "--start=0,5,0", "--acceleration=0,-10,0", "--duration=2"]


def outcome(run):
    return run.returncode, run.stdout, run.stderr


def examples_of(command):
    text = run_cli(command, "--help").stdout.replace("\\\n", " ")
    return map(shlex.split, re.findall(r"^ +hullcast ([^<|\n]*?)(?: >.*)?$", text, re.MULTILINE))


@pytest.mark.parametrize(
    "command", ["maps", "trace", "aim", "sweep", "check", "segments", "scan", "battle", "draw"]
)
def test_the_examples_print_what_a_server_does(server, command):
    for words in [[command], *examples_of(command)]:
        assert outcome(run_cli("--built_in", *words)) == outcome(server.cli(*words)), words


@pytest.mark.parametrize("feature", FEATURES)
def test_json_lines_print_what_a_server_does(server, feature):
    workload = FEATURES[feature]
    lines = as_json(workload.requests(300) + workload.requests(7, packed=True))
    lines += '\n{"map": "nowhere", "id": 3}\nnot JSON\n'
    local = run_cli("--built_in", workload.kind.command, stdin=lines)
    assert outcome(local) == outcome(server.cli(workload.kind.command, stdin=lines))
    assert "requests that failed: 2" in local.stderr


def test_several_paths_and_an_up_axis(tmp_path):
    paths = [tmp_path / "a, b.obj", tmp_path / "c.obj"]
    for path in paths:
        path.write_text(FLOOR)
    flags = [f"--open={paths[0]}", "--open", paths[1], "--up=Y"]
    with Server(*paths, "--up=y") as server:
        for words in (["maps"], [*DROP, "--map=c"], ["draw", *DROP, "--map=a, b"]):
            run = run_cli(*words, *flags)
            assert outcome(run) == (0, server.cli(*words).stdout, "")
    assert "after 1 s" in run_cli(*flags, *DROP, "--map=c").stdout


def test_a_bad_map_in_a_folder_is_left_out_with_a_warning(tmp_path):
    (tmp_path / "floor.obj").write_text(FLOOR)
    (tmp_path / "broken.glb").write_text("no mesh")
    run = run_cli(f"--open={tmp_path}", *DROP, "--map=floor", "--json")
    assert json.loads(run.stdout)["results"][0]["outcome"] == "OUTCOME_HIT"
    assert re.fullmatch(r"hullcast: warning: .*broken\.glb.*; leaving broken out\n", run.stderr)


def test_load_needs_no_server():
    run = run_cli("--built_in", "load", *DROP, "--map=arena", "--seconds=0.05", "--json")
    assert run.returncode == 0, run.stderr
    assert json.loads(run.stdout)["queries"] > 0


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--open=missing.glb maps", "missing.glb"),
        ("--open= maps", "--open: needs a value"),
        ("--open=a.obj --up=x maps", "--up must be y or z"),
        ("--open=a.obj --server=127.0.0.1:1 maps", "--server is for a server, and --open uses"),
        ("--built_in draw --tls", "--tls is for a server, and --built_in uses none"),
        ("--open=a.obj --built_in maps", "cannot go with --built_in"),
        ("--open=a.obj health", "health asks a server, and --open uses none"),
        ("--up=y maps", "--up goes with --open"),
    ],
)
def test_errors_name_their_cause(words, cause):
    run = run_cli(*words.split())
    assert (run.returncode, run.stdout) == (1, "")
    assert cause in run.stderr
