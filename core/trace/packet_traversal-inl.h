// The BVH traversal of a packet of arcs. Each arc takes its own path, near to
// far, and the arcs advance in rounds of one node each, so that the processor
// overlaps their work. Highway compiles this file once for each instruction
// set.

#if defined(HULLCAST_CORE_TRACE_PACKET_TRAVERSAL_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef HULLCAST_CORE_TRACE_PACKET_TRAVERSAL_INL_H_
#undef HULLCAST_CORE_TRACE_PACKET_TRAVERSAL_INL_H_
#else
#define HULLCAST_CORE_TRACE_PACKET_TRAVERSAL_INL_H_
#endif

#include <algorithm>
#include <array>
#include <bit>
#include <bitset>
#include <cstring>
#include <limits>
#include <utility>
#include <vector>

#include "core/base/keep_lanes-inl.h"
#include "core/trace/cull-inl.h"
#include "core/trace/reduce-inl.h"
#include "core/trace/sweep.h"
#include "hwy/cache_control.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace hullcast::trace::HWY_NAMESPACE {

using hullcast::HWY_NAMESPACE::KeepLanes;

using Ints = hn::RebindToSigned<Floats>;

// The bits of a float that is not negative, which sort as it does.
using Key = int32_t;
inline constexpr Key kLastKey = std::numeric_limits<Key>::max();

// With more refs pending than this, an arc's traversal goes strictly depth
// first, which bounds the size of its stack.
inline constexpr uint32_t kMaxSortedRefs = 4 * solids::kNodeWidth;

// Each arc has a stack of the refs that it has yet to visit, and beside each
// ref a key: the earliest time at which it can touch that child's AABB.
//
//   while (traversal.StartRound()) {
//     if (traversal.SolidsAreDue()) ... test traversal.solids() ...
//     traversal.OpenNodes();
//     if (traversal.LeavesAreDue()) ... test traversal.leaves() ...
//     traversal.FinishRound();
//   }
class PacketTraversal {
 public:
  // Reads only the `axes` and `cutoff` of the first `size` slots of `packet`.
  PacketTraversal(const solids::Subset& subset, const ArcPacket& packet,
                  size_t size)
      : packet_(packet),
        nodes_(subset.set.bvh().nodes.data()),
        mask_(subset.mask),
        root_(subset.root),
        size_(size),
        has_solids_(!subset.set.solids().empty()),
        has_leaves_(subset.set.triangles().size() > 0),
        // An odd number of cache lines spreads the stacks over the cache.
        room_(kMaxSortedRefs +
              solids::kNodeWidth * ((subset.set.bvh().depth + 3) | 1)) {
    thread_local std::vector<Line> storage;
    storage.resize(
        std::max(storage.size(), 2 * size * room_ / solids::kNodeWidth + 3));
    // The last pop of the first stack goes one below its bottom.
    keys_ = storage[1].values;
    refs_ = keys_ + room_ * size + solids::kNodeWidth;
  }

  // Sorts the arcs by what they visit next, and drops those for which that is
  // past their cutoff. False if every traversal is over.
  HWY_INLINE bool StartRound() {
    const Ints d;
    const size_t size = next_.size;
    size_t nodes = 0;
    size_t solids = at_solids_.size;
    size_t leaves = at_leaves_.size;
    const size_t waiting = solids + leaves;
    for (size_t i = 0; i < size; i += hn::Lanes(d)) {
      const auto slots = hn::Load(d, next_.slots + i);
      const auto refs = hn::Load(d, next_.refs + i);
      const auto append = [&](auto wanted, Visits& to, size_t& end) HWY_ATTR {
        hn::StoreU(KeepLanes(slots, wanted), d, to.slots + end);
        hn::StoreU(KeepLanes(refs, wanted), d, to.refs + end);
        end += hn::CountTrue(d, wanted);
      };
      const auto goes_on = hn::AndNot(
          hn::And(hn::Load(d, earliest_ + i), hn::Set(d, kTimeBits)) >
              hn::Load(d, cutoffs_ + i),
          hn::Iota(d, 0) < hn::Set(d, static_cast<int32_t>(size - i)));
      const auto is_node = refs > hn::Set(d, -1);
      const auto is_leaf = refs < hn::Set(d, solids::Leaf::kRefLimit);
      append(hn::And(is_node, goes_on), at_nodes_, nodes);
      if (has_leaves_) append(hn::And(is_leaf, goes_on), at_leaves_, leaves);
      if (has_solids_) {
        append(hn::AndNot(hn::Or(is_node, is_leaf), goes_on), at_solids_,
               solids);
      }
    }
    first_new_leaf_ = std::exchange(at_leaves_.size, leaves);
    at_nodes_.size = nodes;
    at_solids_.size = solids;
    if (admitted_ < size_) Admit();
    new_visits_ = under_way() - waiting;
    return under_way() > 0;
  }

  // How many arcs have reached something new in this round.
  int64_t new_visits() const { return static_cast<int64_t>(new_visits_); }
  // Arcs wait at convex solids and at leaves until most have one, so that the
  // narrow phase has enough of them to overlap their work.
  const Visits& solids() const { return at_solids_; }
  const Visits& leaves() const { return at_leaves_; }
  bool SolidsAreDue() const { return at_solids_.size > at_nodes_.size; }
  bool LeavesAreDue() const { return at_leaves_.size > 2 * at_nodes_.size; }

  // Starts to load the triangles of the leaves that this round has reached.
  HWY_INLINE void PrefetchLeaves(const solids::SolidSet& set) const {
    for (size_t n = first_new_leaf_; n < at_leaves_.size; ++n) {
      const solids::Leaf leaf = solids::Leaf::Of(at_leaves_.refs[n]);
      const float* rows = set.triangles().corners(leaf).rows;
      for (size_t row = 0; row <= 9; ++row) {
        hwy::Prefetch(rows + row * leaf.count);
      }
      const uint32_t* items = &set.bvh().leaf_items[leaf.first];
      hwy::Prefetch(items);
      hwy::Prefetch(items + leaf.count - 1);
    }
  }

  // For each arc at a node, pushes the children that it may touch.
  template <bool kIsStraight = false>
  HWY_NOINLINE void OpenNodes() {
    const size_t size = at_nodes_.size;
    if (size == 0) return;
    // SIMD stores may alias anything, so members would be read again and again.
    const ArcPacket& packet = packet_;
    const solids::Node* nodes = nodes_;
    const uint32_t mask = mask_;
    Key* keys = keys_;
    solids::BvhRef* refs = refs_;
    const auto test = [&](size_t n) HWY_ATTR {
      return TestChildren<kIsStraight>(packet, at_nodes_.slots[n],
                                       nodes[at_nodes_.refs[n]], mask);
    };
    // Each push is put off until after the next test, so that it need not wait.
    Tested last = test(0);
    for (size_t n = 1; n < size; ++n) {
      const Tested next = test(n);
      PushChildren(last, keys, refs);
      last = next;
    }
    PushChildren(last, keys, refs);
  }

  // Pops the earliest of its newest refs for each arc that is not waiting.
  HWY_NOINLINE void FinishRound() {
    const Ints d;
    size_t size = 0;
    const auto resume = [&](const Visits& visits) HWY_ATTR {
      // Copying them all is faster than a loop whose end cannot be predicted.
      std::memcpy(resumed_ + size, visits.slots, kMaxVisits * sizeof(int32_t));
      size += visits.size;
    };
    resume(at_nodes_);
    if (SolidsAreDue()) {
      resume(at_solids_);
      at_solids_.size = 0;
    }
    if (LeavesAreDue()) {
      resume(at_leaves_);
      at_leaves_.size = 0;
    }
    hn::StoreU(hn::Zero(d), d, resumed_ + size);
    next_.size = size;
    if (tall_count_ != 0) TrimTallStacks();

    // How far below the top of each stack its earliest ref lies.
    alignas(64) int32_t depths[kMaxVisits];
    for (size_t n = 0; n < size; n += hn::Lanes(d)) {
      const auto earliest = LeastOfEach(d, [&](size_t lane) HWY_ATTR {
        return NewestKeys(resumed_[n + lane]);
      });
      hn::Store(earliest, d, earliest_ + n);
      hn::Store(hn::AndNot(hn::Set(d, kTimeBits), earliest), d, depths + n);
      hn::Store(hn::Load(d, resumed_ + n), d, next_.slots + n);
    }
    Key* keys = keys_;
    solids::BvhRef* refs = refs_;
    const float* cutoffs = packet_.cutoff;
    for (size_t n = 0; n < size; ++n) {
      const size_t i = resumed_[n];
      const size_t newest = --tops_[i];
      const size_t taken = newest - depths[n];
      const solids::BvhRef ref = refs[taken];
      const solids::BvhRef newest_ref = refs[newest];
      const Key cutoff = std::bit_cast<Key>(cutoffs[i]);
      // The newest fills the hole.
      keys[taken] = keys[newest];
      refs[taken] = newest_ref;
      next_.refs[n] = ref;
      cutoffs_[n] = cutoff;
    }
  }

 private:
  static constexpr size_t kLanes = hn::MaxLanes(Floats());
  using ChildTimes = std::array<Interval, solids::kNodeWidth / kLanes>;

  // A node's children, tested against the arc in `slot`.
  struct Tested {
    size_t slot;
    const solids::Node* node;
    ChildTimes times;
  };

  struct alignas(64) Line {
    int32_t values[solids::kNodeWidth];
  };

  // Drops the sign of a key, as a start exactly on a bound gives -0, and makes
  // room for its depth below the top of the stack.
  static constexpr Key kTimeBits = kLastKey & -solids::kNodeWidth;

  size_t under_way() const {
    return at_nodes_.size + at_solids_.size + at_leaves_.size;
  }

  // Starts more arcs at the root, until kMaxVisits are under way.
  HWY_INLINE void Admit() {
    const Ints d;
    const size_t first = admitted_;
    size_t count = std::min(size_ - first, kMaxVisits - under_way());
    // Whole vectors keep the loops' lengths easy to predict.
    if (first + count < size_) count -= count % solids::kNodeWidth;
    Visits& visits = root_ >= 0 ? at_nodes_ : at_solids_;
    for (size_t n = 0; n < count; n += hn::Lanes(d)) {
      hn::StoreU(hn::Iota(d, 0) + hn::Set(d, static_cast<int32_t>(first + n)),
                 d, visits.slots + visits.size + n);
      hn::StoreU(hn::Set(d, root_), d, visits.refs + visits.size + n);
    }
    visits.size += count;
    admitted_ += count;
    Key* keys = keys_;
    const uint32_t room = room_;
    for (uint32_t i = first; i < first + count; ++i) {
      // These let a whole node's width of keys be read below any top.
      for (size_t lane = 0; lane < solids::kNodeWidth; lane += hn::Lanes(d)) {
        hn::Store(hn::Set(d, kLastKey), d, keys + i * room + lane);
      }
      tops_[i] = i * room + solids::kNodeWidth;
      one_width_[i] = tops_[i] + solids::kNodeWidth;
    }
  }

  template <bool kIsStraight>
  static HWY_INLINE Tested TestChildren(const ArcPacket& packet, size_t i,
                                        const solids::Node& node,
                                        uint32_t mask) {
    const Floats d;
    const hn::RebindToUnsigned<Floats> du;
    ChildTimes times;
#pragma GCC unroll 4
    for (size_t lane = 0; lane < solids::kNodeWidth; lane += kLanes) {
      const auto shared =
          hn::And(hn::Load(du, node.contents + lane), hn::Set(du, mask));
      times[lane / kLanes] = {hn::Zero(d), hn::Set(d, packet.cutoff[i]),
                              hn::RebindMask(d, shared != hn::Zero(du))};
    }
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; ++axis) {
#pragma GCC unroll 4
      for (size_t lane = 0; lane < solids::kNodeWidth; lane += kLanes) {
        times[lane / kLanes].Clip<kIsStraight>(
            hn::Load(d, node.mins[axis] + lane),
            hn::Load(d, node.maxs[axis] + lane), packet.axes[axis], i);
      }
    }
    return {i, &node, times};
  }
  HWY_INLINE void PushChildren(const Tested& tested, Key* keys,
                               solids::BvhRef* refs) {
    const Ints d;
    const auto& [i, node, times] = tested;
    size_t top = tops_[i];
#pragma GCC unroll 4
    for (size_t lane = 0; lane < solids::kNodeWidth; lane += kLanes) {
      const Interval& within = times[lane / kLanes];
      const auto passes = hn::RebindMask(d, within.IsNotEmpty());
      const auto new_keys = KeepLanes(hn::BitCast(d, within.enter), passes);
      const auto new_refs =
          KeepLanes(hn::Load(d, node->children + lane), passes);
      hn::StoreU(new_keys, d, keys + top);
      hn::StoreU(new_refs, d, refs + top);
      top += hn::CountTrue(d, passes);
    }
    tops_[i] = top;
    if (HWY_UNLIKELY(top > one_width_[i])) NoteTall(i);
  }

  // The newest keys of arc `i`, with their depths, folded into one vector.
  HWY_INLINE hn::Vec<Ints> NewestKeys(size_t i) const {
    const Ints d;
    const Key* window = keys_ + tops_[i] - solids::kNodeWidth;
    auto least = hn::Set(d, kLastKey);
    for (int lane = 0; lane < solids::kNodeWidth;
         lane += static_cast<int>(hn::Lanes(d))) {
      const auto keys =
          hn::Or(hn::And(hn::LoadU(d, window + lane), hn::Set(d, kTimeBits)),
                 hn::Set(d, solids::kNodeWidth - 1) - hn::Iota(d, lane));
      least = lane == 0 ? keys : hn::Min(least, keys);
    }
    return least;
  }

  HWY_INLINE void NoteTall(size_t i) {
    if (!is_tall_[i]) tall_[tall_count_++] = static_cast<uint32_t>(i);
    is_tall_[i] = true;
  }

  // Makes sure that the newest keys of each stack hold the one to take next.
  HWY_NOINLINE void TrimTallStacks() {
    const size_t count = std::exchange(tall_count_, 0);
    for (size_t n = 0; n < count; ++n) {
      const size_t i = tall_[n];
      const auto is_late = [&]() HWY_ATTR {
        return (hn::GetLane(hn::MinOfLanes(Ints(), NewestKeys(i))) &
                kTimeBits) > std::bit_cast<Key>(packet_.cutoff[i]);
      };
      while (tops_[i] > one_width_[i] && is_late()) {
        tops_[i] -= solids::kNodeWidth;
      }
      is_tall_[i] = false;
      if (tops_[i] <= one_width_[i]) continue;
      NoteTall(i);
      if (tops_[i] - one_width_[i] + solids::kNodeWidth > kMaxSortedRefs) {
        // Of equal keys, the newest is taken.
        keys_[tops_[i] - 1] = 0;
      }
    }
  }

  const ArcPacket& packet_;
  const solids::Node* nodes_;
  uint32_t mask_;
  solids::BvhRef root_;
  // Of the packet, and of the part whose traversals have begun.
  size_t size_;
  size_t admitted_ = 0;
  bool has_solids_;
  bool has_leaves_;
  // The stacks lie side by side in these two, `room_` elements apart.
  uint32_t room_;
  Key* keys_;
  solids::BvhRef* refs_;
  // The arcs whose stacks may be taller than a node is wide.
  size_t tall_count_ = 0;
  uint32_t tall_[kPacketCapacity];
  std::bitset<kPacketCapacity> is_tall_;
  size_t new_visits_ = 0;
  size_t first_new_leaf_ = 0;
  uint32_t tops_[kPacketCapacity];
  // Where the top is when the stack is as tall as a node is wide.
  uint32_t one_width_[kPacketCapacity];
  Visits at_nodes_;
  Visits at_solids_;
  Visits at_leaves_;
  // The slots of the arcs that this round has dealt with.
  alignas(64) int32_t resumed_[2 * kMaxVisits];
  // The visits of the next round, each with its key and its arc's cutoff.
  Visits next_;
  alignas(64) Key earliest_[kMaxVisits];
  alignas(64) Key cutoffs_[kMaxVisits];
};

}  // namespace hullcast::trace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // HULLCAST_CORE_TRACE_PACKET_TRAVERSAL_INL_H_
