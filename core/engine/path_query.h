// BezierTrace: a point, box or capsule that follows chains of 3D Bézier curves.
//
//   const PathQuery::Settings settings = {
//       .scene = {.capsule = Capsule{.radius = 12}},
//       .options = {.distance = true}};
//   HULLCAST_ASSIGN_OR_RETURN(const PathQuery query,
//                             PathQuery::Make(map, settings, budget));
//   const Vec3f climb[] = {{0, 0, 40}, {200, 0, 40}, {200, 0, 200}};
//   const trace::SpaceCurve curves[] = {climb};
//   trace::PathResult result;
//   HULLCAST_RETURN_IF_ERROR(query.Run(curves, {&result, 1}, budget));
//   if (result.outcome == trace::Outcome::kClear) ...
//
// The guarantees are stated in core/trace/bezier_trace.h.

#ifndef HULLCAST_CORE_ENGINE_PATH_QUERY_H_
#define HULLCAST_CORE_ENGINE_PATH_QUERY_H_

#include <utility>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "core/base/batch.h"
#include "core/base/budget.h"
#include "core/engine/loaded_map.h"
#include "core/trace/bezier_trace.h"

namespace hullcast {

class PathQuery {
 public:
  struct Settings {
    // The body and what blocks it. Its `acceleration` and `flight` are not
    // read.
    trace::Settings scene{};
    trace::PathOptions options{};
  };

  static absl::StatusOr<PathQuery> Make(const LoadedMap& map,
                                        const Settings& settings,
                                        Budget& budget);

  // Traces each chain of curves to its first strike.
  absl::Status Run(absl::Span<const trace::Path> paths,
                   absl::Span<trace::PathResult> results, Budget& budget,
                   ListName list = {"paths"}) const;

  // Traces each curve as a path of its own.
  absl::Status Run(absl::Span<const trace::SpaceCurve> curves,
                   absl::Span<trace::PathResult> results, Budget& budget,
                   ListName list = {"curves"}) const;

 private:
  PathQuery(trace::Scene scene, const trace::PathOptions& options)
      : scene_(std::move(scene)), options_(options) {}

  trace::Scene scene_;
  trace::PathOptions options_;
};

}  // namespace hullcast

#endif  // HULLCAST_CORE_ENGINE_PATH_QUERY_H_
