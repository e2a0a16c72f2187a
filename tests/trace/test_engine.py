"""ParabolicTrace and AimArc against the real Quake 3 engine, on 52 real maps.

`pytest -s` prints the figures.
"""

import collections

import numpy as np
import pytest

from hullcast import AimOutcome, Outcome, SolidKind
from tests.peers.engine.engine import WORKLOADS, Engine
from tests.support.server import Server
from tests.trace import quake
from tests.trace.referee import EXCUSED, Referee, Verdict

ARCS = 1000
SEED = 2
STEP = 0.01


@pytest.fixture(scope="module")
def client():
    with Server(*quake.map_paths()) as server, server.client() as connected:
        yield connected


@pytest.fixture(scope="module")
def flown():
    """For each map: its name, its engine, and the arcs and answers of each workload."""
    maps = []
    for name, bsp in quake.read_maps():
        engine = Engine(bsp)
        arcs = np.stack([engine.workload(kind, ARCS, SEED) for kind in WORKLOADS])
        answers, _ = engine.trace(arcs, STEP)
        workloads = zip(arcs, answers.reshape(arcs.shape), strict=True)
        maps.append((name, engine, dict(zip(WORKLOADS, workloads, strict=True))))
    assert len(maps) == 52
    yield maps
    for _, engine, _ in maps:
        engine.close()


def test_arcs_end_where_the_engines_do_or_the_referee_says_why(client, flown):
    shares, verdicts, faults = {}, collections.Counter(), []
    for name, engine, workloads in flown:
        referee = Referee(engine.bsp)
        for kind, (arcs, answers) in workloads.items():
            ours = client.trace_array(quake.records_of(arcs), map=name, **quake.settings_of(arcs))
            agrees = quake.within_a_unit(ours["position"], answers["end"])
            shares[name, kind] = agrees.mean()
            for i in np.nonzero(~agrees)[0]:
                verdict = referee.judge(arcs[i], ours["time"][i], answers[i])
                verdicts[verdict.value] += 1
                if verdict not in EXCUSED:
                    faults.append((verdict.value, name, kind, arcs[i], ours[i], answers[i]))
    mean, worst = np.mean(list(shares.values())), min(shares, key=shares.get)
    print(f"\nwithin a unit: {mean:.3%}; least: {shares[worst]:.1%} {worst}; {dict(verdicts)}")
    assert mean >= 0.995
    assert shares[worst] >= 0.97
    assert not faults


def test_the_referee_catches_wrong_answers(flown):
    _, engine, workloads = flown[-1]
    referee = Referee(engine.bsp)
    verdicts = set()
    for arcs, answers in (workloads["pounce"], workloads["grenade"]):
        long = (answers["hit"] == 1) & (answers["time"] > 0.3)
        for arc, answer in list(zip(arcs[long], answers[long], strict=True))[:100]:
            verdicts.add(referee.judge(arc, answer["time"] + 0.01, answer))
            verdicts.add(referee.judge(arc, answer["time"] / 2, answer))
    assert verdicts >= {Verdict.WE_PASS_BRUSH, Verdict.WE_PASS_PATCH, Verdict.WE_STRIKE_NOTHING}


@pytest.mark.parametrize("skin", [0, 0.125])
def test_the_next_trace_can_start_where_one_ends(client, flown, skin):
    for name, _, workloads in flown:
        for arcs, _ in workloads.values():
            settings = {"map": name, "skin": skin, **quake.settings_of(arcs)}
            records = quake.records_of(arcs)
            first = client.trace_array(records, **settings)
            records["start"], records["duration"] = first["position"], 0
            again = client.trace_array(records[first["outcome"] <= Outcome.HIT], **settings)
            # A box that met a patch from behind may end across it, and may move on from there.
            held = again[again["outcome"] != Outcome.CLEAR]
            assert (held["struck_kind"] == SolidKind.PATCH).all(), name
            records["duration"] = 1e-6
            again = client.trace_array(records[first["outcome"] <= Outcome.HIT], **settings)
            assert (again["outcome"] <= Outcome.HIT).all(), name


def test_aims_are_found_and_arrive_in_the_engine(client, flown):
    random = np.random.default_rng(SEED)
    solved, arrived = [], []
    for index, (name, engine, workloads) in enumerate(flown):
        arcs, answers = workloads[("pounce", "jump", "grenade")[index % 3]]
        aims = quake.aims_along(arcs, answers, random)
        # A quarter aim at the very place where the engine's arc struck.
        aims["target"][::4] = answers["end"][::4]
        results = client.aim_array(aims, map=name, **quake.settings_of(arcs))
        solved.append((results["outcome"] == AimOutcome.SOLVED).mean())
        arrived.append(quake.share_arriving(engine, arcs[0], aims, results))
    print(f"\nsolved: {np.mean(solved):.3%}; arrived: {np.mean(arrived):.3%}")
    assert np.mean(solved) >= 0.99
    assert np.mean(arrived) >= 0.995
