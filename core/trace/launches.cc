#include "core/trace/launches.h"

#include <algorithm>
#include <cmath>

#include "absl/container/inlined_vector.h"
#include "core/geometry/tolerances.h"

namespace hullcast::trace {
namespace {

// A target at the very edge of the range may be rounded out of it. This much
// more speed, relatively, brings it back.
constexpr double kSpeedRounding = kFloatVectorError;

}  // namespace

void Launches::ListTimes(std::vector<double>& times) const {
  times.clear();
  if (aim_.vertical_speed) {
    ListJumpTimes(times);
    return;
  }
  if (intercept_.offset == Vec3d{}) times.push_back(0);
  for (const double time : intercept_.TimesAt(aim_.speed, aim_.max_time)) {
    times.push_back(time);
  }
  if (times.empty()) {
    const auto edge =
        intercept_.TimesAt(aim_.speed * (1 + kSpeedRounding), aim_.max_time);
    if (!edge.empty()) times.push_back(edge.front());
  }
  if (HasRange(aim_)) AddRange(times);
}

void Launches::ListJumpTimes(std::vector<double>& times) const {
  const double upward = aim_.vertical_speed.value_or(0);
  // With no acceleration, a jump that stays level with the target meets it at
  // any speed across.
  const bool stays_level = intercept_.acceleration == Vec3d{} &&
                           Dot(intercept_.offset, up_) == 0 &&
                           Dot(intercept_.drift, up_) == upward;
  for (const double time :
       stays_level
           ? intercept_.TimesAt(std::hypot(aim_.speed, upward), aim_.max_time)
           : intercept_.TimesAtVertical(up_, upward, aim_.max_time)) {
    const double across = Length(Across(time));
    if (across <= aim_.speed * (1 + kSpeedRounding) &&
        across >= aim_.min_speed.value_or(0) * (1 - kSpeedRounding)) {
      times.push_back(time);
    }
  }
}

void Launches::AddRange(std::vector<double>& times) const {
  for (const double time :
       intercept_.TimesAt(aim_.min_speed.value_or(0), aim_.max_time)) {
    times.push_back(time);
  }
  if (aim_.max_time < solids::kMaxMagnitude && Allows(aim_.max_time)) {
    times.push_back(aim_.max_time);
  }
  std::ranges::sort(times);
  times.erase(std::unique(times.begin(), times.end()), times.end());
  const absl::InlinedVector<double, 10> ends(times.begin(), times.end());
  times.resize(std::min<size_t>(ends.size(), 1));
  for (size_t i = 1; i < ends.size(); ++i) {
    for (int step = 1; step < kSpeedRangeSteps; ++step) {
      const double time =
          ends[i - 1] + (ends[i] - ends[i - 1]) * step / kSpeedRangeSteps;
      if (time > times.back() && time < ends[i] && Allows(time)) {
        times.push_back(time);
      }
    }
    times.push_back(ends[i]);
  }
}

bool Launches::Allows(double time) const {
  const double speed = Length(intercept_.LaunchFor(time));
  return speed >= aim_.min_speed.value_or(0) && speed <= aim_.speed;
}

Vec3d Launches::NearestJump(Vec3d launch) const {
  const Vec3d across = Level(launch);
  const double speed = std::clamp<double>(
      Length(across), aim_.min_speed.value_or(0), aim_.speed);
  // Straight up has no direction across, so any will do.
  const Vec3d sideways =
      Cross(up_, up_.x == 0 ? Vec3d{1, 0, 0} : Vec3d{0, 1, 0});
  return Jump(Normalized(across == Vec3d{} ? sideways : across) * speed);
}

}  // namespace hullcast::trace
