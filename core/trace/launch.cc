#include <algorithm>
#include <cmath>

#include "core/trace/sweep.h"

namespace hullcast::trace {
namespace {

// Rounding a position to float moves it along a unit normal by less than
// √3·2⁻²⁴ of its largest coordinate.
constexpr float kMarginPerUnit = 0x1p-22F;
// The error of a solid's test, relative to the distance flown.
constexpr float kSolidErrorPerUnit = 0x1p-40F;
// The error of a node's test, which takes about ten roundings to float.
constexpr float kNodeErrorPerUnit = 0x1p-19F;
// Keeps the margin above zero at the origin.
constexpr float kLeastReach = 0x1p-10F;
// Stands in for a speed of zero, so that its reciprocal is finite.
constexpr float kLeastSpeed = 1e-20F;
// Arcs that may go this many times as far as the scene are cut short.
constexpr float kFarBeyondScene = 8;

// Bounds every coordinate of the path until `time`.
float Reach(const Arc& arc, float acceleration, float time) {
  return kLeastReach + MaxNorm(arc.start) +
         (MaxNorm(arc.velocity) + acceleration * time / 2) * time;
}

// A time after which the arc stays out of the scene.
float TimeToLeave(const Mover& mover, const Arc& arc) {
  const double distance = 2.0 * (mover.scene_reach + MaxNorm(arc.start));
  double time = arc.duration;
  for (int axis = 0; axis < 3; ++axis) {
    const double v = std::abs(arc.velocity[axis]);
    const double a = std::abs(mover.acceleration[axis]);
    const double speeds = v + std::sqrt(v * v + 2 * a * distance);
    if (speeds == 0) continue;
    const bool turns_back =
        double{arc.velocity[axis]} * mover.acceleration[axis] < 0;
    time = std::min(time, turns_back ? speeds / a : 2 * distance / speeds);
  }
  return static_cast<float>(time);
}

void PlanAxis(const Mover& mover, const Arc& arc, int axis, float horizon,
              float padding, Flight& flight) {
  const float v = arc.velocity[axis];
  const float a = mover.acceleration[axis];
  const float change = a * horizon;
  AxisPath& path = flight.axes[axis];
  float origin = arc.start[axis];
  // A slight curve has a distant apex, whose rounding would need more padding
  // than calling the path straight does.
  flight.is_curved[axis] = v * v * kNodeErrorPerUnit < change * change;
  if (flight.is_curved[axis]) {
    path.scale = 2 / a;
    path.apex_time = -v * path.scale / 2;
    const float rise = v * path.apex_time / 2;
    origin += rise;
    padding += std::abs(rise) * kNodeErrorPerUnit;
  } else {
    path.scale = 1 / std::copysign(std::max(std::abs(v), kLeastSpeed), v);
    padding += std::abs(change) * horizon / 2;
  }
  path.min_origin = origin + mover.box.maxs[axis] + padding;
  path.max_origin = origin + mover.box.mins[axis] - padding;
}

}  // namespace

void Launch(const Mover& mover, absl::Span<const Arc> arcs, Flight* flights) {
  const float acceleration = MaxNorm(mover.acceleration);
  const float box_reach = MaxNorm(mover.box);
  const Vec3d box_centre = Centre(mover.box);
  for (const Arc& arc : arcs) {
    Flight& flight = *flights++;
    float horizon = std::abs(arc.duration);  // Not -0.
    float reach = Reach(arc, acceleration, horizon);
    if (reach > kFarBeyondScene * mover.scene_reach) {
      horizon = TimeToLeave(mover, arc);
      reach = Reach(arc, acceleration, horizon);
    }
    const float margin = kMarginPerUnit * std::min(reach, mover.scene_reach) +
                         kSolidErrorPerUnit * reach;
    const float skin = std::max(mover.skin, margin);
    const float padding = skin + kNodeErrorPerUnit * (reach + box_reach + skin);
    PlanAxis(mover, arc, 0, horizon, padding, flight);
    PlanAxis(mover, arc, 1, horizon, padding, flight);
    PlanAxis(mover, arc, 2, horizon, padding, flight);
    flight.is_tight = false;
    flight.cutoff = horizon;
    flight.centre = arc.start.As<double>() + box_centre;
    flight.velocity = arc.velocity.As<double>();
    flight.horizon = flight.time = horizon;
    flight.margin = margin;
    flight.skin = skin;
    flight.ignored[0] =
        arc.ignore_id == kNoObstacle ? mover.ignore_id : arc.ignore_id;
    flight.ignored[1] = arc.also_ignore_id;
    flight.struck = flight.starts_in = flight.stays_in = kNoSolid;
    flight.plane = 0;
  }
}

}  // namespace hullcast::trace
