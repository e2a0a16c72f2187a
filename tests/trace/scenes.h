// Small worlds and seeded random input for the tests of arcs.

#ifndef HULLCAST_TESTS_TRACE_SCENES_H_
#define HULLCAST_TESTS_TRACE_SCENES_H_

#include <initializer_list>
#include <ostream>
#include <random>
#include <utility>

#include "absl/strings/str_format.h"
#include "core/maps/quake/formats.h"
#include "core/trace/scene.h"
#include "core/trace/trace.h"
#include "gtest/gtest.h"

namespace hullcast {

// With enough digits to repeat a failure.
inline std::ostream& operator<<(std::ostream& out, Vec3f v) {
  return out << absl::StrFormat("{%.9g, %.9g, %.9g}", v.x, v.y, v.z);
}

namespace trace {

inline std::ostream& operator<<(std::ostream& out, const Arc& arc) {
  return out << "{" << arc.start << ", " << arc.velocity << ", "
             << absl::StrFormat("%.9g}", arc.duration);
}

inline constexpr Box3f kPlayer = {{-15, -15, -24}, {15, 15, 32}};
inline constexpr Vec3f kGravity = {0, 0, -800};

// The built-in map. core/maps/quake/arena.cc has its plan.
inline const solids::World& Arena() {
  static const maps::Map map = maps::MakeArena().value();
  return *map.solids;
}

// With gravity, and no skin.
inline solids::World WorldOf(
    std::initializer_list<solids::Convex> solids,
    solids::SolidKind kind = solids::SolidKind::kBrush) {
  solids::World::Parts parts = {
      .rules = {.up = UpAxis::kZ, .gravity = kGravity}};
  for (const solids::Convex& convex : solids) {
    parts.solids.Add(convex,
                     {kind, static_cast<uint32_t>(parts.solids.size()), 0, 1});
  }
  return solids::World(std::move(parts));
}

inline Scene SceneOf(const solids::World& world,
                     const Settings& settings = {}) {
  Budget budget;
  return Scene::Make(world, settings, budget).value();
}

inline Result TraceIn(const solids::World& world, const Arc& arc,
                      const Settings& settings = {}) {
  return Trace(SceneOf(world, settings), arc).value();
}

inline testing::AssertionResult IsNear(Vec3f got, Vec3f wanted,
                                       float within = 0.01F) {
  if (Length(got - wanted) <= within) return testing::AssertionSuccess();
  return testing::AssertionFailure() << got << " is not near " << wanted;
}

class Random {
 public:
  explicit Random(unsigned seed) : bits_(seed) {}

  float Between(float low, float high) {
    return std::uniform_real_distribution<float>(low, high)(bits_);
  }
  Vec3f Within(const Box3f& box) {
    return {Between(box.mins.x, box.maxs.x), Between(box.mins.y, box.maxs.y),
            Between(box.mins.z, box.maxs.z)};
  }
  Vec3f Vector(float size) {
    return Within({{-size, -size, -size}, {size, size, size}});
  }

 private:
  std::mt19937 bits_;
};

}  // namespace trace
}  // namespace hullcast

#endif  // HULLCAST_TESTS_TRACE_SCENES_H_
