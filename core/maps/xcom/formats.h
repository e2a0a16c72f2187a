// The maps that are made of voxels.

#ifndef HULLCAST_CORE_MAPS_XCOM_FORMATS_H_
#define HULLCAST_CORE_MAPS_XCOM_FORMATS_H_

#include <vector>

#include "absl/status/statusor.h"
#include "core/maps/format.h"
#include "core/maps/map.h"
#include "core/scan/voxels/terrain.h"
#include "core/scan/voxels/unit.h"

namespace hullcast::maps {

std::vector<Format> XcomFormats();

absl::StatusOr<Map> MakeVoxelMap(scan::Terrain terrain, scan::Roster roster,
                                 const Settings& settings = {});

// The built-in map "village".
absl::StatusOr<Map> MakeVillage();

}  // namespace hullcast::maps

#endif  // HULLCAST_CORE_MAPS_XCOM_FORMATS_H_
