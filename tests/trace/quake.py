"""The real maps, and the engine's workloads as Hullcast takes them."""

import contextlib
import tempfile
import zipfile
from pathlib import Path

import numpy as np

import hullcast
from tests.peers.engine.engine import Engine
from tests.support.files import data_path, openarena_path

# The settings of the recorded flights.
JUMP = {"preset": "player", "world_only": True, "slide": True}
GRENADE = {"blocked_by": "shot", "world_only": True, "max_bounces": 64, "frame_time": 0.05}


def recorded(kind):
    """Yields each map's name, and the "jumps" or "grenades" that the game flew on it."""
    with np.load(data_path("quake/flights.npz")) as flights:
        for key in flights:
            if key.endswith(kind):
                yield key.partition(".")[0], flights[key]


def map_paths():
    return [openarena_path(), data_path("quake/plat23.bsp"), data_path("quake/atcshd.bsp")]


def read_maps():
    """Yields the name and the bytes of each of the 52 maps."""
    archive, *files = map_paths()
    with zipfile.ZipFile(archive) as package:
        for entry in package.namelist():
            if entry.endswith(".bsp"):
                yield entry.removeprefix("maps/").removesuffix(".bsp"), package.read(entry)
    for file in files:
        yield file.stem, file.read_bytes()


def engines(names=None):
    """Yields a scratch copy of each map, or of those named, and the engine for it."""
    for name, bsp in read_maps():
        if names is None or name in names:
            with tempfile.TemporaryDirectory() as folder, contextlib.closing(Engine(bsp)) as engine:
                path = Path(folder, f"{name}.bsp")
                path.write_bytes(bsp)
                yield path, engine


def settings_of(arcs):
    """What the arcs of one workload share. The engine sees no submodels."""
    arc = arcs[0]
    return {
        "acceleration": arc["acceleration"],
        "box": (arc["mins"], arc["maxs"]),
        "contents_mask": int(arc["mask"]),
        "world_only": True,
    }


def records_of(arcs):
    return arcs[list(hullcast.ARC_RECORD.names)].astype(hullcast.ARC_RECORD)


def results_of(responses):
    """The records of packed responses, as one array."""
    is_short = responses[0].record_size == hullcast.SHORT_TRACE_RECORD.itemsize
    record = hullcast.SHORT_TRACE_RECORD if is_short else hullcast.TRACE_RECORD
    return np.frombuffer(b"".join(response.packed for response in responses), record)


def positions(arcs, times):
    times = np.asarray(times, float)[..., None]
    return arcs["start"] + (arcs["velocity"] + arcs["acceleration"] * times / 2) * times


def within_a_unit(these, those):
    return np.linalg.norm(these - those, axis=-1) <= 1


def aims_along(arcs, answers, random):
    """AIM_RECORDs for a point on each arc, in the part that the engine flew freely."""
    aims = np.zeros(len(arcs), hullcast.AIM_RECORD)
    aims["start"] = arcs["start"]
    aims["target"] = positions(arcs, answers["time"] * random.uniform(0, 1, len(arcs)))
    aims["speed"] = np.linalg.norm(arcs["velocity"], axis=1)
    return aims


def share_arriving(engine, arc, aims, results):
    """Flies every solution in the engine, with the settings of `arc`."""
    exists = np.arange(2) < results["solution_count"][:, None]
    owners, solutions = aims[np.nonzero(exists)[0]], results["solutions"][exists]
    flights = np.repeat(arc, len(owners))
    flights["start"] = owners["start"]
    flights["velocity"], flights["duration"] = solutions["velocity"], solutions["time"]
    answers, _ = engine.trace(flights, step=0.01)
    return within_a_unit(answers["end"], owners["target"]).mean()
