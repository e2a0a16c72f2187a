#ifndef HULLCAST_CORE_GEOMETRY_CAPSULE_H_
#define HULLCAST_CORE_GEOMETRY_CAPSULE_H_

#include "core/geometry/vec3.h"

namespace hullcast {

// All the points within `radius` of the segment from `a` to `b`. With equal
// ends, a sphere.
struct Capsule {
  Vec3f a{};
  Vec3f b{};
  float radius = 0;

  friend constexpr bool operator==(const Capsule&, const Capsule&) = default;
};

// The AABB, rounded to nearest.
constexpr Box3f BoundsOf(const Capsule& capsule) {
  const Vec3f reach = {capsule.radius, capsule.radius, capsule.radius};
  return {Min(capsule.a, capsule.b) - reach, Max(capsule.a, capsule.b) + reach};
}

}  // namespace hullcast

#endif  // HULLCAST_CORE_GEOMETRY_CAPSULE_H_
