// One scan of a voxel scene, in the detail that the slow twin is compared with.

#ifndef HULLCAST_TESTS_SCAN_SCAN_ONE_H_
#define HULLCAST_TESTS_SCAN_SCAN_ONE_H_

#include "core/base/status.h"
#include "core/scan/voxels/bresenham.h"

namespace hullcast::scan {

inline absl::StatusOr<VoxelScene> SceneOf(
    const Battle& battle, absl::Span<const TileUnit> units,
    absl::Span<const TerrainChange> changes = {}) {
  Budget budget;
  return VoxelScene::Make(battle, units, changes, budget);
}

// A Result, in whole voxels.
struct VoxelResult {
  bool visible = false;
  Vec3i origin{};
  Vec3i aim{};
  float exposure = 0;
  Blocker blocker{};
};

inline absl::StatusOr<VoxelResult> ScanOne(const VoxelScene& scene,
                                           const Scan& scan,
                                           const Settings& settings,
                                           Budget& budget) {
  HULLCAST_ASSIGN_OR_RETURN(const View view, scene.Resolve(scan));
  Result result;
  HULLCAST_RETURN_IF_ERROR(scene.Cast(settings, {view}, {&result, 1}, budget));
  return VoxelResult{result.visible, result.origin.As<int>(),
                     result.aim.As<int>(), result.exposure, result.blocker};
}

}  // namespace hullcast::scan

#endif  // HULLCAST_TESTS_SCAN_SCAN_ONE_H_
