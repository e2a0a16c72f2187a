"""Asks the real Quake 3 engine, Debian's ioquake3-server, about arcs, and makes workloads.

The engine is called as game code calls it, through probe.c. An arc is a chain of straight
traces, one for each server frame. It sees the world only, and no doors.
"""

import functools
import os
import re
import struct
import subprocess
import tempfile
from pathlib import Path

import numpy as np

SERVER = "/usr/lib/ioquake3/ioq3ded"
ARC = np.dtype(
    [
        ("start", "<f4", 3),
        ("velocity", "<f4", 3),
        ("acceleration", "<f4", 3),
        ("duration", "<f4"),
        ("mins", "<f4", 3),
        ("maxs", "<f4", 3),
        ("mask", "<u4"),
    ]
)
ANSWER = np.dtype(
    [
        ("hit", "<i4"),
        ("start_solid", "<i4"),
        ("time", "<f4"),
        ("end", "<f4", 3),
        ("normal", "<f4", 3),
        ("contents", "<u4"),
        ("traces", "<i4"),
    ]
)
SOLID, PLAYER_CLIP = 0x1, 0x10000
PLAYER = ((-15, -15, -24), (15, 15, 32))
POINT = ((0, 0, 0), (0, 0, 0))

# name: box, mask, speed, pitch in degrees, gravity, seconds
WORKLOADS = {
    "pounce": (PLAYER, SOLID | PLAYER_CLIP, (400, 850), (10, 70), 800, 2.0),
    "jump": (PLAYER, SOLID | PLAYER_CLIP, (350, 450), (35, 45), 800, 1.0),
    "grenade": (POINT, SOLID, (600, 900), (-10, 60), 800, 2.5),
    "walk": (PLAYER, SOLID | PLAYER_CLIP, (50, 400), (0, 0), 0, 1.0),
    "sight": (POINT, SOLID, (4096, 4096), (-20, 20), 0, 1.0),
}


@functools.cache
def _probe() -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        source, module = Path(__file__).with_name("probe.c"), Path(folder, "probe.so")
        subprocess.run(["cc", "-O2", "-shared", "-fPIC", "-o", module, source], check=True)
        return module.read_bytes()


class Engine:
    """One map, ready to be asked. The server runs with its network switched off."""

    def __init__(self, bsp: bytes) -> None:
        self.bsp = bsp
        self._floors: dict[int, np.ndarray] = {}
        self._folder = tempfile.TemporaryDirectory()
        self._root = Path(self._folder.name)
        game = self._root / "probe"
        (game / "maps").mkdir(parents=True)
        (game / "maps/probe.bsp").write_bytes(bsp)
        (game / "default.cfg").write_text("\n")
        (game / f"qagame{os.uname().machine}.so").write_bytes(_probe())

    def close(self) -> None:
        self._folder.cleanup()

    def trace(self, arcs: np.ndarray, step: float = 0.05, timed: bool = False):
        """The engine's answers and its nanoseconds per arc, with chords `step` seconds long."""
        printed = self._run(arcs, step, timed)
        nanoseconds = float(re.search(r"ns_per_arc=([\d.]+)", printed)[1])
        return np.fromfile(self._root / "out", ANSWER), nanoseconds

    def paced_frame_us(self, arcs: np.ndarray, size: int, frames_a_second: int) -> float:
        """The median time of `size` arcs, when it sleeps from one frame to the next."""
        printed = self._run(arcs, frame=size, pause_us=10**6 // frames_a_second)
        return np.median(np.array(re.findall(r"us_per_frame=([\d.]+)", printed), float))

    def _run(self, arcs: np.ndarray, step=0.05, timed=False, frame=0, pause_us=0) -> str:
        arcs.tofile(self._root / "in")
        settings = {
            "net_enabled": 0,
            "dedicated": 1,
            "com_standalone": 1,
            "com_basegame": "probe",
            "fs_basepath": self._root,
            "fs_homepath": self._root,
            "vm_game": 0,
            "sv_pure": 0,
            "bot_enable": 0,
            "com_hunkMegs": 512,
        }
        command = [SERVER, *(w for k, v in settings.items() for w in ("+set", k, str(v)))]
        env = {
            "HOME": str(self._root),
            "PROBE_IN": str(self._root / "in"),
            "PROBE_OUT": str(self._root / "out"),
            "PROBE_STEP": str(step),
            "PROBE_TIMED": str(int(timed)),
            "PROBE_FRAME": str(frame),
            "PROBE_PAUSE": str(pause_us),
        }
        run = subprocess.run(
            [*command, "+map", "probe", "+quit"],
            env=env,
            text=True,
            timeout=300,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
        )
        if "ns_per_arc=" not in run.stdout:
            raise RuntimeError(f"the engine gave no answers:\n{run.stderr[-600:]}")
        return run.stdout

    def workload(self, kind: str, count: int, seed: int) -> np.ndarray:
        """Arcs of one kind, from places a few hops away from a spawn point or an item."""
        if seed not in self._floors:
            self._floors[seed] = self._find_floors(np.random.default_rng(seed))
        return _launch(
            kind, self._floors[seed], count, np.random.default_rng([seed, *kind.encode()])
        )

    def _find_floors(self, random: np.random.Generator) -> np.ndarray:
        places = self._entity_origins()
        pit_depth = places[:, 2].min() - 128
        for _ in range(3):
            hops = _launch("pounce", places, 4000, random)
            answers, _ = self.trace(hops)
            free = answers["start_solid"] == 0
            landed = answers[free & (answers["hit"] == 1) & (answers["time"] > 0)]
            places = np.concatenate(
                [np.unique(hops["start"][free], axis=0), landed["end"] + 2 * landed["normal"]]
            )
        standing = _launch("walk", places, 8000, random)
        standing["velocity"] = (0, 0, -512)
        answers, _ = self.trace(standing)
        walkable = (answers["normal"][:, 2] > 0.7) & (answers["end"][:, 2] > pit_depth)
        return answers["end"][walkable & (answers["start_solid"] == 0)] + (0, 0, 1)

    def _entity_origins(self) -> np.ndarray:
        offset, size = struct.unpack_from("<2i", self.bsp, 8)
        blocks = re.findall(r"\{([^}]*)\}", self.bsp[offset : offset + size].decode("latin-1"))
        wanted = re.compile(r'"classname"\s+"(info_player|team_|weapon_|item_|ammo_)')
        origins = [re.search(r'"origin"\s+"([^"]+)"', b) for b in blocks if wanted.search(b)]
        return np.array([o[1].split()[:3] for o in origins if o], float) + np.array([0, 0, 12])


def _launch(kind: str, places: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    (mins, maxs), mask, speeds, pitches, gravity, seconds = WORKLOADS[kind]
    speed = random.uniform(*speeds, count)
    pitch = np.radians(random.uniform(*pitches, count))
    yaw = random.uniform(0, 2 * np.pi, count)
    heading = [np.cos(pitch) * np.cos(yaw), np.cos(pitch) * np.sin(yaw), np.sin(pitch)]
    arcs = np.zeros(count, ARC)
    arcs["start"] = random.choice(places, count)
    arcs["velocity"] = (speed * heading).T
    arcs["acceleration"] = (0, 0, -gravity)
    arcs["duration"], arcs["mins"], arcs["maxs"], arcs["mask"] = seconds, mins, maxs, mask
    return arcs
