// Which plane a strike reports as its surface.

#ifndef HULLCAST_CORE_TRACE_NORMAL_H_
#define HULLCAST_CORE_TRACE_NORMAL_H_

#include <cstddef>

#include "core/solids/convex.h"
#include "core/trace/scene.h"
#include "core/trace/sweep.h"

namespace hullcast::trace {

// Whether `plane` of a solid of this `kind` is the bevel of a facet.
constexpr bool IsEdgeOfFacet(solids::SolidKind kind, uint32_t plane) {
  // One branch on the two, since either alone would be hard to predict.
  return (int{IsFacet(kind)} & int{plane > solids::kBackPlane}) != 0;
}

// The skin grows each facet past its edges, so a facet's bevel stands out of
// the surface even where another facet continues that surface. This takes a
// `bevel` that arc `i` struck, and gives the normal of a face that the box
// is moving into and that lies between the box and the facet struck: the
// facet's own, or a neighbour's. With no such face, the edge is a real one, and
// it gives the bevel's normal.
Vec3f NormalAtEdge(const Scene& scene, const Mover& mover,
                   const ArcPacket& packet, size_t i, Vec3f bevel);

// The plane that arc `i` of `mover` struck, with the normal to report. Its
// distance may be unset.
inline solids::Plane PlaneStruck(const Scene& scene, const Mover& mover,
                                 const ArcPacket& packet, size_t i) {
  if (mover.capsule) return packet.capsule_ends[i].surface;

  if (packet.StrikesFirstFace(i)) return {packet.first_face[i].normal()};
  const auto [set, index] = scene.Locate(packet.struck[i]);
  solids::Plane plane = set.plane(index, packet.plane[i]);
  if (IsEdgeOfFacet(set.label(index).kind, packet.plane[i])) {
    plane.normal = NormalAtEdge(scene, mover, packet, i, plane.normal);
  }
  return plane;
}

}  // namespace hullcast::trace

#endif  // HULLCAST_CORE_TRACE_NORMAL_H_
