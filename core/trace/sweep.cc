#include "core/trace/sweep.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>
#include <vector>

#include "core/trace/capsule_sweep.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/trace/sweep.cc"
#include "hwy/foreach_target.h"
// These must follow foreach_target.h.
#include "core/base/keep_lanes-inl.h"
#include "core/trace/narrow_phase-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace hullcast::trace::HWY_NAMESPACE {
namespace {

using hullcast::HWY_NAMESPACE::KeepLanes;

// Each lane is a child of a node.
using Floats = hn::CappedTag<float, solids::kNodeWidth>;
using Ints = hn::RebindToSigned<Floats>;

// The bits of a float that is not negative, which sort as it does.
using Key = int32_t;
constexpr Key kLastKey = std::numeric_limits<Key>::max();

// With more links pending than this, a search goes strictly depth first, which
// bounds the room that it needs.
constexpr ptrdiff_t kMaxSortedRefs = 4 * solids::kNodeWidth;

constexpr int64_t kStepsPerVisit = 15;

// In place of a link, for a flight whose search is over.
constexpr solids::BvhRef kNoLink = std::numeric_limits<solids::BvhRef>::min();

// ArcPacket, and the link that each follows next. A whole vector may be written
// at the end.
struct alignas(64) Visits {
  int32_t packet[kPacketSize + solids::kNodeWidth];
  solids::BvhRef links[kPacketSize + solids::kNodeWidth];
  size_t size = 0;

  HWY_INLINE void Append(hn::Vec<Ints> more_flights, hn::Vec<Ints> more_links,
                         hn::Mask<Ints> wanted) {
    hn::StoreU(KeepLanes(more_flights, wanted), Ints(), packet + size);
    hn::StoreU(KeepLanes(more_links, wanted), Ints(), links + size);
    size += hn::CountTrue(Ints(), wanted);
  }
};

// Divides `all` by what they lead to. False if none leads anywhere.
HWY_INLINE bool Sort(const Visits& all, Visits& nodes, Visits& solids) {
  const Ints d;
  nodes.size = solids.size = 0;
  for (size_t i = 0; i < all.size; i += hn::Lanes(d)) {
    const auto packet = hn::Load(d, all.packet + i);
    const auto links = hn::Load(d, all.links + i);
    const auto goes_on =
        hn::And(hn::FirstN(d, all.size - i), links > hn::Set(d, kNoLink));
    const auto is_solid = links < hn::Zero(d);
    nodes.Append(packet, links, hn::AndNot(is_solid, goes_on));
    solids.Append(packet, links, hn::And(is_solid, goes_on));
  }
  return nodes.size + solids.size > 0;
}

// The flights' ways through one tree. Each has a stack of links still to
// follow, and beside each link a key: the earliest time at which it matters.
class Searches {
 public:
  Searches(const solids::Subset& subset, const ArcPacket& packet)
      : packet_(packet),
        nodes_(subset.set.bvh().nodes.data()),
        mask_(subset.mask) {
    // An odd number of cache lines, which spreads the stacks over the cache.
    const size_t room = kMaxSortedRefs +
                        solids::kNodeWidth * ((subset.set.bvh().depth + 3) | 1);
    thread_local std::vector<int32_t> storage;
    storage.resize(std::max(storage.size(),
                            2 * room * kPacketSize + 2 * solids::kNodeWidth));
    to_link_ = static_cast<ptrdiff_t>(room * kPacketSize + solids::kNodeWidth);
    for (size_t i = 0; i < packet.size(); ++i) {
      // These let a whole node's width of keys be read below any top.
      Key* bottom =
          std::fill_n(storage.data() + i * room, solids::kNodeWidth, kLastKey);
      top_[i] = bottom;
      one_width_[i] = bottom + solids::kNodeWidth;
    }
  }

  // Pushes the children of a node that the flight passes through.
  HWY_INLINE void Open(size_t i, solids::BvhRef link) {
    const Floats d;
    const Ints di;
    const hn::RebindToUnsigned<Floats> du;
    const solids::Node& node = nodes_[link];
    Key* top = top_[i];
    for (size_t lane = 0; lane < solids::kNodeWidth; lane += hn::Lanes(d)) {
      Stretch within = {
          hn::Zero(d), hn::Set(d, packet_.cutoff[i]),
          hn::RebindMask(d, hn::And(hn::Load(du, node.contents + lane),
                                    hn::Set(du, mask_)) != hn::Zero(du))};
      Narrow(node.mins[0] + lane, node.maxs[0] + lane, packet_.axes[0], i,
             within);
      Narrow(node.mins[1] + lane, node.maxs[1] + lane, packet_.axes[1], i,
             within);
      Narrow(node.mins[2] + lane, node.maxs[2] + lane, packet_.axes[2], i,
             within);
      const auto passes = hn::RebindMask(
          di, hn::And(within.exists, within.enter <= within.leave));
      hn::StoreU(KeepLanes(hn::BitCast(di, within.enter), passes), di, top);
      hn::StoreU(KeepLanes(hn::Load(di, node.children + lane), passes), di,
                 top + to_link_);
      top += hn::CountTrue(di, passes);
    }
    top_[i] = top;
  }

  // Gives each visit the earliest of its flight's newest links, or kNoLink if
  // nothing is left that could matter. Reads and writes are in separate loops,
  // or each read would wait to learn where the last write went.
  HWY_INLINE void Pop(Visits& visits) {
    Key earliest[kPacketSize];
    struct Hole {
      Key* place;
      Key key;
      solids::BvhRef link;
    } holes[kPacketSize];
    const size_t size = visits.size;
    for (size_t n = 0; n < size; ++n) earliest[n] = Earliest(visits.packet[n]);
    for (size_t n = 0; n < size; ++n) {
      const size_t i = visits.packet[n];
      const Key cutoff =
          std::bit_cast<Key>(packet_.cutoff[i]) | (solids::kNodeWidth - 1);
      Key key = earliest[n];
      if (HWY_UNLIKELY(top_[i] > one_width_[i])) {
        key = ChooseAmongMany(i, key, cutoff);
      }
      const Key* newest = top_[i] - 1;
      Key* taken =
          top_[i] - solids::kNodeWidth + (key & (solids::kNodeWidth - 1));
      // All ones if it is too late. A branch would go either way.
      const solids::BvhRef is_late = (cutoff - key) >> 31;
      visits.links[n] = (taken[to_link_] & ~is_late) | (kNoLink & is_late);
      holes[n] = {taken, newest[0], newest[to_link_]};
    }
    for (size_t n = 0; n < size; ++n) {
      --top_[visits.packet[n]];
      holes[n].place[0] = holes[n].key;
      holes[n].place[to_link_] = holes[n].link;
    }
  }

 private:
  // The times for which the box may be within the bounds of each child.
  struct Stretch {
    hn::Vec<Floats> enter;
    hn::Vec<Floats> leave;
    hn::Mask<Floats> exists;
  };

  static HWY_INLINE void Narrow(const float* mins, const float* maxs,
                                const AxisPaths& paths, size_t i,
                                Stretch& within) {
    const Floats d;
    const auto scale = hn::Set(d, paths.scale[i]);
    const auto at_min =
        (hn::Load(d, mins) - hn::Set(d, paths.min_origin[i])) * scale;
    const auto at_max =
        (hn::Load(d, maxs) - hn::Set(d, paths.max_origin[i])) * scale;
    const auto low = hn::Min(at_min, at_max);
    const auto high = hn::Max(at_min, at_max);
    if (paths.is_curved[i] == 0) {
      within.enter = hn::Max(within.enter, low);
      within.leave = hn::Min(within.leave, high);
      return;
    }
    // The box is within the bounds from `outer` to `inner` seconds before the
    // apex, and from `inner` to `outer` after it.
    const auto apex = hn::Set(d, paths.apex_time[i]);
    const auto inner = hn::Sqrt(hn::Max(low, hn::Zero(d)));
    const auto outer = hn::Sqrt(hn::Abs(high));
    const auto is_late = within.enter > apex - inner;
    within.exists = hn::And(within.exists, high >= hn::Zero(d));
    within.enter = hn::Max(within.enter,
                           hn::IfThenElse(is_late, apex + inner, apex - outer));
    within.leave = hn::Min(within.leave, apex + outer);
  }

  // The least of the flight's newest keys, with its place among them in its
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

  // For a stack that Earliest() does not see the whole of.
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
  ptrdiff_t to_link_;  // From a key to its link.
  Key* top_[kPacketSize];
  // Where the top is when the stack is as tall as a node is wide.
  const Key* one_width_[kPacketSize];
};

}  // namespace

bool SweepFlights(const Mover& mover, const solids::Subset& subset,
                  ArcPacket& packet, Budget& budget) {
  Searches searches(subset, packet);
  NarrowPhase solid_test(mover, subset, packet);
  Visits all;
  all.size = packet.size();
  std::iota(all.packet, std::end(all.packet), 0);
  std::ranges::fill(all.links, subset.root);
  Visits nodes;
  Visits solids;
  while (Sort(all, nodes, solids)) {
    all.size = nodes.size + solids.size;
    // The size of the set bounds the work of each arc, so the budget only
    // serves to interrupt.
    budget.StartQuery();
    if (!budget.Spend(kStepsPerVisit * static_cast<int64_t>(all.size))) {
      return false;
    }

    // The solids' planes arrive in the cache while the nodes are opened.
    for (size_t i = 0; i < solids.size; ++i) {
      all.packet[nodes.size + i] = solids.packet[i];
      solid_test.Begin(solids.packet[i], ~solids.links[i]);
    }
    for (size_t i = 0; i < nodes.size; ++i) {
      all.packet[i] = nodes.packet[i];
      searches.Open(nodes.packet[i], nodes.links[i]);
    }
    solid_test.FinishAll();
    searches.Pop(all);
  }
  return true;
}

}  // namespace hullcast::trace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hullcast::trace {

HWY_EXPORT(SweepFlights);

bool Sweep(const Mover& mover, const solids::Subset& subset, ArcPacket& packet,
           Budget& budget) {
  if (mover.capsule) return SweepCapsule(mover, {&subset, 1}, packet, budget);
  return subset.set.empty() ||
         HWY_DYNAMIC_DISPATCH(SweepFlights)(mover, subset, packet, budget);
}

bool Sweep(const Mover& mover, const solids::Scene& scene, ArcPacket& packet,
           Budget& budget) {
  if (mover.capsule) {
    return SweepCapsule(mover, {scene.fixed(), scene.added()}, packet, budget);
  }
  return Sweep(mover, scene.fixed(), packet, budget) &&
         Sweep(mover, scene.added(), packet, budget);
}

}  // namespace hullcast::trace
#endif  // HWY_ONCE
