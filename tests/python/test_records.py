"""Packed records only grow at the end, so each must still start as it was released."""

import numpy as np
import pytest

import hullcast

STRIKE = (
    "outcome:u4 time:f4 fraction:f4 position:3f4 velocity:3f4 normal:3f4 surface_flags:u4"
    " struck_kind:u4 struck_id:u4 struck_submodel:u4 contents:u4 impact_speed:f4 walkable:u4"
)
START = "started_in_kind:u4 started_in_id:u4"
RELEASED = {
    "ARC_RECORD": "start:3f4 velocity:3f4 duration:f4",
    "SHORT_TRACE_RECORD": f"{STRIKE} {START}",
    "TRACE_RECORD": f"{STRIKE} end_state:u4 end_time:f4 end_position:3f4 end_velocity:3f4"
    f" strike_count:u4 volume_bits:u4 volume_kind:u4 volume_time:f4 {START}",
    "AIM_RECORD": "start:3f4 target:3f4 speed:f4",
    "AIM_RESULT_RECORD": "outcome:u4 solution_count:u4 blocked_count:u4 solutions:launches"
    f" blocker_kind:u4 blocker_id:u4 blocker_submodel:u4 {START}",
    "CUBIC_RECORD": "control_points:(4,2)f8",
    "CHECK_RECORD": "verdict:u4 segment:u4 t:f8 point:2f8 feature:u4 proven:u4 distance:f8"
    " nearest_t:f8 nearest_segment:u4 nearest_feature:u4 solid_kind:u4 solid_submodel:u4"
    " nearest_solid_kind:u4 nearest_solid_submodel:u4 inside:u4",
    "SCAN_RECORD": "observer:u4 target:u4",
    "VIEW_RECORD": "eye:3f4 mins:3f4 maxs:3f4",
    "SCAN_RESULT_RECORD": "visibility:u4 exposure:f4 aim:3f4 origin:3f4 blocker_kind:u4"
    " blocker_part:u4 blocker_unit:u4 blocker_tile:3i4 blocker_solid_kind:u4 blocker_solid_id:u4"
    " blocker_solid_submodel:u4",
}
NESTED = {"launches": ([("velocity", "3f4"), ("time", "f4")], 2)}


@pytest.mark.parametrize("name", RELEASED)
def test_a_record_starts_as_it_was_released(name):
    fields = (field.split(":") for field in RELEASED[name].split())
    released = np.dtype([(field, NESTED.get(kind, kind)) for field, kind in fields]).descr
    assert getattr(hullcast, name).descr[: len(released)] == released
    assert name in hullcast.__all__
