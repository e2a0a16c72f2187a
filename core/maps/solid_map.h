// The last steps of every reader that makes a solids::World.

#ifndef HULLCAST_CORE_MAPS_SOLID_MAP_H_
#define HULLCAST_CORE_MAPS_SOLID_MAP_H_

#include <optional>

#include "absl/status/status.h"
#include "core/maps/map.h"
#include "core/maps/node_names.h"
#include "core/solids/world.h"

namespace hullcast::maps {

// Adds a solid, within the limit for a map. One without contents can stop
// nothing, and is left out.
absl::Status AddSolid(const solids::Convex& convex, const solids::Label& label,
                      solids::SolidSet& set);

// Indexes `parts`, and hashes all that an answer can depend on.
Map MakeSolidMap(solids::World::Parts parts,
                 std::optional<NodeNames> names = std::nullopt);

}  // namespace hullcast::maps

#endif  // HULLCAST_CORE_MAPS_SOLID_MAP_H_
