// A bounding volume tree whose nodes are as wide as the widest vector.

#ifndef HULLCAST_CORE_SOLIDS_BVH_H_
#define HULLCAST_CORE_SOLIDS_BVH_H_

#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "core/base/budget.h"
#include "core/geometry/vec3.h"

namespace hullcast::solids {

inline constexpr int kNodeWidth = 16;

// A node's number, or the complement (~) of an item's.
using BvhRef = int32_t;

// The AABBs of a node's children, by axis and then by child.
struct alignas(64) ChildBounds {
  Box3f operator[](int child) const {
    return {{mins[0][child], mins[1][child], mins[2][child]},
            {maxs[0][child], maxs[1][child], maxs[2][child]}};
  }

  float mins[3][kNodeWidth];
  float maxs[3][kNodeWidth];
};

struct Node : ChildBounds {
  // Of everything under each child. Unused children have none.
  uint32_t contents[kNodeWidth];
  BvhRef children[kNodeWidth];
};

struct BvhItem {
  Box3f bounds;
  uint32_t contents = 0;
};

struct Bvh {
  // The root is first. Empty if there are no items.
  std::vector<Node> nodes;
  // The most nodes on any way down.
  int depth = 0;
};

// Splits `items` in two by surface area, again and again, and then groups the
// splits into the wide nodes whose total area is least.
// If a `budget` is given and stops it, the tree is incomplete.
Bvh BuildBvh(absl::Span<const BvhItem> items, Budget* budget = nullptr);

}  // namespace hullcast::solids

#endif  // HULLCAST_CORE_SOLIDS_BVH_H_
