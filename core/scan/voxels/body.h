// A unit's voxels, once it is placed on the terrain.

#ifndef HULLCAST_CORE_SCAN_VOXELS_BODY_H_
#define HULLCAST_CORE_SCAN_VOXELS_BODY_H_

#include <algorithm>
#include <optional>

#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"
#include "core/geometry/vec3.h"
#include "core/scan/voxels/shape.h"
#include "core/scan/voxels/unit.h"

namespace hullcast::scan {

class VoxelScene;

struct Body {
  // The share of a body that stands on one tile.
  struct Piece {
    Vec3i tile;
    const Footprint* footprint = nullptr;
  };

  TileUnit unit;
  // North-west, north-east, south-west, south-east; or just the one.
  absl::InlinedVector<Piece, 1> pieces{};
  // A box of voxels that holds it: the least, unless a template is empty.
  Box3i bounds{};
  // The real body that a ghost stands for, if any.
  const Body* stands_for = nullptr;

  bool StandsOn(Vec3i tile) const {
    return tile.z == unit.tile.z && InColumnOf(tile);
  }

  // Whether it stands on, above or below `tile`.
  bool InColumnOf(Vec3i tile) const {
    const unsigned size = unit.build.size;
    return static_cast<unsigned>(tile.x - unit.tile.x) < size &&
           static_cast<unsigned>(tile.y - unit.tile.y) < size;
  }

  // Requires InColumnOf(tile).
  const Footprint& FootprintAt(Vec3i tile) const {
    return *pieces[2 * (tile.y - unit.tile.y) + tile.x - unit.tile.x].footprint;
  }

  // The offsets, for Moved(), that extrude that footprint's boxes into the part
  // of the body within `tile`. Nothing if no part is.
  std::optional<Box3i> ExtrusionIn(Vec3i tile) const {
    Box3i shift{CornerOf(tile), CornerOf(tile)};
    shift.mins.z = std::max(bounds.mins.z, shift.mins.z);
    shift.maxs.z = std::min(bounds.maxs.z, shift.maxs.z + kTileHeight - 1);
    if (shift.mins.z > shift.maxs.z) return std::nullopt;
    return shift;
  }
};

// Checks `unit` and places it on the scene's terrain. An error starts with the
// name of the field at fault.
absl::StatusOr<Body> PlaceUnit(const VoxelScene& scene, const TileUnit& unit);

// The z just beneath `unit` when it stands at the ground level of `tile`.
int BaseOn(const VoxelScene& scene, const TileUnit& unit, Vec3i tile);

// The voxels that the game looks from and shoots from.
Vec3i EyeOf(const VoxelScene& scene, const TileUnit& unit);
Vec3i WeaponOf(const VoxelScene& scene, const TileUnit& unit,
               Vec3i target_tile);

}  // namespace hullcast::scan

#endif  // HULLCAST_CORE_SCAN_VOXELS_BODY_H_
