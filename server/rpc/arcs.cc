#include "server/rpc/arcs.h"

#include <algorithm>
#include <cstdint>
#include <optional>

#include "core/base/status.h"
#include "server/rpc/geometry.h"
#include "server/rpc/presets.h"

namespace hullcast::server {
namespace {

static_assert(static_cast<int>(trace::Outcome::kAllSolid) ==
                  v1::OUTCOME_ALL_SOLID &&
              static_cast<int>(trace::SolidKind::kObstacle) ==
                  v1::SOLID_KIND_OBSTACLE);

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

template <typename Request>
absl::StatusOr<uint32_t> DecodeMask(const Request& request,
                                    const trace::Rules& rules) {
  if (request.has_contents_mask()) {
    if (request.blocked_by() == v1::BLOCKED_BY_UNSPECIFIED) {
      return request.contents_mask();
    }
    return Invalid("contents_mask replaces blocked_by, so give only one");
  }
  switch (request.blocked_by()) {
    case v1::BLOCKED_BY_UNSPECIFIED:
    case v1::BLOCKED_BY_PLAYER:
      return rules.player_mask;
    case v1::BLOCKED_BY_SHOT:
      return rules.shot_mask;
    case v1::BLOCKED_BY_SIGHT:
      return rules.sight_mask;
    default:
      return Invalid("blocked_by has the unknown value ", request.blocked_by());
  }
}

template <typename Request>
absl::StatusOr<trace::Scene> DecodeAnyScene(const Request& request,
                                            const NamedMap& map,
                                            Budget& budget) {
  if (map.solids == nullptr) {
    return Invalid("map: arcs need a map of brushes or triangles, and \"",
                   map.name, "\" is not one");
  }
  trace::Settings settings;
  if (request.has_acceleration()) {
    settings.acceleration = FromProto(request.acceleration());
  }
  HULLCAST_ASSIGN_OR_RETURN(settings.box, DecodeBox(request));
  HULLCAST_ASSIGN_OR_RETURN(settings.mask,
                            DecodeMask(request, map.solids->rules()));
  if (request.has_skin()) settings.skin = request.skin();
  settings.world_only = request.world_only();
  settings.ignore_id = IgnoredBy(request);
  for (const v1::Placement& placement : request.placements()) {
    settings.placements.push_back(
        {placement.submodel(),
         {FromProto(placement.offset()), FromProto(placement.angles())},
         placement.removed()});
  }
  settings.obstacles.reserve(request.obstacles_size());
  for (const v1::Obstacle& obstacle : request.obstacles()) {
    if (!obstacle.has_box()) {
      return Invalid("obstacles[", settings.obstacles.size(),
                     "].box is missing");
    }
    settings.obstacles.push_back({obstacle.id(), FromProto(obstacle.box())});
  }
  return trace::Scene::Make(*map.solids, settings, budget);
}

// The fields that v1::TraceResult and v1::Strike share.
template <typename Message>
void EncodeStrike(const trace::Result& result, Message* out) {
  out->set_time(result.time);
  ToProto(result.position, out->mutable_position());
  ToProto(result.velocity, out->mutable_velocity());
  if (result.solid.kind == trace::SolidKind::kNone) return;
  out->set_contents(result.solid.contents);
  v1::Solid& struck = *out->mutable_struck();
  struck.set_kind(static_cast<v1::SolidKind>(result.solid.kind));
  struck.set_id(result.solid.id);
  struck.set_submodel(result.solid.submodel);
  if (!result.has_strike()) return;
  ToProto(result.normal, out->mutable_normal());
  out->set_surface_flags(result.surface_flags);
  out->set_impact_speed(result.impact_speed);
  out->set_walkable(result.walkable != 0);
}

}  // namespace

absl::StatusOr<trace::Scene> DecodeScene(
    const v1::ParabolicTraceRequest& request, const NamedMap& map,
    Budget& budget) {
  return DecodeAnyScene(request, map, budget);
}

absl::StatusOr<trace::Scene> DecodeScene(const v1::AimArcRequest& request,
                                         const NamedMap& map, Budget& budget) {
  return DecodeAnyScene(request, map, budget);
}

void ToProto(const trace::Result& result, v1::TraceResult* out) {
  out->set_outcome(static_cast<v1::Outcome>(result.outcome));
  out->set_fraction(result.fraction);
  EncodeStrike(result, out);
}

void ToProto(const trace::Result& result, v1::Strike* out) {
  EncodeStrike(result, out);
}

}  // namespace hullcast::server
