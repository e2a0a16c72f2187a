#include "core/solids/traversal.h"

#include <algorithm>
#include <bit>

namespace hullcast::solids {
namespace {

constexpr int64_t kStepsPerNode = 40;

// A table in place of shifts lets the compiler vectorise on any processor.
constexpr auto kBits = [] {
  std::array<uint32_t, kNodeWidth> bits{};
  for (int i = 0; i < kNodeWidth; ++i) bits[i] = uint32_t{1} << i;
  return bits;
}();

class Traversal {
 public:
  Traversal(const Subset& subset, Visitor& visitor, Budget& budget)
      : subset_(subset), visitor_(visitor), budget_(budget) {}

  // False if the visitor or the budget ended the traversal.
  bool Descend(BvhRef ref) {
    if (Leaf::Is(ref)) return OpenLeaf(Leaf::Of(ref));
    if (ref >= 0) return Open(subset_.set.bvh().nodes[ref]);
    return (is_filtered_ && !subset_.Includes(subset_.set.label(~ref))) ||
           visitor_.Visit(~ref);
  }

 private:
  // Presents a leaf as a node whose children are its triangles.
  bool OpenLeaf(Leaf leaf) {
    const LeafCorners corners = subset_.set.triangles().corners(leaf);
    Node node;
    for (int axis = 0; axis < 3; ++axis) {
      const float* a = corners.row(0, axis);
      const float* b = corners.row(1, axis);
      const float* c = corners.row(2, axis);
      for (int i = 0; i < kNodeWidth; ++i) {
        node.mins[axis][i] = std::min(std::min(a[i], b[i]), c[i]);
        node.maxs[axis][i] = std::max(std::max(a[i], b[i]), c[i]);
      }
    }
    const uint32_t* items = &subset_.set.bvh().leaf_items[leaf.first];
    for (uint32_t i = 0; i < kNodeWidth; ++i) {
      node.contents[i] = i < leaf.count ? subset_.mask : 0;
      node.children[i] =
          ~static_cast<BvhRef>(items[std::min(i, leaf.count - 1)]);
    }
    return Open(node);
  }

  bool Open(const Node& node) {
    if (!budget_.Spend(kStepsPerNode)) return false;
    alignas(64) ChildKeys keys;
    visitor_.Rank(node, keys);
    const float cutoff =
        std::min(visitor_.cutoff, std::numeric_limits<float>::max());
    const uint32_t mask = subset_.mask;
    uint32_t wanted = 0;
#pragma GCC unroll 1
    for (int i = 0; i < kNodeWidth; ++i) {
      wanted |= kBits[i] & -uint32_t{(node.contents[i] & mask) != 0} &
                -uint32_t{keys[i] <= cutoff};
    }
    // An insertion sort, since few children are left.
    std::array<int, kNodeWidth> order;
    int count = 0;
    for (; wanted != 0; wanted &= wanted - 1) {
      const int child = std::countr_zero(wanted);
      int place = count++;
      for (; place > 0 && keys[order[place - 1]] > keys[child]; --place) {
        order[place] = order[place - 1];
      }
      order[place] = child;
    }
    for (int i = 0; i < count && keys[order[i]] <= visitor_.cutoff; ++i) {
      if (!Descend(node.children[order[i]])) return false;
    }
    return true;
  }

  const Subset& subset_;
  Visitor& visitor_;
  Budget& budget_;
  bool is_filtered_ = subset_.NeedsLabels();
};

}  // namespace

bool Traverse(const Subset& subset, Visitor& visitor, Budget& budget) {
  return subset.set.empty() ||
         Traversal(subset, visitor, budget).Descend(subset.root) ||
         budget.status().ok();
}

}  // namespace hullcast::solids
