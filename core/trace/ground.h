// Where a box stands on a given spot of ground.

#ifndef HULLCAST_CORE_TRACE_GROUND_H_
#define HULLCAST_CORE_TRACE_GROUND_H_

#include "absl/types/span.h"
#include "core/base/budget.h"
#include "core/geometry/vec3.h"
#include "core/trace/arc.h"
#include "core/trace/scene.h"

namespace hullcast::trace {

// A point that may be on the ground.
struct Spot {
  Vec3d point{};
  // It counts as on the ground up to this height above it.
  double hover = 0;
  // As in Arc.
  OptionalId ignore_id = kNoObstacle;
  // The answer: how far above `point` the moving point is when its box stands
  // there, one skin off the ground. 0 if the box needs no raising, or `point`
  // is not on ground.
  double lift = 0;
};

// Sets the `lift` of each of at most kPacketSize `spots`.
//
//  (1) A spot is on ground if a surface is directly under it, or if it is level
//      with the bottom of the standing box, which may overhang an edge.
//  (2) The box rests on the highest walkable surface under it: on a slope or a
//      stair, that is above the spot. It is raised no further than the steepest
//      walkable slope would raise it.
//  (3) A spot beneath a surface is not on it, however thin that surface is.
//
// False if `budget` stopped it.
[[nodiscard]] bool FindLifts(const Scene& scene, absl::Span<Spot> spots,
                             Budget& budget);

}  // namespace hullcast::trace

#endif  // HULLCAST_CORE_TRACE_GROUND_H_
