// Aiming with `slide`: finds launches that brush something on the way and still
// land near the target.

#ifndef HULLCAST_CORE_TRACE_LANDING_H_
#define HULLCAST_CORE_TRACE_LANDING_H_

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "core/base/budget.h"
#include "core/trace/aim.h"

namespace hullcast::trace {

// An aim that has been solved as far as it can be without sliding.
struct Goal {
  const Aim* aim;
  AimResult* result;
  // The target at time 0, raised to where the body stands if it is on ground.
  Vec3d point;
  double arrival_distance;
};

// Flies each blocked launch on, and makes it a solution if it lands near the
// target. For a jump that then has none, searches as kJumpSpeeds says.
absl::Status FindLandings(const Scene& scene, const FlightOptions& options,
                          absl::Span<const Goal> goals, Budget& budget);

}  // namespace hullcast::trace

#endif  // HULLCAST_CORE_TRACE_LANDING_H_
