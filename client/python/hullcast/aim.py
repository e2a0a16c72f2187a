"""AimArc: which launches reach a target with nothing in the way?"""

from collections.abc import Iterable
from typing import Unpack

from numpy.typing import ArrayLike

from hullcast._records import Records
from hullcast._rpc import Job, Rpc
from hullcast.messages import (
    AIM_RECORD,
    AIM_RESULT_RECORD,
    AimArcSettings,
    AimLike,
    AimResult,
    Vec3Like,
)

_RPC = Rpc[AimResult]("AimArc", AIM_RECORD, AIM_RESULT_RECORD)


def aim(
    start: Vec3Like,
    target: Vec3Like | None = None,
    speed: float = 0,
    **settings: Unpack[AimArcSettings],
) -> Job[AimResult]:
    """Aims at the point `target`, or at the obstacle `target_id`."""
    return _RPC.one((start, target, speed), settings)


def aim_many(aims: Iterable[AimLike], **settings: Unpack[AimArcSettings]) -> Job[list[AimResult]]:
    """Solves each Aim, or each (start, target, speed)."""
    return _RPC.many(aims, settings)


def aim_array(aims: ArrayLike, **settings: Unpack[AimArcSettings]) -> Job[Records]:
    """Takes AIM_RECORDs or rows of 7 numbers, and gives AIM_RESULT_RECORDs. The fastest form.

    Settings such as `vertical_speed` and `min_speed` hold for every aim.
    """
    return _RPC.array(aims, settings)
