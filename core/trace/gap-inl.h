// The gap between a moving box and a plane, in SIMD lanes of double. Both
// narrow phases are built on it. Highway compiles this file once for each
// instruction set.
//
// Pushed out by the box, a solid's planes bound the Minkowski sum of the two.
// The gap to each is a quadratic in time, which closes to the skin at a "fall"
// and opens past it at a "rise". The box strikes at the first time when every
// gap is closed.

#if defined(HULLCAST_CORE_TRACE_GAP_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef HULLCAST_CORE_TRACE_GAP_INL_H_
#undef HULLCAST_CORE_TRACE_GAP_INL_H_
#else
#define HULLCAST_CORE_TRACE_GAP_INL_H_
#endif

#include <algorithm>
#include <bit>
#include <cstdint>

#include "core/solids/limits.h"
#include "core/trace/sweep.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace hullcast::trace::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using D = hn::CappedTag<double, solids::kBlockWidth>;
using V = hn::Vec<D>;

// Seconds, with the index of a plane in the lowest bits, so that finding the
// latest time finds its plane too. It is negative for a fall before the start,
// which means that the arc starts within the skin.
using Time = double;
inline constexpr uint64_t kPlaneBits = solids::kMaxPlanesPerSolid - 1;
inline constexpr Time kNever = 1e200;

// Too small to change any sum of products of floats but zero. It makes a
// straight path a parabola, and keeps divisors from being zero.
inline constexpr double kNudge = 1e-150;
// A skin that only makes touching count as inside.
inline constexpr double kNoSkin = 1e-30;

// The index is complemented, so that of equal times the first plane's is the
// latest.
inline uint32_t PlaneOf(Time time) {
  return ~std::bit_cast<uint64_t>(time) & kPlaneBits;
}
inline Time WithPlane(double seconds, uint32_t plane) {
  return std::bit_cast<Time>((std::bit_cast<uint64_t>(seconds) | kPlaneBits) -
                             plane);
}
using PlaneIndices = hn::Vec<hn::RebindToUnsigned<D>>;
HWY_INLINE V WithPlanes(V seconds, PlaneIndices planes) {
  const hn::RebindToUnsigned<D> du;
  return hn::BitCast(
      D(), hn::Or(hn::BitCast(du, seconds), hn::Set(du, kPlaneBits)) - planes);
}
// The bits of its seconds, or of 0 if it is negative. They sort as it does.
inline int64_t BitsOf(Time time) {
  return std::max<int64_t>(std::bit_cast<int64_t>(time), 0) &
         ~int64_t{kPlaneBits};
}
inline double SecondsOf(Time time) {
  return std::bit_cast<double>(BitsOf(time));
}

// What the gaps need of a Mover.
struct Shape {
  explicit Shape(const Mover& mover)
      : half_size(mover.box.maxs.As<double>() - Centre(mover.box)),
        half_acceleration(mover.acceleration.As<double>() * 0.5) {}

  Vec3d half_size;
  Vec3d half_acceleration;
};

// The gap a·t² + b·t + c, where `a` includes the nudge and `b` is not -0.
struct Gap {
  // Whether it is open at the start, and stays so until the horizon. Moving
  // along a plane is free even within its skin, and even if the rounding of the
  // velocity points it slightly inward.
  HWY_INLINE hn::Mask<D> StaysOpen(V horizon, V margin) const {
    const V zero = hn::Zero(D());
    const V drift = (hn::Min(a, zero) * horizon + hn::Min(b, zero)) * horizon;
    return drift + hn::Min(c * hn::Set(D(), 0.5), margin) > zero;
  }
  HWY_INLINE hn::Mask<D> StartsOpen() const { return c > hn::Zero(D()); }
  // When it closes, given its Roots::first_fall. kNever if it stays open, and
  // -kNever if it is not open at the start.
  HWY_INLINE V Entry(V first_fall, V horizon, V margin) const {
    const V never = hn::Set(D(), kNever);
    return hn::IfThenElse(
        StartsOpen(),
        hn::IfThenElse(StaysOpen(horizon, margin), never, first_fall),
        hn::Neg(never));
  }
  // See ArcPacket::is_tight.
  HWY_INLINE hn::Mask<D> IsTight(V margin) const {
    return hn::And(StartsOpen(), c < margin + margin);
  }

  V a;
  V b;
  V c;
};

struct Roots {
  // The fall of a gap that is open at the start.
  V first_fall;
  // Apart from that, the gap is open from `rise` to `fall`.
  V rise;
  V fall;
};

// Finds where a gap is zero, in the form that does not cancel. Where it never
// is, q / a is the apex and the two roots come out reversed. So a hop too low
// to leave the skin falls at its apex.
HWY_INLINE Roots Solve(const Gap& gap, bool is_straight, PlaneIndices planes) {
  const D d;
  const V zero = hn::Zero(d);
  const auto& [a, b, c] = gap;
  // On a straight path `a` is the nudge, which spares the slow operations. Only
  // roots far beyond any horizon come out differently for it.
  const V root = is_straight
                     ? hn::Abs(b)
                     : hn::Sqrt(hn::Max(b * b - hn::Set(d, 4) * a * c, zero));
  const V q = hn::CopySignToAbs(
      (hn::Abs(b) + root) * hn::Set(d, 0.5) + hn::Set(d, kNudge), hn::Neg(b));
  const V near = c / q;
  const V far = is_straight ? q * hn::Set(d, 1 / kNudge) : q / a;
  const auto approaches = b < zero;
  const V fall = WithPlanes(hn::IfThenElse(approaches, near, far), planes);
  return {fall, hn::IfThenElse(approaches, far, near),
          is_straight ? hn::Set(d, kNever)
                      : hn::IfThenElse(a < zero, fall, hn::Set(d, kNever))};
}

// `later`, or the end of an opening that holds `now` if that is later still.
HWY_INLINE V PastOpening(V rise, V fall, V now, V later) {
  return hn::IfThenElse(hn::And(rise < now, now < fall), hn::Max(later, fall),
                        later);
}

// Whether a strike on solid `number` is the first yet for the arc in `slot`.
HWY_INLINE bool IsFirstStrike(uint32_t number, Time strike, size_t slot,
                              const ArcPacket& packet) {
  return BitsOf(strike) < std::bit_cast<int64_t>(packet.time[slot]) +
                              (number < packet.struck[slot]);
}

// Notes a strike if IsFirstStrike().
HWY_INLINE void RecordStrike(uint32_t number, Time strike, size_t slot,
                             ArcPacket& packet) {
  // Choosing with a mask avoids a branch that cannot be predicted.
  const int64_t time = BitsOf(strike);
  const auto best = std::bit_cast<int64_t>(packet.time[slot]);
  const uint32_t wins = -uint32_t{IsFirstStrike(number, strike, slot, packet)};
  packet.struck[slot] = (number & wins) | (packet.struck[slot] & ~wins);
  packet.plane[slot] = (PlaneOf(strike) & wins) | (packet.plane[slot] & ~wins);
  packet.time[slot] = std::bit_cast<double>(std::min(time, best));
  packet.cutoff[slot] = static_cast<float>(packet.time[slot]);
}

// Notes that the arc in `slot` starts in solid `number`, and leaves at `exit`.
inline void RecordStartInside(uint32_t number, Time exit, size_t slot,
                              ArcPacket& packet) {
  packet.starts_in[slot] = std::min(packet.starts_in[slot], number);
  if (exit > packet.horizon[slot]) {
    packet.stays_in[slot] = std::min(packet.stays_in[slot], number);
    packet.time[slot] = 0;
    packet.cutoff[slot] = 0;
  }
}

}  // namespace hullcast::trace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // HULLCAST_CORE_TRACE_GAP_INL_H_
