"""Target scans in random towns, against voxel stepping."""

import tempfile
from pathlib import Path

import numpy as np

from hullcast import Survey, TargetScanRequest, Visibility
from hullcast.target_scan import SCAN_RESULT_RECORD
from tests.bench.harness import Row, Subject, batches
from tests.peers.voxel.voxel import SIGHT_RANGE, Battle

PEER = "voxel stepping"
ENEMIES = 20
CHANGES = 100


def measure_scans(subject, town, scans, **settings):
    units = town.request_units()
    requests = [
        TargetScanRequest(packed=packed, units=units, **settings)
        for packed in batches(np.uint32(scans))
    ]
    ours = subject.measure(requests, len(scans))
    return ours, ours.records(SCAN_RESULT_RECORD)["visibility"] == Visibility.VISIBLE


def scan_rows(subject, town, case, options):
    scans = town.scans()[:: 7 if options.quick else 1]
    for method, work in (("fixed", "corrected scan"), ("exact", "exact scan")):
        ours, visible = measure_scans(subject, town, scans, method=method)
        seen, peer_ns = town.step(scans, method)
        yield Row(work, case, ours, PEER, peer_ns, np.mean(visible == seen), charted=True)

        ours, visible = measure_scans(subject, town, scans, method=method, exposure=True)
        yield Row(f"{work}, with exposure", case, ours, agreement=np.mean(visible == seen))


def damage_row(subject, town, case, options):
    walls = np.argwhere(town.tiles[..., 1] != 0)[:, ::-1]
    walls = np.random.default_rng(options.seed).choice(walls, CHANGES, replace=False)
    changes = [(tile, "west_wall", "remove") for tile in walls.tolist()]
    scans = town.scans()[:: 7 if options.quick else 1]
    ours, visible = measure_scans(subject, town, scans, method="fixed", changes=changes)
    town.tiles[walls[:, 2], walls[:, 1], walls[:, 0], 1] = 0
    seen, peer_ns = town.step(scans, "fixed")
    work = f"corrected scan, {CHANGES} walls gone"
    return Row(work, case, ours, PEER, peer_ns, agreement=np.mean(visible == seen))


def survey_rows(subject, town, case, options):
    """A ghost soldier on every standable tile, as the enemies would see it."""
    enemies = town.units[:ENEMIES]
    taken = {tuple(tile) for tile in enemies[:, :3].tolist()}
    places = [tile for tile in town.places.tolist() if tuple(tile) not in taken]
    town.units = np.vstack([enemies, [[*tile, 22, 0, 3] for tile in places]])
    units = [unit | {"ghost": unit["id"] >= ENEMIES} for unit in town.request_units()]
    survey = Survey(range(ENEMIES), range(ENEMIES, len(units)), SIGHT_RANGE)

    apart = ((enemies[:, None, :2] - town.units[None, ENEMIES:, :2]) ** 2).sum(2)
    in_range = apart <= SIGHT_RANGE**2
    # The peer, like the game, cannot look straight up or down.
    checked = np.argwhere(in_range & (apart > 0))[:: 7 if options.quick else 1]
    for method in ("fixed", "exact"):
        request = TargetScanRequest(survey=survey, units=units, method=method)
        ours = subject.measure([request], int(in_range.sum()))
        bits = np.frombuffer(ours.responses[0].survey.visible, np.uint8)
        visible = np.unpackbits(bits, count=apart.size, bitorder="little").reshape(apart.shape)
        seen, peer_ns = town.step(checked + np.array([0, ENEMIES]), method, real=ENEMIES)
        agreement = np.mean(visible[*checked.T] == seen)
        work = f"every standable tile against {ENEMIES} enemies, {method}"
        yield Row(work, case, ours, PEER, peer_ns, agreement)


def rows(options):
    for seed in range(options.seed, options.seed + (1 if options.quick else 3)):
        case = f"town{seed}"
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"{case}.battle")
            path.write_text(Battle(seed).layout())
            with Subject(path, options) as subject:
                yield from scan_rows(subject, Battle(seed), case, options)
                yield damage_row(subject, Battle(seed), case, options)
                yield from survey_rows(subject, Battle(seed), case, options)
