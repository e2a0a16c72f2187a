"""What the network and the pool cost: beside an echo, the engine, and themselves."""

import subprocess
import tempfile
from pathlib import Path
from statistics import geometric_mean, median

import numpy as np

import hullcast
from tests.bench.harness import BATCH, Figure, Subject, batches, cpu_seconds
from tests.bench.load import arc_objects, as_json, load
from tests.support.files import BIN
from tests.support.server import wait_for
from tests.support.traffic import channel_to
from tests.trace import quake

MAP = "plat23"
FRAME_MAPS = ("oa_dm4", "oa_koth1", "ps37ctf", "atcshd", "plat23")
FRAME_ARCS, FRAME_BODIES, FRAME_RATE = 64, 30, 60
ROUNDS = 5


class Echo:
    """The echo peer, answering every request with what `subject` says to `request`."""

    def __init__(self, subject, request):
        with channel_to(subject.address) as channel:
            (piece,) = hullcast.Client.call_many([request]).pieces
            (answer,) = channel.stream_stream(piece.path)(iter([piece.write()]))
        with tempfile.NamedTemporaryFile() as file:
            file.write(answer)
            file.flush()
            command = [BIN / "peer-echo", "ParabolicTrace", file.name]
            self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
            self.address = self.process.stdout.readline().split()[-1]

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        with self.process:
            self.process.kill()


def alternately(measure, *servers):
    """The median of each server's figures, taken in turn so that noise falls on all."""
    rounds = [[measure(server) for server in servers] for _ in range(ROUNDS)]
    return [median(figures) for figures in zip(*rounds, strict=True)]


def readable_requests(arcs, size, **settings):
    return [
        hullcast.ParabolicTraceRequest(
            arcs=arc_objects(arcs[first : first + size]), **quake.settings_of(arcs), **settings
        )
        for first in range(0, len(arcs), size)
    ]


def packed_requests(arcs, size, **settings):
    return [
        hullcast.ParabolicTraceRequest(packed=packed, **quake.settings_of(arcs), **settings)
        for packed in batches(quake.records_of(arcs), size)
    ]


def check(subject, engine, arcs, requests):
    """`hullcast load` reads no answers, so the same requests are sent once more."""
    with subject.client() as client:
        responses = client.call_many(requests)
    if requests[0].packed:
        results = quake.results_of(responses)
        ends = results["position"]
        counts = results["struck_kind"] != hullcast.SolidKind.OBSTACLE
    else:
        ends = np.array([each.position for response in responses for each in response.results])
        counts = np.ones(len(ends), bool)
    check_ends(engine, arcs, ends, counts)


def check_ends(engine, arcs, ends, counts):
    agrees = quake.within_a_unit(ends, engine.trace(arcs)[0]["end"])[counts].mean()
    if not agrees >= 0.95:
        raise RuntimeError(f"only {agrees:.1%} of the arcs end where the engine's do")


def round_trip(server, lines, seconds, rate=0):
    return load(server, "trace", lines, seconds, rate=rate, window=1)["latency_us"]


def one_query_messages(subject, arcs, seconds):
    requests = readable_requests(arcs[:500], 1)
    lines = as_json(requests)
    with Echo(subject, requests[0]) as echo:
        ours, its = alternately(
            lambda server: load(server, "trace", lines, seconds, rate=0)["requests_per_second"],
            subject,
            echo,
        )
        value = f"{ours / its:.0%} of the echo's ({ours:,.0f} a second)"
        yield Figure("One-query messages: rate", value)
        ours, its = alternately(lambda to: round_trip(to, lines, seconds)["p50"], subject, echo)
        value = f"{ours / its:.2f} times the echo's ({ours:.0f} µs)"
        yield Figure("One-query messages: median round trip", value)


def readable_batches(subject, arcs, seconds):
    requests = readable_requests(arcs[: 16 * 256], 256)
    lines = as_json(requests)

    def nanoseconds(server):
        began = cpu_seconds(server.process.pid)
        queries = load(server, "trace", lines, seconds, rate=0, window=4)["queries"]
        return 1e9 * (cpu_seconds(server.process.pid) - began) / queries

    with Echo(subject, requests[0]) as echo:
        ours, its = alternately(nanoseconds, subject, echo)
    work = 1e9 * subject.in_process(requests)[0] / (16 * 256)
    value = f"{ours / (its + work):.2f} times ({ours:.0f} ns against {its:.0f} + {work:.0f})"
    return Figure("Readable batches of 256: the echo plus our work", value)


def beside_a_saturating_stream(subject, arcs, seconds, size):
    small = as_json(readable_requests(arcs[:500], 1))
    flood = as_json(packed_requests(np.tile(arcs, 4), size))

    def worst_percent():
        return load(subject, "trace", small, 4 * seconds, rate=1000)["latency_us"]["p99"]

    alone = worst_percent()
    command = [BIN / "hullcast", f"--server={subject.address}", "load", "trace", "--rate=0"]
    command += ["--window=8", f"--seconds={4 * seconds + 1}"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as hog:
        hog.stdin.write(flood)
        hog.stdin.close()
        idle = cpu_seconds(subject.process.pid)
        wait_for(lambda: cpu_seconds(subject.process.pid) > idle + 0.05)
        beside = worst_percent()
        hog.stdout.read()
    value = f"{(beside - alone) / 1000:.2f} ms longer ({beside:.0f} µs against {alone:.0f})"
    return Figure(f"A small stream beside a flood in batches of {size:,}: 99th percentile", value)


def after_an_idle_second(subject, arcs, options):
    lines = as_json(readable_requests(arcs[:8], 1))
    report = load(subject, "trace", lines, 2.2 if options.quick else 8, rate=0.96)
    worst = report["latency_us"]["max"] / 1000
    return Figure("A query after an idle second: the slowest", f"{worst:.2f} ms")


def two_workers(subject, arcs):
    requests = packed_requests(np.tile(arcs, 16), 16 * BATCH)
    one, two = alternately(lambda workers: subject.in_process(requests, workers)[1], 1, 2)
    return Figure("Two workers against one, in process", f"{one / two:.2f} times")


def embedded_frame(path, engine, arcs, boxes):
    """The percentiles of a paced frame, in a C++ program that links the engine."""
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in ("arcs", "bodies", "results")]
        arcs.tofile(files[0])
        boxes.astype("<f4").tofile(files[1])
        command = [
            BIN / "bench-frame",
            path,
            *files[:2],
            str(FRAME_ARCS),
            str(FRAME_RATE),
            files[2],
        ]
        times = np.array(subprocess.check_output(command).split(), float)
        ends = np.fromfile(files[2], [("position", "<f4", 3), ("on_body", "<u4")])
    check_ends(engine, arcs[: len(ends)], ends["position"], ends["on_body"] == 0)
    return {"p50": np.median(times), "p99": np.percentile(times, 99)}


def frames_on(path, engine, options, seconds):
    """Our percentiles and the engine's time, back to back, paced and embedded; what breaks even."""
    arcs = engine.workload("pounce", BATCH, options.seed)
    places = engine.workload("walk", FRAME_BODIES, options.seed + 1)
    boxes = np.stack([places["start"] + places["mins"], places["start"] + places["maxs"]], 1)
    bodies = list(enumerate(boxes.tolist()))
    arc_us = engine.trace(arcs, timed=True)[1] / 1000
    with Subject(path, options) as subject:

        def frame(size, rate=0):
            lines = as_json(packed_requests(arcs[: 64 * size], size, obstacles=bodies))
            return round_trip(subject, lines, seconds, rate)

        check(subject, engine, arcs, packed_requests(arcs, FRAME_ARCS, obstacles=bodies))
        sizes = (1, 2, 4, 6, 8, 12, 16, 24, 32, 48, 64)
        paced_us = engine.paced_frame_us(arcs, FRAME_ARCS, FRAME_RATE)
        embedded = embedded_frame(path, engine, arcs, boxes)
        return (
            (frame(FRAME_ARCS), FRAME_ARCS * arc_us),
            (frame(FRAME_ARCS, FRAME_RATE), paced_us),
            (embedded, paced_us),
            next((n for n in sizes if frame(n)["p50"] < n * arc_us), np.inf),
        )


def frames_compared(pairs):
    p50, p99 = (geometric_mean(ours[rank] for ours, _ in pairs) for rank in ("p50", "p99"))
    return (
        f"{p50:.0f} µs against the engine's {geometric_mean(its for _, its in pairs):.0f}, "
        f"sooner on {sum(ours['p50'] < its for ours, its in pairs)} of {len(pairs)} maps; "
        f"99th percentile {p99:.0f} µs"
    )


def bots_frame(options, seconds):
    """The engine is spared the bodies, which its probe cannot hold."""
    maps = quake.engines(FRAME_MAPS[-1:] if options.quick else FRAME_MAPS)
    figures = [frames_on(*each, options, seconds) for each in maps]
    unpaced, paced, embedded, even = zip(*figures, strict=True)
    name = "A bot's frame: 64 pounces among 30 bodies, round trip"
    breaks_even = f"breaks even at {median(even):g} arcs ({min(even):g} to {max(even):g})"
    yield Figure(name, f"{frames_compared(unpaced)}; {breaks_even}")
    yield Figure(f"The same, idle between {FRAME_RATE} frames a second", frames_compared(paced))
    ratio = geometric_mean(its / ours["p50"] for ours, its in embedded)
    value = f"{ratio:.1f} times as soon: {frames_compared(embedded)}"
    yield Figure("The same, embedded in C++", value)


def rows(options):
    seconds = 0.2 if options.quick else 0.5
    for path, engine in quake.engines([MAP]):
        arcs = engine.workload("pounce", 4 * BATCH, options.seed)
        with Subject(path, options) as subject:
            for form, size in (
                (readable_requests, 1),
                (readable_requests, 256),
                (packed_requests, BATCH),
            ):
                check(subject, engine, arcs[:BATCH], form(arcs[:BATCH], size))
            yield from one_query_messages(subject, arcs, seconds)
            yield readable_batches(subject, arcs, seconds)
            for size in (BATCH, 8 * BATCH):
                yield beside_a_saturating_stream(subject, arcs, seconds, size)
            yield after_an_idle_second(subject, arcs, options)
            yield two_workers(subject, arcs)
    yield from bots_frame(options, seconds)
