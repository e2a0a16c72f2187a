"""Exact sight on meshes and Quake maps, beside Embree's packets on 37 probes.

The answers that were timed go before two referees: a dense grid of Embree's rays, and
the slow twin of tests/scan/sight_twin.h, which also finds slits narrower than the grid.
"""

import itertools
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

import hullcast
from tests.bench.harness import BATCH, Figure, Row, Subject, batches
from tests.peers.mesh import mesh
from tests.support.files import BIN
from tests.trace import quake, referee

QUAKE_MAPS = ("plat23", "atcshd", "oa_dm5", "oa_shouse", "czest1dm")
VIEWS = 3 * BATCH
# The twin takes this many, and then all that are visible and that the grid misses.
TWIN_VIEWS = 1000
# Of the largest coordinate. No verdict is promised for an opening narrower than this.
TOLERANCE = 1e-5
# Forty minutes of five against five, at 64 ticks a second.
MATCH_VIEWS = 40 * 60 * 64 * 50
TABLE = "Exact sight before its referees"
SOLID, LAVA, SLIME, TRANSLUCENT = 0x1, 0x8, 0x10, 0x20000000


def blocks_sight(contents):
    is_glass = contents & (SOLID | TRANSLUCENT) == SOLID | TRANSLUCENT
    return contents & (SOLID | LAVA | SLIME) != 0 and not is_glass


def brush_triangles(planes):
    """Each corner is where three planes meet. Faces share them, so a brush is watertight."""
    triples = planes[list(itertools.combinations(range(len(planes)), 3))]
    triples = triples[abs(np.linalg.det(triples[..., :3])) > 1e-6]
    corners = np.linalg.solve(triples[..., :3], triples[..., 3:])[..., 0]
    gaps = corners @ planes[:, :3].T - planes[:, 3]
    inside = (gaps < 1e-7).all(1)
    for normal, is_on in zip(planes[:, :3], gaps[inside].T > -1e-7, strict=True):
        face = np.unique(corners[inside][is_on].round(6), axis=0)
        if len(face) >= 3:
            spokes = face - face.mean(0)
            angles = np.arctan2(np.cross(spokes[0], spokes) @ normal, spokes @ spokes[0])
            first, *rest = face[angles.argsort()]
            yield from ((first, a, b) for a, b in itertools.pairwise(rest))


def quake_scenery(bsp, eyes):
    """What blocks sight, without doors: triangles, which are one-sided, and eyes in the open."""
    contents = referee.lump(bsp, 1, 18)[:, 17]
    first_surface, surfaces, first_brush, brushes = referee.lump(bsp, 7, 10)[0, 6:]
    sides = referee.lump(bsp, 2, 4).view("<f4").astype(float)[referee.lump(bsp, 9, 2)[:, 0]]
    triangles, is_free = [], np.ones(len(eyes), bool)
    for first, count, shader in referee.lump(bsp, 8, 3)[first_brush : first_brush + brushes]:
        if blocks_sight(contents[shader]):
            planes = sides[first : first + count]
            triangles += brush_triangles(planes)
            is_free &= (eyes @ planes[:, :3].T > planes[:, 3]).any(1)
    two_sided = len(triangles)
    for surface in referee.lump(bsp, 13, 26)[first_surface : first_surface + surfaces]:
        if surface[2] == referee.PATCH and blocks_sight(contents[surface[0]]):
            triangles += list(referee.patch_triangles(surface, referee.vertices_of(bsp)))
    return np.array(triangles), np.arange(len(triangles)) >= two_sided, is_free


def ask_twin(triangles, one_sided, views):
    """Each view's exposure and clearance."""
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in ("triangles", "views", "answers")]
        np.column_stack([triangles.reshape(-1, 9), one_sided]).astype("<f4").tofile(files[0])
        views.tofile(files[1])
        subprocess.run([BIN / "sight-twin", *files], check=True)
        return np.fromfile(files[2], "<f4").reshape(-1, 2).T


def judge(peer, one_sided, views, results):
    """The number of wrong answers, and the cells of the map's row of the table."""
    seen, exposure = results["visibility"] == hullcast.Visibility.VISIBLE, results["exposure"]
    grid = peer.ask("grid", views)[0]
    chosen = (np.arange(len(views)) < TWIN_VIEWS) | (seen != (grid > 0))
    twin_exposure, clearance = ask_twin(peer.triangles, one_sided, views[chosen])
    is_wide = clearance > TOLERANCE / 2 * abs(views[chosen]).max(1)
    missed = (~seen & (grid > 0)).sum()
    differs = np.where(seen[chosen], clearance == 0, is_wide).sum()
    errors = abs(exposure[chosen] - twin_exposure)
    if not one_sided.any():  # The grid's triangles all have two sides.
        errors = np.append(errors, abs(exposure - grid))
    return missed + differs + (errors > 0.02).sum(), {
        "Views": len(views),
        "Visible": seen.sum(),
        "Of those, missed by 37 probes": (seen & (peer.ask("probes", views)[0] == 0)).sum(),
        "Missed by the grid": (seen & (grid == 0)).sum(),
        "Hidden, but seen by the grid": missed,
        "Put to the twin": chosen.sum(),
        "The twin differs": differs,
        "Hidden, with a gap under the tolerance": (
            ~seen[chosen] & ~is_wide & (clearance > 0)
        ).sum(),
        "Greatest error of exposure": f"{errors.max():.4f}",
    }


def map_rows(subject, name, peer, one_sided, options):
    views = peer.views(BATCH // 8 if options.quick else VIEWS)

    def measure(**settings):
        requests = [
            hullcast.TargetScanRequest(packed_views=packed, world_only=True, **settings)
            for packed in batches(views)
        ]
        return subject.measure(requests, len(views))

    quick, probes_ns, full = measure(), peer.ask("probes", views)[1], measure(exposure=True)
    results = full.records(hullcast.SCAN_RESULT_RECORD)
    wrong, cells = judge(peer, one_sided, views, results)
    wrong += (
        quick.records(hullcast.SCAN_RESULT_RECORD)["visibility"] != results["visibility"]
    ).sum()
    work = f"Exact sight on {'brushes' if name in QUAKE_MAPS else 'meshes'}"
    agreement = 1 - wrong / len(views)
    yield Row(work, name, quick, "Embree's 37 probes", probes_ns, agreement, charted=True)
    yield Row(f"{work}, with exposure", name, full, agreement=agreement)
    for column, value in cells.items():
        yield Figure(name, str(value), table=TABLE, column=column)


def match_figure(subject, name, peer, options):
    calls = 1 if options.quick else 16
    views = peer.views(MATCH_VIEWS // 16)
    with subject.client() as client:
        began = time.perf_counter()
        for _ in range(calls):
            client.view_array(views)
        took = time.perf_counter() - began
    return Figure(f"{calls * len(views):,} views on {name}, from Python", f"{took:.1f} s")


def rows(options):
    for name in ["dungeon"] if options.quick else mesh.LEVELS:
        peer = mesh.Mesh(mesh.level(name), options.seed)
        with Subject(peer.path, options) as subject:
            yield from map_rows(subject, name, peer, np.zeros(len(peer.triangles), bool), options)
            if options.quick or name == "pandora":
                yield match_figure(subject, name, peer, options)
    for path, engine in quake.engines(QUAKE_MAPS[:1] if options.quick else QUAKE_MAPS):
        centres = np.add(engine.workload("walk", BATCH, options.seed)["start"], (0, 0, 4))
        triangles, one_sided, is_free = quake_scenery(engine.bsp, np.add(centres, (0, 0, 22)))
        peer = mesh.Mesh(triangles, options.seed)
        peer.places = centres[is_free]
        with Subject(path, options) as subject:
            yield from map_rows(subject, path.stem, peer, one_sided, options)
