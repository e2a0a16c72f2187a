"""Rays beside Embree and box arcs beside Bullet, on real levels and on tilings of one.

Also what loading each mesh costs, in CPU time and in memory.
"""

import re
from pathlib import Path

import numpy as np

import hullcast
from tests.bench.harness import BATCH, Figure, Row, Subject, batches, cpu_seconds
from tests.peers.mesh import mesh as meshes
from tests.trace import quake

# A level, and its copies along each side. The last has 4.9 million triangles.
CASES = [(name, 1) for name in meshes.LEVELS] + [("pandora", 4), ("pandora", 9)]
QUICK_CASES = [("dungeon", 1)]
# Its quantized BVH has 21 bits for the number of a triangle.
BULLET_MOST_TRIANGLES = 2**21
LOADING = "Loading a mesh, for each triangle"


def footprint(server):
    """The server's CPU nanoseconds so far, its resident bytes, and their peak."""
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    sizes = [1024 * int(re.search(rf"{key}:\s*(\d+)", status)[1]) for key in ("VmRSS", "VmHWM")]
    return np.array([1e9 * cpu_seconds(server.process.pid), *sizes])


def trace(subject, kind, arcs):
    """The measurement, and the time at which each arc ended."""
    half, _, _, gravity, _ = meshes.ARCS[kind]
    settings = {"acceleration": (0, 0, -gravity), "box": (np.negative(half), half)}
    requests = [
        hullcast.ParabolicTraceRequest(packed=packed, **settings) for packed in batches(arcs)
    ]
    ours = subject.measure(requests, len(arcs))
    return ours, quake.results_of(ours.responses)["time"]


def share_within(units, arcs, these, those):
    """The share of arcs on which two end times lie within so many units, at the launch speed."""
    return np.mean(np.abs(these - those) * np.linalg.norm(arcs[:, 3:6], axis=1) <= units)


def rows(options):
    for name, side in QUICK_CASES if options.quick else CASES:
        triangles = meshes.tiled(meshes.level(name), side)
        mesh = meshes.Mesh(triangles, options.seed)
        case = f"{name}, {len(triangles):,} triangles"
        # What a server takes whatever its map is, measured on one triangle.
        smallest = mesh.path.with_name("one.tri")
        np.eye(3, dtype="<f4").tofile(smallest)
        with Subject(smallest, options) as idle:
            base = footprint(idle)

        with Subject(mesh.path, options) as subject:
            loading, resident, peak = (footprint(subject) - base) / len(triangles)
            rays = mesh.arcs("sight", 16 * BATCH)
            ours, times = trace(subject, "sight", rays)
            theirs, embree_ns, building = mesh.ask("rays", rays)
            yield Row(
                "Rays on meshes",
                case,
                ours,
                "Embree",
                embree_ns,
                charted=True,
                agreement=share_within(1, rays, times, theirs),
                least_agreement=0.995,
            )
            for kind in ("jump", "grenade"):
                half, _, _, gravity, _ = meshes.ARCS[kind]
                arcs = mesh.arcs(kind, 16 * BATCH)
                ours, times = trace(subject, kind, arcs)
                if len(triangles) > BULLET_MOST_TRIANGLES:
                    yield Row("Box arcs on the largest mesh", f"{case}, {kind}", ours)
                    continue
                few = arcs[:3000]
                theirs, bullet_ns, _ = mesh.ask("box", few, half, gravity)
                # Bullet follows chords, and rounds a box's edges, so it misses some grazes.
                yield Row(
                    "Box arcs on meshes",
                    f"{case}, {kind}",
                    ours,
                    "Bullet",
                    bullet_ns,
                    charted=True,
                    agreement=share_within(2, few, times[: len(few)], theirs),
                    least_agreement=0.97,
                )
        for column, value in {
            "Memory": f"{resident:.0f} B",
            "Peak": f"{peak:.0f} B",
            "CPU time": f"{loading:.0f} ns",
            "Over Embree's build": f"{loading / building:.2f}",
        }.items():
            yield Figure(case, value, table=LOADING, column=column)
