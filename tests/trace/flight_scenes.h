// What the tests of flights and of aims share.

#ifndef HULLCAST_TESTS_TRACE_FLIGHT_SCENES_H_
#define HULLCAST_TESTS_TRACE_FLIGHT_SCENES_H_

#include "core/trace/aim.h"
#include "core/trace/flight.h"
#include "tests/support/status.h"
#include "tests/trace/scenes.h"

namespace hullcast::trace {

inline Flight FollowIn(const Scene& scene, const Arc& arc,
                       const FlightOptions& options) {
  Budget budget;
  Flight flight;
  EXPECT_OK(Follow(scene, options, {&arc, 1}, {&flight, 1}, budget));
  return flight;
}

// With the options of `settings.flight`.
inline AimResult AimIn(const solids::World& world, const Aim& aim,
                       const Settings& settings = {}) {
  const Scene scene = SceneOf(world, settings);
  EXPECT_OK(Validate(scene, aim, settings.flight));
  Budget budget;
  AimResult result;
  EXPECT_OK(Solve(scene, {&aim, 1}, {&result, 1}, budget, settings.flight));
  return result;
}

}  // namespace hullcast::trace

#endif  // HULLCAST_TESTS_TRACE_FLIGHT_SCENES_H_
