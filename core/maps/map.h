#ifndef HULLCAST_CORE_MAPS_MAP_H_
#define HULLCAST_CORE_MAPS_MAP_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "core/geometry/vec3.h"

namespace hullcast {

namespace solids {
class World;
}
namespace bezier {
class Obstacles;
}
namespace scan {
class Battle;
}

namespace maps {

struct NodeNames;

// Loaded geometry, of exactly one kind. Immutable, so any number of threads
// may query it; copies share it.
struct Map {
  // Of all that an answer depends on, not of the file's bytes: the same on
  // every machine, and however the file was saved.
  uint64_t hash = 0;

  std::shared_ptr<const solids::World> solids{};
  std::shared_ptr<const bezier::Obstacles> planar{};
  std::shared_ptr<const scan::Battle> voxels{};

  // `voxels` as boxes, unless those would pass scan::kMaxVoxelSolids.
  std::shared_ptr<const solids::World> voxel_solids{};

  // What the parts of `solids` are called in the file. Null if none has a name.
  std::shared_ptr<const NodeNames> node_names{};

  // Of an occupancy map: the bounds of its known space. Its solids reach
  // further, since the unknown space around that blocks too.
  std::optional<Box3f> surveyed{};

  // For the log, if the reader had to leave something out.
  std::string warning{};

  // What arcs and outlines meet. Null if the map has no such form.
  const solids::World* AsSolids() const {
    return solids != nullptr ? solids.get() : voxel_solids.get();
  }
};

}  // namespace maps
}  // namespace hullcast

#endif  // HULLCAST_CORE_MAPS_MAP_H_
