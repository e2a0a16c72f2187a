#include "core/engine/path_query.h"

#include "absl/container/inlined_vector.h"
#include "core/base/status.h"

namespace hullcast {
namespace {

constexpr auto kValidate = [](const auto& input) {
  return trace::Validate(input);
};

}  // namespace

absl::StatusOr<PathQuery> PathQuery::Make(const LoadedMap& map,
                                          const Settings& settings,
                                          Budget& budget) {
  HULLCAST_RETURN_IF_ERROR(Validate(settings.options));
  HULLCAST_RETURN_IF_ERROR(map.CheckAnswers(QueryKind::kPath));
  // A curve needs no gravity, which the map may lack.
  trace::Settings weightless = settings.scene;
  weightless.acceleration = Vec3f{};
  HULLCAST_ASSIGN_OR_RETURN(
      trace::Scene scene,
      trace::Scene::Make(*map.AsSolids(), weightless, budget));
  return PathQuery(std::move(scene), settings.options);
}

absl::Status PathQuery::Run(absl::Span<const trace::Path> paths,
                            absl::Span<trace::PathResult> results,
                            Budget& budget, ListName list) const {
  HULLCAST_RETURN_IF_ERROR(ValidateAll(paths, results.size(), list, kValidate));
  return Trace(scene_, options_, paths, results, budget, list);
}

absl::Status PathQuery::Run(absl::Span<const trace::SpaceCurve> curves,
                            absl::Span<trace::PathResult> results,
                            Budget& budget, ListName list) const {
  HULLCAST_RETURN_IF_ERROR(
      ValidateAll(curves, results.size(), list, kValidate));
  absl::InlinedVector<trace::Path, 64> paths;
  for (const trace::SpaceCurve& curve : curves) paths.emplace_back(&curve, 1);
  return Trace(scene_, options_, paths, results, budget, list);
}

}  // namespace hullcast
