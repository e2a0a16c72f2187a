// A voxel map as solids, for arcs and outlines.

#ifndef HULLCAST_CORE_SCAN_VOXELS_AS_SOLIDS_H_
#define HULLCAST_CORE_SCAN_VOXELS_AS_SOLIDS_H_

#include <cstddef>
#include <cstdint>
#include <optional>

#include "core/geometry/vec3.h"
#include "core/scan/voxels/battle.h"
#include "core/solids/world.h"

namespace hullcast::scan {

inline constexpr size_t kMaxVoxelSolids = size_t{1} << 20;

// One part of one tile.
struct TilePart {
  // As the id of a solid: a byte each for x, y, z and the slot, lowest first.
  uint32_t id() const {
    return tile.x | tile.y << 8 | tile.z << 16 | int{slot} << 24;
  }
  static TilePart WithId(uint32_t id) {
    const auto byte = [id](int i) { return static_cast<uint8_t>(id >> 8 * i); };
    return {{byte(0), byte(1), byte(2)}, static_cast<Slot>(byte(3))};
  }

  Vec3i tile;
  Slot slot = kFloor;
};
static_assert(kMaxTilesAcross <= 256 && kMaxLevels <= 256);

// Boxes whose union is exactly the solid voxels of `battle`, where the voxel
// (x, y, z) is the cube from there to (x + 1, y + 1, z + 1). Each is of the
// kind kTile, with a TilePart's id and the contents 1 << slot. The world has no
// skin. Gives nothing past kMaxVoxelSolids.
std::optional<solids::World> SolidsOf(
    const Battle& battle, std::optional<Vec3f> gravity = std::nullopt);

// The space that a box of voxels fills.
inline Box3f SpaceOf(const Box3i& voxels) {
  return {voxels.mins.As<float>(), (voxels.maxs + Vec3i{1, 1, 1}).As<float>()};
}

}  // namespace hullcast::scan

#endif  // HULLCAST_CORE_SCAN_VOXELS_AS_SOLIDS_H_
