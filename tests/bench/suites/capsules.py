"""Capsules and spheres on meshes, along arcs and cubics, beside Bullet's sweeps in chords.

Bullet cuts each curve's corners, so its times are no referee. The answers are checked by the
distance from the mesh instead.
"""

import hullcast
from tests.bench.harness import BATCH, Row, Subject, batches
from tests.peers.mesh import mesh
from tests.trace import round_referee

# Bullet is slow enough for fewer queries to time it.
PEER_QUERIES = 2048
DRONE = (12, 12, 12)


def rows(options):
    for name in list(mesh.LEVELS)[-1:] if options.quick else mesh.LEVELS:
        level = mesh.Mesh(mesh.level(name), options.seed)
        with Subject(level.path, options) as subject:
            yield from arc_rows(subject, level, name)
            yield from cubic_rows(subject, level, name)


def arc_rows(subject, level, name):
    for kind, work in ("jump", "Capsule arcs"), ("grenade", "Sphere arcs"):
        half, _, _, gravity, _ = mesh.ARCS[kind]
        arcs, capsule = level.arcs(kind, 4 * BATCH), round_referee.capsule_within(half)
        requests = [
            hullcast.ParabolicTraceRequest(
                packed=packed, capsule=capsule, acceleration=(0, 0, -gravity)
            )
            for packed in batches(arcs)
        ]
        ours = subject.measure(requests, len(arcs))
        few, results = arcs[:PEER_QUERIES], ours.records(hullcast.SHORT_TRACE_RECORD)[:PEER_QUERIES]
        _, bullet_ns, _ = level.ask("capsule", few, half, gravity)
        curves = round_referee.as_quadratics(few, gravity)
        wrong = round_referee.faults(level, capsule, curves, results, results["fraction"])
        yield Row(work, name, ours, "Bullet", bullet_ns, 1 - wrong.mean(), charted=True)


def cubic_rows(subject, level, name):
    cubics, sphere = level.cubics(4 * BATCH), round_referee.capsule_within(DRONE)

    def measure(curves, **settings):
        requests = [
            hullcast.BezierTraceRequest(packed=packed, capsule=sphere, **settings)
            for packed in batches(curves)
        ]
        return subject.measure(requests, len(curves))

    few, ours = cubics[:PEER_QUERIES], measure(cubics)
    results = ours.records(round_referee.SHORT_PATH_RECORD)[:PEER_QUERIES]
    _, bullet_ns, _ = level.ask("cubics", few, DRONE)
    wrong = round_referee.faults(level, sphere, few, results, results["t"])
    work = "A sphere along cubics"
    yield Row(work, name, ours, "Bullet", bullet_ns, 1 - wrong.mean(), charted=True)

    ours = measure(few, distance=True)
    wrong = round_referee.gap_faults(level, sphere, few, ours.records(hullcast.PATH_RECORD))
    yield Row(f"{work}, with the least gap", name, ours, agreement=1 - wrong.mean())
