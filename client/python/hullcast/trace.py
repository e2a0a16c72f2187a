"""ParabolicTrace: where does a box, flying along a parabola, first strike?"""

from collections.abc import Iterable
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from hullcast._records import Records
from hullcast._rpc import Job, Rpc, call
from hullcast._values import enum_number
from hullcast.errors import InvalidArgumentError
from hullcast.messages import (
    ArcLike,
    Box,
    ListMapsRequest,
    ListMapsResponse,
    ParabolicTraceSettings,
    Preset,
    TraceResult,
    Vec3Like,
)

ARC_RECORD = np.dtype([("start", "<f4", 3), ("velocity", "<f4", 3), ("duration", "<f4")])
_RESULT = np.dtype(
    [
        ("outcome", "<u4"),
        ("time", "<f4"),
        ("fraction", "<f4"),
        ("position", "<f4", 3),
        ("velocity", "<f4", 3),
        ("normal", "<f4", 3),
        ("surface_flags", "<u4"),
        ("struck_kind", "<u4"),
        ("struck_id", "<u4"),
        ("struck_submodel", "<u4"),
        ("contents", "<u4"),
        ("impact_speed", "<f4"),
        ("walkable", "<u4"),
    ]
)
_STARTED_IN = [("started_in_kind", "<u4"), ("started_in_id", "<u4")]
# A result without `max_bounces` and `report_volumes`, and one with either.
SHORT_TRACE_RECORD = np.dtype([*_RESULT.descr, *_STARTED_IN])
TRACE_RECORD = np.dtype(
    [
        *_RESULT.descr,
        ("end_state", "<u4"),
        ("end_time", "<f4"),
        ("end_position", "<f4", 3),
        ("end_velocity", "<f4", 3),
        ("strike_count", "<u4"),
        ("volume_bits", "<u4"),
        ("volume_kind", "<u4"),
        ("volume_time", "<f4"),
        *_STARTED_IN,
    ]
)
_RPC = Rpc[TraceResult]("ParabolicTrace", ARC_RECORD, SHORT_TRACE_RECORD)
_LONG_RPC = Rpc[TraceResult]("ParabolicTrace", ARC_RECORD, TRACE_RECORD)


def trace(
    start: Vec3Like, velocity: Vec3Like, duration: float, **settings: Unpack[ParabolicTraceSettings]
) -> Job[TraceResult]:
    """Follows one arc for `duration` seconds."""
    return _RPC.one((start, velocity, duration), settings)


def trace_many(
    arcs: Iterable[ArcLike], **settings: Unpack[ParabolicTraceSettings]
) -> Job[list[TraceResult]]:
    """Follows each Arc, or each (start, velocity, duration)."""
    return _RPC.many(arcs, settings)


def trace_array(arcs: ArrayLike, **settings: Unpack[ParabolicTraceSettings]) -> Job[Records]:
    """Takes ARC_RECORDs or rows of 7 numbers. The fastest form.

    Gives SHORT_TRACE_RECORDs or, with `max_bounces` or `report_volumes`, TRACE_RECORDs.
    """
    is_long = settings.get("max_bounces") or settings.get("report_volumes")
    return (_LONG_RPC if is_long else _RPC).array(arcs, settings)


def preset_box(preset: Preset | str) -> Job[Box]:
    """The box that `preset` stands for, such as to make an obstacle of another player."""
    try:
        number = enum_number(Preset, preset)
    except ValueError as error:
        raise InvalidArgumentError(f"preset: {error}") from None

    def find(response: ListMapsResponse) -> Box:
        for info in response.presets:
            if info.preset == number and info.box:
                return info.box
        raise InvalidArgumentError(f"the server has no preset {preset!r}")

    return call(ListMapsRequest()).then(find)
