#include "core/maps/solid_map.h"

#include <memory>
#include <utility>

#include "core/base/status.h"
#include "core/maps/content_hash.h"
#include "core/maps/world_hash.h"
#include "core/solids/limits.h"

namespace hullcast::maps {

absl::Status AddSolid(const solids::Convex& convex, const solids::Label& label,
                      solids::SolidSet& set) {
  if (set.blocks().size() * solids::kBlockWidth > solids::kMaxPlanesPerMap) {
    return OverLimit("takes the map past the limit of ",
                     solids::kMaxPlanesPerMap, " planes");
  }
  if (label.contents != 0) set.Add(convex, label);
  return absl::OkStatus();
}

Map MakeSolidMap(solids::World::Parts parts, std::optional<NodeNames> names) {
  auto world = std::make_shared<const solids::World>(std::move(parts));
  Map map = {.hash = HashOf(*world), .solids = std::move(world)};
  if (!names) return map;
  ContentHash hash;
  hash.Add(map.hash).AddAll(names->runs);
  for (const std::string& text : names->texts) hash.AddAll(text);
  map.hash = hash.value();
  map.node_names = std::make_shared<const NodeNames>(*std::move(names));
  return map;
}

}  // namespace hullcast::maps
