// The controller of a flight that bounces, as a grenade does.

#ifndef HULLCAST_CORE_TRACE_BOUNCE_H_
#define HULLCAST_CORE_TRACE_BOUNCE_H_

#include <optional>

#include "core/trace/controller.h"

namespace hullcast::trace {

class Bouncer : public Controller {
 public:
  using Controller::Controller;

  void Start() {}
  bool Advance(const Result& result);

 private:
  bool Bounce(const Result& strike, float leg_time);
  bool Resume(Vec3f position, Vec3f velocity);

  // With `frame_time`: the frames that have passed, and the velocity to resume
  // with while the body is being moved off the surface.
  double frames_ = 0;
  std::optional<Vec3f> rebound_;
};

}  // namespace hullcast::trace

#endif  // HULLCAST_CORE_TRACE_BOUNCE_H_
