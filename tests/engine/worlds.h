// Seeded worlds for the tests of conversions.

#ifndef HULLCAST_TESTS_ENGINE_WORLDS_H_
#define HULLCAST_TESTS_ENGINE_WORLDS_H_

#include <cmath>
#include <cstdint>
#include <utility>

#include "core/solids/world.h"
#include "tests/trace/scenes.h"

namespace hullcast::test {

inline constexpr Box3f kJumbleBounds = {{-400, -400, 0}, {400, 400, 256}};
inline constexpr uint32_t kJumbleDoor = 1;

// Upright boxes at round heights, turned boxes and triangles, which overlap.
// One in ten is part of a door.
inline solids::World Jumble(unsigned seed, uint32_t count) {
  trace::Random random(seed);
  solids::World::Parts parts = {.rules = {.up = UpAxis::kZ},
                                .submodels = {{.number = kJumbleDoor}}};
  for (uint32_t i = 0; i < count; ++i) {
    Vec3f at = random.Within(kJumbleBounds);
    at.z = 8 * std::round(at.z / 8);
    const Vec3f size = {random.Between(1, 60), random.Between(1, 60),
                        8 * std::round(random.Between(1, 20))};
    solids::Convex convex = solids::MakeBox({at, at + size});
    solids::Label label = {solids::SolidKind::kBrush, i,
                           i % 10 == 0 ? kJumbleDoor : 0, 1};
    if (i % 3 == 1) {
      convex = solids::Transformed(convex, at, {.angles = random.Vector(180)})
                   .value();
    } else if (i % 3 == 2) {
      const auto corner = [&] { return (at + random.Vector(60)).As<double>(); };
      convex = solids::MakeFacet({corner(), corner(), corner()}).value();
      label.kind = solids::SolidKind::kTriangle;
    }
    parts.solids.Add(convex, label);
  }
  return solids::World(std::move(parts));
}

}  // namespace hullcast::test

#endif  // HULLCAST_TESTS_ENGINE_WORLDS_H_
