// What ParabolicTrace, AimArc and BezierTrace share: their settings, and what a
// trace strikes.

#ifndef HULLCAST_SERVER_SERVICE_ARCS_H_
#define HULLCAST_SERVER_SERVICE_ARCS_H_

#include <cstddef>

#include "absl/status/statusor.h"
#include "server/service/common.h"

namespace hullcast::server {

// The most strikes, legs or candidate arcs that one request may have to list.
// It bounds a response before the work is done.
inline constexpr size_t kMaxListedArcs = size_t{1} << 19;

// Of a request, an arc or an aim.
template <typename Message>
trace::OptionalId IgnoredBy(const Message& message) {
  return message.has_ignore_id() ? message.ignore_id() : trace::kNoObstacle;
}

template <typename Request>
absl::StatusOr<trace::Settings> DecodeSettings(const Request& request,
                                               const LoadedMap& map) {
  HULLCAST_ASSIGN_OR_RETURN(const auto box, DecodeBox(request, map));
  trace::Settings settings = {.box = box.value_or(Box3f{}),
                              .skin = IfSet(request.has_skin(), request.skin()),
                              .ignore_id = IgnoredBy(request)};
  if constexpr (requires { request.acceleration(); }) {
    settings.acceleration =
        IfSet(request.has_acceleration(), FromProto(request.acceleration()));
  }
  if constexpr (requires { request.slide(); }) {
    settings.flight.slide = request.slide();
    settings.flight.step_height =
        IfSet(request.has_step_height(), request.step_height());
  }
  if (request.has_capsule()) {
    const v1::Capsule& capsule = request.capsule();
    if (!capsule.has_radius()) return Invalid("capsule.radius is missing");
    settings.capsule = {FromProto(capsule.a()), FromProto(capsule.b()),
                        capsule.radius()};
  }
  HULLCAST_ASSIGN_OR_RETURN(settings.solids, DecodeSolids(request));
  std::vector<solids::Obstacle>& obstacles = settings.solids.obstacles;
  obstacles.reserve(request.obstacles_size());
  for (const v1::Obstacle& obstacle : request.obstacles()) {
    if (!obstacle.has_box()) {
      return Invalid("obstacles[", obstacles.size(), "].box is missing");
    }
    obstacles.push_back({obstacle.id(), FromProto(obstacle.box())});
  }
  return settings;
}

// The solid and the surface of a trace::Result or trace::PathResult.
template <typename Result, typename Message>
void EncodeStruck(const Result& result, Message* out) {
  if (result.solid.kind == solids::SolidKind::kNone) return;
  out->set_contents(result.solid.contents);
  ToProto(result.solid, out->mutable_struck());
  if (!result.has_strike()) return;
  ToProto(result.normal, out->mutable_normal());
  out->set_surface_flags(result.surface_flags);
}

void ToProto(const trace::Result& result, v1::TraceResult* out);

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_SERVICE_ARCS_H_
