#include "core/trace/opening.h"

#include "core/trace/sweep.h"

namespace hullcast::trace {
namespace {

// Normals with a smaller dot product are on different sides of a solid.
constexpr float kSameSide = 0.9F;

}  // namespace

void OpeningSearch::Start(const Scene& scene, const Aim& aim,
                          const Launches& launches, double resolution) {
  launches_ = &launches;
  resolution_ = resolution;
  gravity_ = Length(scene.acceleration().As<double>());
  target_speed_ = Length(aim.target_velocity.As<double>());
  halved_.clear();
  pending_.clear();
  probes_.clear();
  launches.ListTimes(times_);
  for (const double time : times_) probes_.push_back({time});
}

void OpeningSearch::Bisect() {
  for (size_t i = 0; i < probes_.size(); ++i) {
    if (halved_.empty()) {
      if (i > 0) Consider({probes_[i - 1], probes_[i]});
      continue;
    }
    const auto& [low, high, halvings] = halved_[i];
    Consider({low, probes_[i], halvings + 1});
    Consider({probes_[i], high, halvings + 1});
  }
  // Taking the newest first keeps the list short.
  halved_.clear();
  probes_.clear();
  while (!pending_.empty() && probes_.size() < kPacketSize) {
    const Interval& next = halved_.emplace_back(pending_.back());
    pending_.pop_back();
    probes_.push_back({(next.low.time + next.high.time) / 2});
  }
}

void OpeningSearch::Consider(const Interval& interval) {
  const auto& [low, high, halvings] = interval;
  // Arcs to a target that moves are not nested, and may pass round a solid.
  const bool are_alike = low.solid == high.solid &&
                         (target_speed_ == 0 || low.solid == solids::kNoSolid ||
                          Dot(low.normal, high.normal) >= kSameSide);
  const double apart = (high.time - low.time) *
                       (gravity_ * (high.time + low.time) / 8 + target_speed_);
  if (!are_alike && apart > resolution_ && halvings < kMaxStepHalvings &&
      launches_->Allows((low.time + high.time) / 2)) {
    pending_.push_back(interval);
  }
}

}  // namespace hullcast::trace
