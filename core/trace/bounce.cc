#include "core/trace/bounce.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace hullcast::trace {
namespace {

// A grenade can rest where the normal points at least this much up.
constexpr float kMinRestingNormal = 0.2F;

float RestSpeed(const Scene& scene, const FlightOptions& options) {
  if (options.rest_speed) return *options.rest_speed;
  if (const auto speed = scene.world().rules().rest_speed) return *speed;
  return kRestTime * Length(scene.acceleration());
}

float BounceOffset(const Scene& scene) {
  return scene.world().rules().bounce_offset.value_or(
      Length(scene.acceleration()) * kRestTime * kRestTime / 2);
}

}  // namespace

bool Bouncer::Advance(const Result& result) {
  if (const auto velocity = std::exchange(rebound_, std::nullopt)) {
    if (time_ < duration_) return Resume(result.position, *velocity);
    NoteLeg({time_, 0, result.position, *velocity, scene_.acceleration()});
    return Finish(EndState::kFlying, result.position, *velocity);
  }
  const Result strike = FinishLeg(result);
  if (strike.has_strike()) return Bounce(strike, result.time);
  return Finish(strike.outcome == Outcome::kAllSolid ? EndState::kStopped
                                                     : EndState::kFlying,
                strike.position, strike.velocity);
}

bool Bouncer::Bounce(const Result& strike, float leg_time) {
  flight_.strikes.push_back(strike);
  if ((strike.surface_flags & scene_.world().rules().absorbing_surfaces) != 0) {
    return Finish(EndState::kAbsorbed, strike.position, strike.velocity);
  }
  if (flight_.strikes.size() > options_.max_bounces) {
    return Finish(EndState::kStopped, strike.position, strike.velocity);
  }
  const Vec3f velocity =
      (strike.velocity + strike.normal * (2 * strike.impact_speed)) *
      options_.restitution;
  if (scene_.acceleration() != Vec3f{} &&
      Dot(strike.normal, scene_.up()) > kMinRestingNormal &&
      Length(velocity) < RestSpeed(scene_, options_)) {
    return Finish(EndState::kAtRest, strike.position, {});
  }
  if (options_.frame_time == 0) return Resume(strike.position, velocity);

  // Every leg starts with a frame, so counting them gathers no rounding error.
  frames_ += std::floor(double{leg_time} / options_.frame_time) + 1;
  time_ = static_cast<float>(
      std::clamp<double>(frames_ * options_.frame_time, time_, duration_));
  rebound_ = velocity;
  Shift(strike.position, strike.normal * BounceOffset(scene_));
  return true;
}

bool Bouncer::Resume(Vec3f position, Vec3f velocity) {
  move_.arc.start = position;
  move_.arc.velocity = velocity;
  move_.arc.duration = duration_ - time_;
  move_.acceleration = scene_.acceleration();
  return true;
}

}  // namespace hullcast::trace
