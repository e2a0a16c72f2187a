// What ParabolicTrace and AimArc share: their settings, and a trace's result.

#ifndef HULLCAST_SERVER_SERVICE_ARCS_H_
#define HULLCAST_SERVER_SERVICE_ARCS_H_

#include <cstddef>

#include "absl/status/statusor.h"
#include "server/service/common.h"

namespace hullcast::server {

// The most strikes, or candidate arcs, that one request may have to list. It
// bounds a response before the work is done.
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
  trace::Settings settings = {
      .acceleration =
          IfSet(request.has_acceleration(), FromProto(request.acceleration())),
      .box = box.value_or(Box3f{}),
      .skin = IfSet(request.has_skin(), request.skin()),
      .ignore_id = IgnoredBy(request)};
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

void ToProto(const trace::Result& result, v1::TraceResult* out);

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_SERVICE_ARCS_H_
