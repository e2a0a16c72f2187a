// The maps that are made of segments in the plane.

#ifndef HULLCAST_CORE_MAPS_PLANAR_FORMATS_H_
#define HULLCAST_CORE_MAPS_PLANAR_FORMATS_H_

#include <vector>

#include "absl/status/statusor.h"
#include "core/bezier/layout.h"
#include "core/maps/format.h"
#include "core/maps/map.h"

namespace hullcast::maps {

std::vector<Format> PlanarFormats();

// Decomposes `layout` and hashes all of it: answers quote the names too.
absl::StatusOr<Map> MakePlanarMap(bezier::Layout layout);

// The built-in map "warehouse": 60 by 40 metres of racks, pillars and an
// office.
absl::StatusOr<Map> MakeWarehouse();

}  // namespace hullcast::maps

#endif  // HULLCAST_CORE_MAPS_PLANAR_FORMATS_H_
