"""The Python clients' rates in bulk beside the C++ client's, by the clock on the wall.

The built-in maps are small, so the server is quick and the client's cost shows most.
Also the CPU time of a bot's frame, with a client and with an engine.
"""

import asyncio
import base64
import json
import time
import timeit

import numpy as np

import hullcast
from tests.bench.harness import Figure, batches
from tests.support.client_alone import ClientAlone
from tests.support.engine import Engine
from tests.support.server import Server
from tests.support.traffic import channel_to
from tests.support.workloads import workloads as features

FRAME = 1 / 60


def workloads(count, random):
    """Gives the name of the command and method, the queries, and the settings."""
    arcs = random.uniform(
        [-900, -900, 30, -500, -500, 0, 1], [900, 900, 400, 500, 500, 500, 1], (count, 7)
    )
    yield "trace", arcs.astype("<f4"), {"map": "arena"}
    aims = random.uniform(
        [-900, -900, 30] * 2 + [900], [900, 900, 400] * 2 + [900], (count // 4, 7)
    )
    yield "aim", aims.astype("<f4"), {"map": "arena"}
    cubics = random.uniform(0, 40, (count, 1, 2)) + random.uniform(-2, 2, (count, 4, 2))
    yield "check", cubics, {"map": "warehouse", "report": hullcast.Report.VERDICT}
    units = [{"id": i, "tile": {"x": i, "y": 17, "z": 0}, "height": 22} for i in range(16)]
    yield "scan", random.integers(0, 16, (count // 4, 2), "<u4"), {"map": "village", "units": units}


def cpp_rate(server, command, queries, settings):
    packed = (base64.b64encode(batch).decode() for batch in batches(queries)[:16])
    lines = "".join(json.dumps(settings | {"packed": each}) + "\n" for each in packed)
    done = server.cli("load", command, "--rate=0", "--seconds=0.5", "--json", stdin=lines)
    done.check_returncode()
    return json.loads(done.stdout)["queries_per_second"]


def blocking_rate(server, method, queries, settings):
    with server.client() as client:
        client.maps()
        began = time.perf_counter()
        return len(getattr(client, method)(queries, **settings)) / (time.perf_counter() - began)


async def asyncio_rate(server, method, queries, settings):
    async with hullcast.AsyncClient(server.address) as client:
        await client.maps()
        began = time.perf_counter()
        results = await getattr(client, method)(queries, **settings)
        return len(results) / (time.perf_counter() - began)


def round_trips_us(server):
    """The median times of `trace`, and of grpcio alone on the same request's bytes."""
    arc = (0, 0, 64), (300, 0, 270), 2
    (piece,) = hullcast.Client.trace(*arc, map="arena").pieces
    with server.client() as client, channel_to(server.address) as channel:
        stub, request = channel.unary_unary(piece.path), piece.write()
        calls = (lambda: client.trace(*arc, map="arena"), lambda: stub(request))
        times = [[timeit.repeat(call, number=1, repeat=100) for call in calls] for _ in range(10)]
    return 1e6 * np.median(times, axis=(0, 2))


def frames_ms(server, seed, frames):
    """The median CPU time of this process, all threads, for a frame and the pause after it.

    A frame is 64 arcs, 16 aims and a survey of 16 by 16. The pause matters: it cools the caches,
    and lets every thread fall asleep.
    """
    every = features(64, seed)
    arcs, aims, scans = every["arcs"], every["aiming"].first(16), every["scans among solids"]
    listed = arcs.objects(), aims.objects()

    def frame(asked, form):
        queries = listed if form == "many" else (arcs.rows, aims.rows)
        return [
            getattr(asked, f"trace_{form}")(queries[0], **arcs.settings),
            getattr(asked, f"aim_{form}")(queries[1], **aims.settings),
            asked.survey(range(16), range(16), **scans.settings),
        ]

    with (
        server.client() as client,
        ClientAlone(server.address) as alone,
        channel_to(server.address) as channel,
        Engine() as engine,
    ):
        pieces = [job.pieces[0] for job in frame(hullcast.Client, "many")]
        bare = [(channel.unary_unary(piece.path), piece.write()) for piece in pieces]
        bots = {
            "`Client`, objects": lambda: frame(client, "many"),
            "`Client`, arrays": lambda: frame(client, "array"),
            "`Client` without the wheel, objects": lambda: frame(alone, "many"),
            "grpcio's three calls alone": lambda: [stub(request) for stub, request in bare],
            "`Engine`, objects": lambda: frame(engine, "many"),
            "`Engine`, arrays": lambda: frame(engine, "array"),
            "The pause alone": lambda: None,
        }
        times = {name: [] for name in bots}
        for _ in range(frames // 10):
            for name, bot in bots.items():
                for _ in range(10):
                    began = time.process_time()
                    bot()
                    time.sleep(FRAME)
                    times[name].append(time.process_time() - began)
    return {name: 1e3 * np.median(each) for name, each in times.items()}


def rows(options):
    count, passes = (2**17, 1) if options.quick else (2**20, 5)
    with Server(f"--instruction_set={options.instruction_set}") as server:
        for name, *work in workloads(count, np.random.default_rng(options.seed)):
            method = f"{name}_array"
            rates = [
                (
                    cpp_rate(server, name, *work),
                    blocking_rate(server, method, *work),
                    asyncio.run(asyncio_rate(server, method, *work)),
                )
                for _ in range(passes)
            ]
            cpp, blocking, awaited = np.max(rates, axis=0)
            yield Figure(
                f"Python's `{method}`, as a share of the C++ client's rate",
                f"{blocking / cpp:.0%}, or {awaited / cpp:.0%} in asyncio, of {cpp / 1e6:.1f} M/s",
            )
        ours, floor = round_trips_us(server)
        yield Figure(
            "Python's `trace`, median round trip",
            f"{ours:.0f} µs, where grpcio's call alone takes {floor:.0f} µs",
        )
        for name, ms in frames_ms(server, options.seed, 30 if options.quick else 120).items():
            yield Figure(
                name, f"{ms:.2f} ms", table="a frame, at 60 a second", column="The bot's CPU time"
            )
