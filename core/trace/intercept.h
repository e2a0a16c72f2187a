// When can a launch at a given speed meet a target?

#ifndef HULLCAST_CORE_TRACE_INTERCEPT_H_
#define HULLCAST_CORE_TRACE_INTERCEPT_H_

#include <array>
#include <cstddef>

#include "core/geometry/vec3.h"

namespace hullcast::trace {

// As many times as a quartic has roots.
class Times {
 public:
  void push_back(double time) { values_[size_++] = time; }
  bool empty() const { return size_ == 0; }
  double front() const { return values_[0]; }
  const double* begin() const { return values_.data(); }
  const double* end() const { return values_.data() + size_; }

 private:
  std::array<double, 4> values_{};
  size_t size_ = 0;
};

// A target as the launcher sees it.
struct Intercept {
  Vec3d offset;
  Vec3d drift;         // The target's velocity less the launcher's.
  Vec3d acceleration;  // Of what is launched.

  // The launch velocity that meets the target at `time`, which is above 0.
  Vec3d LaunchFor(double time) const {
    return offset * (1 / time) + drift - acceleration * (time / 2);
  }

  // The times above 0 and up to `max_time` for which that launch has `speed`,
  // in rising order: the low arc and the high arc and, for a target that moves,
  // up to two more.
  Times TimesAt(double speed, double max_time) const;

  // The same for a launch with `speed` along the unit vector `up`, whatever its
  // speed across: on the way up, and on the way down.
  Times TimesAtVertical(Vec3d up, double speed, double max_time) const;
};

}  // namespace hullcast::trace

#endif  // HULLCAST_CORE_TRACE_INTERCEPT_H_
