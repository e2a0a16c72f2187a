"""Drives a server with the C++ client, through `hullcast load`."""

import json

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
