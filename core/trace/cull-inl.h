// Conservative tests of one arc against many AABBs or triangles, in SIMD lanes
// of float. They only decide what the narrow phase is spared, so they change no
// result. Highway compiles this file once for each instruction set.

#if defined(HULLCAST_CORE_TRACE_CULL_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef HULLCAST_CORE_TRACE_CULL_INL_H_
#undef HULLCAST_CORE_TRACE_CULL_INL_H_
#else
#define HULLCAST_CORE_TRACE_CULL_INL_H_
#endif

#include <cmath>
#include <limits>

#include "core/geometry/tolerances.h"
#include "core/solids/triangle_store.h"
#include "core/trace/sweep.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace hullcast::trace::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Each lane is a child of a node, or a triangle of a leaf.
using Floats = hn::CappedTag<float, solids::kNodeWidth>;
using F = hn::Vec<Floats>;

HWY_INLINE F All(float value) { return hn::Set(Floats(), value); }

// The times at which the box may overlap each AABB.
struct Interval {
  // The slab test for one axis, of the arc in `slot`.
  template <bool kIsStraight = false>
  HWY_INLINE void Clip(F mins, F maxs, const AxisPaths& paths, size_t slot) {
    const F scale = All(paths.scale[slot]);
    const F at_min = (mins - All(paths.min_origin[slot])) * scale;
    const F at_max = (maxs - All(paths.max_origin[slot])) * scale;
    const F low = hn::Min(at_min, at_max);
    const F high = hn::Max(at_min, at_max);
    if (kIsStraight || paths.is_curved[slot] == 0) {
      enter = hn::Max(enter, low);
      leave = hn::Min(leave, high);
      return;
    }
    // The box is within the slab from `outer` to `inner` seconds before the
    // apex, and from `inner` to `outer` after it.
    const F apex = All(paths.apex_time[slot]);
    const F inner = hn::Sqrt(hn::Max(low, All(0)));
    const F outer = hn::Sqrt(hn::Abs(high));
    const auto is_late = enter > apex - inner;
    exists = hn::And(exists, high >= All(0));
    enter = hn::Max(enter, hn::IfThenElse(is_late, apex + inner, apex - outer));
    leave = hn::Min(leave, apex + outer);
  }

  HWY_INLINE hn::Mask<Floats> IsNotEmpty() const {
    return hn::And(exists, enter <= leave);
  }

  F enter;
  F leave;
  hn::Mask<Floats> exists;
};

// Culls a leaf's triangles by their AABBs, and then by separating axes. A
// triangle's planes, with their skin, lie within the triangle grown by a cube,
// so each test only has to pad the moving box.
class TriangleCull {
 public:
  TriangleCull(const Mover& mover, const ArcPacket& packet)
      : packet_(packet),
        acceleration_(mover.acceleration),
        centre_(Centre(mover.box).As<float>()),
        half_size_(mover.box.maxs - centre_) {}

  struct Outcome {
    hn::Mask<Floats> may_touch;
    F not_before;
  };

  // Tests the arc in `slot` against the triangles from `first` on.
  template <bool kIsRay>
  HWY_INLINE Outcome Test(size_t slot, solids::LeafCorners leaf,
                          size_t first) const {
    const Floats d;
    leaf.rows += first;
    Interval within = {All(0), All(packet_.cutoff[slot]),
                       hn::FirstN(d, leaf.count - first)};
    F size = All(0);
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; ++axis) {
      const F a = hn::LoadU(d, leaf.row(0, axis));
      const F b = hn::LoadU(d, leaf.row(1, axis));
      const F c = hn::LoadU(d, leaf.row(2, axis));
      const F mins = hn::Min(hn::Min(a, b), c);
      const F maxs = hn::Max(hn::Max(a, b), c);
      within.Clip<kIsRay>(mins, maxs, packet_.axes[axis], slot);
      size = hn::Max(size, maxs - mins);
    }
    const F padding =
        hn::MulAdd(size, All(kErrorPerUnit), All(2 * packet_.padding[slot]));
    return {hn::AndNot(kIsRay ? RayMisses(slot, leaf, size, padding)
                              : BoxMisses(slot, leaf, within, padding),
                       within.IsNotEmpty()),
            within.enter};
  }

 private:
  using Vectors = F[3];

  // Covers the rounding of these tests and of the planes, for each unit of a
  // triangle's size. The arc's padding covers the same for its own coordinates.
  static constexpr float kErrorPerUnit = 2 * kFloatTestError;
  // Beyond this an arc goes so far that the products here might overflow.
  static constexpr float kMaxPadding = 0x1p17F;

  // Shears space so that the ray is a point in a plane, as in Woop's watertight
  // test. The ray misses if it is well on opposite sides of two edges.
  HWY_INLINE hn::Mask<Floats> RayMisses(size_t slot, solids::LeafCorners leaf,
                                        F size, F padding) const {
    const Floats d;
    const size_t k = packet_.main_axis[slot];
    const size_t across[2] = {k == 2 ? 0 : k + 1, k == 0 ? 2 : k - 1};
    const auto start = [&](size_t axis) HWY_ATTR {
      return All(static_cast<float>(packet_.centre[axis][slot]));
    };
    F sheared[3][2];
#pragma GCC unroll 2
    for (int n = 0; n < 2; ++n) {
      const size_t axis = across[n];
      const F slope = All(static_cast<float>(packet_.velocity[axis][slot]) *
                          packet_.axes[k].scale[slot]);
#pragma GCC unroll 3
      for (int i = 0; i < 3; ++i) {
        sheared[i][n] =
            hn::NegMulAdd(slope, hn::LoadU(d, leaf.row(i, k)) - start(k),
                          hn::LoadU(d, leaf.row(i, axis)) - start(axis));
      }
    }
    const auto side = [&](int from, int to) HWY_ATTR {
      return hn::MulSub(sheared[from][0], sheared[to][1],
                        sheared[from][1] * sheared[to][0]);
    };
    const F a = side(0, 1);
    const F b = side(1, 2);
    const F c = side(2, 0);
    // The shear at most doubles the padding, and an edge along both axes.
    const F slack = All(8) * padding * (size + padding);
    return hn::Min(hn::Max(hn::Max(a, b), c),
                   hn::Neg(hn::Min(hn::Min(a, b), c))) > slack;
  }

  // While the box may overlap a triangle's AABB, its path lies within a segment
  // grown by the sag of the parabola. So it is enough to separate the triangle
  // from a larger box that moves along that segment.
  HWY_INLINE hn::Mask<Floats> BoxMisses(size_t slot, solids::LeafCorners leaf,
                                        const Interval& within,
                                        F padding) const {
    const Arc& arc = packet_.arcs[slot];
    const F time = (within.enter + within.leave) * All(0.5F);
    const F half_span = within.leave - time;
    const F sag = half_span * half_span * All(0.25F);
    const F fall = hn::MulAdd(time * time, All(0.5F), sag);
    Swept swept;
    Vectors edges[3];
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; ++axis) {
      const F a = All(acceleration_[axis]);
      const F v = All(arc.velocity[axis]);
      const F middle = hn::MulAdd(
          a, fall, hn::MulAdd(v, time, All(arc.start[axis] + centre_[axis])));
      swept.half_step[axis] = hn::MulAdd(a, time, v) * half_span;
      swept.half_size[axis] =
          hn::MulAdd(hn::Abs(a), sag, padding + All(half_size_[axis]));
#pragma GCC unroll 3
      for (int i = 0; i < 3; ++i) {
        const F corner = hn::LoadU(Floats(), leaf.row(i, axis));
        edges[i][axis] =
            hn::LoadU(Floats(), leaf.row((i + 1) % 3, axis)) - corner;
        swept.corners[i][axis] = corner - middle;
      }
    }
    auto is_apart = swept.IsApartAlong(edges[0], edges[1]);
#pragma GCC unroll 3
    for (const Vectors& edge : edges) {
      is_apart = hn::Or(is_apart, swept.IsApartAlong(edge, swept.half_step));
    }
    return hn::And(is_apart, padding < All(kMaxPadding));
  }

  // A triangle, and a box that moves through the origin.
  struct Swept {
    static HWY_INLINE F Dot(const Vectors& a, const Vectors& b) {
      return hn::MulAdd(a[2], b[2], hn::MulAdd(a[1], b[1], a[0] * b[0]));
    }

    // Whether the cross product of `u` and `v` is a separating axis. Its
    // rounding does no harm, since all three corners are projected onto it.
    HWY_INLINE hn::Mask<Floats> IsApartAlong(const Vectors& u,
                                             const Vectors& v) const {
      const Vectors axis = {hn::MulSub(u[1], v[2], u[2] * v[1]),
                            hn::MulSub(u[2], v[0], u[0] * v[2]),
                            hn::MulSub(u[0], v[1], u[1] * v[0])};
      // The least normal float covers products that underflow.
      F radius = hn::Abs(Dot(axis, half_step)) +
                 All(std::numeric_limits<float>::min());
      for (int i = 0; i < 3; ++i) {
        radius = hn::MulAdd(hn::Abs(axis[i]), half_size[i], radius);
      }
      const F a = Dot(axis, corners[0]);
      const F b = Dot(axis, corners[1]);
      const F c = Dot(axis, corners[2]);
      return hn::Max(hn::Min(hn::Min(a, b), c),
                     hn::Neg(hn::Max(hn::Max(a, b), c))) > radius;
    }

    Vectors corners[3];
    Vectors half_size;
    Vectors half_step;
  };

  const ArcPacket& packet_;
  Vec3f acceleration_;
  Vec3f centre_;
  Vec3f half_size_;
};

}  // namespace hullcast::trace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // HULLCAST_CORE_TRACE_CULL_INL_H_
