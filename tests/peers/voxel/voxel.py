"""Makes battles from the Dawn City blocks and scans them the game's way, voxel by voxel."""

import json
import subprocess
import tempfile

import numpy as np

from tests.support.files import BIN, data_path

BLOCKS_ACROSS, LEVELS, SIGHT_RANGE = 5, 10, 20
WALK_COST, TERRAIN_LEVEL, IMPASSABLE, SCORCHED_GROUND = 39, 48, 255, 1
# height, float height, radius
BODIES = [(22, 0, 3), (14, 0, 3), (21, 0, 3), (21, 2, 3), (16, 0, 2), (12, 6, 3), (10, 0, 5)]


class Battle:
    """A random town with units on it. A unit's id is its row in `units`."""

    def __init__(
        self, seed: int, unit_count: int = 300, blocks_across: int = BLOCKS_ACROSS
    ) -> None:
        self.data = data = data_path("xcom")
        random = np.random.default_rng(seed)
        sets = b"".join((data / f"TERRAIN/{name}.MCD").read_bytes() for name in ("BLANKS", "DAWN"))
        self.parts = np.frombuffer(sets, np.uint8).reshape(-1, 62)
        self.size = [10 * blocks_across, 10 * blocks_across, LEVELS]
        self.tiles = np.zeros((*reversed(self.size), 4), np.uint8)
        self.blocks = []
        small = [
            f for f in sorted(data.glob("MAPS/*.MAP")) if f.read_bytes()[:2] == bytes([10, 10])
        ]
        for y, x in 10 * np.indices((blocks_across, blocks_across)).reshape(2, -1).T:
            file = small[random.integers(len(small))]
            block = np.frombuffer(file.read_bytes(), np.uint8, offset=3).reshape(-1, 10, 10, 4)
            self.tiles[: len(block), y : y + 10, x : x + 10] = block[::-1]
            self.blocks.append({"name": file.stem, "at": [int(x), int(y), 0]})
        ground = self.tiles[0, :, :, 0]
        ground[ground == 0] = SCORCHED_GROUND

        level = (self.parts[:, WALK_COST] != IMPASSABLE) & (self.parts[:, TERRAIN_LEVEL] == 0)
        floor, thing = self.tiles[..., 0], self.tiles[..., 3]
        standable = (floor != 0) & level[floor] & ((thing == 0) | level[thing])
        self.places = np.argwhere(standable)[:, ::-1]
        bodies = np.array(BODIES)[random.integers(len(BODIES), size=unit_count)]
        self.units = np.hstack([random.choice(self.places, unit_count, replace=False), bodies])

    def scans(self) -> np.ndarray:
        """Every (observer, target) within sight range, but for those in one column of tiles."""
        apart = ((self.units[:, None, :2] - self.units[None, :, :2]) ** 2).sum(2)
        return np.argwhere((apart > 0) & (apart <= SIGHT_RANGE**2))

    def layout(self) -> str:
        """The text of this battle's `.battle` file."""
        blocks = "".join(f"  - {{name: {b['name']}, at: {b['at']}}}\n" for b in self.blocks)
        data = json.dumps(str(self.data))
        return f"data: {data}\nterrain: DAWN\nsize: {self.size}\nblocks:\n{blocks}"

    def request_units(self) -> list[dict]:
        """The units, as the Python client takes them."""
        return [
            {"id": i, "tile": tile, "height": height, "float_height": gap, "radius": radius}
            for i, (*tile, height, gap, radius) in enumerate(self.units.tolist())
        ]

    def step(
        self, scans: np.ndarray, method: str = "fixed", real: int | None = None
    ) -> tuple[np.ndarray, float]:
        """Whether each observer sees its target from the eye, and nanoseconds per scan.

        Units after the first `real` are there only while they are the target.
        """
        files = {
            "size": np.int32(self.size),
            "parts": self.parts,
            "tiles": self.tiles,
            "templates": np.fromfile(self.data / "GEODATA/LOFTEMPS.DAT", np.uint8),
            "units": np.int32(self.units),
            "scans": np.int32(scans),
        }
        with tempfile.TemporaryDirectory() as folder:
            for name, array in files.items():
                array.tofile(f"{folder}/{name}")
            command = [BIN / "peer-voxel", method, str(len(self.units) if real is None else real)]
            timing = subprocess.run(command, cwd=folder, check=True, capture_output=True)
            return np.fromfile(f"{folder}/seen", bool), float(timing.stdout)
