"""ParabolicTrace: where does a box, flying along a parabola, first strike?"""

from collections.abc import Iterable
from typing import Unpack

from numpy.typing import ArrayLike

from hullcast._records import Records
from hullcast._rpc import Job, Rpc, call
from hullcast._values import enum_number
from hullcast.errors import InvalidArgumentError
from hullcast.messages import (
    ARC_RECORD,
    SHORT_TRACE_RECORD,
    TRACE_RECORD,
    ArcLike,
    Box,
    ListMapsRequest,
    ListMapsResponse,
    ParabolicTraceSettings,
    Preset,
    TraceResult,
    Vec3Like,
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

    Gives SHORT_TRACE_RECORDs or, with `max_bounces`, `slide` or `report_volumes`, TRACE_RECORDs.
    """
    is_long = any(map(settings.get, ("max_bounces", "slide", "report_volumes")))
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
