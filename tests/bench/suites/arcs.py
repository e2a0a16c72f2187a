"""Arcs and straight traces beside the real Quake 3 engine, and loading its maps."""

import time

import hullcast
from tests.bench.harness import BATCH, Figure, Row, Subject, batches
from tests.peers.engine.engine import WORKLOADS
from tests.support.files import openarena_path
from tests.support.server import Server
from tests.support.traffic import megabytes
from tests.trace import quake

QUICK_MAPS = ("oa_dm2", "oa_shouse", "plat23")


def loading():
    began = time.monotonic()
    with Server(openarena_path()) as server:
        seconds = time.monotonic() - began
        peak = megabytes(server, "VmHWM")
    return Figure("Loading 50 OpenArena maps", f"{seconds:.2f} s, {peak:.0f} MB")


def rows(options):
    yield loading()
    count = BATCH * (2 if options.quick else 4)
    for path, engine in quake.engines(QUICK_MAPS if options.quick else None):
        with Subject(path, options) as subject:
            for kind in WORKLOADS:
                arcs = engine.workload(kind, count, options.seed)
                requests = [
                    hullcast.ParabolicTraceRequest(packed=packed, **quake.settings_of(arcs))
                    for packed in batches(quake.records_of(arcs))
                ]
                ours = subject.measure(requests, count)
                answers, engine_ns = engine.trace(arcs, timed=True)
                ends = quake.results_of(ours.responses)["position"]
                is_arc = arcs["acceleration"].any()
                if is_arc:
                    # The timed chords sag by a quarter of a unit, and by more along a slope.
                    answers, _ = engine.trace(arcs, step=0.01)
                yield Row(
                    "Arcs" if is_arc else "Straight traces",
                    path.stem,
                    ours,
                    "Quake 3 engine",
                    engine_ns,
                    agreement=quake.within_a_unit(ends, answers["end"]).mean(),
                    least_agreement=0.98,
                    charted=True,
                )
