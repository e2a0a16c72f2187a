"""An answer depends on its query alone."""

import contextlib
import re

import pytest

from tests.support.server import Server
from tests.support.workloads import results_of, workloads

COUNT = 3000
WORKLOADS = workloads(COUNT, seed=1)


@pytest.fixture(scope="module")
def others():
    """Clients of servers that differ in their workers and their vector instructions."""
    with pytest.raises(RuntimeError) as refusal:
        Server("--instruction_set=none")
    offered = re.search("this CPU's: (.*)", str(refusal.value))[1].split()
    flags = [["--workers=1"], ["--workers=7"], *([f"--instruction_set={n}"] for n in offered)]
    with contextlib.ExitStack() as stack:
        servers = [stack.enter_context(Server(*each)) for each in flags]
        yield {str(f): stack.enter_context(s.client()) for f, s in zip(flags, servers, strict=True)}


@pytest.mark.parametrize("feature", WORKLOADS)
def test_any_workers_instructions_and_batching_give_the_same_bytes(client, others, feature):
    workload = WORKLOADS[feature]
    expected = results_of(client.call_many(workload.requests(COUNT)))
    assert len(expected) >= COUNT
    for flags, other in others.items():
        assert results_of(other.call_many(workload.requests(COUNT))) == expected, flags
    for size in (61, 1000):
        assert results_of(client.call_many(workload.requests(size))) == expected, size
    singly = results_of(client.call_many(workload.first(40).requests(1)))
    assert singly == expected[: len(expected) // COUNT * 40]
