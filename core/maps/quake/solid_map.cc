#include "core/maps/quake/solid_map.h"

#include <memory>
#include <utility>

#include "core/base/status.h"
#include "core/maps/content_hash.h"
#include "core/trace/limits.h"

namespace hullcast::maps {

absl::Status AddSolid(const trace::Convex& convex, const trace::Label& label,
                      trace::SolidSet& set) {
  if (set.blocks().size() * trace::kBlockWidth > trace::kMaxPlanesPerMap) {
    return OverLimit("takes the map past the limit of ",
                     trace::kMaxPlanesPerMap, " planes");
  }
  if (label.contents != 0) set.Add(convex, label);
  return absl::OkStatus();
}

Map MakeSolidMap(trace::World::Parts parts) {
  auto world = std::make_shared<const trace::World>(std::move(parts));
  ContentHash hash;
  for (const trace::SolidSet* set : {&world->solids(), &world->volumes()}) {
    hash.AddAll(set->solids())
        .AddAll(set->blocks())
        .AddAll(set->surface_flags());
  }
  for (const trace::Submodel& submodel : world->submodels()) {
    hash.Add(submodel.number).Add(submodel.origin);
  }
  hash.Add(world->rules().gravity.value_or(Vec3f{}));
  return {.hash = hash.value(), .solids = std::move(world)};
}

}  // namespace hullcast::maps
