#include "core/engine/trace_query.h"

#include "core/base/status.h"

namespace hullcast {
namespace {

// The test that nearly every arc passes is inline.
constexpr auto kValidateArc = [](const trace::Arc& arc) {
  return IsValid(arc) ? absl::OkStatus() : Validate(arc);
};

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
  HULLCAST_RETURN_IF_ERROR(
      ValidateAll(arcs, results.size(), list, kValidateArc));
  return Trace(scene_, arcs, results, budget);
}

absl::Status TraceQuery::Run(absl::Span<const trace::Arc> arcs,
                             absl::Span<trace::Flight> results, Budget& budget,
                             ListName list) const {
  HULLCAST_RETURN_IF_ERROR(
      ValidateAll(arcs, results.size(), list, kValidateArc));
  return Follow(scene_, flight_, arcs, results, budget);
}

absl::Status TraceQuery::Run(absl::Span<const trace::Aim> aims,
                             absl::Span<trace::AimResult> results,
                             Budget& budget, ListName list) const {
  HULLCAST_RETURN_IF_ERROR(ValidateAll(
      aims, results.size(), list,
      [&](const trace::Aim& aim) { return Validate(scene_, aim, flight_); }));
  return Solve(scene_, aims, results, budget, flight_);
}

}  // namespace hullcast
