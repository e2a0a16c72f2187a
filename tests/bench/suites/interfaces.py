"""Each feature through each interface, by the caller's clock: alone, and in bulk."""

import shutil
import time

from tests.bench.harness import BATCH, Figure, Subject
from tests.bench.load import as_json, ghz_seconds, load
from tests.bench.report import duration
from tests.support.engine import Engine
from tests.support.workloads import workloads

PASSES = 3


def best_of(run):
    def once():
        began = time.perf_counter()
        run()
        return time.perf_counter() - began

    return min(once() for _ in range(PASSES))


def seconds_per_query(subject, client, engine, workload, size):
    """Yields each interface's time, with `size` queries to a call."""
    command, settings, count = workload.kind.command, workload.settings, len(workload.rows)
    yield "core", subject.in_process(workload.requests(size))[1] / count

    forms = {"C++ packed": True} if workload.packable else {}
    for name, packed in (forms | {"C++ readable": False}).items():
        lines = as_json(workload.requests(size, packed))
        report = load(subject, command, lines, 0.2, rate=0, window=1 if size == 1 else 4)
        yield name, 1 / report["queries_per_second"]

    start_up = best_of(lambda: subject.cli("maps"))
    yield "JSON lines", (best_of(lambda: subject.cli(command, stdin=lines)) - start_up) / count

    def in_python(asked, method, queries):
        parts = [queries] if size > 1 else [queries[n : n + 1] for n in range(count)]
        call = getattr(asked, f"{command}_{method}")
        return best_of(lambda: [call(part, **settings) for part in parts]) / count

    for name, asked in ("Python", client), ("Embedded", engine):
        if workload.packable:
            yield f"{name} array", in_python(asked, "array", workload.rows)
        yield f"{name} objects", in_python(asked, "many", workload.objects())

    if shutil.which("ghz"):
        requests = workload.requests(size, packed=size > 1)
        each_stream = 1 if size == 1 else 16
        yield "ghz", ghz_seconds(subject, requests[:each_stream], each_stream, 0.3) / size


def rows(options):
    with Subject(None, options) as subject, subject.client() as client, Engine() as engine:
        for feature, workload in workloads(
            BATCH * (1 if options.quick else 4), options.seed
        ).items():
            for scale, part, size in (
                ("one query", workload.first(300), 1),
                ("bulk", workload, BATCH),
            ):
                for name, seconds in seconds_per_query(subject, client, engine, part, size):
                    yield Figure(feature, duration(1e9 * seconds), table=scale, column=name)
