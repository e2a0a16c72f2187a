#include "core/maps/quake/solid_map.h"

#include <memory>
#include <utility>

#include "core/base/status.h"
#include "core/maps/quake/world_hash.h"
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
  return {.hash = HashOf(*world), .solids = std::move(world)};
}

}  // namespace hullcast::maps
