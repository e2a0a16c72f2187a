// The launches that an aim allows towards one point, by their time of flight.

#ifndef HULLCAST_CORE_TRACE_LAUNCHES_H_
#define HULLCAST_CORE_TRACE_LAUNCHES_H_

#include <vector>

#include "core/trace/aim.h"
#include "core/trace/intercept.h"

namespace hullcast::trace {

// Whether `aim` allows a whole range of arcs through its target.
inline bool HasRange(const Aim& aim) {
  return aim.min_speed && *aim.min_speed < aim.speed && !aim.vertical_speed;
}

class Launches {
 public:
  // `aim` must outlive it. `point` is where the target is at time 0.
  Launches(const Scene& scene, const Aim& aim, Vec3d point)
      : aim_(aim),
        up_(scene.up().As<double>()),
        intercept_{point - aim.start.As<double>(),
                   aim.target_velocity.As<double>() -
                       aim.launcher_velocity.As<double>(),
                   scene.acceleration().As<double>()} {}

  // The times of flight to try, in rising order.
  void ListTimes(std::vector<double>& times) const;

  // The launch that meets the target at `time`. A jump keeps its vertical
  // speed, so at any but a listed time it only passes above or below.
  Vec3d At(double time) const {
    if (aim_.vertical_speed) return Jump(time > 0 ? Across(time) : Vec3d{});
    return time > 0 ? intercept_.LaunchFor(time) : up_ * aim_.speed;
  }

  // Whether the speed of that launch is in the aim's range.
  bool Allows(double time) const;

  // For a jump: the allowed launch whose part across is nearest to that of
  // `launch`.
  Vec3d NearestJump(Vec3d launch) const;

 private:
  void ListJumpTimes(std::vector<double>& times) const;
  void AddRange(std::vector<double>& times) const;

  Vec3d Level(Vec3d v) const { return v - up_ * Dot(v, up_); }
  Vec3d Across(double time) const { return Level(intercept_.LaunchFor(time)); }
  Vec3d Jump(Vec3d across) const {
    return across + up_ * aim_.vertical_speed.value_or(0);
  }

  const Aim& aim_;
  Vec3d up_;
  Intercept intercept_;
};

}  // namespace hullcast::trace

#endif  // HULLCAST_CORE_TRACE_LAUNCHES_H_
