#ifndef HULLCAST_CORE_MAPS_QUAKE_BSP_MAP_H_
#define HULLCAST_CORE_MAPS_QUAKE_BSP_MAP_H_

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "core/maps/map.h"
#include "core/maps/settings.h"

namespace hullcast::maps {

// Makes a map of the bytes of a Quake 3 family `.bsp`: what blocks in the game,
// with doors and platforms at rest, and its liquids and triggers. `entities`,
// unless blank, replaces the file's own, as a `.ent` file does. The
// gravity of `settings` replaces the worldspawn's.
absl::StatusOr<Map> ParseBspMap(absl::string_view bytes,
                                absl::string_view entities = "",
                                const Settings& settings = {});

}  // namespace hullcast::maps

#endif  // HULLCAST_CORE_MAPS_QUAKE_BSP_MAP_H_
