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
#include <bit>
#include <limits>
#include <vector>

#include "core/base/keep_lanes-inl.h"
#include "core/trace/cull-inl.h"
#include "core/trace/sweep.h"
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
inline constexpr ptrdiff_t kMaxSortedRefs = 4 * solids::kNodeWidth;

// In place of a ref, for an arc whose traversal is over.
inline constexpr solids::BvhRef kNoRef =
    std::numeric_limits<solids::BvhRef>::min();

// Arcs, by their slots in the packet, and the ref that each visits next. A
// whole SIMD vector may be written past the end.
struct alignas(64) Visits {
  int32_t slots[kPacketSize + solids::kNodeWidth];
  solids::BvhRef refs[kPacketSize + solids::kNodeWidth];
  size_t size = 0;

  HWY_INLINE void Append(hn::Vec<Ints> more_slots, hn::Vec<Ints> more_refs,
                         hn::Mask<Ints> wanted) {
    hn::StoreU(KeepLanes(more_slots, wanted), Ints(), slots + size);
    hn::StoreU(KeepLanes(more_refs, wanted), Ints(), refs + size);
    size += hn::CountTrue(Ints(), wanted);
  }
};

// Splits `all` into the visits to nodes and those to solids or leaves. False if
// every traversal is over.
HWY_INLINE bool SplitVisits(const Visits& all, Visits& nodes, Visits& solids) {
  const Ints d;
  nodes.size = solids.size = 0;
  for (size_t i = 0; i < all.size; i += hn::Lanes(d)) {
    const auto slots = hn::Load(d, all.slots + i);
    const auto refs = hn::Load(d, all.refs + i);
    const auto goes_on =
        hn::And(hn::FirstN(d, all.size - i), refs > hn::Set(d, kNoRef));
    const auto is_solid = refs < hn::Zero(d);
    nodes.Append(slots, refs, hn::AndNot(is_solid, goes_on));
    solids.Append(slots, refs, hn::And(is_solid, goes_on));
  }
  return nodes.size + solids.size > 0;
}

// Each arc has a stack of the refs that it has yet to visit, and beside each
// ref a key: the earliest time at which it can touch that child's AABB.
class PacketTraversal {
 public:
  // Reads only the `axes` and `cutoff` of the first `size` slots of `packet`.
  PacketTraversal(const solids::Subset& subset, const ArcPacket& packet,
                  size_t size)
      : packet_(packet),
        nodes_(subset.set.bvh().nodes.data()),
        mask_(subset.mask) {
    // An odd number of cache lines, which spreads the stacks over the cache.
    const size_t room = kMaxSortedRefs +
                        solids::kNodeWidth * ((subset.set.bvh().depth + 3) | 1);
    thread_local std::vector<int32_t> storage;
    storage.resize(std::max(storage.size(),
                            2 * room * kPacketSize + 2 * solids::kNodeWidth));
    to_ref_ = static_cast<ptrdiff_t>(room * kPacketSize + solids::kNodeWidth);
    for (size_t i = 0; i < size; ++i) {
      // These let a whole node's width of keys be read below any top.
      Key* bottom =
          std::fill_n(storage.data() + i * room, solids::kNodeWidth, kLastKey);
      top_[i] = bottom;
      one_width_[i] = bottom + solids::kNodeWidth;
    }
  }

  // Pushes the children of a node that arc `i` may touch.
  HWY_INLINE void Open(size_t i, solids::BvhRef ref) {
    const Floats d;
    const Ints di;
    const hn::RebindToUnsigned<Floats> du;
    const solids::Node& node = nodes_[ref];
    Key* top = top_[i];
    for (size_t lane = 0; lane < solids::kNodeWidth; lane += hn::Lanes(d)) {
      Interval within = {
          hn::Zero(d), hn::Set(d, packet_.cutoff[i]),
          hn::RebindMask(d, hn::And(hn::Load(du, node.contents + lane),
                                    hn::Set(du, mask_)) != hn::Zero(du))};
#pragma GCC unroll 3
      for (int axis = 0; axis < 3; ++axis) {
        within.Clip(hn::Load(d, node.mins[axis] + lane),
                    hn::Load(d, node.maxs[axis] + lane), packet_.axes[axis], i);
      }
      const auto passes = hn::RebindMask(di, within.IsNotEmpty());
      hn::StoreU(KeepLanes(hn::BitCast(di, within.enter), passes), di, top);
      hn::StoreU(KeepLanes(hn::Load(di, node.children + lane), passes), di,
                 top + to_ref_);
      top += hn::CountTrue(di, passes);
    }
    top_[i] = top;
  }

  // Gives each visit the earliest of its arc's newest refs, or kNoRef if
  // nothing is left that could matter. Reads and writes are in separate loops,
  // or each read would wait to learn where the last write went.
  HWY_INLINE void Pop(Visits& visits) {
    Key earliest[kPacketSize];
    struct Hole {
      Key* place;
      Key key;
      solids::BvhRef ref;
    } holes[kPacketSize];
    const size_t size = visits.size;
    for (size_t n = 0; n < size; ++n) earliest[n] = Earliest(visits.slots[n]);
    for (size_t n = 0; n < size; ++n) {
      const size_t i = visits.slots[n];
      const Key cutoff =
          std::bit_cast<Key>(packet_.cutoff[i]) | (solids::kNodeWidth - 1);
      Key key = earliest[n];
      if (HWY_UNLIKELY(top_[i] > one_width_[i])) {
        key = ChooseAmongMany(i, key, cutoff);
      }
      const Key* newest = top_[i] - 1;
      Key* taken =
          top_[i] - solids::kNodeWidth + (key & (solids::kNodeWidth - 1));
      // All ones if it is past the cutoff. A branch would be mispredicted.
      const solids::BvhRef is_late = (cutoff - key) >> 31;
      visits.refs[n] = (taken[to_ref_] & ~is_late) | (kNoRef & is_late);
      holes[n] = {taken, newest[0], newest[to_ref_]};
    }
    for (size_t n = 0; n < size; ++n) {
      --top_[visits.slots[n]];
      holes[n].place[0] = holes[n].key;
      holes[n].place[to_ref_] = holes[n].ref;
    }
  }

 private:
  // The least of the arc's newest keys, with its place among them in its
  // lowest bits. The sign is dropped, as a start exactly on a bound gives -0.
  HWY_INLINE Key Earliest(size_t i) const {
    const Ints d;
    const auto time_bits = hn::Set(d, kLastKey & -solids::kNodeWidth);
    auto least = hn::Set(d, kLastKey);
    for (int lane = 0; lane < solids::kNodeWidth;
         lane += static_cast<int>(hn::Lanes(d))) {
      const auto keys = hn::LoadU(d, top_[i] - solids::kNodeWidth + lane);
      const auto placed = hn::Or(hn::And(keys, time_bits), hn::Iota(d, lane));
      least = lane == 0 ? placed : hn::Min(least, placed);
    }
    return hn::GetLane(hn::MinOfLanes(d, least));
  }

  // For a stack that is taller than the window that Earliest() reads.
  HWY_NOINLINE Key ChooseAmongMany(size_t i, Key earliest, Key cutoff) {
    while (top_[i] > one_width_[i] && earliest > cutoff) {
      top_[i] -= solids::kNodeWidth;
      earliest = Earliest(i);
    }
    const bool is_deep =
        top_[i] - one_width_[i] + solids::kNodeWidth > kMaxSortedRefs;
    // The time 0, and the place of the newest.
    return is_deep ? solids::kNodeWidth - 1 : earliest;
  }

  const ArcPacket& packet_;
  const solids::Node* nodes_;
  uint32_t mask_;
  ptrdiff_t to_ref_;  // From a key to its ref.
  Key* top_[kPacketSize];
  // Where the top is when the stack is as tall as a node is wide.
  const Key* one_width_[kPacketSize];
};

}  // namespace hullcast::trace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // HULLCAST_CORE_TRACE_PACKET_TRAVERSAL_INL_H_
