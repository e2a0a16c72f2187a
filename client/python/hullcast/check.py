"""BezierCheck: which wall segments does a trajectory of Bezier curves touch?"""

from collections.abc import Iterable
from typing import Unpack

from numpy.typing import ArrayLike

from hullcast._records import Records
from hullcast._rpc import Job, Rpc, call
from hullcast.messages import (
    CHECK_RECORD,
    CUBIC_RECORD,
    BezierCheckSettings,
    CheckResult,
    GetSegmentsRequest,
    GetSegmentsResponse,
    TrajectoryLike,
)

_RPC = Rpc[CheckResult]("BezierCheck", CUBIC_RECORD, CHECK_RECORD)


def check(curves: TrajectoryLike, **settings: Unpack[BezierCheckSettings]) -> Job[CheckResult]:
    """Checks one trajectory: a list of curves, each a list of (x, y) control points."""
    return _RPC.one(curves, settings)


def check_many(
    trajectories: Iterable[TrajectoryLike], **settings: Unpack[BezierCheckSettings]
) -> Job[list[CheckResult]]:
    """Checks each trajectory."""
    return _RPC.many(trajectories, settings)


def check_array(cubics: ArrayLike, **settings: Unpack[BezierCheckSettings]) -> Job[Records]:
    """Checks cubics of shape (n, 4, 2) or (n, 8).

    The records have the fields of CHECK_RECORD, up to the last that was asked for.
    """
    return _RPC.array(cubics, settings)


def segments(map: str = "", first: int = 0, count: int | None = None) -> Job[GetSegmentsResponse]:
    """A planar map's segments, in the order of their numbers, and its features."""
    return call(GetSegmentsRequest(map, first, count))
