// Convex shapes, as sets of planes that a box can be swept against.
//
// Pushing each plane out by an AABB gives the Minkowski sum of the two
// only if the planes include the shape's bevels: its six axis-aligned
// bounds, and the planes through each edge that are parallel to an axis.
// A missing edge bevel makes a box strike too early, never too late.

#ifndef HULLCAST_CORE_SOLIDS_CONVEX_H_
#define HULLCAST_CORE_SOLIDS_CONVEX_H_

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "core/base/budget.h"
#include "core/geometry/up_axis.h"
#include "core/geometry/vec3.h"
#include "core/solids/mesh.h"

namespace hullcast::solids {

// The inside is where Dot(normal, point) <= distance.
struct Plane {
  Vec3f normal;  // Of length 1.
  float distance = 0;
  uint32_t surface_flags = 0;
};

// Fills a place in a fixed list of planes. Everything is inside it.
inline constexpr Plane kUnusedPlane = {.normal = {}, .distance = 1};

struct Convex {
  absl::InlinedVector<Plane, 20> planes;
  // Its AABB, each side of which is among the planes.
  Box3f bounds;
};

// A facet's first two planes.
inline constexpr int kFrontPlane = 0;
inline constexpr int kBackPlane = 1;
// A triangle's other planes, as triangle_planes-inl.h derives them.
inline constexpr int kFirstAxialBevel = 2;
inline constexpr int kFirstEdgeBevel = 8;
inline constexpr int kTrianglePlanes = 17;

// The cost to a Budget of finding the faces and bevels of so many planes.
constexpr int64_t StepsToBevel(size_t planes) {
  return static_cast<int64_t>(200 * planes * planes);
}

// Holds the corners of a facet without allocating.
using Polygon = absl::InlinedVector<Vec3d, 16>;

// A rotation, and then a translation.
struct Pose {
  Vec3f offset{};
  // Pitch, yaw and roll in degrees, as in Quake: roll about +x first, then
  // pitch about +y, then yaw about +z. Those axes are the upright frame's, so
  // yaw is always about the up axis.
  Vec3f angles{};
};

// `angles` are as in Pose.
Vec3d Rotated(Vec3d v, Vec3f angles, UpAxis up = UpAxis::kZ);

Convex MakeBox(const Box3f& box, uint32_t surface_flags = 0);

// Keeps `sides` as they are if they include all six bounds, as those of a
// compiled map do; otherwise adds the bevels. Fails on sides that are not
// planes, or that leave the brush open. An empty brush gives nothing.
absl::StatusOr<std::optional<Convex>> MakeBrush(absl::Span<const Plane> sides,
                                                Budget& budget);

// A flat convex polygon with all its bevels. From its front the corners run
// anticlockwise. Planes are rounded outward, so that facets which share an edge
// leave no crack. Gives nothing if the first three corners are in line.
std::optional<Convex> MakeFacet(absl::Span<const Vec3d> corners,
                                uint32_t surface_flags = 0);

// One of the kTrianglePlanes planes of a triangle that has area. An edge bevel
// may be kUnusedPlane.
Plane PlaneOf(const Triangle& triangle, size_t index);
// The first two of them.
std::array<Plane, 2> FacesOf(const Triangle& triangle);

// The corner of `box` that a plane with this normal meets first.
inline Vec3d DeepestCorner(const Box3f& box, Vec3f normal) {
  return {normal.x > 0 ? box.mins.x : box.maxs.x,
          normal.y > 0 ? box.mins.y : box.maxs.y,
          normal.z > 0 ? box.mins.z : box.maxs.z};
}

// How far `box`, at `position`, is outside `plane`.
inline double GapTo(const Plane& plane, const Box3f& box, Vec3d position) {
  return Dot(plane.normal.As<double>(),
             position + DeepestCorner(box, plane.normal)) -
         plane.distance;
}

// The polygons that bound `convex`. Bevels add none, or degenerate ones.
std::vector<Polygon> Faces(const Convex& convex);

// The front of what MakeFacet gave.
Polygon FacetCorners(const Convex& facet);

Convex Translated(Convex convex, Vec3f offset);

// `convex` rotated about `pivot` and translated, with the bevels that it then
// needs. Its own planes keep their numbers. Gives nothing if it proves to be
// empty.
std::optional<Convex> Transformed(const Convex& convex, Vec3f pivot,
                                  const Pose& pose, UpAxis up = UpAxis::kZ);

}  // namespace hullcast::solids

#endif  // HULLCAST_CORE_SOLIDS_CONVEX_H_
