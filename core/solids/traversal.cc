#include "core/solids/traversal.h"

#include <bit>

namespace hullcast::solids {
namespace {

constexpr int64_t kStepsPerNode = 40;

class Traversal {
 public:
  Traversal(const Subset& subset, Visitor& visitor, Budget& budget)
      : subset_(subset),
        visitor_(visitor),
        budget_(budget),
        excludes_any_(subset.passes != 0 || !subset.absent_submodels.empty()) {}

  // False if the visitor or the budget ended the traversal.
  bool Descend(BvhRef ref) {
    if (ref >= 0) return Open(subset_.set.bvh().nodes[ref]);
    return (excludes_any_ && subset_.Excludes(subset_.set.label(~ref))) ||
           visitor_.Visit(~ref);
  }

 private:
  bool Open(const Node& node) {
    if (!budget_.Spend(kStepsPerNode)) return false;
    alignas(64) ChildKeys keys;
    visitor_.Rank(node, keys);
    const float cutoff =
        std::min(visitor_.cutoff, std::numeric_limits<float>::max());
    uint32_t wanted = 0;
    for (int i = 0; i < kNodeWidth; ++i) {
      wanted |= (uint32_t{(node.contents[i] & subset_.mask) != 0} &
                 uint32_t{keys[i] <= cutoff})
                << i;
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
  bool excludes_any_;
};

}  // namespace

bool Traverse(const Subset& subset, Visitor& visitor, Budget& budget) {
  return subset.set.empty() ||
         Traversal(subset, visitor, budget).Descend(subset.root) ||
         budget.status().ok();
}

}  // namespace hullcast::solids
