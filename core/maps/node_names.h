#ifndef HULLCAST_CORE_MAPS_NODE_NAMES_H_
#define HULLCAST_CORE_MAPS_NODE_NAMES_H_

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "core/solids/solid_set.h"

namespace hullcast::maps {

// The node and material that each solid of a mesh or occupancy tree came from.
struct NodeNames {
  // The solids whose ids run from `first_id` up to the next run's.
  struct Run {
    uint32_t first_id = 0;
    // Indices into `texts`.
    uint32_t node = 0;
    uint32_t material = 0;
  };

  // Null if `solid` is not one of the map's own.
  const Run* Find(const solids::Label& solid) const {
    if (solid.kind != solids::SolidKind::kTriangle &&
        solid.kind != solids::SolidKind::kBrush) {
      return nullptr;
    }
    const auto next =
        std::ranges::upper_bound(runs, solid.id, {}, &Run::first_id);
    return next == runs.begin() ? nullptr : &next[-1];
  }

  // In rising order of id, from 0.
  std::vector<Run> runs{};
  // Printable. The first is empty.
  std::vector<std::string> texts = {""};
};

}  // namespace hullcast::maps

#endif  // HULLCAST_CORE_MAPS_NODE_NAMES_H_
