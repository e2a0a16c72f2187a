#include "core/trace/world.h"

#include <algorithm>
#include <utility>

namespace hullcast::trace {

World::World(Parts parts) : parts_(std::move(parts)) {
  parts_.solids.Index();
  parts_.volumes.Index();
  std::ranges::sort(parts_.submodels, {}, &Submodel::number);
  for (uint32_t solid = 0; solid < solids().size(); ++solid) {
    const Label& label = solids().label(solid);
    if (label.kind == SolidKind::kBrush) ++brush_count_;
    if (label.submodel == 0) continue;
    Submodel& submodel = *std::ranges::lower_bound(
        parts_.submodels, label.submodel, {}, &Submodel::number);
    const Box3f& bounds = solids().bounds(solid);
    submodel.bounds =
        submodel.solids.empty() ? bounds : Union(submodel.bounds, bounds);
    submodel.solids.push_back(solid);
  }
}

const Submodel* World::FindSubmodel(uint32_t number) const {
  const auto found =
      std::ranges::lower_bound(submodels(), number, {}, &Submodel::number);
  return found != submodels().end() && found->number == number ? &*found
                                                               : nullptr;
}

}  // namespace hullcast::trace
