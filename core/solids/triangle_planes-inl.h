// Derives the planes of triangles, one triangle to a SIMD lane. They are the
// face normals of a triangle's Minkowski sum with any AABB, as in convex.h.
// Highway compiles this file once for each instruction set.
//
// A normal is rounded to float, and the plane's distance is then rounded up
// from the farthest corner. So the planes hold the whole triangle, and
// triangles that share an edge leave no crack.

#if defined(HULLCAST_CORE_SOLIDS_TRIANGLE_PLANES_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef HULLCAST_CORE_SOLIDS_TRIANGLE_PLANES_INL_H_
#undef HULLCAST_CORE_SOLIDS_TRIANGLE_PLANES_INL_H_
#else
#define HULLCAST_CORE_SOLIDS_TRIANGLE_PLANES_INL_H_
#endif

#include <cstdint>

#include "core/solids/convex.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace hullcast::solids::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// `D` has lanes of double, and the corners hold values of floats. A product of
// two floats is exact in double, so fusing it with a sum changes nothing.
template <typename D>
class TrianglePlanes {
 public:
  using V = hn::Vec<D>;

  struct Planes {
    V normal[3];
    V distance;
  };

  // `corners` is indexed by corner and then by axis, and must outlive this.
  HWY_INLINE explicit TrianglePlanes(const V (&corners)[3][3])
      : corners_(corners) {
    V u[3];
    V v[3];
    for (int axis = 0; axis < 3; ++axis) {
      u[axis] = corners[1][axis] - corners[0][axis];
      v[axis] = corners[2][axis] - corners[0][axis];
    }
    front_[0] = u[1] * v[2] - u[2] * v[1];
    front_[1] = u[2] * v[0] - u[0] * v[2];
    front_[2] = u[0] * v[1] - u[1] * v[0];
  }

  // Planes kFrontPlane and kBackPlane.
  HWY_INLINE void Faces(Planes& front, Planes& back) const {
    const V scale =
        Set(1) / hn::Sqrt(front_[0] * front_[0] + front_[1] * front_[1] +
                          front_[2] * front_[2]);
    for (int axis = 0; axis < 3; ++axis) {
      front.normal[axis] = Rounded(front_[axis] * scale);
      back.normal[axis] = hn::Neg(front.normal[axis]);
    }
    V along[3];
    for (int i = 0; i < 3; ++i) {
      along[i] = hn::MulAdd(front.normal[2], corners_[i][2],
                            hn::MulAdd(front.normal[1], corners_[i][1],
                                       front.normal[0] * corners_[i][0]));
    }
    front.distance = RoundedUp(Greatest(along[0], along[1], along[2]));
    back.distance = RoundedUp(hn::Neg(Least(along[0], along[1], along[2])));
  }

  // Plane kFirstAxialBevel + 2 * axis + is_upper.
  HWY_INLINE Planes AxialBevel(int axis, bool is_upper) const {
    const V a = corners_[0][axis];
    const V b = corners_[1][axis];
    const V c = corners_[2][axis];
    Planes bevel = {{Set(0), Set(0), Set(0)},
                    is_upper ? Greatest(a, b, c) : hn::Neg(Least(a, b, c))};
    bevel.normal[axis] = Set(is_upper ? 1 : -1);
    return bevel;
  }

  // Plane kFirstEdgeBevel + 3 * axis + edge, which is parallel to `axis` and
  // holds the edge from that corner to the next. If the triangle is parallel to
  // the axis, its faces do that, and this plane is unused.
  HWY_INLINE Planes EdgeBevel(int axis, int edge) const {
    const int i = (axis + 1) % 3;
    const int j = (axis + 2) % 3;
    const V(&from)[3] = corners_[edge];
    const V(&to)[3] = corners_[edge == 2 ? 0 : edge + 1];
    const V x = to[j] - from[j];
    const V y = from[i] - to[i];
    const V length = hn::Sqrt(x * x + y * y);
    const auto is_unused = hn::Or(front_[axis] == Set(0), length == Set(0));
    const V scale = hn::IfThenZeroElse(
        is_unused, hn::CopySignToAbs(Set(1), front_[axis]) / length);
    Planes bevel;
    bevel.normal[axis] = Set(0);
    bevel.normal[i] = Rounded(x * scale);
    bevel.normal[j] = Rounded(y * scale);
    V along[3];
    for (int k = 0; k < 3; ++k) {
      along[k] = hn::MulAdd(bevel.normal[j], corners_[k][j],
                            bevel.normal[i] * corners_[k][i]);
    }
    bevel.distance =
        hn::IfThenElse(is_unused, Set(kUnusedPlane.distance),
                       RoundedUp(Greatest(along[0], along[1], along[2])));
    return bevel;
  }

 private:
  using Bits = hn::RebindToUnsigned<D>;
  // The bits of a double's significand that a float lacks.
  static constexpr uint64_t kExtraBits = (uint64_t{1} << 29) - 1;

  static HWY_INLINE V Set(double value) { return hn::Set(D(), value); }
  static HWY_INLINE V Greatest(V a, V b, V c) {
    return hn::Max(hn::Max(a, b), c);
  }
  static HWY_INLINE V Least(V a, V b, V c) { return hn::Min(hn::Min(a, b), c); }

  // These round to the precision of a float, faster than converting would.
  static HWY_INLINE V Truncated(V value, hn::Vec<Bits> carry) {
    return hn::BitCast(D(), hn::AndNot(hn::Set(Bits(), kExtraBits),
                                       hn::BitCast(Bits(), value) + carry));
  }
  static HWY_INLINE V Rounded(V value) {
    return Truncated(value, hn::Set(Bits(), kExtraBits / 2));
  }
  static HWY_INLINE V RoundedUp(V value) {
    return Truncated(value,
                     hn::IfThenElseZero(hn::RebindMask(Bits(), value > Set(0)),
                                        hn::Set(Bits(), kExtraBits)));
  }

  const V (&corners_)[3][3];
  V front_[3];
};

}  // namespace hullcast::solids::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // HULLCAST_CORE_SOLIDS_TRIANGLE_PLANES_INL_H_
