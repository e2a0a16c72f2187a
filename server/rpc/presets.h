// The boxes of the games' players and classes: the one table behind every
// client's `preset`.

#ifndef HULLCAST_SERVER_RPC_PRESETS_H_
#define HULLCAST_SERVER_RPC_PRESETS_H_

#include "core/geometry/vec3.h"
#include "hullcast/v1/parabolic_trace.pb.h"

namespace hullcast::server {

struct PresetBox {
  v1::Preset preset;
  float half_width;
  float bottom;
  float top;

  constexpr Box3f box() const {
    return {{-half_width, -half_width, bottom}, {half_width, half_width, top}};
  }
};

inline constexpr PresetBox kPresetBoxes[] = {
    {v1::PRESET_PLAYER, 15, -24, 32},
    {v1::PRESET_PLAYER_CROUCHED, 15, -24, 16},
    {v1::PRESET_HUMAN, 15, -24, 32},
    {v1::PRESET_HUMAN_CROUCHED, 15, -24, 16},
    {v1::PRESET_BATTLESUIT, 15, -38, 29},
    {v1::PRESET_BATTLESUIT_CROUCHED, 15, -38, 19},
    {v1::PRESET_GRANGER, 20, -20, 20},
    {v1::PRESET_ADVANCED_GRANGER, 20, -20, 20},
    {v1::PRESET_DRETCH, 15, -15, 15},
    {v1::PRESET_MANTIS, 15, -15, 15},
    {v1::PRESET_MARAUDER, 23, -22, 14},
    {v1::PRESET_ADVANCED_MARAUDER, 25, -24, 16},
    {v1::PRESET_DRAGOON, 26, -23, 32},
    {v1::PRESET_ADVANCED_DRAGOON, 29, -29, 37},
    {v1::PRESET_TYRANT, 32, -22, 70},
    {v1::PRESET_ET_PLAYER, 18, -24, 48},
};

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_RPC_PRESETS_H_
