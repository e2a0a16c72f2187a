#include "core/solids/bvh.h"

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>
#include <utility>

namespace hullcast::solids {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();
// Below this depth items are halved by count, which bounds the recursion.
constexpr int kMaxAreaSplitDepth = 48;
constexpr int64_t kStepsPerItem = 50;

float HalfArea(const Box3f& box) {
  const Vec3f size = box.maxs - box.mins;
  return size.x * size.y + size.y * size.z + size.z * size.x;
}

class TreeBuilder {
 public:
  TreeBuilder(absl::Span<const BvhItem> items, Budget* budget)
      : items_(items),
        budget_(budget),
        areas_(items.size()),
        goes_left_(items.size()) {
    for (int axis = 0; axis < 3; ++axis) {
      std::vector<int>& order = orders_[axis];
      order.resize(items.size());
      if (!Afford(items.size())) continue;
      std::iota(order.begin(), order.end(), 0);
      std::ranges::sort(order, {}, [&](int item) {
        const auto& [mins, maxs] = items[item].bounds;
        return std::pair(mins[axis] + maxs[axis], item);
      });
    }
    spare_.reserve(items.size());
    branches_.reserve(2 * items.size());
  }

  Bvh Build() && {
    AddNode(Divide(0, static_cast<int>(items_.size()), 0), 1);
    return std::move(bvh_);
  }

 private:
  // Part of the binary tree: an item, or two smaller branches.
  struct Branch {
    BvhItem whole;
    int count = 1;  // Of items.
    int item = -1;
    int left = -1;
    int right = -1;
    // cost[n - 1] is the least total area of the wide nodes within the branch,
    // if it may take up n children of the node above it.
    std::array<float, kNodeWidth> cost{};
  };

  // The first `middle - begin` items in the order of `axis` go left.
  struct Split {
    int axis = 0;
    int middle = 0;
  };

  // How many of `slots` children the left half gets, and the cost of that.
  struct Share {
    int left_slots = 1;
    float cost = kInfinity;
  };

  // Whether there is budget left to sort or divide so many items.
  bool Afford(size_t items) {
    return budget_ == nullptr ||
           budget_->Spend(kStepsPerItem * static_cast<int64_t>(items));
  }

  Split CheapestSplit(int begin, int end) {
    Split best = {0, std::midpoint(begin, end)};
    float least = kInfinity;
    for (int axis = 0; axis < 3; ++axis) {
      const std::vector<int>& order = orders_[axis];
      Box3f right = items_[order[end - 1]].bounds;
      for (int i = end - 1; i > begin; --i) {
        right = Union(right, items_[order[i]].bounds);
        areas_[i] = HalfArea(right);
      }
      Box3f left = items_[order[begin]].bounds;
      for (int i = begin + 1; i < end; ++i) {
        const float cost = HalfArea(left) * (i - begin) + areas_[i] * (end - i);
        // Equal costs, as of equal boxes, divide in the middle.
        if (cost < least || (cost == least && i <= std::midpoint(begin, end))) {
          least = cost;
          best = {axis, i};
        }
        left = Union(left, items_[order[i]].bounds);
      }
    }
    return best;
  }

  // Applies `split` to all three orders, and keeps each half sorted.
  void Partition(int begin, int end, Split split) {
    for (int i = begin; i < end; ++i) {
      goes_left_[orders_[split.axis][i]] = i < split.middle;
    }
    for (std::vector<int>& order : orders_) {
      spare_.assign(order.begin() + begin, order.begin() + end);
      std::partition_copy(spare_.begin(), spare_.end(), order.begin() + begin,
                          order.begin() + split.middle,
                          [&](int item) { return goes_left_[item]; });
    }
  }

  Share CheapestShare(const Branch& branch, int slots) const {
    const Branch& left = branches_[branch.left];
    const Branch& right = branches_[branch.right];
    Share best;
    for (int n = 1; n < slots && n <= left.count; ++n) {
      const float cost = left.cost[n - 1] + right.cost[slots - n - 1];
      if (cost <= best.cost) best = {n, cost};
    }
    return best;
  }

  // Makes the branch for a range of the orders, and returns its number.
  int Divide(int begin, int end, int depth) {
    Branch branch;
    // Once the budget has run out, one item stands for the whole range.
    branch.count = Afford(end - begin) ? end - begin : 1;
    if (branch.count == 1) {
      branch.item = orders_[0][begin];
      branch.whole = items_[branch.item];
    } else {
      const Split split = depth < kMaxAreaSplitDepth
                              ? CheapestSplit(begin, end)
                              : Split{0, std::midpoint(begin, end)};
      Partition(begin, end, split);
      branch.left = Divide(begin, split.middle, depth + 1);
      branch.right = Divide(split.middle, end, depth + 1);
      const BvhItem& left = branches_[branch.left].whole;
      const BvhItem& right = branches_[branch.right].whole;
      branch.whole = {Union(left.bounds, right.bounds),
                      left.contents | right.contents};
      branch.cost[0] = HalfArea(branch.whole.bounds) +
                       CheapestShare(branch, kNodeWidth).cost;
      // With a slot for each item no node is needed, and the cost stays 0.
      for (int n = 2; n <= kNodeWidth && n < branch.count; ++n) {
        branch.cost[n - 1] =
            std::min(branch.cost[0], CheapestShare(branch, n).cost);
      }
    }
    branches_.push_back(branch);
    return static_cast<int>(branches_.size()) - 1;
  }

  // Lists the at most `slots` branches that stand for `index` in a node.
  void Spread(int index, int slots, std::vector<int>& children) const {
    const Branch& branch = branches_[index];
    if (branch.count > 1 && slots > 1) {
      const Share share = CheapestShare(branch, slots);
      if (slots == kNodeWidth || share.cost <= branch.cost[0]) {
        Spread(branch.left, share.left_slots, children);
        Spread(branch.right, slots - share.left_slots, children);
        return;
      }
    }
    children.push_back(index);
  }

  BvhRef AddNode(int index, int depth) {
    bvh_.depth = std::max(bvh_.depth, depth);
    const BvhRef link = static_cast<BvhRef>(bvh_.nodes.size());
    bvh_.nodes.emplace_back();
    std::vector<int> children;
    children.reserve(kNodeWidth);
    Spread(index, kNodeWidth, children);
    Node node{};
    for (size_t lane = 0; lane < children.size(); ++lane) {
      const Branch& child = branches_[children[lane]];
      for (int axis = 0; axis < 3; ++axis) {
        node.mins[axis][lane] = child.whole.bounds.mins[axis];
        node.maxs[axis][lane] = child.whole.bounds.maxs[axis];
      }
      node.contents[lane] = child.whole.contents;
      node.children[lane] =
          child.count == 1 ? ~child.item : AddNode(children[lane], depth + 1);
    }
    bvh_.nodes[link] = node;
    return link;
  }

  absl::Span<const BvhItem> items_;
  Budget* budget_;
  // The items, sorted along each axis within each branch.
  std::array<std::vector<int>, 3> orders_;
  std::vector<float> areas_;
  std::vector<uint8_t> goes_left_;
  std::vector<int> spare_;
  std::vector<Branch> branches_;
  Bvh bvh_;
};

}  // namespace

Bvh BuildBvh(absl::Span<const BvhItem> items, Budget* budget) {
  return items.empty() ? Bvh{} : TreeBuilder(items, budget).Build();
}

}  // namespace hullcast::solids
