#include "core/scan/solids/quad_shadows.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/scan/solids/quad_shadows.cc"
#include "hwy/foreach_target.h"
// This must follow foreach_target.h.
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace hullcast::scan::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Each lane is a quad. No multiplication is fused with an addition, so every
// instruction set rounds alike.
using D = hn::CappedTag<double, 8>;
using V = hn::Vec<D>;
using Mask = hn::Mask<D>;
using Bits = hn::RebindToUnsigned<D>;

// Growing a triangle's shadow by tilting its sides is accurate to first order.
// That is enough if the eye is this many growths from the triangle's plane.
constexpr double kLeastEyeHeight = 64;

// The sides from 0 to 3 are those of the edges that start at those corners.
constexpr int kPlaneSide = 4;
constexpr int kFirstCornerSide = 5;

HWY_INLINE V All(double value) { return hn::Set(D(), value); }

struct Vectors {
  HWY_INLINE Vectors operator+(const Vectors& b) const {
    return {x + b.x, y + b.y, z + b.z};
  }
  HWY_INLINE Vectors operator-(const Vectors& b) const {
    return {x - b.x, y - b.y, z - b.z};
  }
  HWY_INLINE Vectors operator*(V k) const { return {x * k, y * k, z * k}; }

  V x;
  V y;
  V z;
};

HWY_INLINE V Dot(const Vectors& a, const Vectors& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}
HWY_INLINE Vectors Cross(const Vectors& a, const Vectors& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
HWY_INLINE Vectors Magnitudes(const Vectors& a) {
  return {hn::Abs(a.x), hn::Abs(a.y), hn::Abs(a.z)};
}
// How far a cube of half-size 1 reaches along `normal`.
HWY_INLINE V CubeSupport(const Vectors& normal) {
  return hn::Abs(normal.x) + hn::Abs(normal.y) + hn::Abs(normal.z);
}
HWY_INLINE Vectors Choose(Mask mask, const Vectors& yes, const Vectors& no) {
  return {hn::IfThenElse(mask, yes.x, no.x), hn::IfThenElse(mask, yes.y, no.y),
          hn::IfThenElse(mask, yes.z, no.z)};
}

HWY_INLINE V Load(const double* values) { return hn::Load(D(), values); }
HWY_INLINE V Load(const float* values) {
  return hn::PromoteTo(D(), hn::Load(hn::Rebind<float, D>(), values));
}
template <typename T>
HWY_INLINE Vectors Load(const T (&axes)[3][QuadShadows::kCapacity], size_t i) {
  return {Load(axes[0] + i), Load(axes[1] + i), Load(axes[2] + i)};
}

// The plane of a triangle.
struct Facet {
  HWY_INLINE Facet(V growth, const Vectors& a, const Vectors& b,
                   const Vectors& c)
      : normal(Cross(b - a, c - a)),
        height(Dot(normal, a)),
        thickness(growth * CubeSupport(normal)) {}

  HWY_INLINE Mask IsEdgeOn() const {
    return hn::Abs(height) <= All(kLeastEyeHeight) * thickness;
  }
  // 1 if the corners run clockwise as the eye sees them, and otherwise -1.
  HWY_INLINE V Winding() const { return hn::CopySignToAbs(All(1), height); }
  // These two make the half-space that is beyond it.
  HWY_INLINE Vectors TowardsEye() const { return normal * hn::Neg(Winding()); }
  HWY_INLINE V Offset() const { return thickness - hn::Abs(height); }
  // Growth moves an edge's shadow less than this, per unit of the MaxNorm of
  // the point that it falls on.
  HWY_INLINE V Spread() const {
    return (thickness + thickness) / hn::Abs(height);
  }

  Vectors normal;
  V height;
  V thickness;
};

// One SIMD vector of quads. What it computes for a side that is not wanted, or
// for a triangle that is edge-on, may be NaN.
class Caster {
 public:
  HWY_INLINE Caster(QuadShadows::Columns& columns, size_t first)
      : columns_(columns),
        first_(first),
        growth_(Load(columns.growth + first)) {
    const Vectors eye = Load(columns.eye, first);
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) {
      corners_[i] = Load(columns.corners[i], first) - eye;
    }
    const Vectors mins = Load(columns.mins, first);
    const Vectors maxs = Load(columns.maxs, first);
    centre_ = (mins + maxs) * All(0.5);
    half_size_ = (maxs - mins) * All(0.5);
    nearest_ = {hn::Clamp(All(0), mins.x, maxs.x),
                hn::Clamp(All(0), mins.y, maxs.y),
                hn::Clamp(All(0), mins.z, maxs.z)};
  }

  HWY_INLINE void Cast() {
    auto& [a, far, b, c] = corners_;
    const Facet first(growth_, a, b, c);
    const Facet second(growth_, a, far, b);
    const V winding = first.Winding();
    Flag(first.IsEdgeOn(), QuadShadows::kIsEdgeOn);
    // The plane of one that is wholly before the box would cut off nothing more
    // than its edges do.
    const Mask is_before =
        hn::And(hn::And(IsBeforeBox(a), IsBeforeBox(b)), IsBeforeBox(c));
    AddIfItCuts(kPlaneSide, hn::Not(is_before), first.TowardsEye(),
                first.Offset());

    // A quad need not be flat, so long as it looks convex.
    const Vectors diagonal = Cross(far, c) * winding;
    const Mask looks_convex =
        hn::And(second.Winding() == winding,
                hn::And(Dot(diagonal, a) > All(0), Dot(diagonal, b) < All(0)));
    const Mask needs_no_plane =
        hn::Or(hn::And(is_before, IsBeforeBox(far)),
               GreatestAlong(second.TowardsEye()) <= second.Offset());
    const Mask is_quad =
        hn::AndNot(second.IsEdgeOn(), hn::And(looks_convex, needs_no_plane));
    // A lone triangle is a quad with a corner in the middle of an edge.
    far = Choose(is_quad, far, (a + b) * All(0.5));
    const V spread =
        hn::Max(first.Spread(), hn::IfThenElseZero(is_quad, second.Spread()));
    AddOutline(is_quad, winding, spread);
    hn::Store(flags_, Bits(), columns_.flags + first_);
  }

 private:
  HWY_INLINE void AddOutline(Mask is_quad, V winding, V spread) {
    const Vectors reaches = Magnitudes(centre_) + half_size_;
    const V reach = spread * hn::Max(hn::Max(reaches.x, reaches.y), reaches.z);
    // Whether the box comes near each edge or crosses it.
    Mask is_near[4];
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) {
      const Vectors& next = corners_[(i + 1) % 4];
      const Vectors normal = Cross(next, corners_[i]) * winding;
      is_near[i] = GreatestAlong(normal) + reach * CubeSupport(normal) > All(0);
      // It is 1 all along the edge.
      const Vectors gauge =
          Cross(normal, next - corners_[i]) * (winding / Dot(normal, normal));
      AddIfItCuts(i, i == 1 ? hn::And(is_near[i], is_quad) : is_near[i],
                  Tilted(normal, gauge), All(0));
    }
    // Sides that have moved outward meet far beyond a corner that looks sharp.
    // One more side cuts off that spike.
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) {
      const Vectors& corner = corners_[i];
      const Vectors& next = corners_[(i + 1) % 4];
      const Vectors gauge = corner * (All(1) / Dot(corner, corner));
      const Vectors outward = corner * Dot(gauge, next) - next;
      const Mask is_sharp = Dot(outward, corners_[(i + 3) % 4]) < All(0);
      AddIfItCuts(kFirstCornerSide + i,
                  hn::And(is_sharp, hn::And(is_near[i], is_near[(i + 3) % 4])),
                  Tilted(outward, gauge), All(0));
    }
  }

  // Whether `point` is on the eye's side of a plane that touches the box.
  HWY_INLINE Mask IsBeforeBox(const Vectors& point) const {
    return Dot(nearest_, point - nearest_) < All(0);
  }

  // These two bound the box along `normal`.
  HWY_INLINE V GreatestAlong(const Vectors& normal) const {
    return Dot(normal, centre_) + Dot(Magnitudes(normal), half_size_);
  }
  HWY_INLINE V LeastAlong(const Vectors& normal) const {
    return Dot(normal, centre_) - Dot(Magnitudes(normal), half_size_);
  }

  // Tilts a side through the eye, so that it moves outward by the growth where
  // Dot(gauge, x) is 1.
  HWY_INLINE Vectors Tilted(const Vectors& normal, const Vectors& gauge) const {
    return normal - gauge * (growth_ * CubeSupport(normal));
  }

  HWY_INLINE void AddIfItCuts(int side, Mask is_wanted, const Vectors& normal,
                              V offset) {
    auto& [x, y, z] = columns_.normals[side];
    hn::Store(normal.x, D(), x + first_);
    hn::Store(normal.y, D(), y + first_);
    hn::Store(normal.z, D(), z + first_);
    hn::Store(offset, D(), columns_.offsets[side] + first_);
    const Mask cuts = hn::And(is_wanted, GreatestAlong(normal) > offset);
    Flag(cuts, uint64_t{1} << side);
    Flag(hn::And(cuts, LeastAlong(normal) > offset), QuadShadows::kMissesBox);
    Flag(hn::And(cuts, Dot(normal, Load(columns_.point, first_)) > offset),
         QuadShadows::kMissesPoint);
  }

  HWY_INLINE void Flag(Mask where, uint64_t flag) {
    flags_ = hn::Or(flags_, hn::IfThenElseZero(hn::RebindMask(Bits(), where),
                                               hn::Set(Bits(), flag)));
  }

  QuadShadows::Columns& columns_;
  size_t first_;
  V growth_;
  // Relative to the eye, in order round the quad. The second is the far corner.
  Vectors corners_[4];
  // Of the box.
  Vectors centre_;
  Vectors half_size_;
  Vectors nearest_;
  hn::Vec<Bits> flags_ = hn::Zero(Bits());
};

}  // namespace

void CastQuadShadows(QuadShadows::Columns& columns, size_t count) {
  for (size_t i = 0; i < count; i += hn::Lanes(D())) Caster(columns, i).Cast();
}

}  // namespace hullcast::scan::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hullcast::scan {

HWY_EXPORT(CastQuadShadows);

void QuadShadows::Cast() {
  HWY_DYNAMIC_DISPATCH(CastQuadShadows)(columns_, size_);
}

}  // namespace hullcast::scan
#endif  // HWY_ONCE
