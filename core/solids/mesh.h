// An indexed triangle mesh, which a reader fills and moves into a SolidSet.
//
//   Mesh mesh;
//   mesh.vertices = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}};
//   mesh.parts.push_back({.contents = 1});
//   mesh.triangles.push_back({.vertices = {0, 1, 2}, .face = 0, .part = 0});
//   set.Add(std::move(mesh));

#ifndef HULLCAST_CORE_SOLIDS_MESH_H_
#define HULLCAST_CORE_SOLIDS_MESH_H_

#include <array>
#include <cstdint>
#include <vector>

#include "core/geometry/vec3.h"

namespace hullcast::solids {

// The corners run anticlockwise when seen from the front.
using Triangle = std::array<Vec3f, 3>;

inline Box3f BoundsOf(const Triangle& triangle) {
  const auto& [a, b, c] = triangle;
  return {Min(Min(a, b), c), Max(Max(a, b), c)};
}

// What a group of triangles shares, such as those of one node and material.
struct MeshPart {
  uint32_t contents = 0;
  uint32_t submodel = 0;

  friend bool operator==(const MeshPart&, const MeshPart&) = default;
};

struct IndexedTriangle {
  std::array<uint32_t, 3> vertices{};
  // The id in its Label. The triangles of one polygon share it.
  uint32_t face = 0;
  uint32_t part = 0;
};

// The reader checks that every index is in range, that every coordinate is
// InRange(), and that there are at most kMaxTriangles: see limits.h. Vertices
// need not be shared, since triangles whose corners are equal leave no crack.
struct Mesh {
  Triangle CornersOf(const IndexedTriangle& triangle) const {
    const auto [a, b, c] = triangle.vertices;
    return {vertices[a], vertices[b], vertices[c]};
  }

  std::vector<Vec3f> vertices;
  std::vector<IndexedTriangle> triangles;
  std::vector<MeshPart> parts;
};

}  // namespace hullcast::solids

#endif  // HULLCAST_CORE_SOLIDS_MESH_H_
