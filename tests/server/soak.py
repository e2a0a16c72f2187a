"""Keeps a server busy with every RPC, reloading as it goes, and checks every answer."""

import argparse
import signal
import sys
import time
from statistics import median

import tests.conftest  # noqa: F401  It generates the Python client's messages.
from tests.support.server import Server, wait_for
from tests.support.traffic import Traffic, known_answers, megabytes
from tests.support.workloads import unary_requests

SAMPLES = 60
MOST_GROWTH = 1.1


def main():
    parser = argparse.ArgumentParser("./dev soak", description=__doc__)
    parser.add_argument("seconds", type=float, nargs="?", default=600)
    seconds = parser.parse_args().seconds

    questions = unary_requests()
    with Server("--workers=1") as reference, reference.client() as client:
        described = client.call_many(questions)

    memory, unary_count = [], 0
    with Server("--metrics_listen=127.0.0.1:0") as server:
        with Traffic(server, known_answers(4096)) as traffic:
            for done in range(1, SAMPLES + 1):
                until = time.monotonic() + seconds / SAMPLES
                with server.client() as newcomer:
                    while time.monotonic() < until:
                        assert newcomer.call_many(questions) == described
                        unary_count += len(described)
                        time.sleep(0.1)
                traffic.advance(1)
                memory.append(megabytes(server))
                server.process.send_signal(signal.SIGHUP)
                wait_for(lambda done=done: server.log().count("reload finished") == done)
        metrics = server.metrics()

    def total(name):
        return sum(value for series, value in metrics.items() if series.startswith(name))

    # The first quarter is left out, while the allocator settles.
    early, late = median(memory[SAMPLES // 4 : SAMPLES // 2]), median(memory[-SAMPLES // 4 :])
    checked = sum(traffic.answered.values()) + unary_count
    errors = total("hullcast_errors_total")
    print(
        f"{checked:,} responses checked, none wrong or lost; "
        f"{total('hullcast_queries_total'):,.0f} queries, {errors:.0f} errors, {SAMPLES} reloads\n"
        f"memory: {early:.0f} MB in the second quarter, {late:.0f} MB in the last"
    )
    return 0 if errors == 0 and late <= MOST_GROWTH * early else 1


if __name__ == "__main__":
    sys.exit(main())
