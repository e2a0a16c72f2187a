// The narrow phase for convex solids, by the method of gap-inl.h, with one
// plane in each SIMD lane. Highway compiles this file once for each instruction
// set.

#if defined(HULLCAST_CORE_TRACE_NARROW_PHASE_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef HULLCAST_CORE_TRACE_NARROW_PHASE_INL_H_
#undef HULLCAST_CORE_TRACE_NARROW_PHASE_INL_H_
#else
#define HULLCAST_CORE_TRACE_NARROW_PHASE_INL_H_
#endif

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <utility>

#include "core/solids/limits.h"
#include "core/trace/cull-inl.h"
#include "core/trace/gap-inl.h"
#include "core/trace/reduce-inl.h"
#include "core/trace/sweep.h"
#include "hwy/cache_control.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace hullcast::trace::HWY_NAMESPACE {

class ConvexPhase {
 public:
  ConvexPhase(const Mover& mover, const solids::Subset& subset,
              ArcPacket& packet)
      : mover_(mover),
        subset_(subset),
        packet_(packet),
        solids_(subset.set.solids().data()),
        blocks_(subset.set.blocks().data()),
        shape_(mover),
        is_point_(mover.box.mins == mover.box.maxs),
        is_straight_(mover.acceleration == Vec3f{}) {}

  // Tests each arc against its solid, and records the outcome in the packet.
  HWY_NOINLINE void Run(const Visits& visits) {
    // Stores may alias these members, which would be read again and again.
    const solids::Solid* solids = solids_;
    const solids::PlaneBlock* blocks = blocks_;
    const bool is_filtered = subset_.passes != 0;
    const size_t size = visits.size;
    size_t count = 0;
    size_t extras = 0;
    uint64_t is_patch = 0;
    for (size_t n = 0; n < size; ++n) {
      const auto slot = static_cast<uint32_t>(visits.slots[n]);
      const uint32_t index = ~visits.refs[n];
      const solids::Solid& solid = solids[index];
      const solids::Label& label = solid.label;
      if (HWY_UNLIKELY(is_filtered || label.submodel != 0 ||
                       label.kind == solids::SolidKind::kObstacle) &&
          IsLeftOut(label, mover_, subset_, packet_.arcs[slot])) {
        continue;
      }
      const solids::PlaneBlock* planes = blocks + solid.first_block;
      const uint32_t plane_count = solid.plane_count;
      if (HWY_UNLIKELY(plane_count > 2 * solids::kBlockWidth ||
                       count == kPacketSize)) {
        // Makes room for this solid, and one extra block of each later one.
        if (count == kPacketSize ||
            extras + BlocksOf(solid) + kPacketSize > kMaxExtraBlocks) {
          test_count_ = std::exchange(count, 0);
          extra_count_ = std::exchange(extras, 0);
          is_patch_ = std::exchange(is_patch, 0);
          FinishAll();
        }
      }
      hwy::Prefetch(&planes->normal);
      hwy::Prefetch(&planes->distance);
      const auto test = static_cast<uint32_t>(count++);
      tests_[test] = {planes, slot, index, static_cast<uint32_t>(extras)};
      is_patch |= uint64_t{label.kind == solids::SolidKind::kPatch} << test;
      // Most solids have one block or two, which a branch could not predict.
      extras_[extras] = {test, 1};
      extras += plane_count > solids::kBlockWidth;
      for (uint32_t block = 2;
           HWY_UNLIKELY(block * solids::kBlockWidth < plane_count); ++block) {
        extras_[extras++] = {test, block};
      }
    }
    test_count_ = count;
    extra_count_ = extras;
    is_patch_ = is_patch;
    FinishAll();
  }

 private:
  static constexpr size_t kLanes = hn::MaxLanes(D());
  static constexpr size_t kMaxExtraBlocks =
      solids::kMaxPlanesPerSolid / solids::kBlockWidth + kPacketSize;

  // One arc and one solid.
  struct Test {
    const solids::PlaneBlock* planes;
    uint32_t slot;
    uint32_t index;
    // The place in `extras_` of the solid's second block, and then the others.
    uint32_t first_extra;
  };
  // A block of a solid's planes, other than its first.
  struct ExtraBlock {
    uint32_t test;
    uint32_t block;
  };
  // Of a block: each plane's gap is open from `rise` to `fall`, apart from any
  // time that it is open from the start.
  struct alignas(64) Openings {
    double rise[solids::kBlockWidth];
    Time fall[solids::kBlockWidth];
  };

  static uint32_t BlocksOf(const solids::Solid& solid) {
    return (solid.plane_count + solids::kBlockWidth - 1) / solids::kBlockWidth;
  }
  const Openings& OpeningsOf(const Test& test, size_t block) const {
    return block == 0 ? openings_[&test - tests_]
                      : extra_openings_[test.first_extra + block - 1];
  }

  static HWY_INLINE Vec3d Vector(const double (&columns)[3][kPacketCapacity],
                                 size_t i) {
    return {columns[0][i], columns[1][i], columns[2][i]};
  }
  static HWY_INLINE V Load(const float* values) {
    return hn::PromoteTo(D(), hn::Load(hn::Rebind<float, D>(), values));
  }
  static HWY_INLINE V Dots(V x, V y, V z, const Vec3d& v) {
    const D d;
    return x * hn::Set(d, v.x) + y * hn::Set(d, v.y) + z * hn::Set(d, v.z);
  }
  // The same, but never -0, for a `v` that holds floats. Their products are
  // exact, so fusing them changes nothing.
  static HWY_INLINE V ExactDots(V x, V y, V z, const Vec3d& v) {
    const D d;
    return hn::MulAdd(z, hn::Set(d, v.z),
                      hn::MulAdd(y, hn::Set(d, v.y),
                                 hn::MulAdd(x, hn::Set(d, v.x), hn::Zero(d))));
  }

  // Solves the quadratic of each plane's gap, less `skin`. Returns times whose
  // latest is when the last of the gaps that are open at the start closes.
  template <bool kIsStraight, bool kIsPoint>
  HWY_INLINE static V SolveBlock(const Shape& shape, ArcPacket& packet,
                                 const Test& test, uint32_t block, double skin,
                                 Openings& openings) {
    const D d;
    const hn::RebindToUnsigned<D> du;
    const auto& [normal, distance] = test.planes[block];
    const size_t slot = test.slot;
    const V horizon = hn::Set(d, packet.horizon[slot]);
    const V margin = hn::Set(d, packet.margin[slot]);
    auto is_tight = hn::FirstN(d, 0);
    V latest = hn::Set(d, -kNever);
#pragma GCC unroll 2
    for (size_t lane = 0; lane < solids::kBlockWidth; lane += kLanes) {
      const V x = Load(normal[0] + lane);
      const V y = Load(normal[1] + lane);
      const V z = Load(normal[2] + lane);
      V pushed_out = Load(distance + lane);
      if (!kIsPoint) {
        pushed_out += Dots(hn::Abs(x), hn::Abs(y), hn::Abs(z), shape.half_size);
      }
      Gap gap = {hn::Set(d, kNudge),
                 ExactDots(x, y, z, Vector(packet.velocity, slot)),
                 Dots(x, y, z, Vector(packet.centre, slot)) - pushed_out};
      if (!kIsStraight) gap.a += ExactDots(x, y, z, shape.half_acceleration);
      const Roots roots =
          Solve({gap.a, gap.b, gap.c - hn::Set(d, skin)}, kIsStraight,
                hn::Iota(du, lane) + hn::Set(du, block * solids::kBlockWidth));
      hn::Store(roots.rise, d, openings.rise + lane);
      hn::Store(roots.fall, d, openings.fall + lane);
      const V entry = gap.Entry(roots.first_fall, horizon, margin);
      latest = lane == 0 ? entry : hn::Max(latest, entry);
      is_tight = lane == 0 ? gap.IsTight(margin)
                           : hn::Or(is_tight, gap.IsTight(margin));
    }
    if (HWY_UNLIKELY(!hn::AllFalse(d, is_tight))) packet.is_tight[slot] = 1;
    return latest;
  }

  template <bool kIsStraight, bool kIsPoint>
  HWY_NOINLINE void SolveAll() {
    const Shape shape = shape_;
    ArcPacket& packet = packet_;
    const auto solve = [&](const Test& test, uint32_t block,
                           Openings& openings) HWY_ATTR {
      return SolveBlock<kIsStraight, kIsPoint>(
          shape, packet, test, block, packet.skin[test.slot], openings);
    };
    for (size_t i = 0, size = test_count_; i < size; ++i) {
      times_[i] = solve(tests_[i], 0, openings_[i]);
    }
    for (size_t i = 0, size = extra_count_; i < size; ++i) {
      const auto [test, block] = extras_[i];
      times_[test] =
          hn::Max(times_[test], solve(tests_[test], block, extra_openings_[i]));
    }
  }

  HWY_INLINE void FinishAll() {
    if (test_count_ == 0) return;
    if (is_straight_) {
      is_point_ ? SolveAll<true, true>() : SolveAll<true, false>();
    } else {
      is_point_ ? SolveAll<false, true>() : SolveAll<false, false>();
    }
    FindStrikes();
  }

  // `later`, or the ends of the openings that hold `time`.
  static HWY_INLINE V PastOpenings(const Openings& openings, V time, V later) {
    const D d;
    const V now = hn::Max(time, hn::Zero(d));
    for (size_t lane = 0; lane < solids::kBlockWidth; lane += kLanes) {
      later = PastOpening(hn::Load(d, openings.rise + lane),
                          hn::Load(d, openings.fall + lane), now, later);
    }
    return later;
  }

  // Every step runs over all tests before the next, so the processor never
  // waits on one long chain.
  HWY_NOINLINE void FindStrikes() {
    const D d;
    const size_t size = test_count_;
    const auto reduce = [&](Time* latest) HWY_ATTR {
      for (size_t i = 0; i < size; i += kLanes) {
        hn::Store(
            GreatestOfEach(d, [&](size_t n) HWY_ATTR { return times_[i + n]; }),
            d, latest + i);
      }
    };
    std::fill_n(times_ + size, kLanes - 1, hn::Zero(d));
    // -kNever if the arc starts in the solid.
    alignas(64) Time entries[kPacketSize];
    reduce(entries);
    for (size_t i = 0; i < size; ++i) {
      const V entry = hn::Set(d, entries[i]);
      times_[i] = PastOpenings(openings_[i], entry, entry);
    }
    for (size_t i = 0, count = extra_count_; i < count; ++i) {
      const size_t test = extras_[i].test;
      times_[test] = PastOpenings(extra_openings_[i], hn::Set(d, entries[test]),
                                  times_[test]);
    }
    alignas(64) Time strikes[kPacketSize];
    reduce(strikes);

    uint64_t is_unsettled = 0;
    for (size_t i = 0; i < size; i += kLanes) {
      const V entry = hn::Load(d, entries + i);
      const V strike = hn::Load(d, strikes + i);
      is_unsettled |= (BitsOfMask(d, entry == hn::Set(d, -kNever)) |
                       (BitsOfMask(d, strike < hn::Set(d, kNever)) &
                        (BitsOfMask(d, strike != entry) | is_patch_ >> i)))
                      << i;
    }
    for (; is_unsettled != 0; is_unsettled &= is_unsettled - 1) {
      const int i = std::countr_zero(is_unsettled);
      strikes[i] =
          Settle(tests_[i], (is_patch_ >> i & 1) != 0, entries[i], strikes[i]);
    }
    ArcPacket& packet = packet_;
    const uint32_t first_number = subset_.first_number;
    for (size_t i = 0; i < size; ++i) {
      RecordStrike(first_number + tests_[i].index, strikes[i], tests_[i].slot,
                   packet);
    }
  }

  // The first time from `time` on when no gap is open, or any time after the
  // arc's first strike so far.
  HWY_NOINLINE Time FirstClosed(const Test& test, Time time) const {
    while (SecondsOf(time) <= packet_.time[test.slot]) {
      const V start = hn::Set(D(), time);
      V ends = start;
      for (uint32_t i = 0; i < BlocksOf(solids_[test.index]); ++i) {
        ends = PastOpenings(OpeningsOf(test, i), start, ends);
      }
      const Time later = hn::GetLane(hn::MaxOfLanes(D(), ends));
      if (later == time) break;
      time = later;
    }
    return time;
  }

  // For a patch, an arc that starts in the solid, or one that was in an opening
  // at `entry` and left that at `strike`.
  HWY_INLINE Time Settle(const Test& test, bool is_patch, Time entry,
                         Time strike) {
    if (entry == -kNever && !is_patch) return LeaveAndReturn(test);
    if (SecondsOf(strike) > packet_.time[test.slot]) return strike;
    if (strike != entry) strike = FirstClosed(test, strike);
    if (!is_patch) return strike;
    return is_point_ ? PointOnPatch(test, strike)
                     : BoxOnPatch(test, entry, strike);
  }

  // The plane by which the arc next leaves the bare solid, and when.
  HWY_NOINLINE Time NextExit(const Test& test, double from) {
    Openings gaps;
    Time exit = kNever;
    for (uint32_t plane = 0; plane < solids_[test.index].plane_count; ++plane) {
      if (plane % solids::kBlockWidth == 0) {
        const uint32_t block = plane / solids::kBlockWidth;
        is_straight_ ? SolveBlock<true, false>(shape_, packet_, test, block,
                                               kNoSkin, gaps)
                     : SolveBlock<false, false>(shape_, packet_, test, block,
                                                kNoSkin, gaps);
      }
      const double rise = gaps.rise[plane % solids::kBlockWidth];
      if (rise >= from && rise < gaps.fall[plane % solids::kBlockWidth]) {
        exit = std::min(exit, WithPlane(rise, plane));
      }
    }
    return exit;
  }

  // The first strike after the arc has left by `exit`.
  Time StrikeAfter(const Test& test, Time exit) const {
    if (exit > packet_.horizon[test.slot]) return kNever;
    const uint32_t plane = PlaneOf(exit);
    return FirstClosed(test, OpeningsOf(test, plane / solids::kBlockWidth)
                                 .fall[plane % solids::kBlockWidth]);
  }

  // For an arc that starts in the solid.
  HWY_NOINLINE Time LeaveAndReturn(const Test& test) {
    const Time exit = NextExit(test, 0);
    RecordStartInside(subset_.first_number + test.index, exit, test.slot,
                      packet_);
    return StrikeAfter(test, exit);
  }

  bool StandsStill(size_t slot) const {
    return packet_.horizon[slot] == 0 ||
           (Vector(packet_.velocity, slot) == Vec3d{} && is_straight_);
  }

  // A moving box passes through a patch that it overlaps or meets from behind.
  // One that stands still is held by it.
  Time BoxOnPatch(const Test& test, Time entry, Time strike) {
    if (entry == -kNever && StandsStill(test.slot)) {
      return LeaveAndReturn(test);
    }
    while (SecondsOf(strike) <= packet_.time[test.slot] &&
           (strike == -kNever || PlaneOf(strike) == solids::kBackPlane)) {
      const double from = SecondsOf(strike);
      strike = StrikeAfter(test, NextExit(test, from));
      if (SecondsOf(strike) <= from) return kNever;
    }
    return strike;
  }

  // A point strikes a patch only while it is in front and moving towards it.
  Time PointOnPatch(const Test& test, Time strike) const {
    const size_t slot = test.slot;
    const solids::Plane back =
        subset_.set.plane(test.index, solids::kBackPlane);
    const Vec3d normal = back.normal.As<double>();
    const double a = Dot(normal, shape_.half_acceleration);
    const double b = Dot(normal, Vector(packet_.velocity, slot));
    const double c = Dot(normal, Vector(packet_.centre, slot)) - back.distance;
    double t = SecondsOf(strike);
    if (2 * a * t + b <= 0) {
      if (a <= 0) return kNever;
      t = SecondsOf(FirstClosed(test, -b / (2 * a)));
    }
    const bool is_in_front = t <= packet_.time[slot] && (a * t + b) * t + c < 0;
    return is_in_front ? WithPlane(t, solids::kFrontPlane) : kNever;
  }

  const Mover& mover_;
  const solids::Subset& subset_;
  ArcPacket& packet_;
  const solids::Solid* solids_;
  const solids::PlaneBlock* blocks_;
  Shape shape_;
  bool is_point_;
  bool is_straight_;
  size_t test_count_ = 0;
  size_t extra_count_ = 0;
  uint64_t is_patch_ = 0;  // A bit for each test.
  Test tests_[kPacketSize];
  ExtraBlock extras_[kMaxExtraBlocks + 1];
  // For each test, times that are yet to be reduced to the latest.
  V times_[kPacketSize + kLanes];
  // Of each test's first block, and of the extra blocks.
  Openings openings_[kPacketSize];
  Openings extra_openings_[kMaxExtraBlocks];
};

}  // namespace hullcast::trace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // HULLCAST_CORE_TRACE_NARROW_PHASE_INL_H_
