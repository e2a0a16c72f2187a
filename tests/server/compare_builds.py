"""Sends one seeded mix of every RPC to two builds of the server, and compares the raw bytes."""

import argparse
import collections
import re
import sys
import tempfile
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import numpy as np
from google.protobuf import json_format

import tests.conftest  # noqa: F401  It generates the Python client's messages.
from tests.peers.voxel.voxel import Battle
from tests.support.files import BIN, data_path, openarena_path
from tests.support.request_mix import METHODS, VOXELS, Mix, mutants, request_of, response_of
from tests.support.server import PATIENCE, Server
from tests.support.traffic import channel_to

PACKED_QUERIES = 1500
REAL_MAPS = [
    "quake/plat23.bsp",
    "meshes/dungeon.obj",
    "meshes/pandora.obj",
    "planar/depot.yaml",
    "planar/Berlin_1_256.map",
    "planar/floor-plan.wkt",
    "planar/jungfernstieg-obstacles.geojson",
]


def real_maps(folder):
    (folder / "town.battle").write_text(Battle(seed=1).layout())
    (folder / "broken.bsp").write_text("not a map")
    with zipfile.ZipFile(openarena_path()) as archive:
        for name in "oa_dm4.bsp", "delta.bsp", "wrackdm17.bsp":
            (folder / name).write_bytes(archive.read(f"maps/{name}"))
    return [folder, *map(data_path, REAL_MAPS)]


def ask(channel, rpc, data):
    """The response's bytes, or the text of the status with which the call failed."""
    path = f"/{METHODS[rpc].containing_service.full_name}/{rpc}"
    try:
        # On the wire, a stream of one request is a unary call.
        return channel.unary_unary(path)(data, timeout=PATIENCE)
    except grpc.RpcError as error:
        return f"status {error.code().name}: {error.details()}"


def refusal_in(rpc, answer):
    """The code and text of an answer's error, or None if it succeeded."""
    if isinstance(answer, str):
        return answer
    error = getattr(response_of(rpc, answer), "error", None)
    return f"error {error.code}: {error.message}" if error and error.code else None


def fields_set_in(message):
    for field, value in message.ListFields():
        yield field.full_name
        if field.message_type:
            for inner in value[:24] if field.is_repeated else [value]:
                yield from fields_set_in(inner)


def fields_of(descriptor):
    for field in descriptor.fields:
        yield field.full_name
        if field.message_type:
            yield from fields_of(field.message_type)


class Comparison:
    def __init__(self):
        self.counts = collections.defaultdict(collections.Counter)
        self.differences = {}  # An example of each.
        self.covered = set()
        self.channels = []
        self._thread = ThreadPoolExecutor(1)

    def send(self, rpc, request, queries=0):
        """Compares the two answers, and returns the old build's response if it succeeded."""
        data = request.SerializeToString()
        pending = self._thread.submit(ask, self.channels[1], rpc, data)
        old, new = ask(self.channels[0], rpc, data), pending.result()
        counts, refusal = self.counts[rpc], refusal_in(rpc, old)
        counts.update(requests=1, refused=bool(refusal), queries=0 if refusal else queries)
        if old != new:
            before, after = refusal or "answered", refusal_in(rpc, new) or "answered"
            reworded = refusal and before.partition(":")[0] == after.partition(":")[0]
            counts["reworded" if reworded else "different"] += 1
            key = (rpc, re.sub(r"\d+", "N", before + after), getattr(request, "map", ""))
            self.differences.setdefault(key[: 2 if refusal else 3], (request, before, after))
        if refusal:
            return None
        response = response_of(rpc, old)
        if queries:
            self.covered.update(fields_set_in(request), fields_set_in(response))
        return response

    def run(self, random, rounds):
        maps = self.send("ListMaps", request_of("ListMaps"), 1).maps
        for info in maps:
            battle = self.send("GetBattle", request_of("GetBattle", map=info.name), 1)
            self.send("GetSegments", request_of("GetSegments", map=info.name), 1)
            page = request_of("GetShapes", map=info.name)
            while (shapes := self.send("GetShapes", page, 1)) and shapes.next:
                page.first = shapes.next
            mix = Mix(random, info, battle if info.kind == VOXELS else None)
            for _ in range(rounds):
                for rpc, request, queries in mix.requests(PACKED_QUERIES):
                    self.send(rpc, request, queries)
            for rpc, request, _ in mix.requests(2):
                if self.send(rpc, request):
                    self._send_faults(rpc, request, [*(each.name for each in maps), "broken"])

    def _send_faults(self, rpc, request, map_names):
        for mutant in mutants(request):
            self.send(rpc, mutant)
        for name in map_names:
            moved = request_of(rpc)
            moved.CopyFrom(request)
            (moved if hasattr(moved, "map") else moved.ListFields()[0][1]).map = name
            self.send(rpc, moved)

    def report(self, folder):
        for number, ((rpc, *_), example) in enumerate(sorted(self.differences.items())):
            request, before, after = example
            folder.mkdir(parents=True, exist_ok=True)
            path = folder / f"{rpc}-{number}.json"
            path.write_text(json_format.MessageToJson(request, indent=None) + "\n")
            print(f"{path}\n  old: {before}\n  new: {after}")
        columns = ["requests", "queries", "refused", "reworded", "different"]
        total = sum(self.counts.values(), collections.Counter())
        print(" " * 16, *(f"{column:>10}" for column in columns))
        for rpc, counts in [*sorted(self.counts.items()), ("All", total)]:
            print(f"{rpc:16}", *(f"{counts[column]:10,}" for column in columns))
        types = [t for each in METHODS.values() for t in (each.input_type, each.output_type)]
        unset = {name for each in types for name in fields_of(each)} - self.covered
        names = sorted(name.split(".", 2)[2] for name in unset if "error" not in name.lower())
        print("Never set in a successful call:", ", ".join(names))


def main():
    parser = argparse.ArgumentParser("python -m tests.server.compare_builds", description=__doc__)
    parser.add_argument("old_server")
    parser.add_argument("new_server", nargs="?", default=BIN / "hullcast-server")
    parser.add_argument("--emulator", nargs=1, default=[], help="to run the new server under")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=24, help="of every RPC, on each map")
    parser.add_argument(
        "--out", type=Path, default="build/differences", help="for the requests that differ"
    )
    options = parser.parse_args()

    comparison, random = Comparison(), np.random.default_rng(options.seed)
    # Release 0.1.0 has no such flag, and takes z to be up.
    flags = ["--up=z", "--undefok=up"]
    with tempfile.TemporaryDirectory() as folder:
        for maps in [], real_maps(Path(folder)):
            with (
                Server(*flags, *maps, program=options.old_server) as old,
                Server(*flags, *maps, program=options.new_server, emulator=options.emulator) as new,
                channel_to(old.address) as to_old,
                channel_to(new.address) as to_new,
            ):
                comparison.channels = [to_old, to_new]
                comparison.run(random, options.rounds)
    comparison.report(options.out)
    return 1 if comparison.differences else 0


if __name__ == "__main__":
    sys.exit(main())
