// How much of a target shows, and where best to aim.

#ifndef HULLCAST_CORE_SCAN_VOXELS_EXPOSURE_H_
#define HULLCAST_CORE_SCAN_VOXELS_EXPOSURE_H_

#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "core/base/budget.h"
#include "core/scan/probes.h"
#include "core/scan/voxels/bresenham.h"

namespace hullcast::scan {

struct Exposure {
  // Clear probes, over those that are clear or aim at the body. One that aims
  // beside it, or at feet sunk in the floor, says nothing about cover.
  float share = 0;
  // The clear probe that leaves a shot the most room to stray.
  Probe best_aim;
};

// The probe with the most neighbours, near ones counting for more. Requires
// that there is one.
Probe MostSurrounded(absl::Span<const Probe> probes);

// Casts all of `probes`, and leaves the clear ones. Requires that one is clear.
absl::StatusOr<Exposure> MeasureExposure(const VoxelView& view,
                                         std::vector<Probe>& probes,
                                         Budget& budget);

}  // namespace hullcast::scan

#endif  // HULLCAST_CORE_SCAN_VOXELS_EXPOSURE_H_
