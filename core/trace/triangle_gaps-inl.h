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

#include "core/geometry/tolerances.h"
#include "core/solids/triangle_planes-inl.h"
#include "core/trace/gap-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace hullcast::trace::HWY_NAMESPACE {

// Pairs of an arc and a triangle, with one array for each number.
struct alignas(64) PairBatch {
  static constexpr size_t kSize = 32;

  float corners[3][3][kSize];
  // As in ArcPacket.
  double centre[3][kSize];
  double velocity[3][kSize];
  double horizon[kSize];
  double margin[kSize];
  double skin[kSize];
};

// One SIMD vector of pairs. A ray is a point without acceleration.
template <bool kIsRay>
class TriangleGaps {
 public:
  using TrianglePlanes = solids::HWY_NAMESPACE::TrianglePlanes<D>;
  using Planes = TrianglePlanes::Planes;

  HWY_INLINE TriangleGaps(const Vec3d& half_size,
                          const Vec3d& half_acceleration,
                          const PairBatch& batch, size_t first)
      : half_size_(half_size),
        half_acceleration_(half_acceleration),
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

  struct FaceStrike {
    // When the box reaches the face that it starts outside of, or -kNever if
    // there is none. It cannot strike the triangle earlier.
    V time;
    // Whether TestAllPlanes() would give that very time.
    hn::Mask<D> is_final;
    hn::Mask<D> is_tight;
    Planes face;
  };

  // Most strikes are on a face, and need no bevel to be derived.
  HWY_INLINE FaceStrike TestFace() const {
    const hn::RebindToUnsigned<D> du;
    const TrianglePlanes planes(corners_);
    Planes front;
    Planes back;
    planes.Faces(front, back);
    const auto is_front = GapTo<0, 1, 2>(front).StartsOpen();
    Planes face;
    for (int axis = 0; axis < 3; ++axis) {
      face.normal[axis] =
          hn::IfThenElse(is_front, front.normal[axis], back.normal[axis]);
    }
    face.distance = hn::IfThenElse(is_front, front.distance, back.distance);
    const Gap gap = GapTo<0, 1, 2>(face);
    const Roots roots =
        SolveForSkin(gap, hn::IfThenElse(hn::RebindMask(du, is_front),
                                         hn::Set(du, solids::kFrontPlane),
                                         hn::Set(du, solids::kBackPlane)));
    const V entry = Entry(gap, roots);
    const V time = hn::IfThenElse(
        gap.StartsOpen(),
        PastOpening(roots.rise, roots.fall, hn::Max(entry, Set(0)), entry),
        entry);
    const V now = hn::Min(hn::Max(time, Set(0)), horizon_);
    return {time, hn::And(gap.StartsOpen(), IsWellInsideBevels(planes, now)),
            gap.IsTight(margin_), face};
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
    MeasureBevels<0>(planes, gaps);
    MeasureBevels<1>(planes, gaps);
    MeasureBevels<2>(planes, gaps);

    Roots roots[solids::kTrianglePlanes];
    Strike strike = {Set(-kNever), Set(-kNever), hn::FirstN(d, 0)};
    for (int i = 0; i < solids::kTrianglePlanes; ++i) {
      roots[i] = SolveForSkin(gaps[i], Index(i));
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
  // Rounding moves an edge bevel by less than this share of the coordinates.
  static constexpr double kBevelError = 4 * kFloatRounding;

  static HWY_INLINE V Set(double value) { return hn::Set(D(), value); }
  static HWY_INLINE PlaneIndices Index(int plane) {
    return hn::Set(hn::RebindToUnsigned<D>(), plane);
  }

  // The gap to a plane whose normal is zero but for `kAxes`.
  template <int... kAxes>
  HWY_INLINE Gap GapTo(const Planes& plane) const {
    const auto& [normal, distance] = plane;
    Gap gap = {Set(kNudge), Set(0), distance};
    ((gap.b = hn::MulAdd(normal[kAxes], velocity_[kAxes], gap.b)), ...);
    if constexpr (!kIsRay) {
      gap.a += (... + (normal[kAxes] * Set(half_acceleration_[kAxes])));
      gap.c += (... + (hn::Abs(normal[kAxes]) * Set(half_size_[kAxes])));
    }
    gap.c = (... + (normal[kAxes] * centre_[kAxes])) - gap.c;
    return gap;
  }

  HWY_INLINE Roots SolveForSkin(const Gap& gap, PlaneIndices plane) const {
    return Solve({kIsRay ? Set(kNudge) : gap.a, gap.b, gap.c - skin_}, kIsRay,
                 plane);
  }

  // When a gap closes, or -kNever if it is not open at the start.
  HWY_INLINE V Entry(const Gap& gap, const Roots& roots) const {
    return hn::IfThenElse(gap.StartsOpen(),
                          hn::IfThenElse(gap.StaysOpen(horizon_, margin_),
                                         Set(kNever), roots.first_fall),
                          Set(-kNever));
  }

  // Whether at `time` the box is inside every bevel that is not a copy of a
  // face, by more than the rounding of that bevel.
  HWY_INLINE hn::Mask<D> IsWellInsideBevels(const TrianglePlanes& planes,
                                            V time) const {
    V corners[3][3];
    V reach = Set(0);
    auto is_outside = hn::FirstN(D(), 0);
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; ++axis) {
      V speed = velocity_[axis];
      if (!kIsRay) speed += Set(half_acceleration_[axis]) * time;
      const V centre = centre_[axis] + speed * time;
      for (int i = 0; i < 3; ++i) corners[i][axis] = corners_[i][axis] - centre;
      const V least = hn::Min(hn::Min(corners[0][axis], corners[1][axis]),
                              corners[2][axis]);
      const V most = hn::Max(hn::Max(corners[0][axis], corners[1][axis]),
                             corners[2][axis]);
      const V gap = hn::Max(least, hn::Neg(most)) - Set(half_size_[axis]);
      const auto is_face = hn::And(planes.front((axis + 1) % 3) == Set(0),
                                   planes.front((axis + 2) % 3) == Set(0));
      is_outside =
          hn::Or(is_outside, hn::AndNot(is_face, gap + margin_ > Set(0)));
      reach = hn::Max(reach, hn::Abs(centre) + (most - least));
    }
    const V error =
        hn::Max(margin_, (reach + Set(MaxNorm(half_size_))) * Set(kBevelError));
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; ++axis) {
      const int i = (axis + 1) % 3;
      const int j = (axis + 2) % 3;
      const V sign = hn::CopySignToAbs(Set(1), planes.front(axis));
      const V room_i = Set(half_size_[i]) - error;
      const V room_j = Set(half_size_[j]) - error;
      V depth = Set(kNever);
#pragma GCC unroll 3
      for (int edge = 0; edge < 3; ++edge) {
        const int next = (edge + 1) % 3;
        const V x = corners_[next][j] - corners_[edge][j];
        const V y = corners_[edge][i] - corners_[next][i];
        depth = hn::Min(depth,
                        (x * corners[edge][i] + y * corners[edge][j]) * sign +
                            (hn::Abs(x) * room_i + hn::Abs(y) * room_j));
      }
      is_outside = hn::Or(is_outside, hn::AndNot(planes.front(axis) == Set(0),
                                                 depth <= Set(0)));
    }
    return hn::Not(is_outside);
  }

  template <int kAxis>
  HWY_INLINE void MeasureBevels(const TrianglePlanes& planes, Gap* gaps) const {
    for (const bool is_upper : {false, true}) {
      gaps[solids::kFirstAxialBevel + 2 * kAxis + int{is_upper}] =
          GapTo<kAxis>(planes.AxialBevel(kAxis, is_upper));
    }
#pragma GCC unroll 3
    for (int edge = 0; edge < 3; ++edge) {
      gaps[solids::kFirstEdgeBevel + 3 * kAxis + edge] =
          GapTo<(kAxis + 1) % 3, (kAxis + 2) % 3>(
              planes.EdgeBevel(kAxis, edge));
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
  V corners_[3][3];
  V centre_[3];
  V velocity_[3];
  V horizon_;
  V margin_;
  V skin_;
};

}  // namespace hullcast::trace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // HULLCAST_CORE_TRACE_TRIANGLE_GAPS_INL_H_
