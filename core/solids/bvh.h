// A bounding volume hierarchy (BVH) of AABBs, whose nodes are as wide as the
// widest SIMD vector. A node's child is another node, one convex solid, or a
// leaf of up to kNodeWidth triangles.

#ifndef HULLCAST_CORE_SOLIDS_BVH_H_
#define HULLCAST_CORE_SOLIDS_BVH_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "core/base/budget.h"
#include "core/geometry/vec3.h"

namespace hullcast::solids {

inline constexpr int kNodeWidth = 16;

// A node's index, the complement (~) of a single item's index, or Leaf::ref().
using BvhRef = int32_t;

// A range of Bvh::leaf_items.
struct Leaf {
  static constexpr uint32_t kFlag = uint32_t{1} << 30;
  // The refs of leaves are those below this.
  static constexpr BvhRef kRefLimit = -BvhRef{kFlag};

  static constexpr bool Is(BvhRef ref) { return ref < kRefLimit; }
  static constexpr Leaf Of(BvhRef ref) {
    const uint32_t bits = ~ref & ~kFlag;
    return {bits / kNodeWidth, bits % kNodeWidth + 1};
  }
  constexpr BvhRef ref() const {
    return static_cast<BvhRef>(~(kFlag + first * kNodeWidth + count - 1));
  }

  uint32_t first = 0;
  uint32_t count = 1;
};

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
  // The indices of the items in leaves, in rising order within each.
  std::vector<uint32_t> leaf_items;
  // The most nodes on any path from the root.
  int depth = 0;
};

// Takes the share of some work that is done, from 0 to 1.
using ProgressCallback = absl::FunctionRef<void(double)>;

// Builds a binary BVH by the surface area heuristic (SAH) and collapses it into
// the wide nodes and leaves of least cost, the same on every machine. Items
// from `first_triangle` on go in leaves. A request's `budget` may stop it,
// unfinished. Under one, a few convex solids are just cut into slabs.
Bvh BuildBvh(absl::Span<const BvhItem> items, size_t first_triangle,
             Budget* budget, ProgressCallback progress);

}  // namespace hullcast::solids

#endif  // HULLCAST_CORE_SOLIDS_BVH_H_
