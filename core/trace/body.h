#ifndef HULLCAST_CORE_TRACE_BODY_H_
#define HULLCAST_CORE_TRACE_BODY_H_

#include <cmath>

#include "core/geometry/capsule.h"
#include "core/geometry/vec3.h"

namespace hullcast::trace {

// A point, box, sphere or capsule: all that is within `radius` of a core, which
// is a segment or an axis-aligned box. It is relative to the moving point.
struct Body {
  explicit Body(const Box3f& box)
      : centre(Centre(box)), half_size(box.maxs.As<double>() - centre) {}
  explicit Body(const Capsule& capsule)
      : centre((capsule.a.As<double>() + capsule.b.As<double>()) * 0.5),
        half_axis(capsule.b.As<double>() - centre),
        radius(capsule.radius) {}

  // From `centre` to the point of the core that lies furthest against `normal`.
  Vec3d Deepest(Vec3d normal) const {
    return half_axis * std::copysign(1.0, -Dot(normal, half_axis)) -
           Vec3d{std::copysign(half_size.x, normal.x),
                 std::copysign(half_size.y, normal.y),
                 std::copysign(half_size.z, normal.z)};
  }

  // How far the body reaches from the moving point against a unit `normal`.
  double DepthAlong(Vec3d normal) const {
    return radius - Dot(normal, centre + Deepest(normal));
  }

  // Half the size of the AABB of the core, and of the whole body.
  Vec3d core_reach() const { return half_size + Max(half_axis, -half_axis); }
  Vec3d reach() const { return core_reach() + Vec3d{radius, radius, radius}; }

  Vec3d centre{};
  // At least one of these two is zero.
  Vec3d half_axis{};
  Vec3d half_size{};
  double radius = 0;
};

}  // namespace hullcast::trace

#endif  // HULLCAST_CORE_TRACE_BODY_H_
