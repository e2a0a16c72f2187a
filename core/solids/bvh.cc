#include "core/solids/bvh.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "core/solids/huge_pages.h"
#include "hwy/cache_control.h"

namespace hullcast::solids {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();
// Below this depth items are halved by count, which bounds the recursion.
constexpr int kMaxSahDepth = 48;
// So few triangles are not split further.
constexpr int kSmallLeaf = 4;
// The cost of testing a leaf, where that of testing a node is 1.
constexpr float kLeafCost = 3;
// So few convex solids of a request, such as its obstacles, get no SAH.
constexpr size_t kFewItems = 64;
// A map's brushes differ so much in size that sorting them by their sides too,
// and not only by their centres, finds better splits. It takes over twice as
// long, so it is done for no more than this many.
constexpr size_t kMostSortedBySides = 1 << 15;
// A sweep reads the items out of memory order, so it prefetches this far ahead.
constexpr int kItemsAhead = 48;
constexpr int64_t kStepsPerItem = 50;
constexpr int kItemsPerProgressReport = 1 << 14;

float HalfArea(const Box3f& box) {
  const Vec3f size = box.maxs - box.mins;
  return size.x * size.y + size.y * size.z + size.z * size.x;
}

// The cost of so many items in the SAH. It grows more slowly than their count,
// since wide nodes and leaves test many at once. This is the power 3/4, by
// operations that round alike on every machine.
float WeightOf(size_t count) {
  const auto items = static_cast<float>(count);
  return std::sqrt(items * std::sqrt(items));
}

BvhItem Merged(const BvhItem& a, const BvhItem& b) {
  return {Union(a.bounds, b.bounds), a.contents | b.contents};
}

// An integer that sorts as `value` does.
uint32_t SortKey(float value) {
  // Adding zero turns -0 into 0.
  const auto bits = std::bit_cast<uint32_t>(value + 0.0F);
  return bits >> 31 != 0 ? ~bits : bits | uint32_t{1} << 31;
}

// Sorts `values`, whose lower 32 bits are already in rising order. Many values
// take a radix sort, which is several times as fast.
void SortByUpperHalf(std::vector<uint64_t>& values) {
  constexpr int kDigitBits = 11;
  constexpr size_t kDigits = size_t{1} << kDigitBits;
  if (values.size() < kDigits) return std::sort(values.begin(), values.end());
  std::vector<uint64_t> sorted(values.size());
  for (int shift = 32; shift < 64; shift += kDigitBits) {
    std::vector<uint32_t> places(kDigits);
    for (const uint64_t value : values) ++places[(value >> shift) % kDigits];
    std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
    for (const uint64_t value : values) {
      sorted[places[(value >> shift) % kDigits]++] = value;
    }
    values.swap(sorted);
  }
}

// Sorts by the centre along `axis`, and then by `index`, which is its low half.
uint64_t KeyAlong(int axis, const Box3f& box, size_t index) {
  return uint64_t{SortKey(box.mins[axis] + box.maxs[axis])} << 32 | index;
}

void SetChild(Node& node, size_t slot, BvhRef ref, const BvhItem& child) {
  for (int axis = 0; axis < 3; ++axis) {
    node.mins[axis][slot] = child.bounds.mins[axis];
    node.maxs[axis][slot] = child.bounds.maxs[axis];
  }
  node.contents[slot] = child.contents;
  node.children[slot] = ref;
}

// Cuts at most kFewItems convex solids, along their longest axis, into slabs of
// one node each. With SAH, a bot's frame would take longer to index its
// obstacles than to trace its arcs.
Bvh BuildSlabs(absl::Span<const BvhItem> items) {
  Box3f all = items[0].bounds;
  for (const BvhItem& item : items) all = Union(all, item.bounds);
  const Vec3f size = all.maxs - all.mins;
  int axis = size.y > size.x ? 1 : 0;
  if (size.z > size[axis]) axis = 2;
  std::array<uint64_t, kFewItems> keys;
  for (size_t i = 0; i < items.size(); ++i) {
    keys[i] = KeyAlong(axis, items[i].bounds, i);
  }
  std::sort(keys.begin(), keys.begin() + items.size());

  const size_t slabs = (items.size() + kNodeWidth - 1) / kNodeWidth;
  const size_t roots = slabs > 1 ? 1 : 0;  // A lone slab is its own root.
  Bvh bvh = {.nodes = std::vector<Node>(roots + slabs),
             .leaf_items = {},
             .depth = static_cast<int>(roots) + 1};
  for (size_t slab = 0; slab < slabs; ++slab) {
    const size_t begin = items.size() * slab / slabs;
    const size_t end = items.size() * (slab + 1) / slabs;
    BvhItem whole;
    for (size_t i = begin; i < end; ++i) {
      const auto item = static_cast<BvhRef>(keys[i]);
      SetChild(bvh.nodes[roots + slab], i - begin, ~item, items[item]);
      whole = i == begin ? items[item] : Merged(whole, items[item]);
    }
    if (roots > 0) {
      SetChild(bvh.nodes[0], slab, static_cast<BvhRef>(1 + slab), whole);
    }
  }
  return bvh;
}

// The SAH is evaluated by a full sweep along each axis.
class BvhBuilder {
 public:
  BvhBuilder(absl::Span<const BvhItem> items, size_t first_triangle,
             Budget* budget, ProgressCallback progress)
      : items_(items),
        first_triangle_(static_cast<int>(first_triangle)),
        budget_(budget),
        progress_(progress) {}

  Bvh Build() && {
    const bool sorts_by_sides = budget_ == nullptr &&
                                items_.size() <= kMostSortedBySides &&
                                first_triangle_ == std::ssize(items_);
    for (const Anchor anchor : {Anchor::kCentre, Anchor::kMin, Anchor::kMax}) {
      if (anchor != Anchor::kCentre && !sorts_by_sides) break;
      for (int axis = 0; axis < 3; ++axis) {
        if (!Afford(items_.size())) return {};
        orders_.push_back(SortedAlong(axis, anchor));
      }
    }
    areas_.resize(items_.size());
    weights_.resize(items_.size());
    for (size_t i = 0; i < weights_.size(); ++i) weights_[i] = WeightOf(i);
    goes_left_.resize(items_.size());
    spare_.resize(items_.size());
    branches_.reserve(2 * first_triangle_ + items_.size() - first_triangle_);
    Divide(0, static_cast<int>(items_.size()), 0);
    if (budget_ != nullptr && !budget_->status().ok()) return {};
    const int root = static_cast<int>(branches_.size()) - 1;
    ReserveOnHugePages(bvh_.leaf_items, items_.size() - first_triangle_);
    AddNode(root, 1);
    MoveToHugePages(bvh_.nodes);
    return std::move(bvh_);
  }

 private:
  // A subtree of the binary BVH. Its right half is the branch before it.
  struct Branch {
    // Its range of the orders.
    int begin = 0;
    int end = 0;
    int left = -1;  // -1 if it has no halves.
    // Given n children of a wide node, it passes left_slots[n - 1] of them to
    // its left half, or if that is 0 takes one child itself. It is then a node,
    // unless `is_leaf`.
    std::array<uint8_t, kNodeWidth> left_slots{};
    bool is_leaf = false;
  };

  // What the branch above needs to know of a branch.
  struct Summary {
    Box3f bounds;
    bool has_only_triangles = false;
    // The most children of a wide node that it can use.
    int width = 1;
    // cost[n - 1] is its least SAH cost, given n children of a wide node.
    std::array<float, kNodeWidth> cost{};
  };

  // The point of an item's AABB by which it is sorted.
  enum class Anchor { kCentre, kMin, kMax };

  // The first `middle - begin` items in one of the orders go left.
  struct Split {
    size_t order = 0;
    int middle = 0;
  };

  // Whether there is budget left to sort or divide so many items.
  bool Afford(size_t items) {
    return budget_ == nullptr ||
           budget_->Spend(kStepsPerItem * static_cast<int64_t>(items));
  }

  // The items by their anchors, and then by their indices.
  std::vector<int> SortedAlong(int axis, Anchor anchor) const {
    std::vector<uint64_t> keys(items_.size());
    for (size_t i = 0; i < keys.size(); ++i) {
      Box3f box = items_[i].bounds;
      if (anchor == Anchor::kMin) box.maxs = box.mins;
      if (anchor == Anchor::kMax) box.mins = box.maxs;
      keys[i] = KeyAlong(axis, box, i);
    }
    SortByUpperHalf(keys);
    return {keys.begin(), keys.end()};
  }

  Split CheapestSplit(int begin, int end) {
    const int half = std::midpoint(begin, end);
    Split best = {0, half};
    float least = kInfinity;
    for (size_t n = 0; n < orders_.size(); ++n) {
      const std::vector<int>& order = orders_[n];
      Box3f right = items_[order[end - 1]].bounds;
      for (int i = end - 1; i > begin; --i) {
        hwy::Prefetch(&items_[order[std::max(i - kItemsAhead, begin)]]);
        right = Union(right, items_[order[i]].bounds);
        areas_[i] = HalfArea(right);
      }
      Box3f left = items_[order[begin]].bounds;
      for (int i = begin + 1; i < end; ++i) {
        const float cost = HalfArea(left) * weights_[i - begin] +
                           areas_[i] * weights_[end - i];
        // Equal costs, as of equal boxes, divide in the middle.
        if (cost < least || (cost == least && i <= half)) {
          least = cost;
          best = {n, i};
        }
        hwy::Prefetch(&items_[order[std::min(i + kItemsAhead, end - 1)]]);
        left = Union(left, items_[order[i]].bounds);
      }
    }
    return best;
  }

  // Applies `split` to the other orders, and keeps each half sorted.
  void Partition(int begin, int end, Split split) {
    for (int i = begin; i < end; ++i) {
      goes_left_[orders_[split.order][i]] = i < split.middle;
    }
    for (size_t step = 1; step < orders_.size(); ++step) {
      std::vector<int>& order = orders_[(split.order + step) % orders_.size()];
      int* left = &order[begin];
      int* right = spare_.data();
      // Writing to both halves avoids a branch that cannot be predicted.
      for (int i = begin; i < end; ++i) {
        const int item = *left = *right = order[i];
        left += goes_left_[item];
        right += 1 - goes_left_[item];
      }
      std::copy(spare_.data(), right, left);
    }
  }

  BvhItem Whole(int begin, int end) const {
    BvhItem whole = items_[orders_[0][begin]];
    for (int i = begin + 1; i < end; ++i) {
      whole = Merged(whole, items_[orders_[0][i]]);
    }
    return whole;
  }

  // Adds the branch for a range of the orders, after those within it.
  Summary Divide(int begin, int end, int depth) {
    if (!Afford(end - begin)) return {};
    const auto is_triangle = [&](int item) { return item >= first_triangle_; };
    const bool is_small_leaf =
        end - begin <= kSmallLeaf &&
        std::all_of(&orders_[0][begin], orders_[0].data() + end, is_triangle);
    if (is_small_leaf || end - begin == 1) {
      branches_.push_back({begin, end, -1, {}, is_small_leaf});
      if (begin / kItemsPerProgressReport != end / kItemsPerProgressReport) {
        progress_(static_cast<double>(end) / items_.size());
      }
      Summary summary = {Whole(begin, end).bounds, is_small_leaf};
      // A convex solid is tested as often wherever it is, so it adds no cost.
      if (is_small_leaf) {
        summary.cost.fill(kLeafCost * HalfArea(summary.bounds));
      }
      return summary;
    }
    const Split split = depth < kMaxSahDepth
                            ? CheapestSplit(begin, end)
                            : Split{0, std::midpoint(begin, end)};
    Partition(begin, end, split);
    const Summary left = Divide(begin, split.middle, depth + 1);
    Branch branch = {begin, end, static_cast<int>(branches_.size()) - 1};
    const Summary right = Divide(split.middle, end, depth + 1);
    const Summary summary = Join(left, right, branch);
    branches_.push_back(branch);
    return summary;
  }

  // Chooses how `branch` is collapsed, by dynamic programming.
  static Summary Join(const Summary& left, const Summary& right,
                      Branch& branch) {
    Summary both = {Union(left.bounds, right.bounds),
                    left.has_only_triangles && right.has_only_triangles,
                    std::min(left.width + right.width, kNodeWidth)};
    both.cost.fill(kInfinity);
    for (int n = 2; n <= both.width; ++n) {
      for (int to_left = 1; to_left < n && to_left <= left.width; ++to_left) {
        const float cost = left.cost[to_left - 1] + right.cost[n - to_left - 1];
        if (cost <= both.cost[n - 1]) {
          both.cost[n - 1] = cost;
          branch.left_slots[n - 1] = to_left;
        }
      }
    }
    for (int n = both.width; n < kNodeWidth; ++n) {
      both.cost[n] = both.cost[n - 1];
      branch.left_slots[n] = branch.left_slots[n - 1];
    }
    const float area = HalfArea(both.bounds);
    const float as_node = area + both.cost.back();
    branch.is_leaf = both.has_only_triangles &&
                     branch.end - branch.begin <= kNodeWidth &&
                     kLeafCost * area <= as_node;
    const float as_one_child = branch.is_leaf ? kLeafCost * area : as_node;
    // The last entry stays, since it says how the branch fills a node.
    for (int n = 1; n < kNodeWidth; ++n) {
      if (as_one_child < both.cost[n - 1]) {
        both.cost[n - 1] = as_one_child;
        branch.left_slots[n - 1] = 0;
      }
    }
    return both;
  }

  using Children = absl::InlinedVector<int, kNodeWidth>;

  // Lists the at most `slots` branches that stand for `index` in a node.
  void Collapse(int index, int slots, Children& children) const {
    const int left_slots = branches_[index].left_slots[slots - 1];
    if (left_slots == 0) return children.push_back(index);
    Collapse(branches_[index].left, left_slots, children);
    Collapse(index - 1, slots - left_slots, children);
  }

  BvhRef AddLeafOrItem(const Branch& branch) {
    const int* items = &orders_[0][branch.begin];
    if (!branch.is_leaf) return ~*items;
    const Leaf leaf = {static_cast<uint32_t>(bvh_.leaf_items.size()),
                       static_cast<uint32_t>(branch.end - branch.begin)};
    bvh_.leaf_items.insert(bvh_.leaf_items.end(), items, items + leaf.count);
    std::sort(bvh_.leaf_items.begin() + leaf.first, bvh_.leaf_items.end());
    return leaf.ref();
  }

  // Adds the node for a branch, before those within it.
  BvhItem AddNode(int index, int depth) {
    bvh_.depth = std::max(bvh_.depth, depth);
    const size_t place = bvh_.nodes.size();
    bvh_.nodes.emplace_back();
    Children children;
    Collapse(index, kNodeWidth, children);
    Node node{};
    BvhItem whole;
    for (size_t i = 0; i < children.size(); ++i) {
      const Branch& branch = branches_[children[i]];
      const bool is_node = branch.left >= 0 && !branch.is_leaf;
      const BvhRef ref = is_node ? static_cast<BvhRef>(bvh_.nodes.size())
                                 : AddLeafOrItem(branch);
      const BvhItem child = is_node ? AddNode(children[i], depth + 1)
                                    : Whole(branch.begin, branch.end);
      SetChild(node, i, ref, child);
      whole = i == 0 ? child : Merged(whole, child);
    }
    bvh_.nodes[place] = node;
    return whole;
  }

  absl::Span<const BvhItem> items_;
  int first_triangle_;
  Budget* budget_;
  ProgressCallback progress_;
  // The items, sorted along each axis within each branch.
  absl::InlinedVector<std::vector<int>, 3> orders_;
  std::vector<float> areas_;
  std::vector<float> weights_;  // WeightOf() each count.
  std::vector<uint8_t> goes_left_;
  std::vector<int> spare_;
  std::vector<Branch> branches_;
  Bvh bvh_;
};

}  // namespace

Bvh BuildBvh(absl::Span<const BvhItem> items, size_t first_triangle,
             Budget* budget, ProgressCallback progress) {
  if (items.empty()) return {};
  if (budget != nullptr && items.size() <= kFewItems &&
      first_triangle == items.size()) {
    return BuildSlabs(items);
  }
  return BvhBuilder(items, first_triangle, budget, progress).Build();
}

}  // namespace hullcast::solids
