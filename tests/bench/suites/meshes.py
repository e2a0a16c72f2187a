"""Straight point traces on OBJ meshes, beside Embree's single ray.

The meshes are what the Quake maps draw: their polygons, models and patches.
"""

import subprocess

import numpy as np

import hullcast
from tests.bench.harness import BATCH, Row, Subject, batches
from tests.support.files import BIN
from tests.trace import quake, referee

MAPS = ("plat23", "oa_dm2", "atcshd", "ctf_inyard", "islanddm", "oa_bases7", "oa_shouse", "pul1ctf")


def drawn_triangles(bsp):
    vertices, indexes = referee.vertices_of(bsp), referee.lump(bsp, 11, 1)
    triangles = []
    for surface in referee.lump(bsp, 13, 26):
        kind, first_vertex, _, first_index, count = surface[2:7]
        if kind == referee.PATCH:
            triangles.append(referee.patch_triangles(surface, vertices))
        else:
            corners = first_vertex + indexes[first_index : first_index + count]
            triangles.append(vertices[corners.reshape(-1, 3)])
    return np.concatenate(triangles).astype("<f4")


def write_obj(path, triangles):
    with path.open("w") as file:
        np.savetxt(file, triangles.reshape(-1, 3), "v %.9g %.9g %.9g")
        np.savetxt(file, np.arange(3 * len(triangles)).reshape(-1, 3) + 1, "f %d %d %d")


def embree(folder, triangles, rays):
    """Each ray's time, and the nanoseconds per ray."""
    files = [folder / name for name in ("triangles", "rays", "times")]
    triangles.tofile(files[0])
    rays.tofile(files[1])
    nanoseconds = float(subprocess.check_output([BIN / "peer-embree", *files]))
    return np.fromfile(files[2], "<f4"), nanoseconds


def rows(options):
    for path, engine in quake.engines(MAPS[:2] if options.quick else MAPS):
        arcs = engine.workload("sight", 8 * BATCH, options.seed)
        rays, triangles = quake.records_of(arcs), drawn_triangles(engine.bsp)
        write_obj(path.with_suffix(".obj"), triangles)
        requests = [
            hullcast.ParabolicTraceRequest(packed=packed, acceleration=(0, 0, 0))
            for packed in batches(rays)
        ]
        with Subject(path.with_suffix(".obj"), options) as subject:
            ours = subject.measure(requests, len(rays))
        times, embree_ns = embree(path.parent, triangles, rays)
        ends = quake.results_of(ours.responses)["position"]
        yield Row(
            "Rays on meshes",
            path.stem,
            ours,
            "Embree",
            embree_ns,
            reach=1,
            agreement=quake.within_a_unit(ends, quake.positions(arcs, times)).mean(),
            least_agreement=0.995,
            in_process=True,
        )
