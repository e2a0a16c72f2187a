"""`hullcast draw` on the largest maps: CPU time of client and server, and file size."""

import resource
import tempfile
from pathlib import Path

from tests.bench.harness import Figure, cpu_seconds
from tests.peers.voxel.voxel import Battle
from tests.support.files import data_path, openarena_path
from tests.support.server import Server

TABLE = "Drawing a whole map"
PASSES = 3


def children_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def figures(path, name):
    with Server(path) as server:
        passes = []
        for _ in range(PASSES):
            client, served = children_seconds(), cpu_seconds(server.process.pid)
            done = server.cli("draw", f"--map={name}")
            done.check_returncode()
            passes.append((children_seconds() - client, cpu_seconds(server.process.pid) - served))
    for column, seconds in zip(("Client", "Server"), min(passes), strict=True):
        yield Figure(name, f"{1000 * seconds:.0f} ms", table=TABLE, column=column)
    yield Figure(name, f"{len(done.stdout.encode()) / 1000:.0f} kB", table=TABLE, column="SVG")


def rows(options):
    files = ["quake/plat23.bsp", "planar/random512-20-0.map"]
    if not options.quick:
        files += ["planar/Milan_1_1024.map", "planar/floor-plan.wkt"]
        yield from figures(openarena_path(), "islandctf")
    for file in files:
        yield from figures(data_path(file), Path(file).stem)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "town.battle")
        path.write_text(Battle(options.seed).layout())
        yield from figures(path, "town")
