// What ParabolicTrace and AimArc share: their settings, and a trace's result.

#ifndef HULLCAST_SERVER_RPC_ARCS_H_
#define HULLCAST_SERVER_RPC_ARCS_H_

#include <cstddef>
#include <cstdint>

#include "absl/status/statusor.h"
#include "core/base/budget.h"
#include "core/trace/scene.h"
#include "core/trace/trace.h"
#include "hullcast/v1/aim_arc.pb.h"
#include "hullcast/v1/parabolic_trace.pb.h"
#include "server/rpc/map_set.h"

namespace hullcast::server {

// The most strikes, or candidate arcs, that one request may have to list. It
// bounds a response before the work is done.
inline constexpr size_t kMaxListedArcs = size_t{1} << 19;

// Queries are decoded, answered and encoded this many at a time, so that they
// stay in the cache from one step to the next.
inline constexpr size_t kArcsPerGroup = trace::kMaxFlights;

// The solid that an arc starts in, as packed records end with it. The kind and
// the id identify a solid, so its submodel is not sent with every result.
struct StartRecord {
  static StartRecord Of(const trace::Result& result) {
    return {result.started_in.kind, result.started_in.id};
  }

  trace::SolidKind kind{};
  uint32_t id = 0;
};

// The request's settings, laid over `map`.
absl::StatusOr<trace::Scene> DecodeScene(
    const v1::ParabolicTraceRequest& request, const NamedMap& map,
    Budget& budget);
absl::StatusOr<trace::Scene> DecodeScene(const v1::AimArcRequest& request,
                                         const NamedMap& map, Budget& budget);

// Of a request, an arc or an aim.
template <typename Message>
trace::OptionalId IgnoredBy(const Message& message) {
  return message.has_ignore_id() ? message.ignore_id() : trace::kNoObstacle;
}

void ToProto(const trace::Result& result, v1::TraceResult* out);
void ToProto(const trace::Result& result, v1::Strike* out);

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_RPC_ARCS_H_
