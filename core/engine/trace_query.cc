#include "core/engine/trace_query.h"

#include "core/base/status.h"

namespace hullcast {
namespace {

absl::Status ValidateAll(absl::Span<const trace::Arc> arcs, size_t result_count,
                         ListName list) {
  for (size_t i = 0; i < arcs.size(); ++i) {
    if (!IsValid(arcs[i])) return list.InField(i, Validate(arcs[i]));
  }
  return CheckResultCount(arcs.size(), result_count);
}

}  // namespace

absl::StatusOr<TraceQuery> TraceQuery::Make(const LoadedMap& map,
                                            const Settings& settings,
                                            Budget& budget) {
  HULLCAST_RETURN_IF_ERROR(Validate(settings.flight));
  HULLCAST_RETURN_IF_ERROR(map.CheckAnswers(QueryKind::kTrace));
  HULLCAST_ASSIGN_OR_RETURN(
      trace::Scene scene,
      trace::Scene::Make(*map.AsSolids(), settings, budget));
  if (scene.acceleration() == Vec3f{}) {
    HULLCAST_RETURN_IF_ERROR(
        RequireUp(scene.world().rules(), "`walkable` when acceleration is zero")
            .status());
  }
  return TraceQuery(std::move(scene), settings.flight);
}

absl::Status TraceQuery::Run(absl::Span<const trace::Arc> arcs,
                             absl::Span<trace::Result> results, Budget& budget,
                             ListName list) const {
  HULLCAST_RETURN_IF_ERROR(ValidateAll(arcs, results.size(), list));
  return Trace(scene_, arcs, results, budget);
}

absl::Status TraceQuery::Run(absl::Span<const trace::Arc> arcs,
                             absl::Span<trace::Flight> results, Budget& budget,
                             ListName list) const {
  HULLCAST_RETURN_IF_ERROR(ValidateAll(arcs, results.size(), list));
  return Follow(scene_, flight_, arcs, results, budget);
}

absl::Status TraceQuery::Run(absl::Span<const trace::Aim> aims,
                             absl::Span<trace::AimResult> results,
                             Budget& budget, ListName list) const {
  HULLCAST_RETURN_IF_ERROR(CheckResultCount(aims.size(), results.size()));
  for (size_t i = 0; i < aims.size(); ++i) {
    HULLCAST_RETURN_IF_ERROR(
        list.InField(i, Validate(scene_, aims[i], flight_)));
  }
  return Solve(scene_, aims, results, budget, flight_);
}

}  // namespace hullcast
