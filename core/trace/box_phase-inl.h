// The narrow phase for the solids that are their own AABBs, as most brushes
// are. Each SIMD lane is one arc against one such box. Of each two opposite
// sides, it solves only for the one that the arc starts further outside of.
//
// A strike is the same, bit for bit, as narrow_phase-inl.h would find. That
// gets every other solid, and each test in which the first entry may not be the
// strike. Highway compiles this file once for each instruction set.

#if defined(HULLCAST_CORE_TRACE_BOX_PHASE_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef HULLCAST_CORE_TRACE_BOX_PHASE_INL_H_
#undef HULLCAST_CORE_TRACE_BOX_PHASE_INL_H_
#else
#define HULLCAST_CORE_TRACE_BOX_PHASE_INL_H_
#endif

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "core/trace/cull-inl.h"
#include "core/trace/gap-inl.h"
#include "core/trace/reduce-inl.h"
#include "core/trace/sweep.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace hullcast::trace::HWY_NAMESPACE {

// Two vectors for each of many tests. They are written a test at a time, and
// after Transpose() read a coordinate at a time.
class VectorPairs {
 public:
  // `from` holds the two vectors, and then anything, in `kBytes`.
  template <size_t kBytes>
  HWY_INLINE void Set(size_t test, const void* from) {
    static_assert(kBytes >= 2 * sizeof(Vec3f) &&
                  kBytes <= kStride * sizeof(float));
    std::memcpy(values_ + test * kStride, from, kBytes);
  }

  // Fills up the block after the last of `count` tests with zeros.
  HWY_INLINE void Pad(size_t count) {
    std::fill_n(values_ + count * kStride, kBlock * kStride, 0.0F);
  }

  template <typename Tag = Floats>
  HWY_INLINE void Transpose(size_t count) {
    if constexpr (hn::MaxLanes(Tag()) > 1) {
      for (size_t first = 0; first < count; first += kBlock) {
        TransposeBlock(Tag(), values_ + first * kStride);
      }
    }
  }

  // A coordinate of one of the vectors, for the tests from `i` on.
  HWY_INLINE V Load(size_t vector, size_t axis, size_t i) const {
    const float* block = values_ + (i - i % kBlock) * kStride;
    const float* column = block + (3 * vector + axis) * kBlock;
    return hn::PromoteTo(D(),
                         hn::Load(hn::Rebind<float, D>(), column + i % kBlock));
  }

 private:
  static constexpr size_t kStride = 8;
  static constexpr size_t kBlock = hn::MaxLanes(Floats());

  // Dealing even and odd lanes apart three times sorts them into eight piles.
  template <typename Tag>
  static HWY_INLINE void TransposeBlock(Tag d, float* block) {
    F piles[4][kStride];
#pragma GCC unroll 8
    for (size_t i = 0; i < kStride; ++i) {
      piles[0][i] = hn::Load(d, block + i * kBlock);
    }
#pragma GCC unroll 3
    for (size_t deal = 0; deal < 3; ++deal) {
#pragma GCC unroll 4
      for (size_t i = 0; i < kStride / 2; ++i) {
        const F low = piles[deal][2 * i];
        const F high = piles[deal][2 * i + 1];
        piles[deal + 1][i] = ConcatEven(d, high, low);
        piles[deal + 1][kStride / 2 + i] = ConcatOdd(d, high, low);
      }
    }
#pragma GCC unroll 6
    for (size_t i = 0; i < 6; ++i) {
      hn::Store(piles[3][i], d, block + i * kBlock);
    }
  }

  alignas(64) float values_[(kMaxVisits + kBlock) * kStride];
};

class BoxPhase {
 public:
  BoxPhase(const Mover& mover, const solids::Subset& subset, ArcPacket& packet)
      : mover_(mover), subset_(subset), packet_(packet) {}

  // Sorts `visits` into boxes and others, and gathers the data of the boxes.
  HWY_NOINLINE void Begin(const Visits& visits) {
    // Stores may alias these members, which would be read again and again.
    const ArcPacket& packet = packet_;
    const Arc* arcs = packet.arcs.data();
    const solids::BvhItem* items = subset_.set.items().data();
    const uint8_t* is_world_box = subset_.set.is_world_box().data();
    // Only `passes` can leave out one of the world's own solids.
    const size_t takes_boxes = subset_.passes == 0 ? 1 : 0;
    size_t count = 0;
    for (size_t n = 0, size = visits.size; n < size; ++n) {
      const int32_t slot = visits.slots[n];
      const solids::BvhRef ref = visits.refs[n];
      // Writing to both lists avoids a branch that cannot be predicted.
      boxes_.slots[count] = others_.slots[n - count] = slot;
      boxes_.refs[count] = others_.refs[n - count] = ref;
      bounds_.Set<sizeof(Box3f)>(count, &items[~ref].bounds);
      arcs_.Set<offsetof(Arc, ignore_id)>(count, &arcs[slot]);
      horizons_[count] = packet.horizon[slot];
      margins_[count] = packet.margin[slot];
      count += is_world_box[~ref] & takes_boxes;
    }
    boxes_.size = count;
    others_.size = visits.size - count;
    if (count == 0) return;
    bounds_.Pad(count);
    arcs_.Pad(count);
    std::fill_n(horizons_ + count, kLanes, 0.0);
    std::fill_n(margins_ + count, kLanes, 0.0);
  }

  // Records in the packet what it can settle, and returns the other visits.
  // Each step runs over all tests before the next, so that the processor never
  // waits on one long chain.
  HWY_NOINLINE const Visits& Finish() {
    const size_t size = boxes_.size;
    if (size == 0) return others_;
    bounds_.Transpose(size);
    arcs_.Transpose(size);
    Sides sides[kMaxVisits / kLanes][3];
    for (int axis = 0; axis < 3; ++axis) {
      mover_.acceleration[axis] == 0 ? SolveAxis<true>(axis, sides)
                                     : SolveAxis<false>(axis, sides);
    }
    alignas(64) Time strikes[kMaxVisits];
    for (size_t i = 0; i < size; i += kLanes) {
      for (uint64_t in_doubt = FindStrikes(sides[i / kLanes], i, strikes + i);
           HWY_UNLIKELY(in_doubt != 0); in_doubt &= in_doubt - 1) {
        const size_t test = i + std::countr_zero(in_doubt);
        others_.slots[others_.size] = boxes_.slots[test];
        others_.refs[others_.size++] = boxes_.refs[test];
      }
    }
    ArcPacket& packet = packet_;
    const uint32_t first_number = subset_.first_number;
    for (size_t i = 0; i < size; ++i) {
      RecordStrike(first_number + ~boxes_.refs[i], strikes[i], boxes_.slots[i],
                   packet);
    }
    return others_;
  }

 private:
  static constexpr size_t kLanes = hn::MaxLanes(D());

  // The two sides across one axis.
  struct Sides {
    // Of the side that the arc starts further outside of.
    Gap gap;
    V entry;
    V rise;
    V fall;
    // The gap to the opposite side at the start, which is never open.
    V opposite;
  };

  template <bool kIsStraight>
  HWY_INLINE void SolveAxis(int axis, Sides (*sides)[3]) const {
    const D d;
    const hn::RebindToUnsigned<D> du;
    const Shape shape(mover_);
    const V half_size = hn::Set(d, shape.half_size[axis]);
    const V half_acceleration = hn::Set(d, shape.half_acceleration[axis]);
    const V box_centre = hn::Set(d, Centre(mover_.box)[axis]);
    const V least_skin = hn::Set(d, mover_.skin);
    const V nudge = hn::Set(d, kNudge);
    for (size_t i = 0, size = boxes_.size; i < size; i += kLanes) {
      const V centre = arcs_.Load(0, axis, i) + box_centre;
      const V below = (bounds_.Load(0, axis, i) - half_size) - centre;
      const V above = centre - (bounds_.Load(1, axis, i) + half_size);
      const auto is_below = below > above;
      const V normal = hn::IfThenElse(is_below, hn::Set(d, -1), hn::Set(d, 1));
      // Numbered as by MakeBox(). A true mask is -1.
      const PlaneIndices plane = hn::Set(du, 2 * axis + 1) +
                                 hn::BitCast(du, hn::VecFromMask(d, is_below));
      const Gap gap = {
          kIsStraight ? nudge : hn::MulAdd(normal, half_acceleration, nudge),
          hn::MulAdd(normal, arcs_.Load(1, axis, i), hn::Zero(d)),
          hn::Max(below, above)};
      const V margin = hn::Load(d, margins_ + i);
      const V skin = hn::Max(margin, least_skin);
      const Roots roots =
          Solve({gap.a, gap.b, gap.c - skin}, kIsStraight, plane);
      sides[i / kLanes][axis] = {
          gap, gap.Entry(roots.first_fall, hn::Load(d, horizons_ + i), margin),
          roots.rise, roots.fall, hn::Min(below, above)};
    }
  }

  // Stores the strikes of the tests from `i` on. Returns a bit for each that is
  // in doubt, whose strike it gives as kNever.
  HWY_INLINE uint64_t FindStrikes(const Sides (&sides)[3], size_t i,
                                  Time* strikes) const {
    const D d;
    const V never = hn::Set(d, kNever);
    const V entry =
        hn::Max(hn::Max(sides[0].entry, sides[1].entry), sides[2].entry);
    const V now = hn::Max(entry, hn::Zero(d));
    auto is_unsettled = entry == hn::Neg(never);
    auto is_tight = hn::FirstN(d, 0);
#pragma GCC unroll 3
    for (const auto& [gap, side_entry, rise, fall, opposite] : sides) {
      // An opposite side's gap opens only past the skin, so to test it without
      // the skin leaves room for rounding.
      const V moved = hn::MulAdd(gap.a, now, gap.b) * now;
      const auto is_open =
          hn::Or(moved < opposite, hn::And(rise < now, now < fall));
      is_unsettled = hn::Or(is_unsettled, is_open);
      is_tight = hn::Or(is_tight, gap.IsTight(hn::Load(d, margins_ + i)));
    }
    const auto in_doubt =
        hn::And(hn::Or(is_tight, hn::And(is_unsettled, entry < never)),
                hn::FirstN(d, boxes_.size - i));
    hn::Store(hn::IfThenElse(in_doubt, never, entry), d, strikes);
    return BitsOfMask(d, in_doubt);
  }

  const Mover& mover_;
  const solids::Subset& subset_;
  ArcPacket& packet_;
  Visits boxes_;
  Visits others_;
  // For each of `boxes_`: its mins and maxs, and its arc's start and velocity.
  VectorPairs bounds_;
  VectorPairs arcs_;
  alignas(64) double horizons_[kMaxVisits + kLanes];
  alignas(64) double margins_[kMaxVisits + kLanes];
};

}  // namespace hullcast::trace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // HULLCAST_CORE_TRACE_BOX_PHASE_INL_H_
