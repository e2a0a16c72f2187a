#include "core/trace/flight.h"

#include <algorithm>
#include <vector>

#include "core/base/status.h"
#include "core/solids/limits.h"
#include "core/trace/bounce.h"
#include "core/trace/slide.h"
#include "core/trace/volumes.h"

namespace hullcast::trace {
namespace {

// Storage for more legs than this is not kept for the next flight.
constexpr size_t kMostLegsKept = 128;

// Flies a group of flights. Each round traces, as one batch, all the moves that
// have the acceleration and skin of the one that has waited longest.
template <typename Controller>
class Group {
 public:
  absl::Status Follow(const Scene& scene, const FlightOptions& options,
                      absl::Span<const Arc> arcs, absl::Span<Flight> flights,
                      Budget& budget) {
    controllers_.clear();
    controllers_.reserve(arcs.size());
    waiting_.clear();
    for (size_t i = 0; i < arcs.size(); ++i) {
      flights[i].strikes.clear();
      flights[i].volumes.clear();
      flights[i].legs.clear();
      if (flights[i].legs.capacity() > kMostLegsKept) {
        flights[i].legs.shrink_to_fit();
      }
      controllers_.emplace_back(scene, options, arcs[i], flights[i], budget)
          .Start();
      waiting_.push_back(&controllers_.back());
    }
    results_.resize(std::max(results_.size(), arcs.size()));
    Mover mover = scene.mover();
    while (!waiting_.empty()) {
      mover.acceleration = waiting_.front()->move().acceleration;
      mover.skin = waiting_.front()->move().skin;
      TakeMoves(mover);
      HULLCAST_RETURN_IF_ERROR(
          Trace(scene, mover, arcs_, absl::MakeSpan(results_), budget));
      for (size_t i = 0; i < moving_.size(); ++i) {
        if (moving_[i]->Advance(results_[i])) waiting_.push_back(moving_[i]);
      }
    }
    return budget.status();
  }

 private:
  void TakeMoves(const Mover& mover) {
    moving_.clear();
    arcs_.clear();
    size_t kept = 0;
    for (Controller* controller : waiting_) {
      const Move& move = controller->move();
      if (move.acceleration == mover.acceleration && move.skin == mover.skin) {
        moving_.push_back(controller);
        arcs_.push_back(move.arc);
      } else {
        waiting_[kept++] = controller;
      }
    }
    waiting_.resize(kept);
  }

  std::vector<Controller> controllers_;
  std::vector<Controller*> waiting_;
  // One of each for every move of the round.
  std::vector<Controller*> moving_;
  std::vector<Arc> arcs_;
  std::vector<Result> results_;
};

template <typename Controller>
absl::Status FollowWith(const Scene& scene, const FlightOptions& options,
                        absl::Span<const Arc> arcs, absl::Span<Flight> flights,
                        Budget& budget) {
  thread_local Group<Controller> group;
  for (size_t first = 0; first < arcs.size(); first += kFlightsPerGroup) {
    const absl::Span<const Arc> some = arcs.subspan(first, kFlightsPerGroup);
    const absl::Span<Flight> theirs = flights.subspan(first, some.size());
    HULLCAST_RETURN_IF_ERROR(
        group.Follow(scene, options, some, theirs, budget));
    if (options.report_volumes && !FindVolumes(scene, theirs, budget)) {
      return budget.status();
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status Validate(const FlightOptions& options) {
  if (options.max_bounces > solids::kMaxBounces) {
    return OverLimit("max_bounces is ", options.max_bounces, "; the limit is ",
                     solids::kMaxBounces);
  }
  if (!(options.restitution >= 0 && options.restitution <= 1)) {
    return Invalid("restitution is ", options.restitution,
                   "; it must be from 0 to 1");
  }
  const float step_height = options.step_height.value_or(0);
  HULLCAST_RETURN_IF_ERROR(
      solids::CheckNonNegative(options.rest_speed.value_or(0), "rest_speed"));
  HULLCAST_RETURN_IF_ERROR(
      solids::CheckNonNegative(options.frame_time, "frame_time"));
  HULLCAST_RETURN_IF_ERROR(
      solids::CheckNonNegative(step_height, "step_height"));
  if (options.slide && options.max_bounces > 0) {
    return Invalid("slide replaces max_bounces, so give only one");
  }
  if (options.slide && options.frame_time > 0) {
    return Invalid("frame_time is for bounces; a slide has no frames");
  }
  if (!options.slide && step_height > 0) {
    return Invalid("step_height needs slide");
  }
  return absl::OkStatus();
}

absl::Status Follow(const Scene& scene, const FlightOptions& options,
                    absl::Span<const Arc> arcs, absl::Span<Flight> flights,
                    Budget& budget) {
  return options.slide
             ? FollowWith<Slider>(scene, options, arcs, flights, budget)
             : FollowWith<Bouncer>(scene, options, arcs, flights, budget);
}

}  // namespace hullcast::trace
