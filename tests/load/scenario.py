"""A ghz config with its data, and the check of what the server made of them."""

import itertools
import json
import tomllib
from pathlib import Path

from tests.support.files import ROOT


class Scenario:
    def __init__(self, path):
        config = tomllib.loads(path.read_text())
        self.path = path
        self.rpc = config["call"].rpartition(".")[2]
        self.requests = json.loads((ROOT / config["data-file"]).read_text())
        self.requests_per_call = config.get("stream-call-count", 1)

    @property
    def queries_per_call(self):
        sent = itertools.islice(itertools.cycle(self.requests), self.requests_per_call)
        return sum(map(count_queries, sent))

    def faults(self, calls, metrics):
        """What is wrong, given the metrics of a server that was sent `calls` calls in all.

        ghz never reads a response, so it takes a stream of errors for a success.
        """
        label = f'rpc="{self.rpc}"'
        faults = [
            f"{series} is {value:.0f}"
            for series, value in metrics.items()
            if series.startswith("hullcast_errors_total") and label in series and value
        ]
        sent, answered = (
            calls * self.queries_per_call,
            metrics[f"hullcast_queries_total{{{label}}}"],
        )
        if answered != sent or not sent:
            faults.append(f"{sent} queries were sent, and {answered:.0f} answered")
        return faults


def count_queries(request):
    lists = (
        request[name]
        for name in ("arcs", "aims", "trajectories", "paths", "scans")
        if name in request
    )
    return len(next(lists, [request]))


def scenarios():
    return [Scenario(path) for path in sorted(Path(__file__).parent.glob("*.toml"))]
