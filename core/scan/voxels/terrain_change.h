// Doors that open and walls that fall, by the game's rules.

#ifndef HULLCAST_CORE_SCAN_VOXELS_TERRAIN_CHANGE_H_
#define HULLCAST_CORE_SCAN_VOXELS_TERRAIN_CHANGE_H_

#include <cstddef>

#include "absl/status/status.h"
#include "core/geometry/vec3.h"
#include "core/scan/voxels/terrain.h"

namespace hullcast::scan {

class Battle;

inline constexpr size_t kMaxChanges = 50'000;

enum class Action {
  // A sliding door stops blocking. A hinged one turns into its open form.
  kOpenDoor,
  // Only a sliding door closes again.
  kCloseDoor,
  // The part turns into its wreck, if it has one. Grav lifts survive.
  kDestroy,
  // The slot takes `replacement`, which may be kNoPart.
  kReplace,
};

struct TerrainChange {
  Vec3i tile;
  Slot slot = kFloor;
  Action action = Action::kDestroy;
  // From Battle::FindPart.
  PartId replacement = kNoPart;
};

// Applies `change` to `tile`, which is what change.tile holds so far.
absl::Status Apply(const Battle& battle, const TerrainChange& change,
                   TileParts& tile);

}  // namespace hullcast::scan

#endif  // HULLCAST_CORE_SCAN_VOXELS_TERRAIN_CHANGE_H_
