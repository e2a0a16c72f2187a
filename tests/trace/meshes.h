// Triangle meshes for the tests of arcs.

#ifndef HULLCAST_TESTS_TRACE_MESHES_H_
#define HULLCAST_TESTS_TRACE_MESHES_H_

#include <map>
#include <tuple>
#include <utility>
#include <vector>

#include "core/solids/mesh.h"
#include "core/solids/world.h"
#include "tests/trace/scenes.h"

namespace hullcast::trace {

// With gravity, and no skin. Each triangle's id is its index.
inline solids::World MeshOf(const std::vector<solids::Triangle>& triangles) {
  solids::World::Parts parts = {
      .rules = {.up = UpAxis::kZ, .gravity = kGravity}};
  for (uint32_t id = 0; id < triangles.size(); ++id) {
    parts.solids.Add(triangles[id], {solids::SolidKind::kTriangle, id, 0, 1});
  }
  return solids::World(std::move(parts));
}

// A closed surface: a cube of side 1,000, whose faces are grids of `cells` by
// `cells`, with each vertex moved by up to `bumps` along each axis.
inline std::vector<solids::Triangle> Cave(Random& random, Vec3f centre,
                                          int cells, float bumps) {
  std::map<std::tuple<int, int, int>, Vec3f> vertices;
  const auto vertex = [&](int axis, int side, int u, int v) {
    Vec3i at;
    at[axis] = side;
    at[(axis + 1) % 3] = u;
    at[(axis + 2) % 3] = v;
    const Vec3f place =
        at.As<float>() * (1000.0F / cells) - Vec3f{500, 500, 500};
    return vertices
        .try_emplace({at.x, at.y, at.z}, centre + place + random.Vector(bumps))
        .first->second;
  };
  std::vector<solids::Triangle> triangles;
  for (int face = 0; face < 6; ++face) {
    for (int cell = 0; cell < cells * cells; ++cell) {
      const auto corner = [&](int du, int dv) {
        return vertex(face / 2, face % 2 * cells, cell / cells + du,
                      cell % cells + dv);
      };
      triangles.push_back({corner(0, 0), corner(1, 0), corner(1, 1)});
      triangles.push_back({corner(0, 0), corner(1, 1), corner(0, 1)});
    }
  }
  return triangles;
}

}  // namespace hullcast::trace

#endif  // HULLCAST_TESTS_TRACE_MESHES_H_
