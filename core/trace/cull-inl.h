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

// The most arcs that are under way at once.
inline constexpr size_t kMaxVisits = 96;

// Arcs, by their slots in the packet, and the ref that each visits next. A
// whole SIMD vector may be written past the end.
struct alignas(64) Visits {
  int32_t slots[kMaxVisits + solids::kNodeWidth];
  solids::BvhRef refs[kMaxVisits + solids::kNodeWidth];
  size_t size = 0;
};

// The time of a triangle that an arc cannot touch.
inline constexpr float kCulledTime = std::numeric_limits<float>::max();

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

  // For each place in each visited leaf, gives a time before which the ray does
  // not touch that triangle, or kCulledTime.
  HWY_NOINLINE void RunForRays(const solids::TriangleStore& triangles,
                               const Visits& leaves, float* times) const {
    // SIMD stores may alias anything, so members would be read again and again.
    const TriangleCull cull = *this;
    const float* coordinates = triangles.coordinates().data();
    for (size_t n = 0, size = leaves.size; n < size; ++n) {
      const size_t slot = leaves.slots[n];
      ForEachVector(
          coordinates, leaves.refs[n], times + n * solids::kNodeWidth,
          [&](const Corners& corners, size_t count, size_t) HWY_ATTR {
            const Overlap overlap = cull.TestAabbs<true>(slot, corners, count);
            return hn::IfThenElse(cull.RayMisses(slot, corners, overlap),
                                  All(kCulledTime), overlap.enter);
          });
    }
  }

  // The same for other arcs. It lists in `near` the visits in which the box may
  // touch some triangle's AABB, and gives `times` only for those.
  HWY_NOINLINE void RunForBoxes(const solids::TriangleStore& triangles,
                                const Visits& leaves, Visits& near,
                                float* times) const {
    const TriangleCull cull = *this;
    const float* coordinates = triangles.coordinates().data();
    // In one loop, the processor would wait on one long chain.
    Overlap overlaps[kMaxVisits][solids::kNodeWidth / hn::MaxLanes(Floats())];
    uint32_t kept[kMaxVisits];
    size_t kept_count = 0;
    for (size_t n = 0, size = leaves.size; n < size; ++n) {
      F earliest = All(kCulledTime);
      ForEachVector(
          coordinates, leaves.refs[n], times,
          [&](const Corners& corners, size_t count, size_t i) HWY_ATTR {
            const Overlap overlap =
                cull.TestAabbs<false>(leaves.slots[n], corners, count);
            overlaps[n][i] = overlap;
            earliest = hn::Min(earliest, overlap.enter);
            return overlap.enter;
          });
      kept[kept_count] = static_cast<uint32_t>(n);
      kept_count += !hn::AllFalse(Floats(), earliest < All(kCulledTime));
    }
    for (size_t m = 0; m < kept_count; ++m) {
      const size_t n = kept[m];
      const int32_t slot = near.slots[m] = leaves.slots[n];
      const solids::BvhRef ref = near.refs[m] = leaves.refs[n];
      ForEachVector(coordinates, ref, times + m * solids::kNodeWidth,
                    [&](const Corners& corners, size_t, size_t i) HWY_ATTR {
                      const Overlap& overlap = overlaps[n][i];
                      return hn::IfThenElse(
                          cull.BoxMisses(slot, corners, overlap),
                          All(kCulledTime), overlap.enter);
                    });
    }
    near.size = kept_count;
  }

 private:
  using Vectors = F[3];
  using Corners = Vectors[3];

  // Covers the rounding of these tests and of the planes, for each unit of a
  // triangle's size. The arc's padding covers the same for its own coordinates.
  static constexpr float kErrorPerUnit = 2 * kFloatTestError;
  // Beyond this an arc goes so far that the products here might overflow.
  static constexpr float kMaxPadding = 0x1p17F;

  // When the box may overlap each triangle's AABB.
  struct Overlap {
    F enter;  // kCulledTime if never.
    F leave;
    F size;  // The AABB's longest side.
  };

  // Fills a leaf's `times` with `test(corners, count, i)` for each vector `i`
  // of its triangles, of which `count` are left from there on.
  template <typename Test>
  static HWY_INLINE void ForEachVector(const float* coordinates,
                                       solids::BvhRef leaf, float* times,
                                       const Test& test) {
    const Floats d;
    const auto [first, count] = solids::Leaf::Of(leaf);
    const float* rows =
        coordinates + solids::TriangleStore::kFloatsPerTriangle * first;
    for (size_t lane = 0; lane < solids::kNodeWidth; lane += hn::Lanes(d)) {
      F time = All(kCulledTime);
      if (lane == 0 || lane < count) {
        Corners corners;
#pragma GCC unroll 9
        for (size_t row = 0; row < 9; ++row) {
          corners[row / 3][row % 3] = hn::LoadU(d, rows + row * count + lane);
        }
        time = test(corners, count - lane, lane / hn::Lanes(d));
      }
      hn::Store(time, d, times + lane);
    }
  }

  template <bool kIsStraight>
  HWY_INLINE Overlap TestAabbs(size_t slot, const Corners& corners,
                               size_t count) const {
    Interval within = {All(0), All(packet_.cutoff[slot]),
                       hn::FirstN(Floats(), count)};
    F size = All(0);
    const auto& [a, b, c] = corners;
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; ++axis) {
      const F mins = hn::Min(hn::Min(a[axis], b[axis]), c[axis]);
      const F maxs = hn::Max(hn::Max(a[axis], b[axis]), c[axis]);
      within.Clip<kIsStraight>(mins, maxs, packet_.axes[axis], slot);
      size = axis == 0 ? maxs - mins : hn::Max(size, maxs - mins);
    }
    return {hn::IfThenElse(within.IsNotEmpty(), within.enter, All(kCulledTime)),
            within.leave, size};
  }

  HWY_INLINE F Padding(size_t slot, const Overlap& overlap) const {
    const F padding = All(packet_.padding[slot]);
    return hn::MulAdd(overlap.size, All(kErrorPerUnit), padding + padding);
  }

  // Shears space so that the ray is a point in a plane, as in Woop's watertight
  // test. The ray misses if it is well on opposite sides of two edges.
  HWY_INLINE hn::Mask<Floats> RayMisses(size_t slot, const Corners& corners,
                                        const Overlap& overlap) const {
    F sheared[3][2];
#pragma GCC unroll 2
    for (int n = 0; n < 2; ++n) {
      const auto& shear = packet_.shear[n];
#pragma GCC unroll 3
      for (int i = 0; i < 3; ++i) {
        F sum = All(shear[3][slot]);
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; ++axis) {
          sum = hn::MulAdd(corners[i][axis], All(shear[axis][slot]), sum);
        }
        sheared[i][n] = sum;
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
    const F padding = Padding(slot, overlap);
    const F slack = All(8) * padding * (overlap.size + padding);
    return hn::Min(hn::Max(hn::Max(a, b), c),
                   hn::Neg(hn::Min(hn::Min(a, b), c))) > slack;
  }

  // While the box may overlap a triangle's AABB, its path lies within a segment
  // grown by the sag of the parabola. So it is enough to separate the triangle
  // from a larger box that moves along that segment.
  HWY_INLINE hn::Mask<Floats> BoxMisses(size_t slot, const Corners& corners,
                                        const Overlap& overlap) const {
    const Arc& arc = packet_.arcs[slot];
    const F padding = Padding(slot, overlap);
    const F time =
        (hn::Min(overlap.enter, overlap.leave) + overlap.leave) * All(0.5F);
    const F half_span = overlap.leave - time;
    const F sag = half_span * half_span * All(0.25F);
    const F fall = hn::MulAdd(time * time, All(0.5F), sag);
    // The box moves through the origin, from -half_step to half_step.
    Vectors half_step;
    Vectors half_size;
    Corners relative;
    Vectors edges[2];
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; ++axis) {
      const F a = All(acceleration_[axis]);
      const F v = All(arc.velocity[axis]);
      const F middle = hn::MulAdd(
          a, fall,
          hn::MulAdd(v, time, All(arc.start[axis]) + All(centre_[axis])));
      half_step[axis] = hn::MulAdd(a, time, v) * half_span;
      half_size[axis] =
          hn::MulAdd(hn::Abs(a), sag, padding + All(half_size_[axis]));
#pragma GCC unroll 3
      for (int i = 0; i < 3; ++i) {
        if (i < 2) edges[i][axis] = corners[i + 1][axis] - corners[i][axis];
        relative[i][axis] = corners[i][axis] - middle;
      }
    }
    Vectors normal;
    Cross(edges[0], edges[1], normal);
    // The rounding of this axis does no harm, since all three corners are
    // projected onto it. The least normal float covers products that underflow.
    const F tiny = All(std::numeric_limits<float>::min());
    const F approach = Dot(normal, half_step);
    const F a = Dot(normal, relative[0]);
    const F b = Dot(normal, relative[1]);
    const F c = Dot(normal, relative[2]);
    auto is_apart =
        hn::Max(hn::Min(hn::Min(a, b), c), hn::Neg(hn::Max(hn::Max(a, b), c))) >
        Radius(normal, half_size, hn::Abs(approach) + tiny);

    // Across an edge and the step, the step has no extent, and the third corner
    // lies `approach` from the edge. Rounding makes both untrue by less than
    // half of the slack.
    const F step =
        hn::Max(hn::Max(hn::Abs(half_step[0]), hn::Abs(half_step[1])),
                hn::Abs(half_step[2]));
    const F half_width = approach * All(0.5F);
    const F slack = hn::MulAdd(overlap.size * step, All(4) * padding,
                               hn::Abs(half_width) + tiny);
    Vectors across[3];
    Cross(edges[0], half_step, across[0]);
    Cross(edges[1], half_step, across[1]);
    for (int axis = 0; axis < 3; ++axis) {
      across[2][axis] = hn::Neg(across[0][axis] + across[1][axis]);
    }
#pragma GCC unroll 3
    for (int i = 0; i < 3; ++i) {
      is_apart =
          hn::Or(is_apart, hn::Abs(Dot(across[i], relative[i]) - half_width) >
                               Radius(across[i], half_size, slack));
    }
    return hn::And(is_apart, padding < All(kMaxPadding));
  }

  static HWY_INLINE F Dot(const Vectors& a, const Vectors& b) {
    return hn::MulAdd(a[2], b[2], hn::MulAdd(a[1], b[1], a[0] * b[0]));
  }
  static HWY_INLINE void Cross(const Vectors& u, const Vectors& v,
                               Vectors& product) {
    product[0] = hn::MulSub(u[1], v[2], u[2] * v[1]);
    product[1] = hn::MulSub(u[2], v[0], u[0] * v[2]);
    product[2] = hn::MulSub(u[0], v[1], u[1] * v[0]);
  }
  // How far a box reaches along `axis`, plus `more`.
  static HWY_INLINE F Radius(const Vectors& axis, const Vectors& half_size,
                             F more) {
    for (int i = 0; i < 3; ++i) {
      more = hn::MulAdd(hn::Abs(axis[i]), half_size[i], more);
    }
    return more;
  }

  const ArcPacket& packet_;
  Vec3f acceleration_;
  Vec3f centre_;
  Vec3f half_size_;
};

}  // namespace hullcast::trace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // HULLCAST_CORE_TRACE_CULL_INL_H_
