#include "core/trace/sweep.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/trace/sweep.cc"
#include "hwy/foreach_target.h"
// These must follow foreach_target.h.
#include "core/trace/solid_test-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace hullcast::trace::HWY_NAMESPACE {
namespace {

using Floats = hn::CappedTag<float, kNodeWidth>;
using Ints = hn::RebindToSigned<Floats>;

// The bits of a float that is not negative, which sort as it does.
using Key = int32_t;
constexpr Key kLastKey = std::numeric_limits<Key>::max();

// With more links pending than this, a search goes strictly depth first, which
// bounds the room that it needs.
constexpr int kMaxSortedLinks = 4 * kNodeWidth;

constexpr int64_t kStepsPerVisit = 20;

// One flight's way through the tree.
struct Search {
  Flight* flight;
  // The links still to visit, and the earliest time at which each matters.
  // Before the first key lie kNodeWidth of kLastKey.
  Key* keys;
  Link* links;
  int pending;
  // Earliest() of the newest keys.
  Key earliest;
  Link next;
};

// Adds the children of `node` that the flight passes through to the search.
HWY_INLINE void VisitNode(const Node& node, uint32_t mask, Search& search) {
  const Floats d;
  const Ints di;
  const hn::RebindToUnsigned<Floats> du;
  const Flight& flight = *search.flight;
  const auto zero = hn::Zero(d);
  int pending = search.pending;
  for (size_t lane = 0; lane < kNodeWidth; lane += hn::Lanes(d)) {
    auto enter = zero;
    auto leave = hn::Set(d, flight.cutoff);
    auto misses = hn::RebindMask(d, hn::And(hn::Load(du, node.contents + lane),
                                            hn::Set(du, mask)) == hn::Zero(du));
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; ++axis) {
      const AxisPath& path = flight.axes[axis];
      const auto scale = hn::Set(d, path.scale);
      const auto at_min =
          (hn::Load(d, node.mins[axis] + lane) - hn::Set(d, path.min_origin)) *
          scale;
      const auto at_max =
          (hn::Load(d, node.maxs[axis] + lane) - hn::Set(d, path.max_origin)) *
          scale;
      const auto low = hn::Min(at_min, at_max);
      const auto high = hn::Max(at_min, at_max);
      if (!flight.is_curved[axis]) {
        enter = hn::Max(enter, low);
        leave = hn::Min(leave, high);
        continue;
      }
      // The box is within the bounds from `outer` to `inner` seconds before
      // the apex, and from `inner` to `outer` after it.
      const auto apex = hn::Set(d, path.apex_time);
      const auto inner = hn::Sqrt(hn::Max(low, zero));
      const auto outer = hn::Sqrt(hn::Max(high, zero));
      misses = hn::Or(misses, high < zero);
      enter = hn::Max(enter, hn::IfThenElse(enter > apex - inner, apex + inner,
                                            apex - outer));
      leave = hn::Min(leave, apex + outer);
    }
    const auto passes = hn::RebindMask(di, hn::AndNot(misses, enter <= leave));
    hn::StoreU(hn::Compress(hn::BitCast(di, enter), passes), di,
               search.keys + pending);
    hn::StoreU(hn::Compress(hn::Load(di, node.children + lane), passes), di,
               search.links + pending);
    pending += static_cast<int>(hn::CountTrue(di, passes));
  }
  search.pending = pending;
}

// The least of kNodeWidth keys, with its place in its lowest bits.
HWY_INLINE Key Earliest(const Key* keys) {
  const Ints d;
  auto least = hn::Set(d, kLastKey);
  for (int lane = 0; lane < kNodeWidth;
       lane += static_cast<int>(hn::Lanes(d))) {
    const auto times =
        hn::And(hn::LoadU(d, keys + lane), hn::Set(d, -kNodeWidth));
    least = hn::Min(least, hn::Or(times, hn::Iota(d, lane)));
  }
  return hn::GetLane(hn::MinOfLanes(d, least));
}

// Takes the earliest of the newest links as `search.next`. False if no link is
// left that could matter.
HWY_INLINE bool Advance(Search& search) {
  if (HWY_UNLIKELY(search.pending > kMaxSortedLinks)) {
    search.next = search.links[--search.pending];
    return true;
  }
  const Key cutoff =
      std::bit_cast<Key>(search.flight->cutoff) | (kNodeWidth - 1);
  int pending = search.pending;
  Key earliest = search.earliest;
while (HWY_UNLIKELY(pending > kNodeWidth) && earliest > cutoff) {
    pending -= kNodeWidth;
    earliest = Earliest(search.keys + pending - kNodeWidth);
  }
  const int place = pending - kNodeWidth + (earliest & (kNodeWidth - 1));
  search.next = search.links[place];
  search.pending = --pending;
  search.keys[place] = search.keys[pending];
  search.links[place] = search.links[pending];
  return earliest <= cutoff;
}

}  // namespace

bool SweepFlights(const Mover& mover, const Targets& targets,
                  absl::Span<Flight> flights, Budget& budget) {
  const Tree& tree = targets.set.tree();
  // An odd number of cache lines, which spreads the searches over the cache.
  const size_t room = kMaxSortedLinks + kNodeWidth * ((tree.depth + 3) | 1);
  thread_local std::vector<int32_t> storage;
  storage.resize(std::max(storage.size(), 2 * room * kMaxFlights));

  Search searches[kMaxFlights];
  Search* active[kMaxFlights];
  Search* at_node[kMaxFlights];
  Search* at_solid[kMaxFlights];
  size_t node_count = 0;
  size_t solid_count = 0;
  for (size_t i = 0; i < flights.size(); ++i) {
    Key* keys = storage.data() + i * room;
    std::fill_n(keys, kNodeWidth, kLastKey);
    keys += kNodeWidth;
    searches[i] = {&flights[i], keys, keys + room * kMaxFlights, 0, 0, targets.root};
    (targets.root < 0 ? at_solid[solid_count++] : at_node[node_count++]) =
        &searches[i];
  }

  SolidTest solid_test(mover, targets);
  const Node* nodes = tree.nodes.data();
  const uint32_t mask = targets.mask;
  while (const size_t count = node_count + solid_count) {
    // The size of the set bounds the work of each arc, so the budget only
    // serves to interrupt.
    budget.StartQuery();
    if (!budget.Spend(kStepsPerVisit * static_cast<int64_t>(count))) {
      return false;
    }
    for (size_t i = 0; i < node_count; ++i) {
      Search* search = active[i] = at_node[i];
      VisitNode(nodes[search->next], mask, *search);
    }
    for (size_t i = 0; i < solid_count; ++i) {
      Search* search = active[node_count + i] = at_solid[i];
      solid_test.Begin(~search->next, *search->flight);
    }
    solid_test.FinishAll();
    for (size_t i = 0; i < count; ++i) {
      active[i]->earliest = Earliest(active[i]->keys + active[i]->pending - kNodeWidth);
    }
    node_count = solid_count = 0;
    for (size_t i = 0; i < count; ++i) {
      Search* search = active[i];
      const size_t goes_on = Advance(*search);
      const size_t is_solid = search->next < 0;
      at_node[node_count] = at_solid[solid_count] = search;
      node_count += goes_on & ~is_solid;
      solid_count += goes_on & is_solid;
    }
  }
  return true;
}

}  // namespace hullcast::trace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hullcast::trace {

HWY_EXPORT(SweepFlights);

bool Sweep(const Mover& mover, const Targets& targets,
           absl::Span<Flight> flights, Budget& budget) {
  return targets.set.empty() ||
         HWY_DYNAMIC_DISPATCH(SweepFlights)(mover, targets, flights, budget);
}

}  // namespace hullcast::trace
#endif  // HWY_ONCE
