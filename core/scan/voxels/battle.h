#ifndef HULLCAST_CORE_SCAN_VOXELS_BATTLE_H_
#define HULLCAST_CORE_SCAN_VOXELS_BATTLE_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "core/geometry/vec3.h"
#include "core/scan/voxels/shape.h"
#include "core/scan/voxels/terrain.h"
#include "core/scan/voxels/unit.h"

namespace hullcast::scan {

// The most boxes that a map's parts and its distinct tiles may come to, and so
// may the tiles that one request changes. A town has some ten thousand.
inline constexpr int kMaxBoxes = 4'000'000;
inline constexpr int kMaxTileShapes = 200'000;

// OK if a map may have this many tiles. Ask before allocating them.
absl::Status CheckSize(Vec3i size);

// OK if `tile` is on the map. An error starts with the tile: "(1, 2, 3) is...".
absl::Status CheckTile(const Grid& grid, Vec3i tile);

// "(1, 2, 3)", for messages.
std::string Describe(Vec3i place);

// A voxel map, ready for scans. Immutable, so any number of threads may use it.
// Units and damage belong to a Scene, which is laid over it.
class Battle {
 public:
  static absl::StatusOr<Battle> Make(Terrain terrain, Roster roster = {});

  const Grid& grid() const { return grid_; }
  const Roster& roster() const { return roster_; }

  // Requires a tile on the map.
  const TileShape& ShapeAt(int index) const { return shapes_[tiles_[index]]; }
  const TileShape& ShapeAt(Vec3i tile) const {
    return ShapeAt(grid_.IndexOf(tile));
  }

  // The shape of a tile that holds `contents`, over one with `floor_below`.
  TileShape MakeShape(const TileParts& contents, PartId floor_below) const;

  // The tiles that have a floor, or top a part that rises a whole level, and
  // have nothing impassable. In index order.
  std::vector<Vec3i> StandableTiles() const;

  const Part& part(PartId id) const { return parts_[id]; }
  PartId bare_ground() const { return bare_ground_; }
  const std::vector<Footprint>& footprints() const { return footprints_; }

  // Names are compared without case.
  absl::StatusOr<PartId> FindPart(absl::string_view set, int record) const;
  absl::StatusOr<const UnitType*> FindType(absl::string_view name) const;

 private:
  Battle() = default;

  absl::Status BuildShapes(const Terrain& terrain);
  bool IsFootOfLift(PartId floor, PartId floor_below) const;

  Grid grid_;
  // Indices into shapes_.
  std::vector<uint32_t> tiles_;
  std::vector<TileShape> shapes_;
  std::vector<Part> parts_;
  std::vector<std::vector<Box3i>> part_boxes_;
  std::vector<PartSet> sets_;
  PartId bare_ground_ = kNoPart;
  std::vector<Footprint> footprints_;
  Roster roster_;
  // From names in lower case to indices into roster_.types.
  absl::flat_hash_map<std::string, int> types_;
};

}  // namespace hullcast::scan

#endif  // HULLCAST_CORE_SCAN_VOXELS_BATTLE_H_
