#include "core/trace/landing.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "core/base/status.h"
#include "core/trace/flight.h"
#include "core/trace/launches.h"

namespace hullcast::trace {
namespace {

constexpr double kFar = std::numeric_limits<double>::infinity();

// The speeds of a jump rise by this factor, from this many steps below the one
// that would reach the target freely. Most are faster, since a strike takes
// speed or time away.
constexpr double kSpeedRatio = 1.125;
constexpr int kSlowerSpeeds = 4;
// A landing more than this many landing distances off is not worth correcting.
constexpr double kMostToCorrect = 8;

double HalfWidth(const Scene& scene) {
  const Vec3d reach = scene.mover().body().reach();
  double widest = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const double up = scene.up()[axis];
    widest = std::max(widest, reach[axis] * std::sqrt(1 - up * up));
  }
  return widest;
}

class Search {
 public:
  absl::Status Run(const Scene& scene, const FlightOptions& options,
                   absl::Span<const Goal> goals, Budget& budget) {
    scene_ = &scene;
    options_ = {.slide = true, .step_height = options.step_height};
    const double half_width = HalfWidth(scene);
    hunts_.clear();
    for (const Goal& goal : goals) {
      if (goal.result->outcome == AimOutcome::kStartSolid) continue;
      hunts_.push_back(
          {goal,
           std::max<double>(goal.aim->landing_distance.value_or(half_width),
                            goal.arrival_distance)});
    }
    HULLCAST_RETURN_IF_ERROR(FlyBlockedArcs(budget));
    std::erase_if(hunts_, [](const Hunt& hunt) {
      return !hunt.aim->vertical_speed || !hunt.result->solutions.empty();
    });
    for (Hunt& hunt : hunts_) AddSpeeds(hunt);
    for (int round = 0; !arcs_.empty(); ++round) {
      HULLCAST_RETURN_IF_ERROR(Fly(budget, [](size_t, const Solution&) {}));
      if (round == kJumpCorrections) break;
      for (Hunt& hunt : hunts_) AddCorrection(hunt);
    }
    for (const Hunt& hunt : hunts_) {
      if (hunt.miss > hunt.distance) continue;
      hunt.result->solutions.push_back(hunt.nearest);
      hunt.result->outcome = AimOutcome::kSolved;
    }
    return absl::OkStatus();
  }

 private:
  struct Hunt : Goal {
    double distance;
    // The landing that is nearest to the target so far.
    Solution nearest{};
    double miss = kFar;
    bool has_improved = false;

    Vec3d TargetAt(double time) const {
      return point + aim->target_velocity.As<double>() * time;
    }
  };
  struct Try {
    Hunt* hunt;
    Vec3f launch;
    // Its place among the result's blocked arcs, if it is one.
    size_t index;
  };

  // When a launch has come down to `height` above its start, or else to its
  // apex.
  double TimeToFall(Vec3d velocity, double height) const {
    const double gravity = Length(scene_->acceleration().As<double>());
    const double upward = Dot(velocity, scene_->up().As<double>());
    const double square = std::max(0.0, upward * upward - 2 * gravity * height);
    return gravity == 0 ? 0
                        : std::max(0.0, upward + std::sqrt(square)) / gravity;
  }

  double HeightOf(const Hunt& hunt, double time) const {
    return Dot(hunt.TargetAt(time) - hunt.aim->start.As<double>(),
               scene_->up().As<double>());
  }

  // `time` is how long the launch would take with nothing in the way. Sliding
  // is slower than falling, so it gets twice that and twice the fall.
  void Add(Hunt& hunt, Vec3f velocity, Vec3f launch, double time,
           size_t index = 0) {
    const double fall =
        TimeToFall(velocity.As<double>(), HeightOf(hunt, time) - hunt.distance);
    const double duration =
        std::min<double>(2 * (time + fall), hunt.aim->max_time);
    arcs_.push_back({hunt.aim->start, velocity, static_cast<float>(duration),
                     hunt.aim->ignore_id});
    tries_.push_back({&hunt, launch, index});
  }

  void AddJump(Hunt& hunt, Vec3d launch, double time) {
    Add(hunt, (launch + hunt.aim->launcher_velocity.As<double>()).As<float>(),
        launch.As<float>(), time);
  }

  // Flies the tries, last first, and calls `on_arrival(i, landing)` for each
  // that lands near enough.
  template <typename OnArrival>
  absl::Status Fly(Budget& budget, const OnArrival& on_arrival) {
    flights_.resize(std::max(flights_.size(), arcs_.size()));
    const absl::Status status =
        Follow(*scene_, options_, arcs_, absl::MakeSpan(flights_), budget);
    for (size_t i = arcs_.size(); status.ok() && i-- > 0;) {
      const End& end = flights_[i].end;
      if (end.state != EndState::kLanded ||
          flights_[i].first.outcome == Outcome::kStartSolid) {
        continue;
      }
      Hunt& hunt = *tries_[i].hunt;
      const Solution landing = {arcs_[i].velocity, tries_[i].launch, end.time,
                                end.position};
      const double miss =
          Length(hunt.TargetAt(end.time) - end.position.As<double>());
      if (miss < hunt.miss) {
        hunt.nearest = landing;
        hunt.miss = miss;
        hunt.has_improved = true;
      }
      if (miss <= hunt.distance) on_arrival(i, landing);
    }
    arcs_.clear();
    tries_.clear();
    return status;
  }

  absl::Status FlyBlockedArcs(Budget& budget) {
    for (Hunt& hunt : hunts_) {
      for (size_t i = 0; i < hunt.result->blocked.size(); ++i) {
        const Solution& arc = hunt.result->blocked[i].arc;
        Add(hunt, arc.velocity, arc.launch_velocity, arc.time, i);
      }
    }
    return Fly(budget, [&](size_t i, const Solution& landing) {
      AimResult& result = *tries_[i].hunt->result;
      result.blocked.erase(result.blocked.begin() +
                           static_cast<ptrdiff_t>(tries_[i].index));
      result.solutions.insert(
          std::ranges::upper_bound(result.solutions, landing.time, {},
                                   &Solution::time),
          landing);
      result.outcome = AimOutcome::kSolved;
    });
  }

  // Heads for the target at several speeds. A step may reach a target that is
  // above the jump's apex, and a landing short of one that is out of range.
  void AddSpeeds(Hunt& hunt) {
    const Aim& aim = *hunt.aim;
    const Launches launches(*scene_, aim, hunt.point);
    const Vec3d up = scene_->up().As<double>();
    const Vec3d rising = launches.At(0) + aim.launcher_velocity.As<double>();
    const double step =
        options_.step_height.value_or(scene_->world().rules().step_height);
    const double height = HeightOf(hunt, TimeToFall(rising, HeightOf(hunt, 0)));
    const double lowest = height - step - hunt.distance;
    const double longest = TimeToFall(rising, lowest);
    const double upward = std::max(0.0, Dot(rising, up));
    if (longest == 0 ||
        upward * upward < 2 * Length(scene_->acceleration()) * lowest ||
        Length(Cross(launches.At(longest), up)) >
            aim.speed + hunt.distance / longest) {
      return;
    }
    const double free_time = TimeToFall(rising, height - step / 2);
    const double time = free_time > 0 ? free_time : longest;
    Vec3d last = {kFar, 0, 0};
    for (int i = 0; i < kJumpSpeeds; ++i) {
      const Vec3d launch = launches.NearestJump(
          launches.At(time * std::pow(kSpeedRatio, kSlowerSpeeds - i)));
      // Speeds beyond the limit all come out at it.
      if (launch.As<float>() != std::exchange(last, launch).As<float>()) {
        AddJump(hunt, launch, time);
      }
    }
  }

  // Adds the velocity that would make up for the miss in a free flight.
  void AddCorrection(Hunt& hunt) {
    const Solution& nearest = hunt.nearest;
    if (!std::exchange(hunt.has_improved, false) || nearest.time == 0 ||
        hunt.miss <= hunt.distance ||
        hunt.miss > kMostToCorrect * hunt.distance) {
      return;
    }
    const Vec3d miss =
        hunt.TargetAt(nearest.time) - nearest.position.As<double>();
    const Launches launches(*scene_, *hunt.aim, hunt.point);
    AddJump(hunt,
            launches.NearestJump(nearest.launch_velocity.As<double>() +
                                 miss * (1.0 / nearest.time)),
            nearest.time);
  }

  const Scene* scene_ = nullptr;
  FlightOptions options_;
  std::vector<Hunt> hunts_;
  // One of each for every launch of the round.
  std::vector<Arc> arcs_;
  std::vector<Try> tries_;
  std::vector<Flight> flights_;
};

}  // namespace

absl::Status FindLandings(const Scene& scene, const FlightOptions& options,
                          absl::Span<const Goal> goals, Budget& budget) {
  thread_local Search search;
  return search.Run(scene, options, goals, budget);
}

}  // namespace hullcast::trace
