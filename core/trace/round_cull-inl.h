// Culls triangles for a body along a curve: a few steps of the conservative
// advancement of contact.h, in SIMD lanes of float. Each lane is a pair of a
// path and a triangle, and ends with a time before which they cannot meet.
//
// The axis of a step only has to be good, since the gap along it is measured
// against all three corners. The narrow phase starts from these times, so they
// use no fused or approximate operation, and no instruction set changes them.
// Highway compiles this file once for each.

#if defined(HULLCAST_CORE_TRACE_ROUND_CULL_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef HULLCAST_CORE_TRACE_ROUND_CULL_INL_H_
#undef HULLCAST_CORE_TRACE_ROUND_CULL_INL_H_
#else
#define HULLCAST_CORE_TRACE_ROUND_CULL_INL_H_
#endif

#include <cstddef>
#include <cstdint>
#include <limits>

#include "core/base/keep_lanes-inl.h"
#include "core/solids/triangle_store.h"
#include "core/trace/body.h"
#include "core/trace/cull-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace hullcast::trace::HWY_NAMESPACE {

using hullcast::HWY_NAMESPACE::KeepLanes;

// The centre of a body, as a cubic in a time from 0 to 1.
struct FloatCubic {
  Vec3f powers[4];
  // The radius, the gap to look for, and the errors of the cubic and the cull.
  float reach;
};

class RoundCull {
 public:
  // It holds this many pairs, and one more leaf's.
  static constexpr size_t kFull = 15 * solids::kNodeWidth;

  static constexpr size_t kRoom = kFull + 2 * solids::kNodeWidth;

  struct Survivors {
    uint32_t slots[kRoom];
    // Of each triangle in its leaf.
    uint32_t places[kRoom];
    float not_before[kRoom];
  };

  explicit RoundCull(const Body& body)
      : half_axis_(body.half_axis.As<float>()),
        half_size_(body.half_size.As<float>()),
        per_axis_(static_cast<float>(
            1 / (Dot(body.half_axis, body.half_axis) + kTiny))) {}

  size_t size() const { return size_; }

  // Queues the triangles of a leaf whose AABBs the path in `slot` may reach.
  HWY_INLINE void Add(const ArcPacket& paths, uint32_t slot,
                      const FloatCubic& cubic, solids::LeafCorners corners) {
    const Floats d;
    const hn::RebindToUnsigned<Floats> du;
    for (size_t first = 0; first < corners.count; first += hn::Lanes(d)) {
      const auto row = [&](int corner, int axis) HWY_ATTR {
        return hn::LoadU(d, corners.row(corner, axis) + first);
      };
      Interval within = {All(0), All(paths.cutoff[slot]),
                         hn::FirstN(d, corners.count - first)};
#pragma GCC unroll 3
      for (int axis = 0; axis < 3; ++axis) {
        const F a = row(0, axis);
        const F b = row(1, axis);
        const F c = row(2, axis);
        within.Clip(hn::Min(hn::Min(a, b), c), hn::Max(hn::Max(a, b), c),
                    paths.axes[axis], slot);
      }
      const auto wanted = within.IsNotEmpty();
      const size_t end = size_;
      const auto put = [&](F values, float* column)
                           HWY_ATTR { hn::StoreU(values, d, column + end); };
#pragma GCC unroll 3
      for (int axis = 0; axis < 3; ++axis) {
#pragma GCC unroll 3
        for (int i = 0; i < 3; ++i) {
          put(KeepLanes(row(i, axis) - All(cubic.powers[0][axis]), wanted),
              corners_[i][axis]);
          put(All(cubic.powers[i + 1][axis]), powers_[i][axis]);
        }
      }
      put(All(cubic.reach), reach_);
      put(KeepLanes(within.enter, wanted), time_);
      put(KeepLanes(within.leave, wanted), leave_);
      const auto ids = hn::Iota(du, first);
      hn::StoreU(KeepLanes(ids, hn::RebindMask(du, wanted)), du, places_ + end);
      hn::StoreU(hn::Set(du, slot), du, slots_ + end);
      size_ = end + hn::CountTrue(d, wanted);
    }
  }

  // Empties the queue into `survivors`, in order, and returns how many are
  // left.
  HWY_INLINE size_t Run(Survivors& survivors) {
    const Floats d;
    const bool is_ball = half_axis_ == Vec3f{} && half_size_ == Vec3f{};
    for (int step = 0; step < kSteps; ++step) {
      for (size_t i = 0; i < size_; i += hn::Lanes(d)) {
        is_ball ? Advance<true>(i) : Advance<false>(i);
      }
    }
    size_t count = 0;
    for (size_t i = 0; i < size_; i += hn::Lanes(d)) {
      const auto is_left =
          hn::And(hn::FirstN(d, size_ - i),
                  hn::Load(d, time_ + i) <= hn::Load(d, leave_ + i));
      const hn::RebindToUnsigned<Floats> du;
      const auto keep = [&](const uint32_t* from, uint32_t* to) HWY_ATTR {
        hn::StoreU(
            KeepLanes(hn::Load(du, from + i), hn::RebindMask(du, is_left)), du,
            to + count);
      };
      keep(slots_, survivors.slots);
      keep(places_, survivors.places);
      hn::StoreU(KeepLanes(hn::Load(d, time_ + i), is_left), d,
                 survivors.not_before + count);
      count += hn::CountTrue(d, is_left);
    }
    size_ = 0;
    return count;
  }

 private:
  // More steps cost more than they spare the narrow phase.
  static constexpr int kSteps = 2;
  // Keeps divisors from being zero, and covers squares that underflow.
  static constexpr float kTiny = std::numeric_limits<float>::min();

  struct Vectors {
    static HWY_INLINE Vectors Of(Vec3f v) {
      return {All(v.x), All(v.y), All(v.z)};
    }
    static HWY_INLINE Vectors At(const float (&columns)[3][kRoom], size_t i) {
      const Floats d;
      return {hn::Load(d, columns[0] + i), hn::Load(d, columns[1] + i),
              hn::Load(d, columns[2] + i)};
    }
    HWY_INLINE Vectors operator+(const Vectors& v) const {
      return {x + v.x, y + v.y, z + v.z};
    }
    HWY_INLINE Vectors operator-(const Vectors& v) const {
      return {x - v.x, y - v.y, z - v.z};
    }
    HWY_INLINE Vectors operator*(F k) const { return {x * k, y * k, z * k}; }
    HWY_INLINE F Dot(const Vectors& v) const {
      return x * v.x + y * v.y + z * v.z;
    }

    F x;
    F y;
    F z;
  };

  // Gives `low` for NaN.
  static HWY_INLINE F Clamped(F value, F low, F high) {
    return hn::Min(hn::IfThenElse(value > low, value, low), high);
  }

  // The points corner + u·first + v·second.
  struct Triangles {
    HWY_INLINE Triangles(const Vectors& a, const Vectors& b, const Vectors& c)
        : corner(a),
          first(b - a),
          second(c - a),
          uu(first.Dot(first)),
          uv(first.Dot(second)),
          vv(second.Dot(second)),
          ww(uu - uv + (vv - uv)),
          area(uu * vv - uv * uv) {}

    // The nearest of the points on the face and on each edge.
    HWY_INLINE Vectors NearestTo(const Vectors& point) const {
      const F zero = All(0);
      const F one = All(1);
      const Vectors offset = point - corner;
      const F p = offset.Dot(first);
      const F q = offset.Dot(second);
      const F r = q - p + (uu - uv);
      const F on_first = Clamped(p * (one / uu), zero, one);
      const F on_second = Clamped(q * (one / vv), zero, one);
      const F on_third = Clamped(r * (one / ww), zero, one);
      // Squared distances, less that of `corner`.
      const F to_first = on_first * (on_first * uu - (p + p));
      const F to_second = on_second * (on_second * vv - (q + q));
      const F to_third = uu - (p + p) + on_third * (on_third * ww - (r + r));
      const auto is_first = to_first < to_second;
      const auto is_third =
          to_third < hn::IfThenElse(is_first, to_first, to_second);
      const F face_u = (vv * p - uv * q) * (one / area);
      const F face_v = (uu * q - uv * p) * (one / area);
      const auto is_face =
          hn::And(hn::And(face_u > zero, face_v > zero), face_u + face_v < one);
      const F u = hn::IfThenElse(is_third, one - on_third,
                                 hn::IfThenElseZero(is_first, on_first));
      const F v = hn::IfThenElse(is_third, on_third,
                                 hn::IfThenZeroElse(is_first, on_second));
      return corner + first * hn::IfThenElse(is_face, face_u, u) +
             second * hn::IfThenElse(is_face, face_v, v);
    }

    Vectors corner;
    Vectors first;
    Vectors second;
    // Dot products of the edges, and the square of twice the area.
    F uu;
    F uv;
    F vv;
    F ww;
    F area;
  };

  // The point of the core, about the origin, that is nearest to `point`.
  HWY_INLINE Vectors OnCore(const Vectors& point) const {
    if (half_size_ == Vec3f{}) {
      const Vectors axis = Vectors::Of(half_axis_);
      return axis * Clamped(axis.Dot(point) * All(per_axis_), All(-1), All(1));
    }
    const Vectors size = Vectors::Of(half_size_);
    return {Clamped(point.x, hn::Neg(size.x), size.x),
            Clamped(point.y, hn::Neg(size.y), size.y),
            Clamped(point.z, hn::Neg(size.z), size.z)};
  }

  template <bool kIsBall>
  HWY_INLINE void Advance(size_t i) {
    const Floats d;
    const F zero = All(0);
    const F t = hn::Load(d, time_ + i);
    const Vectors linear = Vectors::At(powers_[0], i);
    const Vectors square = Vectors::At(powers_[1], i);
    const Vectors cube = Vectors::At(powers_[2], i);
    const Vectors centre = ((cube * t + square) * t + linear) * t;
    const Vectors a = Vectors::At(corners_[0], i) - centre;
    const Vectors b = Vectors::At(corners_[1], i) - centre;
    const Vectors c = Vectors::At(corners_[2], i) - centre;

    // The axis runs towards the triangle. Projecting back and forth finds it.
    const Triangles triangles(a, b, c);
    Vectors axis = triangles.NearestTo({zero, zero, zero});
    if (!kIsBall) {
      const Vectors on_core = OnCore(axis);
      axis = triangles.NearestTo(on_core) - on_core;
    }
    // All that follows is in units that this length scales.
    const F length = hn::Sqrt(axis.Dot(axis) + All(kTiny));
    F room = hn::Min(hn::Min(axis.Dot(a), axis.Dot(b)), axis.Dot(c)) -
             length * hn::Load(d, reach_ + i);
    if (!kIsBall) {
      const Vectors across = {hn::Abs(axis.x), hn::Abs(axis.y),
                              hn::Abs(axis.z)};
      room = room - hn::Abs(axis.Dot(Vectors::Of(half_axis_))) -
             across.Dot(Vectors::Of(half_size_));
    }

    // As in Curve::TimeToDrop().
    const F second = axis.Dot(square);
    const F third = axis.Dot(cube) * All(3);
    const F speed = (third * t + (second + second)) * t + axis.Dot(linear);
    const F half_pull = second + hn::Max(third * t, third);
    // Dividing by the room keeps the products from over- or underflowing.
    const F per_room = All(1) / room;
    const F half_rate = speed * per_room * All(0.5F);
    const F pull = half_pull * per_room;
    const F discriminant = half_rate * half_rate + pull;
    const F root = hn::Sqrt(hn::Abs(discriminant));
    const auto is_closing = half_rate > zero;
    const auto never =
        hn::Or(discriminant < zero, hn::AndNot(is_closing, pull <= zero));
    const auto has_room =
        hn::And(hn::And(room > All(1 / kRange), room < All(kRange)),
                root < All(kRange));
    const F step =
        hn::IfThenElse(never, All(2),
                       hn::IfThenElse(is_closing, All(1), root - half_rate) /
                           hn::IfThenElse(is_closing, root + half_rate, pull));
    hn::Store(hn::IfThenElse(has_room, hn::Min(t + step, All(2)), t), d,
              time_ + i);
  }

  // Beyond this and its reciprocal a step may over- or underflow, and is not
  // taken.
  static constexpr float kRange = 0x1p100F;

  const Vec3f half_axis_;
  const Vec3f half_size_;
  const float per_axis_;
  size_t size_ = 0;
  // Relative to the cubic's start.
  alignas(64) float corners_[3][3][kRoom];
  // The coefficients of t, t² and t³.
  alignas(64) float powers_[3][3][kRoom];
  alignas(64) float reach_[kRoom];
  alignas(64) float time_[kRoom];
  // When the body leaves the triangle's AABB.
  alignas(64) float leave_[kRoom];
  alignas(64) uint32_t places_[kRoom];
  alignas(64) uint32_t slots_[kRoom];
};

}  // namespace hullcast::trace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // HULLCAST_CORE_TRACE_ROUND_CULL_INL_H_
