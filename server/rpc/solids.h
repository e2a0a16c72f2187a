// The fields that every query among solids has, to and from the core's.

#ifndef HULLCAST_SERVER_RPC_SOLIDS_H_
#define HULLCAST_SERVER_RPC_SOLIDS_H_

#include <algorithm>
#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "core/base/status.h"
#include "core/trace/scene.h"
#include "hullcast/v1/parabolic_trace.pb.h"
#include "server/rpc/geometry.h"
#include "server/rpc/presets.h"

namespace hullcast::server {

// From `box` or `preset`.
template <typename Request>
absl::StatusOr<Box3f> DecodeBox(const Request& request) {
  if (request.preset() == v1::PRESET_UNSPECIFIED) {
    return FromProto(request.box());
  }
  if (request.has_box()) {
    return Invalid("preset replaces box, so give only one");
  }
  const auto* found =
      std::ranges::find(kPresetBoxes, request.preset(), &PresetBox::preset);
  if (found == std::end(kPresetBoxes)) {
    return Invalid("preset has the unknown value ", request.preset());
  }
  return found->box();
}

// Sets what stops the mover, from `blocked_by` or `contents_mask`. A shot that
// has no acceleration yet gets that of the game's missiles.
template <typename Request>
absl::Status DecodeBlocking(const Request& request, const trace::Rules& rules,
                            trace::Settings& settings) {
  if (request.has_contents_mask()) {
    if (request.blocked_by() != v1::BLOCKED_BY_UNSPECIFIED) {
      return Invalid("contents_mask replaces blocked_by, so give only one");
    }
    settings.mask = request.contents_mask();
    return absl::OkStatus();
  }
  switch (request.blocked_by()) {
    case v1::BLOCKED_BY_UNSPECIFIED:
    case v1::BLOCKED_BY_PLAYER:
      settings.mask = rules.player_mask;
      return absl::OkStatus();
    case v1::BLOCKED_BY_SHOT:
      settings.mask = rules.shot_mask;
      if (!settings.acceleration) settings.acceleration = rules.shot_gravity;
      return absl::OkStatus();
    case v1::BLOCKED_BY_SIGHT:
      settings.mask = rules.sight_mask;
      settings.passes_glass = true;
      return absl::OkStatus();
    default:
      return Invalid("blocked_by has the unknown value ", request.blocked_by());
  }
}

std::vector<trace::Placement> FromProto(
    const google::protobuf::RepeatedPtrField<v1::Placement>& placements);

void ToProto(const trace::Label& label, v1::Solid* out);

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_RPC_SOLIDS_H_
