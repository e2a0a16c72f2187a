#include "server/rpc/arcs.h"

#include <optional>

#include "core/base/status.h"
#include "server/rpc/geometry.h"
#include "server/rpc/queries.h"
#include "server/rpc/solids.h"

namespace hullcast::server {
namespace {

static_assert(static_cast<int>(trace::Outcome::kAllSolid) ==
              v1::OUTCOME_ALL_SOLID);

template <typename Request>
absl::StatusOr<trace::Scene> DecodeAnyScene(const Request& request,
                                            const NamedMap& map,
                                            Budget& budget) {
  HULLCAST_RETURN_IF_ERROR(CheckAnswers(map, v1::QUERY_PARABOLIC_TRACE));
  const trace::World& world = *map.AsSolids();
  trace::Settings settings;
  if (request.has_acceleration()) {
    settings.acceleration = FromProto(request.acceleration());
  }
  HULLCAST_ASSIGN_OR_RETURN(settings.box, DecodeBox(request));
  HULLCAST_RETURN_IF_ERROR(DecodeBlocking(request, world.rules(), settings));
  if (request.has_skin()) settings.skin = request.skin();
  settings.world_only = request.world_only();
  settings.ignore_id = IgnoredBy(request);
  settings.placements = FromProto(request.placements());
  settings.obstacles.reserve(request.obstacles_size());
  for (const v1::Obstacle& obstacle : request.obstacles()) {
    if (!obstacle.has_box()) {
      return Invalid("obstacles[", settings.obstacles.size(),
                     "].box is missing");
    }
    settings.obstacles.push_back({obstacle.id(), FromProto(obstacle.box())});
  }
  return trace::Scene::Make(world, settings, budget);
}

// The fields that v1::TraceResult and v1::Strike share.
template <typename Message>
void EncodeStrike(const trace::Result& result, Message* out) {
  out->set_time(result.time);
  ToProto(result.position, out->mutable_position());
  ToProto(result.velocity, out->mutable_velocity());
  if (result.solid.kind == trace::SolidKind::kNone) return;
  out->set_contents(result.solid.contents);
  ToProto(result.solid, out->mutable_struck());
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
  if (result.started_in.kind != trace::SolidKind::kNone) {
    ToProto(result.started_in, out->mutable_started_in());
  }
  EncodeStrike(result, out);
}

void ToProto(const trace::Result& result, v1::Strike* out) {
  EncodeStrike(result, out);
}

}  // namespace hullcast::server
