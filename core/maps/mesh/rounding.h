// Queries on solids are in single precision. Far from the origin, rounding to
// it moves walls, and a path through one could then be called clear.

#ifndef HULLCAST_CORE_MAPS_MESH_ROUNDING_H_
#define HULLCAST_CORE_MAPS_MESH_ROUNDING_H_

#include <optional>

#include "absl/types/span.h"
#include "core/geometry/vec3.h"
#include "core/solids/mesh.h"

namespace hullcast::maps::mesh {

// The share of an edge by which rounding may move its ends.
inline constexpr double kMaxShareOfEdge = 0.01;

struct Distortion {
  // The furthest that a corner of a distorted triangle moved.
  float moved = 0;
  // Of the whole mesh.
  Vec3d centre{};
};

// `moved` is how far rounding moved each vertex along any axis. A triangle is
// distorted if a corner moved by more than kMaxShareOfEdge of its shortest
// edge. The mesh is distorted if any of these holds:
//
//  (1) A tenth of its triangles are.
//  (2) One is, by more than 2⁻²⁰ of the mesh's size. Slivers in a mesh that
//      lies about the origin stay under that.
//  (3) Any corner moved by more than 2⁻¹⁶ of the mesh's size.
std::optional<Distortion> FindDistortion(const solids::Mesh& mesh,
                                         absl::Span<const float> moved);

}  // namespace hullcast::maps::mesh

#endif  // HULLCAST_CORE_MAPS_MESH_ROUNDING_H_
