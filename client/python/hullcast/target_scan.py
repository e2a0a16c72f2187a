"""TargetScan: can one unit see, or shoot, another? And GetBattle: who is there?"""

import dataclasses
from collections.abc import Iterable
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hullcast._records import Records
from hullcast._rpc import Job, Rpc, call, starts
from hullcast.errors import InvalidArgumentError
from hullcast.messages import (
    SCAN_RECORD,
    SCAN_RESULT_RECORD,
    VIEW_RECORD,
    GetBattleRequest,
    GetBattleResponse,
    ScanLike,
    ScanResult,
    TargetScanSettings,
    Vec3Like,
)

_RPC: Rpc[ScanResult] = Rpc("TargetScan", SCAN_RECORD, SCAN_RESULT_RECORD)
_VIEWS: Rpc[ScanResult] = Rpc("TargetScan", VIEW_RECORD, SCAN_RESULT_RECORD, "packed_views")

# Each piece of a survey carries every unit, so these pieces are larger than an array's.
_PAIRS_PER_PIECE = 1 << 18


@dataclasses.dataclass(frozen=True, slots=True)
class Sightings:
    """A survey's answer, with a row for each observer and a column for each target."""

    visible: NDArray[np.bool_]
    exposure: NDArray[np.float64] | None
    "From 0 to 1, in steps of 1/255, if it was asked for."


def scan(
    observer: int | None,
    target: int,
    look_from: Vec3Like | None = None,
    **settings: Unpack[TargetScanSettings],
) -> Job[ScanResult]:
    """Scans one of `units` from another, both given by id."""
    return _RPC.one((observer, target, look_from), settings)


def scan_many(
    scans: Iterable[ScanLike], **settings: Unpack[TargetScanSettings]
) -> Job[list[ScanResult]]:
    """Answers a list of scans, each a Scan or an (observer, target) pair."""
    return _RPC.many(scans, settings)


def scan_array(scans: ArrayLike, **settings: Unpack[TargetScanSettings]) -> Job[Records]:
    """Answers an (n, 2) array of ids with an array of SCAN_RESULT_RECORD."""
    return _RPC.array(scans, settings)


def view_array(views: ArrayLike, **settings: Unpack[TargetScanSettings]) -> Job[Records]:
    """Answers (n, 9) rows of an eye and a box's mins and maxs with SCAN_RESULT_RECORD."""
    return _VIEWS.array(views, settings)


def survey(
    observers: Iterable[int],
    targets: Iterable[int],
    range: float | None = None,
    cone: float | None = None,
    **settings: Unpack[TargetScanSettings],
) -> Job[Sightings]:
    """Scans every target from every observer, within `range` and a `cone` of degrees."""
    if "survey" in settings:
        raise InvalidArgumentError("survey: give its fields as arguments instead")
    rows, columns = list(observers), list(targets)
    shape = len(rows), len(columns)
    width = min(max(len(columns), 1), _PAIRS_PER_PIECE)
    height = _PAIRS_PER_PIECE // width
    blocks = {
        top * len(columns) + left: (slice(top, top + height), slice(left, left + width))
        for top in starts(len(rows), height)
        for left in starts(len(columns), width)
    }
    parts = {
        first: {"survey": (rows[down], columns[across], range, cone)}
        for first, (down, across) in blocks.items()
    }

    def read(responses: list[Any]) -> Sightings:
        visible = np.empty(shape, bool)
        exposure = np.empty(shape) if responses[0].survey.exposure else None
        for block, response in zip(blocks.values(), responses, strict=True):
            part = visible[block]
            bits = np.unpackbits(
                np.frombuffer(response.survey.visible, np.uint8), bitorder="little"
            )
            part[:] = bits[: part.size].reshape(part.shape)
            if exposure is not None:
                exposure[block] = (
                    np.frombuffer(response.survey.exposure, np.uint8).reshape(part.shape) / 255
                )
        return Sightings(visible, exposure)

    return Job(_RPC.pieces(parts, settings), read)


def battle(map: str | None = None) -> Job[GetBattleResponse]:
    """A voxel map's saved units, ready to send, its unit types and its standable tiles."""
    return call(GetBattleRequest(map))
