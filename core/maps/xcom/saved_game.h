// OpenXcom's `.sav` files, of games saved during a battle.

#ifndef HULLCAST_CORE_MAPS_XCOM_SAVED_GAME_H_
#define HULLCAST_CORE_MAPS_XCOM_SAVED_GAME_H_

#include <array>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "core/geometry/vec3.h"
#include "core/maps/xcom/game_data.h"
#include "core/scan/voxels/terrain.h"
#include "core/scan/voxels/unit.h"

namespace hullcast::maps::xcom {

struct SavedGame {
  struct Tile {
    Vec3i position;
    // All by slot. A set is a position in `data_sets`; -1 is an empty slot.
    std::array<int, 4> records{};
    std::array<int, 4> sets{};
    std::array<bool, 4> open{};
  };
  struct Unit {
    // All but its build, which the rules give.
    scan::SavedUnit saved;
    std::string armor{};
  };

  Vec3i size;
  std::vector<std::string> data_sets;
  std::vector<Tile> tiles;
  // Only those that take up space.
  std::vector<Unit> units;
};

absl::StatusOr<SavedGame> ParseSavedGame(absl::string_view text);

absl::StatusOr<scan::Terrain> RestoreTerrain(const SavedGame& game,
                                             const GameData& data);

absl::StatusOr<std::vector<scan::SavedUnit>> RestoreUnits(const SavedGame& game,
                                                          const Rules& rules);

}  // namespace hullcast::maps::xcom

#endif  // HULLCAST_CORE_MAPS_XCOM_SAVED_GAME_H_
