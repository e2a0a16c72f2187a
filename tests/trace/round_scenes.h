// Worlds of triangles and turned brushes, for the tests of capsules and curves.

#ifndef HULLCAST_TESTS_TRACE_ROUND_SCENES_H_
#define HULLCAST_TESTS_TRACE_ROUND_SCENES_H_

#include <utility>
#include <vector>

#include "core/solids/mesh.h"
#include "tests/trace/scenes.h"

namespace hullcast::trace {

inline constexpr Capsule kUpright = {{0, 0, -9}, {0, 0, 17}, 15};
inline constexpr Capsule kBall = {.radius = 4};

inline solids::World MeshOf(const std::vector<solids::Triangle>& triangles,
                            const std::vector<solids::Convex>& brushes = {}) {
  solids::World::Parts parts = {.rules = {.gravity = kGravity}};
  uint32_t id = 0;
  for (const solids::Convex& brush : brushes) {
    parts.solids.Add(brush, {solids::SolidKind::kBrush, id++, 0, 1});
  }
  for (const solids::Triangle& triangle : triangles) {
    parts.solids.Add(triangle, {solids::SolidKind::kTriangle, id++, 0, 1});
  }
  return solids::World(std::move(parts));
}

// `cells` by `cells` squares of two triangles, along `u` and `v` from `corner`.
inline std::vector<solids::Triangle> Tessellated(Vec3d corner, Vec3d u, Vec3d v,
                                                 int cells) {
  const auto at = [&](int i, int j) {
    return (corner + u * i + v * j).As<float>();
  };
  std::vector<solids::Triangle> triangles;
  for (int i = 0; i < cells; ++i) {
    for (int j = 0; j < cells; ++j) {
      triangles.push_back({at(i, j), at(i + 1, j), at(i + 1, j + 1)});
      triangles.push_back({at(i, j), at(i + 1, j + 1), at(i, j + 1)});
    }
  }
  return triangles;
}

// Within about 150 of the origin: triangles, needles, boxes, turned brushes and
// turned plates that are a thousandth thick. All lengths are times `scale`.
inline solids::World Clutter(Random& random, float scale = 1) {
  const auto vector = [&](float size) { return random.Vector(size) * scale; };
  std::vector<solids::Triangle> triangles;
  for (int i = 0; i < 12; ++i) {
    const Vec3f a = vector(110);
    const Vec3f b = a + vector(90);
    triangles.push_back({a, b, b + vector(i % 3 == 0 ? 1 : 90)});
  }
  std::vector<solids::Convex> brushes;
  for (int i = 0; i < 6; ++i) {
    Vec3f size = random.Within({{5, 5, 5}, {40, 40, 40}}) * scale;
    if (i % 2 == 0) size.z = 0.0005F * scale;
    const solids::Pose pose = {vector(110),
                               i < 2 ? Vec3f{} : random.Vector(180)};
    brushes.push_back(
        solids::Transformed(solids::MakeBox({-size, size}), {}, pose).value());
  }
  return MeshOf(triangles, brushes);
}

// A sphere, an upright or slanted capsule, or a bare segment, by `kind`.
inline Capsule SomeCapsule(Random& random, unsigned kind) {
  const Vec3f a = random.Vector(10);
  const float radius = random.Between(0.5F, 12);
  switch (kind % 4) {
    case 0:
      return {a, a, radius};
    case 1:
      return {a, a + Vec3f{0, 0, 20}, radius};
    case 2:
      return {a, random.Vector(15), radius};
    default:
      return {a, random.Vector(15), 0};
  }
}

}  // namespace hullcast::trace

#endif  // HULLCAST_TESTS_TRACE_ROUND_SCENES_H_
