// ParabolicTrace and AimArc: a box or capsule that flies along parabolas.
//
//   HULLCAST_ASSIGN_OR_RETURN(
//       const TraceQuery query,
//       TraceQuery::Make(map, {.box = BoxOf(Preset::kPlayer)}, budget));
//   const trace::Arc jump = {
//       .start = {0, 0, 25}, .velocity = {320, 0, 270}, .duration = 2};
//   trace::Result result;
//   HULLCAST_RETURN_IF_ERROR(query.Run({jump}, {&result, 1}, budget));
//   if (result.outcome == trace::Outcome::kHit && result.walkable) ...
//
// The guarantees are stated at trace::Trace(), trace::Follow() and
// trace::Solve(). Batches are several times as fast as single arcs.

#ifndef HULLCAST_CORE_ENGINE_TRACE_QUERY_H_
#define HULLCAST_CORE_ENGINE_TRACE_QUERY_H_

#include <utility>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "core/base/batch.h"
#include "core/base/budget.h"
#include "core/engine/loaded_map.h"
#include "core/trace/aim.h"
#include "core/trace/flight.h"
#include "core/trace/trace.h"

namespace hullcast {

class TraceQuery {
 public:
  using Settings = trace::Settings;

  static absl::StatusOr<TraceQuery> Make(const LoadedMap& map,
                                         const Settings& settings,
                                         Budget& budget);

  // Traces each arc to its first strike.
  absl::Status Run(absl::Span<const trace::Arc> arcs,
                   absl::Span<trace::Result> results, Budget& budget,
                   ListName list = {"arcs"}) const;

  // Follows each arc through the bounces or slides, and the volumes, of
  // Settings::flight.
  absl::Status Run(absl::Span<const trace::Arc> arcs,
                   absl::Span<trace::Flight> results, Budget& budget,
                   ListName list = {"arcs"}) const;

  // Finds the launches that reach each target, sliding if Settings::flight says
  // so.
  absl::Status Run(absl::Span<const trace::Aim> aims,
                   absl::Span<trace::AimResult> results, Budget& budget,
                   ListName list = {"aims"}) const;

  // The settings, with the map's defaults filled in.
  const trace::Scene& scene() const { return scene_; }

 private:
  TraceQuery(trace::Scene scene, const trace::FlightOptions& flight)
      : scene_(std::move(scene)), flight_(flight) {}

  trace::Scene scene_;
  trace::FlightOptions flight_;
};

}  // namespace hullcast

#endif  // HULLCAST_CORE_ENGINE_TRACE_QUERY_H_
