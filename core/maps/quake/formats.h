// The maps that are made of brushes and facets.

#ifndef HULLCAST_CORE_MAPS_QUAKE_FORMATS_H_
#define HULLCAST_CORE_MAPS_QUAKE_FORMATS_H_

#include <vector>

#include "absl/status/statusor.h"
#include "core/maps/format.h"
#include "core/maps/map.h"

namespace hullcast::maps {

std::vector<Format> QuakeFormats();

// The built-in map "arena".
absl::StatusOr<Map> MakeArena();

}  // namespace hullcast::maps

#endif  // HULLCAST_CORE_MAPS_QUAKE_FORMATS_H_
