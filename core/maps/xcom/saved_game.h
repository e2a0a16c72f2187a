// OpenXcom's `.sav` files, of games saved during a battle.

#ifndef HULLCAST_CORE_MAPS_XCOM_SAVED_GAME_H_
#define HULLCAST_CORE_MAPS_XCOM_SAVED_GAME_H_

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "core/maps/xcom/game_data.h"
#include "core/scan/voxels/terrain.h"
#include "core/scan/voxels/unit.h"

namespace hullcast::maps::xcom {

// Returns the terrain as it was saved, and adds the units to `roster`.
absl::StatusOr<scan::Terrain> RestoreSavedGame(absl::string_view text,
                                               const GameData& data,
                                               scan::Roster& roster);

}  // namespace hullcast::maps::xcom

#endif  // HULLCAST_CORE_MAPS_XCOM_SAVED_GAME_H_
