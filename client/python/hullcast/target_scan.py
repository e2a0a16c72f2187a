"""TargetScan: can one unit see, or shoot, another? And GetBattle: who is there?"""

import dataclasses
from collections.abc import Iterable
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hullcast._records import Records
from hullcast._rpc import Job, Rpc, call
from hullcast.errors import InvalidArgumentError
from hullcast.messages import (
    SCAN_RECORD,
    SCAN_RESULT_RECORD,
    GetBattleRequest,
    GetBattleResponse,
    Scan,
    ScanLike,
    ScanResult,
    Survey,
    TargetScanRequest,
    TargetScanResponse,
    TargetScanSettings,
    Vec3Like,
)

_RPC: Rpc[ScanResult] = Rpc("TargetScan", SCAN_RECORD, SCAN_RESULT_RECORD)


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
    return _RPC.one(Scan(observer, target, look_from), settings)


def scan_many(
    scans: Iterable[ScanLike], **settings: Unpack[TargetScanSettings]
) -> Job[list[ScanResult]]:
    """Answers a list of scans, each a Scan or an (observer, target) pair."""
    return _RPC.many(scans, settings)


def scan_array(scans: ArrayLike, **settings: Unpack[TargetScanSettings]) -> Job[Records]:
    """Answers an (n, 2) array of ids with an array of SCAN_RESULT_RECORD."""
    return _RPC.array(scans, settings)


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
    settings["survey"] = Survey(rows, columns, range, cone)

    def read(response: TargetScanResponse) -> Sightings:
        assert response.survey is not None
        bits = np.frombuffer(response.survey.visible, np.uint8)
        visible = np.unpackbits(bits, bitorder="little")[: shape[0] * shape[1]]
        exposure = np.frombuffer(response.survey.exposure, np.uint8)
        return Sightings(
            visible.reshape(shape).astype(bool),
            exposure.reshape(shape) / 255 if exposure.size else None,
        )

    return call(TargetScanRequest(**settings)).then(read)


def battle(map: str | None = None) -> Job[GetBattleResponse]:
    """A voxel map's saved units, ready to send, its unit types and its standable tiles."""
    return call(GetBattleRequest(map))
