// The narrow phase for triangles, in three stages of rising cost:
//
//  1. Each leaf is culled in float (cull-inl.h).
//  2. The pairs of an arc and a triangle that are left are tested against the
//     triangle's face, which settles most of them (triangle_gaps-inl.h).
//  3. The rest wait until they fill a SIMD vector, and are then tested against
//     all planes. Meanwhile their arcs go on, which changes no result.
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
#include <cstdint>
#include <utility>

#include "core/base/keep_lanes-inl.h"
#include "core/trace/cull-inl.h"
#include "core/trace/gap-inl.h"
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
        half_size_(mover.box.maxs.As<double>() - Centre(mover.box)),
        half_acceleration_(mover.acceleration.As<double>() * 0.5),
        is_ray_(mover.acceleration == Vec3f{} &&
                mover.box.mins == mover.box.maxs),
        is_filtered_(subset.NeedsLabels()) {}

  // Queues a leaf for the arc in `slot`, which may have one leaf queued.
  HWY_INLINE void Begin(uint32_t slot, solids::BvhRef ref) {
    leaves_[leaf_count_++] = {slot, solids::Leaf::Of(ref)};
    const solids::LeafCorners leaf = triangles_.corners(solids::Leaf::Of(ref));
    for (size_t row = 0; row <= 9; ++row) hwy::Prefetch(leaf.row(0, row));
  }

  size_t queued() const { return leaf_count_; }

  // Tests the queued leaves, and records in the packet what that settles. Lists
  // their arcs in `slots`, and returns how many there were.
  HWY_INLINE size_t FinishAll(int32_t* slots) {
    is_ray_ ? TestLeaves<true>() : TestLeaves<false>();
    for (size_t i = 0; i < leaf_count_; ++i) {
      slots[i] = static_cast<int32_t>(leaves_[i].slot);
    }
    return std::exchange(leaf_count_, 0);
  }

  // Settles the pairs that still wait for the third stage.
  void Flush() {
    if (waiting_count_ == 0) return;
    is_ray_ ? TestWaiting<true>() : TestWaiting<false>();
  }

 private:
  static constexpr size_t kLanes = hn::MaxLanes(D());

  struct QueuedLeaf {
    uint32_t slot;
    solids::Leaf leaf;
  };

  struct Pair {
    uint32_t slot;
    uint32_t place;  // In the leaf.
    solids::Leaf leaf;
  };

  uint32_t SolidOf(const Pair& pair) const {
    return leaf_items_[pair.leaf.first + pair.place];
  }
  uint32_t NumberOf(const Pair& pair) const {
    return subset_.first_number + SolidOf(pair);
  }

  // Triangles of the queued leaves, each as its leaf's index times kNodeWidth
  // plus its place there.
  struct Candidates {
    uint32_t places[kPacketSize * solids::kNodeWidth];
    size_t size = 0;
  };

  template <bool kIsRay>
  HWY_NOINLINE void TestLeaves() {
    // The earliest triangles of a leaf go first. A strike on one of them often
    // rules out the later ones.
    Candidates earliest;
    Candidates later;
    float later_times[kPacketSize * solids::kNodeWidth];
    Cull<kIsRay>(earliest, later, later_times);
    TestCandidates<kIsRay>(earliest);
    const size_t count = std::exchange(later.size, 0);
    for (size_t i = 0; i < count; ++i) {
      const uint32_t place = later.places[later.size] = later.places[i];
      later.size += later_times[i] <=
                    packet_.cutoff[leaves_[place / solids::kNodeWidth].slot];
    }
    TestCandidates<kIsRay>(later);
  }

  template <bool kIsRay>
  HWY_NOINLINE void Cull(Candidates& earliest, Candidates& later,
                         float* later_times) const {
    using hullcast::HWY_NAMESPACE::KeepLanes;
    const Floats d;
    const hn::RebindToUnsigned<Floats> du;
    const auto append = [&](auto places, auto wanted, Candidates& to) HWY_ATTR {
      hn::StoreU(KeepLanes(places, hn::RebindMask(du, wanted)), du,
                 to.places + to.size);
      to.size += hn::CountTrue(d, wanted);
    };
    for (uint32_t i = 0; i < leaf_count_; ++i) {
      const solids::LeafCorners leaf = triangles_.corners(leaves_[i].leaf);
      for (uint32_t first = 0; first < solids::kNodeWidth;
           first += hn::Lanes(d)) {
        if (first > 0 && first >= leaf.count) break;
        const auto [may_touch, times] =
            cull_.Test<kIsRay>(leaves_[i].slot, leaf, first);
        const auto places =
            hn::Iota(du, 0) + hn::Set(du, i * solids::kNodeWidth + first);
        // A ray meets too few triangles for their order to matter.
        if constexpr (kIsRay) {
          append(places, may_touch, earliest);
        } else {
          const F least = hn::MinOfLanes(
              d, hn::IfThenElse(may_touch, times, All(solids::kMaxMagnitude)));
          const auto is_later = hn::And(may_touch, times > least);
          hn::StoreU(KeepLanes(times, is_later), d, later_times + later.size);
          append(places, is_later, later);
          append(places, hn::AndNot(is_later, may_touch), earliest);
        }
      }
    }
  }

  template <bool kIsRay>
  HWY_INLINE void TestCandidates(const Candidates& candidates) {
    for (size_t next = 0; next < candidates.size;) {
      Pair pairs[PairBatch::kSize];
      size_t count = 0;
      for (; next < candidates.size && count < PairBatch::kSize; ++next) {
        const uint32_t place = candidates.places[next];
        const auto [slot, leaf] = leaves_[place / solids::kNodeWidth];
        pairs[count] = {slot, place % solids::kNodeWidth, leaf};
        hwy::Prefetch(&leaf_items_[leaf.first + pairs[count].place]);
        count += !is_filtered_ ||
                 subset_.Includes(subset_.set.label(SolidOf(pairs[count])));
      }
      TestFaces<kIsRay>({pairs, count});
    }
  }

  HWY_INLINE void Gather(absl::Span<const Pair> pairs, PairBatch& batch) const {
    // Spare lanes repeat the last pair.
    for (size_t i = 0; i < hwy::RoundUpTo(pairs.size(), kLanes); ++i) {
      const auto [slot, place, leaf] = pairs[std::min(i, pairs.size() - 1)];
      const solids::LeafCorners corners = triangles_.corners(leaf);
#pragma GCC unroll 3
      for (size_t axis = 0; axis < 3; ++axis) {
        for (size_t corner = 0; corner < 3; ++corner) {
          batch.corners[corner][axis][i] = corners.row(corner, axis)[place];
        }
        batch.centre[axis][i] = packet_.centre[axis][slot];
        batch.velocity[axis][i] = packet_.velocity[axis][slot];
      }
      batch.horizon[i] = packet_.horizon[slot];
      batch.margin[i] = packet_.margin[slot];
      batch.skin[i] = packet_.skin[slot];
    }
  }

  HWY_INLINE void RecordTight(hn::Mask<D> is_tight,
                              absl::Span<const Pair> pairs) {
    if (HWY_LIKELY(hn::AllFalse(D(), is_tight))) return;
    uint8_t bits[8] = {};
    hn::StoreMaskBits(D(), is_tight, bits);
    for (size_t i = 0; i < std::min(kLanes, pairs.size()); ++i) {
      packet_.is_tight[pairs[i].slot] |= bits[0] >> i & 1;
    }
  }

  template <bool kIsRay>
  HWY_NOINLINE void TestFaces(absl::Span<const Pair> pairs) {
    const D d;
    PairBatch batch;
    Gather(pairs, batch);
    alignas(64) float faces[4][PairBatch::kSize];
    // For each pair, one of these two is kNever.
    alignas(64) Time strikes[PairBatch::kSize];
    alignas(64) Time earliest[PairBatch::kSize];
    for (size_t i = 0; i < pairs.size(); i += kLanes) {
      const auto [time, is_final, is_tight, face] =
          TriangleGaps<kIsRay>(half_size_, half_acceleration_, batch, i)
              .TestFace();
      const V never = hn::Set(d, kNever);
      hn::Store(hn::IfThenElse(is_final, time, never), d, strikes + i);
      hn::Store(hn::IfThenElse(is_final, never, time), d, earliest + i);
      RecordTight(is_tight, pairs.subspan(i));
      const hn::Rebind<float, D> narrow;
      for (int axis = 0; axis < 3; ++axis) {
        // Adding zero turns -0 into 0.
        hn::Store(hn::DemoteTo(narrow, face.normal[axis]) + hn::Zero(narrow),
                  narrow, faces[axis] + i);
      }
      hn::Store(hn::DemoteTo(narrow, face.distance), narrow, faces[3] + i);
    }
    for (size_t i = 0; i < pairs.size(); ++i) {
      const uint32_t number = NumberOf(pairs[i]);
      const size_t slot = pairs[i].slot;
      RecordStrike(number, strikes[i], slot, packet_);
      const ArcPacket::FaceStrike& first = packet_.first_face[slot];
      const bool is_first =
          BitsOf(strikes[i]) <
          std::bit_cast<int64_t>(first.time) + (number < first.solid);
      // Without a branch: the others go to the spare element.
      packet_.first_face[kPacketSize - is_first * (kPacketSize - slot)] = {
          SecondsOf(strikes[i]),
          number,
          PlaneOf(strikes[i]),
          {faces[0][i], faces[1][i], faces[2][i]},
          faces[3][i]};
      // The result will need its label.
      hwy::Prefetch(&triangles_.records()[SolidOf(pairs[i]) -
                                          subset_.set.solids().size()]);
    }
    for (size_t i = 0; i < pairs.size(); ++i) {
      waiting_[waiting_count_] = pairs[i];
      // One that the arc starts in counts even if it cannot be struck first.
      waiting_count_ += int{earliest[i] == -kNever} |
                        int{IsFirstStrike(NumberOf(pairs[i]), earliest[i],
                                          pairs[i].slot, packet_)};
      if (HWY_UNLIKELY(waiting_count_ == std::size(waiting_))) {
        TestWaiting<kIsRay>();
      }
    }
  }

  template <bool kIsRay>
  HWY_NOINLINE void TestWaiting() {
    const absl::Span<const Pair> pairs(waiting_,
                                       std::exchange(waiting_count_, 0));
    PairBatch batch;
    Gather(pairs, batch);
    alignas(64) Time strikes[PairBatch::kSize];
    alignas(64) Time exits[PairBatch::kSize];
    for (size_t i = 0; i < pairs.size(); i += kLanes) {
      const auto [time, exit, is_tight] =
          TriangleGaps<kIsRay>(half_size_, half_acceleration_, batch, i)
              .TestAllPlanes();
      hn::Store(time, D(), strikes + i);
      hn::Store(exit, D(), exits + i);
      RecordTight(is_tight, pairs.subspan(i));
    }
    for (size_t i = 0; i < pairs.size(); ++i) {
      if (HWY_UNLIKELY(exits[i] != -kNever)) {
        RecordStartInside(NumberOf(pairs[i]), exits[i], pairs[i].slot, packet_);
      }
      RecordStrike(NumberOf(pairs[i]), strikes[i], pairs[i].slot, packet_);
    }
  }

  const solids::Subset& subset_;
  const solids::TriangleStore& triangles_;
  const uint32_t* leaf_items_;
  ArcPacket& packet_;
  TriangleCull cull_;
  Vec3d half_size_;
  Vec3d half_acceleration_;
  bool is_ray_;
  // Whether the subset may leave out some triangles of a leaf.
  bool is_filtered_;
  size_t leaf_count_ = 0;
  size_t waiting_count_ = 0;
  QueuedLeaf leaves_[kPacketSize];
  Pair waiting_[solids::kBlockWidth];
};

}  // namespace hullcast::trace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // HULLCAST_CORE_TRACE_TRIANGLE_PHASE_INL_H_
