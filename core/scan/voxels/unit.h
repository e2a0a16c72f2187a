// Units on a voxel map, and their types.

#ifndef HULLCAST_CORE_SCAN_VOXELS_UNIT_H_
#define HULLCAST_CORE_SCAN_VOXELS_UNIT_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/geometry/vec3.h"
#include "core/scan/voxels/terrain.h"

namespace hullcast::scan {

// A body shows in its own level and the one above, so more would be lost.
inline constexpr int kMaxHeight = 2 * kTileHeight;

// The templates of the game's soldiers, and of all its 2x2 units.
inline constexpr int kUsualTemplate = 3;
inline constexpr std::array kUsualBigTemplates{92, 89, 90, 91};

// A body's form: a template, extruded upwards. With an empty template or a
// height of 0 there is no body, which blocks nothing and is never seen.
struct Build {
  // In voxels.
  int height = 0;
  int float_height = 0;
  // 1, or 2 for a unit of 2x2 tiles.
  int size = 1;
  // A small unit has one, whose number is also its radius. A big one has four:
  // north-east, north-west, south-east, south-west.
  std::array<int, 4> templates{kUsualTemplate};
};

struct TileUnit {
  uint32_t id = 0;
  // Of a big unit, the north-west one.
  Vec3i tile{};
  Build build{};
  // 0 is north, 1 north-east, and so on to 7. Only a view cone needs it.
  std::optional<int> direction{};
  // A ghost exists only in scans where it observes or is the target. It then
  // has its tiles to itself, and the unit that it stands for is absent.
  bool ghost = false;
  std::optional<uint32_t> stands_for{};
};

struct UnitType {
  std::string name;
  Build standing{};
  int kneeling_height = 0;

  Build BuildWhen(bool kneeling) const {
    Build build = standing;
    if (kneeling) build.height = kneeling_height;
    return build;
  }
};

enum class Faction { kPlayer, kHostile, kNeutral };

// A unit as a saved battle left it.
struct SavedUnit {
  TileUnit unit;
  std::string type;
  bool kneeling = false;
  Faction faction = Faction::kPlayer;
};

// What a map knows of units. None of it blocks a scan until a request sends it.
struct Roster {
  std::vector<UnitType> types{};
  std::vector<SavedUnit> units{};
};

}  // namespace hullcast::scan

#endif  // HULLCAST_CORE_SCAN_VOXELS_UNIT_H_
