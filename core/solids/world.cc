#include "core/solids/world.h"

#include <algorithm>
#include <utility>

#include "core/geometry/unknown_up.h"

namespace hullcast::solids {

absl::StatusOr<UpAxis> RequireUp(const Rules& rules,
                                 absl::string_view needed_by) {
  if (rules.up) return *rules.up;
  return UnknownUpError(needed_by);
}

World::World(Parts parts) : parts_(std::move(parts)) {
  parts_.solids.Index();
  parts_.absent_solids.Index();
  parts_.volumes.Index();
  std::ranges::sort(parts_.submodels, {}, &Submodel::number);
  brush_count_ =
      std::ranges::count(solids().solids(), SolidKind::kBrush,
                         [](const Solid& solid) { return solid.label.kind; });
  AssignToSubmodels(solids(), &Submodel::solids);
  AssignToSubmodels(absent_solids(), &Submodel::absent_solids);
}

void World::AssignToSubmodels(const SolidSet& set,
                              std::vector<uint32_t> Submodel::* list) {
  for (uint32_t solid = 0; solid < set.size(); ++solid) {
    const uint32_t number = set.label(solid).submodel;
    if (number == 0) continue;
    Submodel& submodel = *std::ranges::lower_bound(parts_.submodels, number, {},
                                                   &Submodel::number);
    const bool is_first =
        submodel.solids.empty() && submodel.absent_solids.empty();
    const Box3f bounds = set.bounds(solid);
    submodel.bounds = is_first ? bounds : Union(submodel.bounds, bounds);
    (submodel.*list).push_back(solid);
  }
}

const Submodel* World::FindSubmodel(uint32_t number) const {
  const auto found =
      std::ranges::lower_bound(submodels(), number, {}, &Submodel::number);
  return found != submodels().end() && found->number == number ? &*found
                                                               : nullptr;
}

}  // namespace hullcast::solids
