// Casts many probes at once. Hundreds of lines would each traverse the same few
// tiles, so the boxes in their common frustum are gathered just once.

#ifndef HULLCAST_CORE_SCAN_VOXELS_BEAM_H_
#define HULLCAST_CORE_SCAN_VOXELS_BEAM_H_

#include <vector>

#include "absl/status/statusor.h"
#include "core/base/budget.h"
#include "core/scan/probes.h"
#include "core/scan/voxels/bresenham.h"

namespace hullcast::scan {

// Leaves the probes that WalkLine would find clear, in order. Requires some
// probes, and an origin on the map.
absl::StatusOr<Tally> CastAll(const VoxelView& view, std::vector<Probe>& probes,
                              Budget& budget);

}  // namespace hullcast::scan

#endif  // HULLCAST_CORE_SCAN_VOXELS_BEAM_H_
