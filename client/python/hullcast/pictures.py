"""What a picture needs: a map's shapes, and how an answer came about."""

from typing import Unpack

from hullcast._rpc import Job, call
from hullcast.messages import (
    BezierCheckRequest,
    BezierCheckSettings,
    BoxLike,
    ExplainCheckRequest,
    ExplainCheckResponse,
    ExplainScanRequest,
    ExplainScanResponse,
    GetShapesRequest,
    GetShapesResponse,
    ParabolicTraceRequestLike,
    Scan,
    TargetScanRequest,
    TargetScanRequestLike,
    TargetScanSettings,
    TrajectoryLike,
    Vec3Like,
)


def shapes(
    map: str = "",
    region: BoxLike | None = None,
    first: int = 0,
    *,
    trace: ParabolicTraceRequestLike | None = None,
    scan: TargetScanRequestLike | None = None,
) -> Job[GetShapesResponse]:
    """Part of a 3D map's shapes. While its `next` is not 0, ask again with that as `first`."""
    return call(GetShapesRequest(map, region, first, trace, scan))


def explain_check(
    curves: TrajectoryLike, **settings: Unpack[BezierCheckSettings]
) -> Job[ExplainCheckResponse]:
    """The cells, hulls and segments that `check` works through for one trajectory."""
    return call(ExplainCheckRequest(BezierCheckRequest(trajectories=[curves], **settings)))


def explain_scan(
    observer: int | None,
    target: int,
    look_from: Vec3Like | None = None,
    **settings: Unpack[TargetScanSettings],
) -> Job[ExplainScanResponse]:
    """Every probe of one scan, and whether it is clear."""
    scans = [Scan(observer, target, look_from)]
    return call(ExplainScanRequest(TargetScanRequest(scans=scans, **settings)))
