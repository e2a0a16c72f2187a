"""Runs ghz on each RPC against a server of its own, on loopback, and checks the answers' count."""

import argparse
import json
import subprocess
import sys

from tests.load.scenario import scenarios
from tests.support.files import ROOT
from tests.support.server import PATIENCE, Server

ROW = "{:<15} {:>9} {:>11} {:>11} {:>13} {:>13}"


def run(scenario, server, seconds):
    """Prints a row, and returns what went wrong."""
    command = ["ghz", f"--config={scenario.path}", f"--duration={seconds}s", "--format=json"]
    printed = subprocess.check_output(
        [*command, server.address], cwd=ROOT, timeout=seconds + PATIENCE
    )
    report = json.loads(printed)
    rate = report["rps"]
    percentiles = report["latencyDistribution"] or []
    latency = {each["percentage"]: f"{each['latency'] / 1e6:.2f} ms" for each in percentiles}
    rates = (
        f"{rate * each:,.0f}" for each in (1, scenario.requests_per_call, scenario.queries_per_call)
    )
    print(ROW.format(scenario.rpc, *rates, latency.get(50, ""), latency.get(99, "")), flush=True)
    faults = [f"{count} calls: {error}" for error, count in report["errorDistribution"].items()]
    return faults + scenario.faults(report["count"], server.metrics())


def main():
    known = {scenario.rpc: scenario for scenario in scenarios()}
    parser = argparse.ArgumentParser(prog="./dev load", description=__doc__)
    parser.add_argument("--rpc", action="append", choices=known, help="default: all of them")
    parser.add_argument("--seconds", type=int, default=3, help="for each RPC; default: 3")
    options = parser.parse_args()
    if options.seconds < 1:
        parser.error("--seconds must be at least 1")

    print(ROW.format("RPC", "calls/s", "requests/s", "queries/s", "call, median", "call, 99%"))
    faults = []
    for rpc in options.rpc or known:
        with Server("--metrics_listen=127.0.0.1:0") as server:
            faults += [f"{rpc}: {fault}" for fault in run(known[rpc], server, options.seconds)]
    if faults:
        sys.exit("\n".join(["FAILED", *faults]))
    print("The server's metrics show every query answered, and no error.")


if __name__ == "__main__":
    main()
