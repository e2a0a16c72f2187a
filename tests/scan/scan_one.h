// One scan of a voxel scene, in the detail that the slow twin is compared with.

#ifndef HULLCAST_TESTS_SCAN_SCAN_ONE_H_
#define HULLCAST_TESTS_SCAN_SCAN_ONE_H_

#include "core/base/status.h"
#include "core/scan/voxels/probe_scan.h"

namespace hullcast::scan {

inline absl::StatusOr<VoxelScene> SceneOf(
    const Battle& battle, absl::Span<const TileUnit> units,
    absl::Span<const TerrainChange> changes = {}) {
  Budget budget;
  return VoxelScene::Make(battle, units, changes, budget);
}

inline absl::StatusOr<VoxelResult> ScanOne(const VoxelScene& scene,
                                           const Scan& scan,
                                           const Settings& settings,
                                           Budget& budget) {
  HULLCAST_ASSIGN_OR_RETURN(const View view, scene.Resolve(scan));
  return ScanVoxels(scene, settings, view, budget);
}

}  // namespace hullcast::scan

#endif  // HULLCAST_TESTS_SCAN_SCAN_ONE_H_
