"""BezierTrace: where does a body, following 3D Bezier curves, first touch the map?"""

from collections.abc import Iterable
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from hullcast._records import Records
from hullcast._rpc import Job, Rpc
from hullcast.messages import PATH_RECORD, BezierTraceSettings, PathLike, PathResult

_CUBIC = np.dtype([("control_points", "<f4", (4, 3))])
_RPC = Rpc[PathResult]("BezierTrace", _CUBIC, PATH_RECORD)


def sweep(curves: PathLike, **settings: Unpack[BezierTraceSettings]) -> Job[PathResult]:
    """Follows one path: a list of curves, each a list of (x, y, z) control points.

    hullcast.curves makes one from waypoints, splines or polynomials.
    """
    return _RPC.one(curves, settings)


def sweep_many(
    paths: Iterable[PathLike], **settings: Unpack[BezierTraceSettings]
) -> Job[list[PathResult]]:
    """Follows each path."""
    return _RPC.many(paths, settings)


def sweep_array(curves: ArrayLike, **settings: Unpack[BezierTraceSettings]) -> Job[Records]:
    """Follows each curve alone. They have the shape (n, degree + 1, 3). The fastest form.

    The records have the fields of PATH_RECORD, up to the last that was asked for.
    """
    return _RPC.curve_array(curves, settings)
