// `.battle` files: see docs/xcom-maps.md.

#ifndef HULLCAST_CORE_MAPS_XCOM_LAYOUT_H_
#define HULLCAST_CORE_MAPS_XCOM_LAYOUT_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "core/geometry/vec3.h"
#include "core/maps/xcom/game_data.h"
#include "core/scan/voxels/terrain.h"

namespace hullcast::maps::xcom {

// Every earlier version must go on opening.
inline constexpr int kLayoutVersion = 2;
inline constexpr int kMaxPlacements = 2'000;
// Blocks may overlap, so the map's size does not bound this.
inline constexpr int kMaxPlacedTiles = 8'000'000;
inline constexpr int kMaxDataFolders = 256;

struct Placement {
  enum class Kind { kGround, kUfo, kCraft };

  Kind kind = Kind::kGround;
  // The terrain, UFO or craft whose rule lists the block and its data sets.
  std::string rule{};
  // For a UFO or craft, empty means its first block.
  std::string name{};
  Vec3i at{};
  int line = 0;
  // Whether values past the last record are read as the game reads them.
  bool stray_values = false;
};

struct Layout {
  int version = 1;
  std::vector<std::string> data;
  // A saved game, which then stands in for the size and the blocks.
  std::string save;
  Vec3i size;
  std::vector<Placement> blocks;
};

absl::StatusOr<Layout> ParseLayout(absl::string_view text);

// Places the layout's blocks as the game would.
absl::StatusOr<scan::Terrain> Assemble(const Layout& layout,
                                       const GameData& data);

}  // namespace hullcast::maps::xcom

#endif  // HULLCAST_CORE_MAPS_XCOM_LAYOUT_H_
