"""hullcast.Engine beside a client on loopback, for one query, and beside `core`, for an array.

The least time of several passes counts.
"""

import os
import time

import numpy as np

from tests.bench.harness import BATCH, Figure, Subject
from tests.bench.report import duration
from tests.support.client_alone import ClientAlone
from tests.support.engine import Engine
from tests.support.workloads import workloads

PASSES = 5
SINGLE_QUERIES = 100
ARRAY_SECONDS = 0.03


def seconds(call, each_arguments, settings):
    """CPU time, and time by the clock."""
    cpu, wall = time.process_time(), time.perf_counter()
    for arguments in each_arguments:
        call(*arguments, **settings)
    return time.process_time() - cpu, time.perf_counter() - wall


def one_query(client, alone, engine, workload):
    """Yields each form's time in process, and how many times as long it takes over loopback."""
    command, rows = workload.kind.command, workload.rows
    is_curve = command in ("check", "sweep")
    forms = {
        "objects": (command, [[[r]] for r in rows.tolist()] if is_curve else workload.objects())
    }
    if workload.packable:
        forms["array"] = f"{command}_array", [[row[None]] for row in rows]
    for form, (method, queries) in forms.items():
        calls = [getattr(asked, method) for asked in (client, alone, engine)]
        passes = [[seconds(c, queries, workload.settings)[1] for c in calls] for _ in range(PASSES)]
        remote, pure, embedded = np.min(passes, axis=0)
        yield f"One query, {form}", duration(1e9 * embedded / len(rows))
        yield f"Times as soon, {form}", f"{remote / embedded:.1f}"
        yield f"Times as soon as without the wheel, {form}", f"{pure / embedded:.1f}"


def long_array(subject, engine, workload):
    """Yields the engine's time as a multiple of `core`'s, which has as many workers."""
    call = getattr(engine, f"{workload.kind.command}_array")
    sample, _ = seconds(call, [[workload.rows[:BATCH]]], workload.settings)
    workload = workload.first(BATCH * max(4, round(ARRAY_SECONDS / sample)))
    requests, cores = workload.requests(BATCH), len(os.sched_getaffinity(0))
    cpu, wall = np.min(
        [seconds(call, [[workload.rows]], workload.settings) for _ in range(PASSES)], 0
    )
    yield "Array, a query", duration(1e9 * wall / len(workload.rows))
    yield "Clock, over core's", f"{wall / subject.in_process(requests, cores)[1]:.2f}"
    yield "CPU, over one thread of core", f"{cpu / subject.in_process(requests)[0]:.2f}"


def rows(options):
    with (
        Subject(None, options) as subject,
        subject.client() as client,
        ClientAlone(subject.address) as alone,
        Engine() as engine,
    ):
        for feature, workload in workloads(
            2 ** (15 if options.quick else 19), options.seed
        ).items():
            cells = list(one_query(client, alone, engine, workload.first(SINGLE_QUERIES)))
            if workload.packable:
                cells += long_array(subject, engine, workload)
            for column, value in cells:
                yield Figure(feature, value, table="embedded", column=column)
