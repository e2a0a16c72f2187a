// The planes of one triangle, from the code that the SIMD kernel runs. One lane
// of a vector is faster than a plain double, as it needs no branches.

#include "core/solids/convex.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/solids/triangle_planes.cc"
#include "hwy/foreach_target.h"
// These must follow foreach_target.h.
#include "core/solids/triangle_planes-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace hullcast::solids::HWY_NAMESPACE {
namespace {

using One = hn::CappedTag<double, 1>;
using Derivation = TrianglePlanes<One>;
using Corners = hn::Vec<One>[3][3];

HWY_INLINE void Widen(const Triangle& triangle, Corners& corners) {
  for (int i = 0; i < 3; ++i) {
    corners[i][0] = hn::Set(One(), triangle[i].x);
    corners[i][1] = hn::Set(One(), triangle[i].y);
    corners[i][2] = hn::Set(One(), triangle[i].z);
  }
}

HWY_INLINE Plane ToPlane(const Derivation::Planes& plane) {
  const auto& [x, y, z] = plane.normal;
  const Vec3d normal = {hn::GetLane(x), hn::GetLane(y), hn::GetLane(z)};
  // Adding zero turns -0 into 0.
  return {normal.As<float>() + Vec3f{},
          static_cast<float>(hn::GetLane(plane.distance))};
}

}  // namespace

std::array<Plane, 2> DeriveFaces(const Triangle& triangle) {
  Corners corners;
  Widen(triangle, corners);
  Derivation::Planes front;
  Derivation::Planes back;
  Derivation(corners).Faces(front, back);
  return {ToPlane(front), ToPlane(back)};
}

Plane DeriveBevel(const Triangle& triangle, int index) {
  Corners corners;
  Widen(triangle, corners);
  const Derivation planes(corners);
  if (const int n = index - kFirstEdgeBevel; n >= 0) {
    return ToPlane(planes.EdgeBevel(n / 3, n % 3));
  }
  const int n = index - kFirstAxialBevel;
  return ToPlane(planes.AxialBevel(n / 2, n % 2 != 0));
}

}  // namespace hullcast::solids::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hullcast::solids {

HWY_EXPORT(DeriveFaces);
HWY_EXPORT(DeriveBevel);

std::array<Plane, 2> FacesOf(const Triangle& triangle) {
  return HWY_DYNAMIC_DISPATCH(DeriveFaces)(triangle);
}

Plane PlaneOf(const Triangle& triangle, size_t index) {
  if (index <= kBackPlane) return FacesOf(triangle)[index];
  return HWY_DYNAMIC_DISPATCH(DeriveBevel)(triangle, static_cast<int>(index));
}

}  // namespace hullcast::solids
#endif  // HWY_ONCE
