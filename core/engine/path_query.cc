#include "core/engine/path_query.h"

#include "absl/container/inlined_vector.h"
#include "core/base/status.h"

namespace hullcast {
namespace {

template <typename Input>
absl::Status ValidateAll(absl::Span<const Input> inputs, size_t result_count,
                         ListName list) {
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (const absl::Status status = trace::Validate(inputs[i]); !status.ok()) {
      return list.InField(i, status);
    }
  }
  return CheckResultCount(inputs.size(), result_count);
}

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
  HULLCAST_RETURN_IF_ERROR(ValidateAll(paths, results.size(), list));
  return Trace(scene_, options_, paths, results, budget, list);
}

absl::Status PathQuery::Run(absl::Span<const trace::SpaceCurve> curves,
                            absl::Span<trace::PathResult> results,
                            Budget& budget, ListName list) const {
  HULLCAST_RETURN_IF_ERROR(ValidateAll(curves, results.size(), list));
  absl::InlinedVector<trace::Path, 64> paths;
  for (const trace::SpaceCurve& curve : curves) paths.emplace_back(&curve, 1);
  return Trace(scene_, options_, paths, results, budget, list);
}

}  // namespace hullcast
