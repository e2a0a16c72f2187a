"""Times requests through the real server, and in process, for the suites.

A suite is a module in suites/ with a generator `rows(options)`. It times its peer
right beside each measurement, and checks the answers that were timed:

    with Subject(path, options) as subject:
        ours = subject.measure(requests, queries=len(arcs))
        answers, peer_ns = engine.trace(arcs, timed=True)
        yield Row("arcs", path.stem, ours, "engine", peer_ns, agreement=share)
"""

import dataclasses
import subprocess
import tempfile
import time

import numpy as np
from google.protobuf.internal.encoder import _VarintBytes

import hullcast
from tests.support.files import BIN
from tests.support.server import Server
from tests.support.traffic import channel_to

BATCH = 4096
PASSES = 5
# A pass sends fewer packed requests than this again, so that opening its stream and
# waking the server do not count as work per query.
LEAST_REQUESTS = 12


@dataclasses.dataclass(frozen=True)
class Options:
    # A few maps and small workloads, to see that everything runs.
    quick: bool = False
    # Picks the workloads. Tuning uses seed 1, and the published figures do not.
    seed: int = 2027
    instruction_set: str = ""


@dataclasses.dataclass(frozen=True)
class Measurement:
    """Nanoseconds of CPU time per query."""

    served_ns: float  # All that the server spent, network and decoding included.
    in_process_ns: float
    responses: list = dataclasses.field(default_factory=list, repr=False)

    def records(self, dtype):
        """The results of packed requests, as one array."""
        return np.frombuffer(b"".join(response.packed for response in self.responses), dtype)


@dataclasses.dataclass(frozen=True)
class Row:
    """Rows with the same `work` and `peer` are summed up by their geometric mean."""

    work: str
    case: str
    ours: Measurement
    peer: str = ""
    peer_ns: float | None = None
    # The share of the answers that passed their check, and the least that will do.
    agreement: float | None = None
    least_agreement: float = 1.0
    # Compare the peer with `in_process_ns` rather than `served_ns`.
    in_process: bool = False
    charted: bool = False


@dataclasses.dataclass(frozen=True)
class Figure:
    """A result that is no time per query."""

    name: str
    value: str
    # Figures that share a `table` make a grid, with a row for each name.
    table: str = ""
    column: str = ""


def batches(records, size=BATCH):
    """The bytes of an array, for the `packed` of one request after another."""
    return [records[first : first + size].tobytes() for first in range(0, len(records), size)]


def serialise(requests):
    return [piece.write() for piece in hullcast.Client.call_many(requests).pieces]


def rpc_of(request):
    return type(request).__name__.removesuffix("Request")


def cpu_seconds(pid):
    """The CPU time of another process, all threads, user and kernel, to the nanosecond."""
    return time.clock_gettime(~pid << 3 | 2)


class Subject(Server):
    """A server on the one map at `path`, or if that is None on the built-in ones.

    A mesh whose format states no up axis must be z-up.
    """

    def __init__(self, path, options, *flags):
        super().__init__(
            *([path] if path else []),
            "--up=z",
            f"--instruction_set={options.instruction_set}",
            *flags,
        )
        self._path, self._options = path or "", options

    def measure(self, requests, queries):
        """The best of several passes over `requests`, as the peers are timed."""
        seconds, responses = self._serve(requests)
        in_process, _ = self.in_process(requests)
        return Measurement(1e9 * seconds / queries, 1e9 * in_process / queries, responses)

    def in_process(self, requests, workers=0):
        """Seconds of CPU time, and by the clock, for one pass with no network."""
        with tempfile.NamedTemporaryFile() as file:
            file.writelines(_VarintBytes(len(each)) + each for each in serialise(requests))
            file.flush()
            command = [BIN / "bench-in-process", self._path, rpc_of(requests[0]), file.name]
            command += [str(workers), self._options.instruction_set]
            run = subprocess.run(command, capture_output=True, text=True, check=False)
        if run.returncode != 0:
            raise RuntimeError(run.stderr)
        return tuple(map(float, run.stdout.split()))

    def _serve(self, requests):
        job = hullcast.Client.call_many(requests)
        messages = serialise(requests)
        is_packed = requests[0].packed or getattr(requests[0], "packed_views", None)
        repeats = -(-LEAST_REQUESTS // len(messages)) if is_packed else 1
        with channel_to(self.address) as channel:
            stream = channel.stream_stream(job.pieces[0].path)
            passes = []
            for _ in range(PASSES):
                began = cpu_seconds(self.process.pid)
                received = list(stream(iter(messages * repeats), timeout=600))[-len(messages) :]
                passes.append((cpu_seconds(self.process.pid) - began) / repeats)
        answers = [piece.read(each) for piece, each in zip(job.pieces, received, strict=True)]
        return min(passes), job.combine(answers)
