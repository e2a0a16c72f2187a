"""BezierCheck: which segments does a trajectory of Bezier curves touch?"""

from collections.abc import Iterable
from typing import Unpack

from numpy.typing import ArrayLike

from hullcast._records import Records
from hullcast._rpc import Job, Rpc, call
from hullcast.errors import InvalidArgumentError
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
    """Checks one trajectory: a list of curves, each a list of (x, y) control points.

    To turn a footprint, give a curve as Curve(points, headings). `discs` may be an array with
    a row (x, y) or (x, y, radius) for each.
    """
    return _RPC.one(curves, settings)


def check_many(
    trajectories: Iterable[TrajectoryLike], **settings: Unpack[BezierCheckSettings]
) -> Job[list[CheckResult]]:
    """Checks each trajectory."""
    return _RPC.many(trajectories, settings)


def check_array(
    cubics: ArrayLike, *, headings: ArrayLike | None = None, **settings: Unpack[BezierCheckSettings]
) -> Job[Records]:
    """Checks each curve alone: cubics as (n, 4, 2) or (n, 8), or any degree as (n, degree + 1, 2).

    With a footprint, `headings` may give each curve a row of control values, in radians.
    The records have the fields of CHECK_RECORD, up to the last that was asked for.
    """
    if "packed_headings" in settings:
        raise InvalidArgumentError("packed_headings: give headings, whose shape sets it")
    return _RPC.curve_array(cubics, settings, headings)


def segments(map: str = "", first: int = 0, count: int | None = None) -> Job[GetSegmentsResponse]:
    """A planar map's segments, in the order of their numbers, and its features."""
    return call(GetSegmentsRequest(map, first, count))
