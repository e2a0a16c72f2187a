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

#include "core/solids/limits.h"
#include "core/trace/gap-inl.h"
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
        half_size_(mover.box.maxs.As<double>() - Centre(mover.box)),
        half_acceleration_(mover.acceleration.As<double>() * 0.5),
        is_point_(mover.box.mins == mover.box.maxs),
        is_straight_(mover.acceleration == Vec3f{}) {}

  // Starts to test the arc in `slot` against solid `index` of the set. An arc
  // may have one test under way.
  HWY_INLINE void Begin(uint32_t slot, uint32_t index) {
    const solids::Solid& solid = solids_[index];
    if (IsLeftOut(solid.label, mover_, subset_, packet_.arcs[slot])) return;
    const uint32_t blocks = BlocksOf(solid);
    if (HWY_UNLIKELY(blocks_used_ + blocks > kMaxBlocks)) FinishAll();
    Test& test = tests_[test_count_++];
    test.slot = slot;
    test.solid = &solid;
    test.gaps = {gaps_ + blocks_used_, blocks};
    test.index = index;
    ForEachBlock(blocks, [&](uint32_t block) HWY_ATTR {
      const solids::PlaneBlock& planes = blocks_[solid.first_block + block];
      hwy::Prefetch(&planes.normal);
      hwy::Prefetch(&planes.distance);
      sources_[blocks_used_ + block] = {&planes, slot,
                                        block * solids::kBlockWidth};
    });
    blocks_used_ += blocks;
  }

  // Records the outcome of each test in the packet. Every step runs over all
  // tests before the next, so the processor never waits on one long chain.
  HWY_INLINE void FinishAll() {
    for (size_t i = 0; i < blocks_used_; ++i) {
      Measure(sources_[i], packet_.skin[sources_[i].slot], gaps_[i]);
    }
    for (size_t i = 0; i < blocks_used_; ++i) SolveBlock(sources_[i], gaps_[i]);
    const absl::Span<Test> tests(tests_, test_count_);
    for (Test& test : tests) test.entry = Entry(test);
    for (Test& test : tests) test.strike = PastOpenings(test, test.entry);
    for (const Test& test : tests) Finish(test);
    test_count_ = blocks_used_ = 0;
  }

 private:
  // For one block of planes.
  struct alignas(64) Gaps {
    // The gap beyond the skin is a·t² + b·t + c.
    double a[solids::kBlockWidth];
    double b[solids::kBlockWidth];
    double c[solids::kBlockWidth];
    // When a gap that is open at the start closes. kNever if it never does,
    // -kNever if it is not open, and otherwise 0 until it is solved.
    Time entry[solids::kBlockWidth];
    // Apart from that, it is open from `rise` to `fall`.
    double rise[solids::kBlockWidth];
    Time fall[solids::kBlockWidth];
  };
  // The planes and the arc that one Gaps is for.
  struct Source {
    const solids::PlaneBlock* planes;
    uint32_t slot;
    uint32_t first_plane;
  };
  static constexpr size_t kMaxBlocks =
      solids::kMaxPlanesPerSolid / solids::kBlockWidth;

  struct Test {
    uint32_t slot;
    uint32_t index;
    const solids::Solid* solid;
    absl::Span<Gaps> gaps;
    Time entry;
    Time strike;
  };

  static uint32_t BlocksOf(const solids::Solid& solid) {
    return (solid.plane_count + solids::kBlockWidth - 1) / solids::kBlockWidth;
  }

  // Calls `visit` with each number below `count`, which is not 0. Most solids
  // have one block or two, and visiting a lone one twice costs less than a
  // branch that cannot be predicted.
  template <typename Visit>
  static HWY_INLINE void ForEachBlock(size_t count, const Visit& visit) {
    visit(0);
    visit(count - 1);
    for (size_t i = 2; HWY_UNLIKELY(i < count); ++i) visit(i - 1);
  }

  static HWY_INLINE Vec3d Vector(const double (&columns)[3][kPacketSize],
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
  static HWY_INLINE Time Latest(V times) {
    return hn::GetLane(hn::MaxOfLanes(D(), times));
  }

  // Finds the quadratic of each plane's gap, less `skin`.
  HWY_INLINE void Measure(const Source& source, double skin, Gaps& gaps) {
    const D d;
    const auto& [normal, distance] = *source.planes;
    const size_t slot = source.slot;
    const V zero = hn::Zero(d);
    const V horizon = hn::Set(d, packet_.horizon[slot]);
    const V margin = hn::Set(d, packet_.margin[slot]);
    auto is_tight = zero < zero;
    for (size_t lane = 0; lane < solids::kBlockWidth; lane += hn::Lanes(d)) {
      const V x = Load(normal[0] + lane);
      const V y = Load(normal[1] + lane);
      const V z = Load(normal[2] + lane);
      V pushed_out = Load(distance + lane);
      if (!is_point_) {
        pushed_out += Dots(hn::Abs(x), hn::Abs(y), hn::Abs(z), half_size_);
      }
      // Adding zero turns -0 into 0.
      Gap gap = {hn::Set(d, kNudge),
                 Dots(x, y, z, Vector(packet_.velocity, slot)) + zero,
                 Dots(x, y, z, Vector(packet_.centre, slot)) - pushed_out};
      if (!is_straight_) gap.a += Dots(x, y, z, half_acceleration_);
      hn::Store(gap.a, d, gaps.a + lane);
      hn::Store(gap.b, d, gaps.b + lane);
      hn::Store(gap.c - hn::Set(d, skin), d, gaps.c + lane);
      const V entry =
          hn::IfThenElse(gap.StartsOpen(),
                         hn::IfThenElseZero(gap.StaysOpen(horizon, margin),
                                            hn::Set(d, kNever)),
                         hn::Set(d, -kNever));
      hn::Store(entry, d, gaps.entry + lane);
      is_tight = hn::Or(is_tight, gap.IsTight(margin));
    }
    if (HWY_UNLIKELY(!hn::AllFalse(d, is_tight))) packet_.is_tight[slot] = 1;
  }

  HWY_INLINE void SolveBlock(const Source& source, Gaps& gaps) const {
    const D d;
    const hn::RebindToUnsigned<D> du;
    for (size_t lane = 0; lane < solids::kBlockWidth; lane += hn::Lanes(d)) {
      const Roots roots =
          Solve({hn::Load(d, gaps.a + lane), hn::Load(d, gaps.b + lane),
                 hn::Load(d, gaps.c + lane)},
                is_straight_,
                hn::Iota(du, 0) + hn::Set(du, source.first_plane + lane));
      const V entry = hn::Load(d, gaps.entry + lane);
      hn::Store(roots.rise, d, gaps.rise + lane);
      hn::Store(roots.fall, d, gaps.fall + lane);
      hn::Store(hn::IfThenElse(entry == hn::Zero(d), roots.first_fall, entry),
                d, gaps.entry + lane);
    }
  }

  // When the last of the gaps that are open at the start closes, or -kNever if
  // the arc starts in the solid.
  static HWY_INLINE Time Entry(const Test& test) {
    const D d;
    V entry = hn::Set(d, -kNever);
    ForEachBlock(test.gaps.size(), [&](size_t block) HWY_ATTR {
      for (size_t lane = 0; lane < solids::kBlockWidth; lane += hn::Lanes(d)) {
        entry = hn::Max(entry, hn::Load(d, test.gaps[block].entry + lane));
      }
    });
    return Latest(entry);
  }

  // The end of the last opening that holds `time`, or `time` if none does.
  static HWY_INLINE Time PastOpenings(const Test& test, Time time) {
    const D d;
    const V now = hn::Max(hn::Set(d, time), hn::Zero(d));
    V later = hn::Set(d, time);
    ForEachBlock(test.gaps.size(), [&](size_t block) HWY_ATTR {
      const Gaps& gaps = test.gaps[block];
      for (size_t lane = 0; lane < solids::kBlockWidth; lane += hn::Lanes(d)) {
        later = PastOpening(hn::Load(d, gaps.rise + lane),
                            hn::Load(d, gaps.fall + lane), now, later);
      }
    });
    return Latest(later);
  }

  // The first time from `time` on when no gap is open, or any time after the
  // arc's first strike so far.
  HWY_NOINLINE Time FirstClosed(const Test& test, Time time) const {
    while (SecondsOf(time) <= packet_.time[test.slot]) {
      const Time later = PastOpenings(test, time);
      if (later == time) break;
      time = later;
    }
    return time;
  }

  HWY_INLINE void Finish(const Test& test) {
    const size_t slot = test.slot;
    Time strike = test.strike;
    // One branch on these two, since either alone would be hard to predict.
    const bool is_patch = test.solid->label.kind == solids::SolidKind::kPatch;
    const int matters =
        BitsOf(strike) <= std::bit_cast<int64_t>(packet_.time[slot]);
    const int is_plain = int{std::bit_cast<int64_t>(strike) ==
                             std::bit_cast<int64_t>(test.entry)} &
                         int{!is_patch};
    if (HWY_UNLIKELY(test.entry == -kNever && !is_patch)) {
      strike = LeaveAndReturn(test);
    } else if (HWY_UNLIKELY(matters > is_plain)) {
      if (strike != test.entry) strike = FirstClosed(test, strike);
      if (is_patch) {
        strike =
            is_point_ ? PointOnPatch(test, strike) : BoxOnPatch(test, strike);
      }
    }
    RecordStrike(subset_.first_number + test.index, strike, slot, packet_);
  }

  // The plane by which the arc next leaves the bare solid, and when.
  HWY_NOINLINE Time NextExit(const Test& test, double from) {
    const Source* sources = sources_ + (test.gaps.data() - gaps_);
    Gaps gaps;
    Time exit = kNever;
    for (uint32_t plane = 0; plane < test.solid->plane_count; ++plane) {
      if (plane % solids::kBlockWidth == 0) {
        Measure(sources[plane / solids::kBlockWidth], kNoSkin, gaps);
        SolveBlock(sources[plane / solids::kBlockWidth], gaps);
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
    return FirstClosed(test, test.gaps[plane / solids::kBlockWidth]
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
           (Vector(packet_.velocity, slot) == Vec3d{} &&
            half_acceleration_ == Vec3d{});
  }

  // A moving box passes through a patch that it overlaps or meets from behind.
  // One that stands still is held by it.
  Time BoxOnPatch(const Test& test, Time strike) {
    if (test.entry == -kNever && StandsStill(test.slot)) {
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
    const double a = Dot(normal, half_acceleration_);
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
  Vec3d half_size_;
  Vec3d half_acceleration_;
  bool is_point_;
  bool is_straight_;
  size_t test_count_ = 0;
  size_t blocks_used_ = 0;
  Test tests_[kPacketSize];
  Source sources_[kMaxBlocks];
  Gaps gaps_[kMaxBlocks];
};

}  // namespace hullcast::trace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // HULLCAST_CORE_TRACE_NARROW_PHASE_INL_H_
