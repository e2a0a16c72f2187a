// Tests arcs against triangles by the method of gap-inl.h, with one pair of an
// arc and a triangle in each SIMD lane. Highway compiles this file once for
// each instruction set.

#if defined(HULLCAST_CORE_TRACE_TRIANGLE_GAPS_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef HULLCAST_CORE_TRACE_TRIANGLE_GAPS_INL_H_
#undef HULLCAST_CORE_TRACE_TRIANGLE_GAPS_INL_H_
#else
#define HULLCAST_CORE_TRACE_TRIANGLE_GAPS_INL_H_
#endif

#include <cstdint>
#include <limits>

#include "core/geometry/tolerances.h"
#include "core/solids/triangle_planes-inl.h"
#include "core/trace/cull-inl.h"
#include "core/trace/gap-inl.h"
#include "core/trace/reduce-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace hullcast::trace::HWY_NAMESPACE {

// Pairs of an arc and a triangle, with one array for each number.
struct alignas(64) PairBatch {
  // So that a word has one bit for each.
  static constexpr size_t kSize = 64;

  float corners[3][3][kSize];
  // As in ArcPacket.
  double centre[3][kSize];
  double velocity[3][kSize];
  double horizon[kSize];
  double margin[kSize];
  double skin[kSize];
  // The number of the triangle in the scene.
  uint32_t numbers[kSize];
};

// What TestLikelyPlanes() finds for each pair in a PairBatch.
struct alignas(64) LikelyStrikes {
  // The arc cannot strike earlier. -kNever if it may start in the triangle.
  Time time[PairBatch::kSize];
  // The triangle's faces.
  double normal[3][PairBatch::kSize];
  double distance[2][PairBatch::kSize];
  // `normal` again, and the centre of the box at `time`.
  float float_normal[3][PairBatch::kSize];
  float centre[3][PairBatch::kSize];
  // Along each axis, 1 if the upper bevel was tested and -1 if the lower was.
  float side[3][PairBatch::kSize];
  // A bit for each pair whose `time` is the strike, unless a bevel that was not
  // tested is open then.
  uint64_t is_settled = 0;
  // A bit for each pair: see ArcPacket::is_tight.
  uint64_t is_tight = 0;
};

// One SIMD vector of pairs. A ray is a point without acceleration.
template <bool kIsRay>
class TriangleGaps {
 public:
  using TrianglePlanes = solids::HWY_NAMESPACE::TrianglePlanes<D>;
  using Planes = TrianglePlanes::Planes;

  HWY_INLINE TriangleGaps(const Shape& shape, const PairBatch& batch,
                          size_t first)
      : half_size_(shape.half_size),
        half_acceleration_(shape.half_acceleration),
        first_(first),
        horizon_(hn::Load(D(), batch.horizon + first)),
        margin_(hn::Load(D(), batch.margin + first)),
        skin_(hn::Load(D(), batch.skin + first)) {
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; ++axis) {
#pragma GCC unroll 3
      for (int corner = 0; corner < 3; ++corner) {
        corners_[corner][axis] =
            hn::PromoteTo(D(), hn::Load(hn::Rebind<float, D>(),
                                        batch.corners[corner][axis] + first));
      }
      centre_[axis] = hn::Load(D(), batch.centre[axis] + first);
      velocity_[axis] = hn::Load(D(), batch.velocity[axis] + first);
    }
  }

  HWY_INLINE void DeriveFaces(LikelyStrikes& likely) const {
    Planes front;
    Planes back;
    TrianglePlanes(corners_).Faces(front, back);
    for (int axis = 0; axis < 3; ++axis) {
      hn::Store(front.normal[axis], D(), likely.normal[axis] + first_);
      StoreAsFloats(front.normal[axis], likely.float_normal[axis]);
    }
    hn::Store(front.distance, D(), likely.distance[0] + first_);
    hn::Store(back.distance, D(), likely.distance[1] + first_);
  }

  // Tests the planes that nearly all strikes are on: one face and, but for a
  // ray, one axial bevel along each axis. DeriveFaces() must have run.
  HWY_INLINE void TestLikelyPlanes(LikelyStrikes& likely) const {
    const D d;
    constexpr int kCount = kIsRay ? 1 : 4;
    Side sides[kCount];
    Planes front;
    for (int axis = 0; axis < 3; ++axis) {
      front.normal[axis] = hn::Load(d, likely.normal[axis] + first_);
    }
    front.distance = hn::Load(d, likely.distance[0] + first_);
    sides[0] =
        LikelySide<0, 1, 2>(front, hn::Load(d, likely.distance[1] + first_),
                            solids::kFrontPlane, solids::kBackPlane);
    if constexpr (!kIsRay) {
      sides[1] = LikelyBevel<0>(likely);
      sides[2] = LikelyBevel<1>(likely);
      sides[3] = LikelyBevel<2>(likely);
    }
    V entry = Set(-kNever);
    auto is_tight = hn::FirstN(d, 0);
    for (const Side& side : sides) {
      entry = hn::Max(entry, Entry(side.gap, side.roots));
      is_tight = hn::Or(is_tight, side.gap.IsTight(margin_));
    }
    const auto past_openings = [&](V time) HWY_ATTR {
      const V now = hn::Max(time, Set(0));
      for (const Side& side : sides) {
        time = PastOpening(side.roots.rise, side.roots.fall, now, time);
      }
      return time;
    };
    const auto starts_free = entry > Set(-kNever);
    const V time = hn::IfThenElse(starts_free, past_openings(entry), entry);
    const V now = hn::Min(hn::Max(time, Set(0)), horizon_);
    auto is_settled = starts_free;
    if constexpr (!kIsRay) {
      // The box must not have passed right through the face.
      const auto& [a, b, c] = sides[0].gap;
      is_settled = hn::And(hn::And(is_settled, past_openings(time) == time),
                           (a * now + b) * now + c + sides[0].width > Set(0));
    }
    hn::Store(time, d, likely.time + first_);
    likely.is_settled |= BitsOfMask(d, is_settled) << first_;
    likely.is_tight |= BitsOfMask(d, is_tight) << first_;
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; ++axis) {
      V speed = velocity_[axis];
      if (!kIsRay) speed += Set(half_acceleration_[axis]) * now;
      StoreAsFloats(centre_[axis] + speed * now, likely.centre[axis]);
    }
  }

  struct Strike {
    V time;
    // When the box leaves the triangle, if it starts in it, or else -kNever.
    V exit;
    hn::Mask<D> is_tight;
  };

  HWY_INLINE Strike TestAllPlanes() const {
    const D d;
    const TrianglePlanes planes(corners_);
    Gap gaps[solids::kTrianglePlanes];
    Planes front;
    Planes back;
    planes.Faces(front, back);
    gaps[solids::kFrontPlane] = GapTo<0, 1, 2>(front);
    gaps[solids::kBackPlane] = GapTo<0, 1, 2>(back);
    bool is_straight[solids::kTrianglePlanes] = {IsStraight<0, 1, 2>(),
                                                 IsStraight<0, 1, 2>()};
    MeasureBevels<0>(planes, gaps, is_straight);
    MeasureBevels<1>(planes, gaps, is_straight);
    MeasureBevels<2>(planes, gaps, is_straight);

    Roots roots[solids::kTrianglePlanes];
    Strike strike = {Set(-kNever), Set(-kNever), hn::FirstN(d, 0)};
    for (int i = 0; i < solids::kTrianglePlanes; ++i) {
      roots[i] = SolveForSkin(gaps[i], is_straight[i], Index(i));
      strike.time = hn::Max(strike.time, Entry(gaps[i], roots[i]));
      strike.is_tight = hn::Or(strike.is_tight, gaps[i].IsTight(margin_));
    }
    if (HWY_UNLIKELY(!hn::AllFalse(d, strike.time == Set(-kNever)))) {
      LeaveAndReturn(gaps, roots, strike);
    }
    for (;;) {
      const V now = hn::Max(strike.time, Set(0));
      V later = strike.time;
      for (const Roots& plane : roots) {
        later = PastOpening(plane.rise, plane.fall, now, later);
      }
      const auto is_settled =
          hn::Or(later == strike.time, later == Set(kNever));
      strike.time = later;
      if (HWY_LIKELY(hn::AllTrue(d, is_settled))) return strike;
    }
  }

 private:
  static HWY_INLINE V Set(double value) { return hn::Set(D(), value); }
  static HWY_INLINE PlaneIndices Index(int plane) {
    return hn::Set(hn::RebindToUnsigned<D>(), plane);
  }

  // The box's motion and size along a normal.
  struct Projection {
    V half_acceleration;
    V speed;
    V start;
    V radius;
  };

  // For a plane whose normal is zero but for `kAxes`.
  template <int... kAxes>
  HWY_INLINE Projection Project(const Planes& plane) const {
    const auto& normal = plane.normal;
    Projection along = {Set(0), Set(0),
                        (... + (normal[kAxes] * centre_[kAxes])), Set(0)};
    ((along.speed = hn::MulAdd(normal[kAxes], velocity_[kAxes], along.speed)),
     ...);
    if constexpr (!kIsRay) {
      along.half_acceleration =
          (... + (normal[kAxes] * Set(half_acceleration_[kAxes])));
      along.radius = (... + (hn::Abs(normal[kAxes]) * Set(half_size_[kAxes])));
    }
    return along;
  }

  template <int... kAxes>
  HWY_INLINE Gap GapTo(const Planes& plane) const {
    const auto [pull, speed, start, radius] = Project<kAxes...>(plane);
    if constexpr (kIsRay) return {Set(kNudge), speed, start - plane.distance};
    return {Set(kNudge) + pull, speed, start - (plane.distance + radius)};
  }

  // Whether the gaps to planes whose normals are zero but for `kAxes` change at
  // a steady rate.
  template <int... kAxes>
  HWY_INLINE bool IsStraight() const {
    return kIsRay || (... && (half_acceleration_[kAxes] == 0));
  }

  HWY_INLINE Roots SolveForSkin(const Gap& gap, bool is_straight,
                                PlaneIndices plane) const {
    return Solve({kIsRay ? Set(kNudge) : gap.a, gap.b, gap.c - skin_},
                 kIsRay || is_straight, plane);
  }

  // One of two opposite planes.
  struct Side {
    Gap gap;
    Roots roots;
    // The width of the box along their normal.
    V width;
    hn::Mask<D> is_first;
  };

  // Of `plane` and its opposite, the one that the box starts outside of. If it
  // starts between them, the one through which it could come back.
  template <int... kAxes>
  HWY_INLINE Side LikelySide(const Planes& plane, V opposite_distance,
                             int index, int opposite_index) const {
    const hn::RebindToUnsigned<D> du;
    const auto [pull, speed, start, radius] = Project<kAxes...>(plane);
    const V gap = start - (kIsRay ? plane.distance : plane.distance + radius);
    const V opposite_gap =
        hn::Neg(start) -
        (kIsRay ? opposite_distance : opposite_distance + radius);
    Side side;
    side.is_first = gap > Set(0);
    if (!IsStraight<kAxes...>()) {
      side.is_first = hn::Or(side.is_first,
                             hn::AndNot(opposite_gap > Set(0), pull < Set(0)));
    }
    side.gap = {
        Set(kNudge) + hn::IfThenElse(side.is_first, pull, hn::Neg(pull)),
        hn::IfThenElse(side.is_first, speed, Set(0) - speed),
        hn::IfThenElse(side.is_first, gap, opposite_gap)};
    side.roots =
        SolveForSkin(side.gap, IsStraight<kAxes...>(),
                     hn::IfThenElse(hn::RebindMask(du, side.is_first),
                                    Index(index), Index(opposite_index)));
    side.width = radius + radius;
    return side;
  }

  template <int kAxis>
  HWY_INLINE Side LikelyBevel(LikelyStrikes& likely) const {
    const TrianglePlanes planes(corners_);
    constexpr int kLower = solids::kFirstAxialBevel + 2 * kAxis;
    const Side side = LikelySide<kAxis>(
        planes.AxialBevel(kAxis, true),
        planes.AxialBevel(kAxis, false).distance, kLower + 1, kLower);
    StoreAsFloats(hn::IfThenElse(side.is_first, Set(1), Set(-1)),
                  likely.side[kAxis]);
    return side;
  }

  HWY_INLINE void StoreAsFloats(V values, float* column) const {
    const hn::Rebind<float, D> narrow;
    hn::Store(hn::DemoteTo(narrow, values), narrow, column + first_);
  }

  HWY_INLINE V Entry(const Gap& gap, const Roots& roots) const {
    return gap.Entry(roots.first_fall, horizon_, margin_);
  }

  template <int kAxis>
  HWY_INLINE void MeasureBevels(const TrianglePlanes& planes, Gap* gaps,
                                bool* is_straight) const {
    for (const bool is_upper : {false, true}) {
      const int index = solids::kFirstAxialBevel + 2 * kAxis + int{is_upper};
      gaps[index] = GapTo<kAxis>(planes.AxialBevel(kAxis, is_upper));
      is_straight[index] = IsStraight<kAxis>();
    }
#pragma GCC unroll 3
    for (int edge = 0; edge < 3; ++edge) {
      const int index = solids::kFirstEdgeBevel + 3 * kAxis + edge;
      gaps[index] = GapTo<(kAxis + 1) % 3, (kAxis + 2) % 3>(
          planes.EdgeBevel(kAxis, edge));
      is_straight[index] = IsStraight<(kAxis + 1) % 3, (kAxis + 2) % 3>();
    }
  }

  // In the lanes that start in their triangles, finds the first exit, and when
  // the gap to the plane of that exit closes again.
  HWY_INLINE void LeaveAndReturn(const Gap* gaps, const Roots* roots,
                                 Strike& strike) const {
    V exit = Set(kNever);
    V back_again = Set(kNever);
    for (int i = 0; i < solids::kTrianglePlanes; ++i) {
      const Roots bare = Solve({gaps[i].a, gaps[i].b, gaps[i].c - Set(kNoSkin)},
                               kIsRay, Index(i));
      const V time = WithPlanes(bare.rise, Index(i));
      const auto is_first = hn::And(
          hn::And(bare.rise >= Set(0), bare.rise < bare.fall), time < exit);
      exit = hn::IfThenElse(is_first, time, exit);
      back_again = hn::IfThenElse(is_first, roots[i].fall, back_again);
    }
    const auto starts_in = strike.time == Set(-kNever);
    back_again = hn::IfThenElse(exit > horizon_, Set(kNever), back_again);
    strike.exit = hn::IfThenElse(starts_in, exit, strike.exit);
    strike.time = hn::IfThenElse(starts_in, back_again, strike.time);
  }

  const Vec3d& half_size_;
  const Vec3d& half_acceleration_;
  size_t first_;
  V corners_[3][3];
  V centre_[3];
  V velocity_[3];
  V horizon_;
  V margin_;
  V skin_;
};

// For the pairs from `first` on, one to a lane of float: whether at the time in
// `likely` the box is inside every bevel that TestLikelyPlanes() left out, by
// more than rounding could hide. Nothing here is fused, so that every
// instruction set finds the same.
template <bool kIsRay>
HWY_INLINE hn::Mask<Floats> IsWellInsideBevels(const Vec3d& half_size,
                                               const PairBatch& batch,
                                               const LikelyStrikes& likely,
                                               size_t first) {
  const Floats d;
  const auto load = [&](const float* column)
                        HWY_ATTR { return hn::Load(d, column + first); };
  const Vec3f half = half_size.As<float>();
  F corners[3][3];
  F gaps[3];
  hn::Mask<Floats> is_parallel[3];
  F reach = All(0);
#pragma GCC unroll 3
  for (int axis = 0; axis < 3; ++axis) {
    const F centre = load(likely.centre[axis]);
    for (int i = 0; i < 3; ++i) {
      corners[i][axis] = load(batch.corners[i][axis]) - centre;
    }
    const F least =
        hn::Min(hn::Min(corners[0][axis], corners[1][axis]), corners[2][axis]);
    const F most =
        hn::Max(hn::Max(corners[0][axis], corners[1][axis]), corners[2][axis]);
    gaps[axis] = kIsRay ? hn::Max(least, hn::Neg(most))
                        : hn::IfThenElse(load(likely.side[axis]) > All(0),
                                         least, hn::Neg(most)) -
                              All(half[axis]);
    reach = hn::Max(reach, hn::Abs(centre) + (most - least));
    is_parallel[axis] = load(likely.float_normal[axis]) == All(0);
  }
  const F error = (reach + All(MaxNorm(half))) * All(kBevelError);
  auto is_outside = hn::FirstN(d, 0);
#pragma GCC unroll 3
  for (int axis = 0; axis < 3; ++axis) {
    const int i = (axis + 1) % 3;
    const int j = (axis + 2) % 3;
    // An axial bevel may be a copy of a face.
    is_outside =
        hn::Or(is_outside, hn::AndNot(hn::And(is_parallel[i], is_parallel[j]),
                                      gaps[axis] + error >= All(0)));
    const F sign = hn::And(load(likely.float_normal[axis]), hn::SignBit(d));
    const F room_i = All(half[i]) - error;
    const F room_j = All(half[j]) - error;
    F depth = All(1);
#pragma GCC unroll 3
    for (int edge = 0; edge < 3; ++edge) {
      const int next = (edge + 1) % 3;
      const F x = load(batch.corners[next][j]) - load(batch.corners[edge][j]);
      const F y = load(batch.corners[edge][i]) - load(batch.corners[next][i]);
      const F inside =
          hn::Xor(x * corners[edge][i] + y * corners[edge][j], sign) +
          (hn::Abs(x) * room_i + hn::Abs(y) * room_j);
      // An edge bevel may be a copy of an axial one.
      depth = hn::IfThenElse(hn::Min(hn::Abs(x), hn::Abs(y)) > All(0),
                             hn::Min(depth, inside), depth);
    }
    // The least normal float covers products that underflow.
    is_outside = hn::Or(
        is_outside, hn::AndNot(is_parallel[axis],
                               depth < All(std::numeric_limits<float>::min())));
  }
  return hn::Not(is_outside);
}

}  // namespace hullcast::trace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // HULLCAST_CORE_TRACE_TRIANGLE_GAPS_INL_H_
