#ifndef HULLCAST_CORE_MAPS_WORLD_HASH_H_
#define HULLCAST_CORE_MAPS_WORLD_HASH_H_

#include <cstdint>

#include "core/solids/world.h"

namespace hullcast::maps {

// The Map::hash of a map of solids. It covers every field of World::Parts.
uint64_t HashOf(const solids::World& world);

}  // namespace hullcast::maps

#endif  // HULLCAST_CORE_MAPS_WORLD_HASH_H_
