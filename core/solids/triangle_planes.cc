// The planes of one triangle, from the code that the SIMD kernel runs.

// One lane needs no vector, and plain doubles are fastest for it.
#define HWY_COMPILE_ONLY_SCALAR

#include "core/solids/convex.h"
#include "core/solids/triangle_planes-inl.h"
#include "hwy/highway.h"

namespace hullcast::solids {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using One = hn::CappedTag<double, 1>;
using Derivation = HWY_NAMESPACE::TrianglePlanes<One>;

struct Corners {
  explicit Corners(const Triangle& triangle) {
    for (int i = 0; i < 3; ++i) {
      lanes[i][0] = hn::Set(One(), triangle[i].x);
      lanes[i][1] = hn::Set(One(), triangle[i].y);
      lanes[i][2] = hn::Set(One(), triangle[i].z);
    }
  }

  hn::Vec<One> lanes[3][3];
};

HWY_INLINE Plane ToPlane(const Derivation::Planes& plane) {
  const auto& [x, y, z] = plane.normal;
  const Vec3d normal = {hn::GetLane(x), hn::GetLane(y), hn::GetLane(z)};
  // Adding zero turns -0 into 0.
  return {normal.As<float>() + Vec3f{},
          static_cast<float>(hn::GetLane(plane.distance))};
}

}  // namespace

std::array<Plane, 2> FacesOf(const Triangle& triangle) {
  const Corners corners(triangle);
  Derivation::Planes front;
  Derivation::Planes back;
  Derivation(corners.lanes).Faces(front, back);
  return {ToPlane(front), ToPlane(back)};
}

Plane PlaneOf(const Triangle& triangle, size_t index) {
  if (index <= kBackPlane) return FacesOf(triangle)[index];
  const Corners corners(triangle);
  const Derivation planes(corners.lanes);
  if (const int n = static_cast<int>(index) - kFirstEdgeBevel; n >= 0) {
    return ToPlane(planes.EdgeBevel(n / 3, n % 3));
  }
  const int n = static_cast<int>(index) - kFirstAxialBevel;
  return ToPlane(planes.AxialBevel(n / 2, n % 2 != 0));
}

}  // namespace hullcast::solids
