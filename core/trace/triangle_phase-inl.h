// The narrow phase for triangles, in three stages of rising cost:
//
//  1. Each leaf is culled in float (cull-inl.h).
//  2. The pairs of an arc and a triangle that are left are tested against the
//     likely planes, which settles most of them (triangle_gaps-inl.h).
//  3. The rest wait until they nearly fill a SIMD vector, and are then tested
//     against all planes. Meanwhile their arcs go on, which changes no result.
//
// Highway compiles this file once for each instruction set.

#if defined(HULLCAST_CORE_TRACE_TRIANGLE_PHASE_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef HULLCAST_CORE_TRACE_TRIANGLE_PHASE_INL_H_
#undef HULLCAST_CORE_TRACE_TRIANGLE_PHASE_INL_H_
#else
#define HULLCAST_CORE_TRACE_TRIANGLE_PHASE_INL_H_
#endif

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>

#include "core/base/keep_lanes-inl.h"
#include "core/trace/cull-inl.h"
#include "core/trace/gap-inl.h"
#include "core/trace/reduce-inl.h"
#include "core/trace/sweep.h"
#include "core/trace/triangle_gaps-inl.h"
#include "hwy/cache_control.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace hullcast::trace::HWY_NAMESPACE {

class TrianglePhase {
 public:
  TrianglePhase(const Mover& mover, const solids::Subset& subset,
                ArcPacket& packet)
      : subset_(subset),
        triangles_(subset.set.triangles()),
        leaf_items_(subset.set.bvh().leaf_items.data()),
        packet_(packet),
        cull_(mover, packet),
        shape_(mover),
        is_ray_(mover.is_ray()),
        is_filtered_(subset.NeedsLabels()) {}

  // Tests each arc against its leaf, and records in the packet what that
  // settles.
  HWY_INLINE void Test(const Visits& leaves) {
    is_ray_ ? TestLeaves<true>(leaves) : TestLeaves<false>(leaves);
  }

  // Settles the pairs that still wait for the third stage.
  void Flush() {
    if (waiting_count_ == 0) return;
    is_ray_ ? TestWaiting<true>(1) : TestWaiting<false>(1);
  }

 private:
  static constexpr size_t kLanes = hn::MaxLanes(D());
  static constexpr size_t kMaxCandidates = kMaxVisits * solids::kNodeWidth;
  // The third stage waits for so many pairs, and holds no more than so many.
  static constexpr size_t kFewestWaiting = 6;
  static constexpr size_t kMaxWaiting = 64;
  // Pairs are copied two at a time, as two stores to one cache line cost no
  // more than one.
  static constexpr size_t kGathered = std::min<size_t>(2, kLanes);

  struct Pair {
    solids::BvhRef leaf;
    uint16_t slot;
    uint16_t place;  // In the leaf.
  };

  struct Waiting {
    Pair pair;
    uint32_t number;
    // As in LikelyStrikes.
    Time time;
  };

  uint32_t SolidOf(const Pair& pair) const {
    return leaf_items_[solids::Leaf::Of(pair.leaf).first + pair.place];
  }

  template <bool kIsRay>
  HWY_NOINLINE void TestLeaves(const Visits& leaves) {
    alignas(64) float times[kMaxCandidates];
    if constexpr (kIsRay) {
      cull_.RunForRays(triangles_, leaves, times);
      // A ray meets too few triangles for their order to matter.
      TestWanted<true>(leaves, times, [](size_t, F time) HWY_ATTR {
        return time < All(kCulledTime);
      });
    } else {
      Visits near;
      cull_.RunForBoxes(triangles_, leaves, near, times);
      // The earliest triangles of a leaf go first. A strike on one of them
      // often rules out the later ones.
      alignas(64) float earliest[kMaxVisits];
      FindEarliest(times, near.size, earliest);
      TestWanted<false>(near, times, [&](size_t n, F time) HWY_ATTR {
        return time <= All(earliest[n]);
      });
      TestWanted<false>(near, times, [&](size_t n, F time) HWY_ATTR {
        return hn::And(time > All(earliest[n]),
                       time <= All(packet_.cutoff[near.slots[n]]));
      });
    }
    if (waiting_count_ >= kFewestWaiting) TestWaiting<kIsRay>(kFewestWaiting);
  }

  // The least of each leaf's `times`, but always less than kCulledTime.
  static HWY_INLINE void FindEarliest(const float* times, size_t leaf_count,
                                      float* earliest) {
    const Floats d;
    for (size_t n = 0; n < leaf_count; n += hn::Lanes(d)) {
      const F least = LeastOfEach(d, [&](size_t i) HWY_ATTR {
        const float* leaf =
            times + std::min(n + i, leaf_count - 1) * solids::kNodeWidth;
        F folded = hn::Load(d, leaf);
        for (size_t lane = hn::Lanes(d); lane < solids::kNodeWidth;
             lane += hn::Lanes(d)) {
          folded = hn::Min(folded, hn::Load(d, leaf + lane));
        }
        return folded;
      });
      hn::Store(hn::Min(least, All(kCulledTime / 2)), d, earliest + n);
    }
  }

  // Tests the triangles that `is_wanted(n, time)` picks from each visit `n`.
  template <bool kIsRay, typename IsWanted>
  HWY_INLINE void TestWanted(const Visits& leaves, const float* times,
                             const IsWanted& is_wanted) {
    using hullcast::HWY_NAMESPACE::KeepLanes;
    const Floats d;
    const hn::RebindToUnsigned<Floats> du;
    uint32_t places[kMaxCandidates];  // In `times`.
    size_t count = 0;
    for (size_t n = 0, size = leaves.size; n < size; ++n) {
      for (size_t lane = 0; lane < solids::kNodeWidth; lane += hn::Lanes(d)) {
        const auto place = static_cast<uint32_t>(n * solids::kNodeWidth + lane);
        const auto wanted = is_wanted(n, hn::Load(d, times + place));
        hn::StoreU(KeepLanes(hn::Iota(du, 0) + hn::Set(du, place),
                             hn::RebindMask(du, wanted)),
                   du, places + count);
        count += hn::CountTrue(d, wanted);
      }
    }
    for (size_t first = 0; first < count; first += PairBatch::kSize) {
      TestPlaces<kIsRay>(leaves, places + first,
                         std::min(PairBatch::kSize, count - first));
    }
  }

  template <bool kIsRay>
  HWY_INLINE void TestPlaces(const Visits& leaves, const uint32_t* places,
                             size_t count) {
    Pair pairs[PairBatch::kSize + kLanes];
    for (size_t i = 0; i < count; ++i) {
      const uint32_t n = places[i] / solids::kNodeWidth;
      pairs[i] = {leaves.refs[n], static_cast<uint16_t>(leaves.slots[n]),
                  static_cast<uint16_t>(places[i] % solids::kNodeWidth)};
    }
    if (is_filtered_) {
      const auto is_left_out = [&](const Pair& pair) {
        return !subset_.Includes(subset_.set.label(SolidOf(pair)));
      };
      count = std::remove_if(pairs, pairs + count, is_left_out) - pairs;
    }
    if (count > 0) TestLikelyPlanes<kIsRay>(pairs, count);
  }

  // `pairs` must not be empty, and must have room for one more SIMD vector.
  HWY_INLINE void Gather(Pair* pairs, size_t count, PairBatch& batch) const {
    // Spare lanes repeat the last pair.
    std::fill_n(pairs + count, kLanes, pairs[count - 1]);
    const ArcPacket& packet = packet_;
    const float* coordinates = triangles_.coordinates().data();
    const uint32_t* items = leaf_items_;
    const uint32_t first_number = subset_.first_number;
    size_t i = 0;
    do {
      const float* rows[kGathered];
      size_t strides[kGathered];
      size_t slots[kGathered];
      uint32_t numbers[kGathered];
      for (size_t k = 0; k < kGathered; ++k) {
        const solids::Leaf leaf = solids::Leaf::Of(pairs[i + k].leaf);
        rows[k] = coordinates +
                  solids::TriangleStore::kFloatsPerTriangle * leaf.first +
                  pairs[i + k].place;
        strides[k] = leaf.count;
        slots[k] = pairs[i + k].slot;
        numbers[k] = first_number + items[leaf.first + pairs[i + k].place];
      }
      std::memcpy(batch.numbers + i, numbers, sizeof numbers);
#pragma GCC unroll 9
      for (size_t row = 0; row < 9; ++row) {
        float values[kGathered];
        for (size_t k = 0; k < kGathered; ++k) {
          values[k] = rows[k][row * strides[k]];
        }
        std::memcpy(batch.corners[row / 3][row % 3] + i, values, sizeof values);
      }
      const auto copy = [&](const double* from, double* to) HWY_ATTR {
        double values[kGathered];
        for (size_t k = 0; k < kGathered; ++k) values[k] = from[slots[k]];
        std::memcpy(to + i, values, sizeof values);
      };
#pragma GCC unroll 3
      for (size_t axis = 0; axis < 3; ++axis) {
        copy(packet.centre[axis], batch.centre[axis]);
        copy(packet.velocity[axis], batch.velocity[axis]);
      }
      copy(packet.horizon, batch.horizon);
      copy(packet.margin, batch.margin);
      copy(packet.skin, batch.skin);
      i += kGathered;
    } while (i < hwy::RoundUpTo(count, kLanes));
  }

  // `is_tight` has a bit for each of `pairs`, as Gather() filled them up.
  HWY_INLINE void RecordTight(uint64_t is_tight, const Pair* pairs) {
    for (; HWY_UNLIKELY(is_tight != 0); is_tight &= is_tight - 1) {
      packet_.is_tight[pairs[std::countr_zero(is_tight)].slot] = 1;
    }
  }

  // Each step runs over all pairs before the next, so that the processor never
  // waits on one long chain.
  template <bool kIsRay>
  HWY_NOINLINE void TestLikelyPlanes(Pair* pairs, size_t count) {
    PairBatch batch;
    LikelyStrikes likely;
    // A vector of floats may reach further than those of doubles do.
    const size_t last = (count - 1) - (count - 1) % hn::Lanes(Floats());
    for (auto* columns : {batch.corners[0], batch.corners[1], batch.corners[2],
                          likely.float_normal, likely.centre, likely.side}) {
      for (int axis = 0; axis < 3; ++axis) {
        hn::Store(All(0), Floats(), columns[axis] + last);
      }
    }
    Gather(pairs, count, batch);
    const Shape shape = shape_;
    for (size_t i = 0; i < count; i += kLanes) {
      TriangleGaps<kIsRay>(shape, batch, i).DeriveFaces(likely);
    }
    for (size_t i = 0; i < count; i += kLanes) {
      TriangleGaps<kIsRay>(shape, batch, i).TestLikelyPlanes(likely);
    }
    uint64_t is_inside = 0;
    for (size_t i = 0; i < count; i += hn::Lanes(Floats())) {
      is_inside |= BitsOfMask(Floats(), IsWellInsideBevels<kIsRay>(
                                            shape.half_size, batch, likely, i))
                   << i;
    }
    RecordTight(likely.is_tight, pairs);
    const uint64_t all = ~uint64_t{0} >> (64 - count);
    const uint64_t is_final = all & is_inside & likely.is_settled;
    uint64_t matters = all;
    if constexpr (!kIsRay) {
      matters &= ~FindBeaten(is_final, pairs, count, likely);
    }
    RecordFinal<kIsRay>(matters & is_final, pairs, batch, likely);
    size_t waiting = waiting_count_;
    for (uint64_t rest = matters & ~is_final; rest != 0; rest &= rest - 1) {
      const int i = std::countr_zero(rest);
      waiting_[waiting++] = {pairs[i], batch.numbers[i], likely.time[i]};
    }
    waiting_count_ = waiting;
    if (waiting >= kMaxWaiting) TestWaiting<kIsRay>(kLanes);
  }

  // A box often lands on several triangles of a leaf at once, and the first has
  // the lowest number. This finds the pairs that cannot strike before the final
  // strike on a face that precedes them.
  static HWY_INLINE uint64_t FindBeaten(uint64_t is_final, const Pair* pairs,
                                        size_t count,
                                        const LikelyStrikes& likely) {
    const hn::RebindToSigned<D> d;
    static_assert(sizeof(Pair) == sizeof(int64_t));
    const auto load = [&](const auto* from) HWY_ATTR {
      return hn::LoadU(d, reinterpret_cast<const int64_t*>(from));
    };
    const auto slot_bits =
        hn::Set(d, std::bit_cast<int64_t>(Pair{0, UINT16_MAX, 0}));
    const auto plane_bits = hn::Set(d, kPlaneBits);
    uint64_t beats_next = 0;
    for (size_t i = 0; i < count; i += kLanes) {
      const auto time = load(likely.time + i);
      const auto next_time = load(likely.time + i + 1);
      const auto is_same_arc =
          hn::And(hn::Xor(load(pairs + i), load(pairs + i + 1)), slot_bits) ==
          hn::Zero(d);
      const auto is_face = hn::And(time, plane_bits) >
                           hn::Set(d, kPlaneBits - solids::kFirstAxialBevel);
      const auto is_no_later =
          hn::And(time > hn::Set(d, -1),
                  hn::AndNot(plane_bits, time) < hn::Or(next_time, plane_bits));
      beats_next |=
          BitsOfMask(d, hn::And(hn::And(is_same_arc, is_face), is_no_later))
          << i;
    }
    return (beats_next & is_final) << 1;
  }

  // Records the strikes of the pairs that have a bit in `is_final`.
  template <bool kIsRay>
  HWY_NOINLINE void RecordFinal(uint64_t is_final, const Pair* pairs,
                                const PairBatch& batch,
                                const LikelyStrikes& likely) {
    ArcPacket& packet = packet_;
    const size_t first_triangle =
        subset_.first_number + subset_.set.solids().size();
    const auto* records = triangles_.records().data();
    for (; is_final != 0; is_final &= is_final - 1) {
      const size_t i = std::countr_zero(is_final);
      const uint32_t number = batch.numbers[i];
      const size_t slot = pairs[i].slot;
      const Time strike = likely.time[i];
      // The result will need its label.
      hwy::Prefetch(&records[number - first_triangle]);
      RecordStrike(number, strike, slot, packet);
      const ArcPacket::FaceStrike& first = packet.first_face[slot];
      const size_t is_first =
          size_t{BitsOf(strike) <
                 std::bit_cast<int64_t>(first.time) + (number < first.solid)} &
          size_t{kIsRay || PlaneOf(strike) <= solids::kBackPlane};
      // Without a branch: the others go to the spare element.
      packet.first_face[kPacketCapacity - is_first * (kPacketCapacity - slot)] =
          {SecondsOf(strike),
           number,
           PlaneOf(strike),
           {likely.float_normal[0][i], likely.float_normal[1][i],
            likely.float_normal[2][i]}};
    }
  }

  // Drops the waiting pairs that no longer matter, and tests the rest for as
  // long as there are `least` of them.
  template <bool kIsRay>
  HWY_NOINLINE void TestWaiting(size_t least) {
    size_t size = 0;
    for (size_t i = 0; i < waiting_count_; ++i) {
      const auto [pair, number, time] = waiting_[i];
      waiting_[size] = {pair, number, time};
      // One that the arc starts in counts even if it cannot be struck first.
      size += int{time == -kNever} |
              int{IsFirstStrike(number, time, pair.slot, packet_)};
    }
    while (size >= least) {
      const size_t count = std::min(size, kLanes);
      size -= count;
      Pair pairs[2 * kLanes];
      for (size_t i = 0; i < count; ++i) pairs[i] = waiting_[size + i].pair;
      TestAllPlanes<kIsRay>(pairs, count);
    }
    waiting_count_ = size;
  }

  template <bool kIsRay>
  HWY_INLINE void TestAllPlanes(Pair* pairs, size_t count) {
    PairBatch batch;
    Gather(pairs, count, batch);
    alignas(64) Time strikes[kLanes];
    alignas(64) Time exits[kLanes];
    const auto [time, exit, is_tight] =
        TriangleGaps<kIsRay>(shape_, batch, 0).TestAllPlanes();
    hn::Store(time, D(), strikes);
    hn::Store(exit, D(), exits);
    RecordTight(BitsOfMask(D(), is_tight), pairs);
    for (size_t i = 0; i < count; ++i) {
      const uint32_t number = batch.numbers[i];
      if (HWY_UNLIKELY(exits[i] != -kNever)) {
        RecordStartInside(number, exits[i], pairs[i].slot, packet_);
      }
      RecordStrike(number, strikes[i], pairs[i].slot, packet_);
    }
  }

  const solids::Subset& subset_;
  const solids::TriangleStore& triangles_;
  const uint32_t* leaf_items_;
  ArcPacket& packet_;
  TriangleCull cull_;
  Shape shape_;
  bool is_ray_;
  // Whether the subset may leave out some triangles of a leaf.
  bool is_filtered_;
  size_t waiting_count_ = 0;
  Waiting waiting_[kMaxWaiting + PairBatch::kSize];
};

}  // namespace hullcast::trace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // HULLCAST_CORE_TRACE_TRIANGLE_PHASE_INL_H_
