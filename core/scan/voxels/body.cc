#include "core/scan/voxels/body.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "core/base/status.h"
#include "core/scan/voxels/scene.h"

namespace hullcast::scan {
namespace {

absl::Status CheckRange(const char* field, int value, int least, int most) {
  if (value >= least && value <= most) return absl::OkStatus();
  return Invalid(field, " is ", value, ", and must be from ", least, " to ",
                 most);
}

absl::Status CheckUnit(const TileUnit& unit) {
  const Build& build = unit.build;
  HULLCAST_RETURN_IF_ERROR(CheckRange("height", build.height, 0, kMaxHeight));
  HULLCAST_RETURN_IF_ERROR(
      CheckRange("float_height", build.float_height, 0, kTileHeight));
  HULLCAST_RETURN_IF_ERROR(CheckRange("size", build.size, 1, 2));
  HULLCAST_RETURN_IF_ERROR(
      CheckRange("direction", unit.direction.value_or(0), 0, 7));
  return absl::OkStatus();
}

// The voxel `drop` below the top of the head. One that would be above a ceiling
// is put `headroom` below it instead.
int HeightBelowTop(const VoxelScene& scene, const TileUnit& unit, int drop,
                   int headroom) {
  const int z = BaseOn(scene, unit, unit.tile) + unit.build.height - drop;
  const Vec3i above = unit.tile + kUp;
  const int ceiling = CornerOf(above).z;
  if (z < ceiling) return z;
  const bool covered =
      !scene.grid().Contains(above) || !scene.ShapeAt(above).floorless;
  return covered ? ceiling - headroom : z;
}

// The nearest of the eight directions. No offset of whole tiles lies half-way
// between two, and no offset at all counts as north.
int DirectionOf(Vec3i offset) {
  const double revolutions =
      std::atan2(offset.x, -offset.y) / (2 * std::numbers::pi);
  return static_cast<int>(std::lround(8 * revolutions) + 8) % 8;
}

}  // namespace

absl::StatusOr<Body> PlaceUnit(const VoxelScene& scene, const TileUnit& unit) {
  HULLCAST_RETURN_IF_ERROR(CheckUnit(unit));
  const std::vector<Footprint>& footprints = scene.battle().footprints();
  const bool big = unit.build.size == 2;
  Body body{.unit = unit};
  int base = std::numeric_limits<int>::min();
  for (int i = 0; i < (big ? 4 : 1); ++i) {
    const Vec3i tile = unit.tile + Vec3i{i % 2, i / 2, 0};
    HULLCAST_RETURN_IF_ERROR(Prefixed(CheckTile(scene.grid(), tile), "tile "));
    // A big unit lists each eastern template before the western one.
    const int number = unit.build.templates[big ? i ^ 1 : 0];
    if (number < 0 || number >= std::ssize(footprints)) {
      return Invalid(big ? "templates" : "radius", " names template ", number,
                     ", which is not among the map's ", footprints.size());
    }
    const Footprint& footprint = footprints[number];
    const Box3i bounds = Moved(footprint.bounds, CornerOf(tile));
    body.bounds = i == 0 ? bounds : Union(body.bounds, bounds);
    body.pieces.push_back({tile, &footprint});
    base = std::max(base, BaseOn(scene, unit, tile));
  }
  // The game moves such a unit up. Left here it has no body, and looks hidden.
  if (std::ranges::all_of(body.pieces, [&](const Body::Piece& piece) {
        return scene.ShapeAt(piece.tile).rise >= kTileHeight;
      })) {
    return Invalid("tile ", Describe(unit.tile),
                   " rises a whole level: a unit there stands on ",
                   Describe(unit.tile + kUp));
  }
  body.bounds.mins.z = base + 1;
  body.bounds.maxs.z = base + unit.build.height;
  return body;
}

int BaseOn(const VoxelScene& scene, const TileUnit& unit, Vec3i tile) {
  return CornerOf(tile).z + scene.ShapeAt(tile).rise + unit.build.float_height;
}

Vec3i EyeOf(const VoxelScene& scene, const TileUnit& unit) {
  const Vec3i corner = CornerOf(unit.tile);
  const int middle = unit.build.size * kTileWidth / 2;
  const int drop = unit.build.size == 1 ? 1 : 0;
  return {corner.x + middle, corner.y + middle,
          HeightBelowTop(scene, unit, drop, /*headroom=*/1)};
}

Vec3i WeaponOf(const VoxelScene& scene, const TileUnit& unit,
               Vec3i target_tile) {
  // By direction. The game does have 14 where symmetry would have 15.
  static constexpr std::array kEast{8, 14, 15, 15, 8, 1, 1, 1};
  static constexpr std::array kSouth{1, 1, 8, 15, 15, 15, 8, 1};
  const Vec3i corner = CornerOf(unit.tile);
  const int direction = DirectionOf(target_tile - unit.tile);
  return {corner.x + unit.build.size * kEast[direction],
          corner.y + unit.build.size * kSouth[direction],
          HeightBelowTop(scene, unit, /*drop=*/4, /*headroom=*/5)};
}

}  // namespace hullcast::scan
