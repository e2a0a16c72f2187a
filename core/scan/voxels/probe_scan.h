// One scan on a voxel map, with the detail that VoxelScene::Cast() leaves out.

#ifndef HULLCAST_CORE_SCAN_VOXELS_PROBE_SCAN_H_
#define HULLCAST_CORE_SCAN_VOXELS_PROBE_SCAN_H_

#include <vector>

#include "absl/status/statusor.h"
#include "core/base/budget.h"
#include "core/geometry/vec3.h"
#include "core/scan/probes.h"
#include "core/scan/voxels/bresenham.h"
#include "core/scan/voxels/scene.h"

namespace hullcast::scan {

// As Result, in whole voxels.
struct VoxelResult {
  bool visible = false;
  Vec3i origin{};
  Vec3i aim{};
  float exposure = 0;
  Impact blocker{};
};

// Casts the method's probes at the target. One is clear if the first thing on
// its line is the target itself. Fails only if `budget` stops it. Allocates
// only until the thread has met its largest target.
absl::StatusOr<VoxelResult> ScanVoxels(const VoxelScene& scene,
                                       const Settings& settings,
                                       const View& view, Budget& budget);

VoxelView ViewOf(const VoxelScene& scene, const View& view, Origin origin);

// Sets `probes` to all that a scan may cast, in order.
void ListProbes(const VoxelView& view, Method method,
                std::vector<Probe>& probes);

}  // namespace hullcast::scan

#endif  // HULLCAST_CORE_SCAN_VOXELS_PROBE_SCAN_H_
