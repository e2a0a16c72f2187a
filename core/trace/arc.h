#ifndef HULLCAST_CORE_TRACE_ARC_H_
#define HULLCAST_CORE_TRACE_ARC_H_

#include <cstdint>

#include "core/geometry/vec3.h"

namespace hullcast::trace {

// An obstacle's id, or kNoObstacle.
using OptionalId = int64_t;
inline constexpr OptionalId kNoObstacle = -1;

// The path start + velocity·t + acceleration·t²/2, for t from 0 to `duration`.
// The acceleration is the Scene's.
struct Arc {
  Vec3f start{};
  Vec3f velocity{};
  float duration = 0;
  // Obstacles that the arc passes through: the mover itself, in place of the
  // Scene's ignore_id, and one more.
  OptionalId ignore_id = kNoObstacle;
  OptionalId also_ignore_id = kNoObstacle;
};

inline Vec3d PositionAt(const Arc& arc, Vec3f acceleration, double time) {
  const Vec3d mean_velocity =
      arc.velocity.As<double>() + acceleration.As<double>() * (time / 2);
  return arc.start.As<double>() + mean_velocity * time;
}

inline Vec3d VelocityAt(const Arc& arc, Vec3f acceleration, double time) {
  return arc.velocity.As<double>() + acceleration.As<double>() * time;
}

}  // namespace hullcast::trace

#endif  // HULLCAST_CORE_TRACE_ARC_H_
