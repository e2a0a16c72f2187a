"""What each feature of ParabolicTrace and AimArc costs, beside a plain trace."""

import numpy as np

import hullcast
from hullcast import Aim, AimArcRequest, ParabolicTraceRequest
from tests.bench.harness import BATCH, Row, Subject, batches
from tests.trace import quake

MAPS = ("atcshd", "oa_dm5", "oa_shouse", "delta", "czest1dm")
PLAIN = "a plain trace"
# The work, its settings and seconds, and how near what share must end to the game's.
FLIGHTS = {
    "jumps": ("Jumps that slide", quake.JUMP, 3, 16, 0.97),
    "grenades": ("Grenades with frames", quake.GRENADE, 2.5, 8, 0.93),
}


def bodies(arcs, count, random):
    """Players where the arcs start, give or take a step."""
    places = random.choice(arcs["start"], count) + random.uniform(-64, 64, (count, 3)) * (1, 1, 0)
    return [(i, (at + arcs["mins"][0], at + arcs["maxs"][0])) for i, at in enumerate(places)]


def trace_rows(subject, name, arcs, random):
    def measure(**extra):
        settings = {**quake.settings_of(arcs), "world_only": False, **extra}
        records = batches(quake.records_of(arcs))
        return subject.measure(
            [ParabolicTraceRequest(packed=r, **settings) for r in records], len(arcs)
        )

    with subject.client() as client:
        submodels = [each.number for each in client.maps()[0].submodels]
    plain = measure()
    plain_times = quake.results_of(plain.responses)["time"]
    # Each check is of the time of the first strike: never later, or just the same.
    for work, extra, check in [
        ("Arcs among 30 bodies", {"obstacles": bodies(arcs, 30, random)}, np.less_equal),
        ("Arcs among 3,000 bodies", {"obstacles": bodies(arcs, 3000, random)}, np.less_equal),
        ("Arcs with up to 8 bounces", {"max_bounces": 8}, np.equal),
        ("Arcs with volumes", {"report_volumes": True}, np.equal),
        (
            "Arcs with every submodel turned",
            {"placements": [(n, (0, 0, 9), (0, 30, 0)) for n in submodels]},
            None,
        ),
    ]:
        ours = measure(**extra)
        results = quake.results_of(ours.responses)
        free = results["outcome"] <= hullcast.Outcome.HIT
        agreement = check(results["time"], plain_times)[free].mean() if check else None
        yield Row(work, name, ours, PLAIN, plain.served_ns, agreement=agreement)
    return plain


def aim_rows(subject, name, engine, arcs, plain, random):
    settings = quake.settings_of(arcs)
    aims = quake.aims_along(arcs, engine.trace(arcs, step=0.01)[0], random)
    ours = subject.measure(
        [AimArcRequest(packed=each, **settings) for each in batches(aims)], len(aims)
    )
    arrived = quake.share_arriving(engine, arcs[0], aims, ours.records(hullcast.AIM_RESULT_RECORD))
    yield Row("Aims", name, ours, PLAIN, plain.served_ns, arrived, least_agreement=0.995)

    few = [(aim["start"], aim["target"], float(aim["speed"])) for aim in aims[:256]]
    body = {"obstacles": [(i, (aim[1] - 15, aim[1] + 15)) for i, aim in enumerate(few[:30])]}
    for work, listed, extra in [
        ("Aims, listed", [Aim(*aim) for aim in few], {}),
        ("Aims over a range of speeds, listed", [Aim(*aim, min_speed=200) for aim in few], {}),
        (
            "Aims at a moving point, listed",
            [Aim(*aim, target_velocity=(200, 90, 0)) for aim in few],
            {},
        ),
        (
            "Aims at a body, listed",
            [Aim(aim[0], speed=aim[2], target_id=i % 30) for i, aim in enumerate(few)],
            body,
        ),
    ]:
        ours = subject.measure([AimArcRequest(aims=listed, **settings, **extra)] * 4, 4 * len(few))
        yield Row(work, name, ours, PLAIN, plain.served_ns)


def flight_rows(subject, name, kind, recorded):
    """The game's own jumps or grenades, beside plain traces of the same launches."""
    work, settings, seconds, within, least = FLIGHTS[kind]
    flights = np.resize(recorded, (4 * BATCH, recorded.shape[1]))
    arcs = np.column_stack([flights[:, :6], np.full(len(flights), seconds)]).astype("<f4")
    plain, ours = (
        subject.measure([ParabolicTraceRequest(packed=r, **each) for r in batches(arcs)], len(arcs))
        for each in (settings | {"slide": False, "max_bounces": 0}, settings)
    )
    misses = quake.results_of(ours.responses)["end_position"] - flights[:, 6:9]
    agreement = (np.linalg.norm(misses, axis=1) <= within).mean()
    yield Row(work, name, ours, PLAIN, plain.served_ns, agreement, least)
    if kind == "jumps":
        jumps = np.resize(recorded[recorded[:, 5] == 270], flights.shape)
        aims = np.column_stack([jumps[:, :3], jumps[:, 6:9], np.full(len(jumps), 320)])
        requests = [
            AimArcRequest(packed=each, vertical_speed=270, **settings)
            for each in batches(aims.astype("<f4"))
        ]
        ours = subject.measure(requests, len(aims))
        solved = ours.records(hullcast.AIM_RESULT_RECORD)["solution_count"] > 0
        yield Row("Aimed jumps that slide", name, ours, PLAIN, plain.served_ns, solved.mean(), 0.9)


def recorded_rows(options):
    recorded = {kind: dict(quake.recorded(kind)) for kind in FLIGHTS}
    for path, _ in quake.engines(MAPS[:1] if options.quick else recorded["jumps"]):
        with Subject(path, options) as subject:
            for kind, flights in recorded.items():
                yield from flight_rows(subject, path.stem, kind, flights[path.stem])


def rows(options):
    yield from recorded_rows(options)
    random = np.random.default_rng(options.seed)
    for path, engine in quake.engines(MAPS[:1] if options.quick else MAPS):
        arcs = engine.workload("pounce", 4 * BATCH, options.seed)
        with Subject(path, options) as subject:
            plain = yield from trace_rows(subject, path.stem, arcs, random)
            yield from aim_rows(subject, path.stem, engine, arcs, plain, random)
