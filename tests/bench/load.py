"""Drives a server with the C++ client, through `hullcast load`."""

import json
import subprocess
import tempfile

from google.protobuf import json_format

from hullcast import _rpc
from tests.bench.harness import rpc_of
from tests.support.server import run_cli


def as_json(requests):
    """The requests as JSON lines."""
    codec = _rpc._method(rpc_of(requests[0])).request
    messages = (json_format.MessageToDict(codec.to_wire(request)) for request in requests)
    return "".join(json.dumps(message) + "\n" for message in messages)


def arc_objects(arcs):
    return list(
        zip(*(arcs[name].tolist() for name in ("start", "velocity", "duration")), strict=True)
    )


def load(server, command, lines, seconds, **flags):
    """The report of `hullcast load`. A failed request is an error."""
    words = [f"--{name}={value}" for name, value in {"seconds": seconds, **flags}.items()]
    run = run_cli(f"--server={server.address}", "--json", "load", command, *words, stdin=lines)
    if run.returncode != 0:
        raise RuntimeError(run.stderr)
    return json.loads(run.stdout)


def ghz_seconds(server, requests, each_stream, seconds):
    """ghz's time for a request, with one stream open at a time."""
    with tempfile.NamedTemporaryFile("w") as data:
        data.write(f"[{','.join(as_json(requests).splitlines())}]")
        data.flush()
        flags = {
            "call": f"hullcast.v1.CollisionService.{rpc_of(requests[0])}",
            "data-file": data.name,
            "stream-call-count": each_stream,
            "concurrency": 1,
            "duration": f"{seconds}s",
            "duration-stop": "wait",
            "max-recv-message-size": "64MB",
            "format": "json",
        }
        command = ["ghz", "--insecure", "--disable-template-data", "--disable-template-functions"]
        command += [f"--{name}={value}" for name, value in flags.items()]
        report = json.loads(subprocess.check_output([*command, server.address]))
    if report["errorDistribution"]:
        raise RuntimeError(report["errorDistribution"])
    return 1 / (report["rps"] * each_stream)
