// The boxes of the games' players and classes.
//
//   trace::Settings settings = {.box = BoxOf(Preset::kDragoon)};

#ifndef HULLCAST_CORE_ENGINE_PRESETS_H_
#define HULLCAST_CORE_ENGINE_PRESETS_H_

#include "absl/status/statusor.h"
#include "core/geometry/vec3.h"

namespace hullcast {

struct LoadedMap;

// Numbered as in the protocol.
enum class Preset {
  // Quake 3 and OpenArena.
  kPlayer = 1,
  kPlayerCrouched,
  // Unvanquished.
  kHuman,
  kHumanCrouched,
  kBattlesuit,
  kBattlesuitCrouched,
  kGranger,
  kAdvancedGranger,
  kDretch,
  kMantis,
  kMarauder,
  kAdvancedMarauder,
  kDragoon,
  kAdvancedDragoon,
  kTyrant,
  // Enemy Territory.
  kEtPlayer,
};

// In Quake's units, relative to the player's origin, with z up.
constexpr Box3f BoxOf(Preset preset) {
  const auto box = [](float half_width, float bottom, float top) {
    return Box3f{{-half_width, -half_width, bottom},
                 {half_width, half_width, top}};
  };
  switch (preset) {
    case Preset::kPlayer:
    case Preset::kHuman:
      return box(15, -24, 32);
    case Preset::kPlayerCrouched:
    case Preset::kHumanCrouched:
      return box(15, -24, 16);
    case Preset::kBattlesuit:
      return box(15, -38, 29);
    case Preset::kBattlesuitCrouched:
      return box(15, -38, 19);
    case Preset::kGranger:
    case Preset::kAdvancedGranger:
      return box(20, -20, 20);
    case Preset::kDretch:
    case Preset::kMantis:
      return box(15, -15, 15);
    case Preset::kMarauder:
      return box(23, -22, 14);
    case Preset::kAdvancedMarauder:
      return box(25, -24, 16);
    case Preset::kDragoon:
      return box(26, -23, 32);
    case Preset::kAdvancedDragoon:
      return box(29, -29, 37);
    case Preset::kTyrant:
      return box(32, -22, 70);
    case Preset::kEtPlayer:
      return box(18, -24, 48);
  }
  return {};
}

// The same, standing upright on `map`. Fails if its up axis is unknown.
absl::StatusOr<Box3f> BoxOf(Preset preset, const LoadedMap& map);

}  // namespace hullcast

#endif  // HULLCAST_CORE_ENGINE_PRESETS_H_
