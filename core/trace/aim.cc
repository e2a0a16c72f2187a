#include "core/trace/aim.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <optional>
#include <utility>
#include <vector>

#include "absl/base/attributes.h"
#include "core/base/status.h"
#include "core/geometry/tolerances.h"
#include "core/trace/ground.h"
#include "core/trace/landing.h"
#include "core/trace/launches.h"
#include "core/trace/opening.h"
#include "core/trace/separation.h"
#include "core/trace/sweep.h"

namespace hullcast::trace {
namespace {

// Later tries at an obstacle aim this far from its middle to its border.
constexpr double kTowardsBorder = 0.9;

constexpr size_t kAimsPerGroup = kPacketSize;
constexpr int64_t kStepsPerAttempt = 100;

// One try at an aim.
struct Attempt {
  const Aim* aim;
  // The best result of any try so far.
  AimResult* best;
  Vec3d point;
  // Of tries at this target. Raising it off the ground starts the count again.
  int round = 0;
  bool is_raised = false;
  // The target obstacle's place in the scene, or kNoSolid.
  uint32_t obstacle = solids::kNoSolid;
  // Its candidates end at this place in the list of all.
  size_t end = 0;
  // `point` in round 0.
  Vec3d first_point{};
};

// Where the moving point is when its box touches an obstacle.
Box3f PlacesTouching(const Scene& scene, uint32_t obstacle) {
  const Box3f& bounds = scene.added().set.bounds(obstacle);
  const Box3f& box = scene.mover().box;
  return {bounds.mins - box.maxs, bounds.maxs - box.mins};
}

// The gap between an obstacle and the mover at `position`.
Separation ApartFrom(const Scene& scene, uint32_t obstacle, Vec3d position) {
  const Body body = scene.mover().body();
  return Pair(body, scene.added().set, obstacle)
      .At(position, std::numeric_limits<double>::infinity());
}

// The place to aim at in this round.
Vec3d PointOnObstacle(const Scene& scene, const Attempt& attempt) {
  const Box3f touching = PlacesTouching(scene, attempt.obstacle);
  const Vec3d middle = Centre(touching);
  if (attempt.round == 0) return middle;
  const Vec3d reach = (touching.maxs.As<double>() - middle) * kTowardsBorder;
  const Vec3d way = attempt.round == 1
                        ? scene.up().As<double>() * Length(reach)
                        : attempt.aim->start.As<double>() - middle;
  const Vec3d point = middle + Max(-reach, Min(way, reach));
  const std::optional<Capsule>& capsule = scene.mover().capsule;
  if (!capsule) return point;
  // A capsule does not fill the corners of its box.
  const auto [normal, gap] = ApartFrom(scene, attempt.obstacle, point);
  if (gap <= 0) return point;
  return point - normal * (gap + (1 - kTowardsBorder) * capsule->radius);
}

// If `strike`, which ended `arc` of `aim`, was on a surface that `target` lies
// on, how to move the target so that the box can land there.
std::optional<Vec3d> LiftOff(const Scene& scene, const Aim& aim,
                             const Solution& arc, const Result& strike,
                             Vec3d target) {
  const Vec3d normal = strike.normal.As<double>();
  const double depth = Dot(strike.position.As<double>() - target, normal);
  // The least skin grows with the coordinates that the arc might reach.
  const double speed =
      MaxNorm(arc.velocity) + MaxNorm(scene.acceleration()) * arc.time;
  const double reach = std::min<double>(MaxNorm(aim.start) + speed * arc.time,
                                        scene.mover().scene_reach);
  const double skin =
      scene.mover().skin +
      double{kFloatVectorError} * (reach + MaxNorm(scene.mover().box));
  if (std::abs(depth) > skin) return std::nullopt;
  return normal * depth;
}

// Tries a group of aims in rounds, and traces each round's arcs as one batch.
class Aimer {
 public:
  absl::Status Solve(const Scene& scene, absl::Span<const Aim> aims,
                     absl::Span<AimResult> results, Budget& budget,
                     const FlightOptions& options) {
    scene_ = &scene;
    attempts_.clear();
    unfinished_.clear();
    for (size_t i = 0; i < aims.size(); ++i) {
      Attempt attempt = {&aims[i], &results[i], aims[i].target.As<double>()};
      if (aims[i].target_id != kNoObstacle) {
        HULLCAST_ASSIGN_OR_RETURN(attempt.obstacle,
                                  scene.FindObstacle(aims[i].target_id));
        attempt.point = PointOnObstacle(scene, attempt);
      }
      attempts_.push_back(attempt);
    }
    while (!attempts_.empty()) {
      budget.StartQuery();
      if (!budget.Spend(kStepsPerAttempt * std::ssize(attempts_))) {
        return budget.status();
      }
      arcs_.clear();
      plans_.clear();
      for (Attempt& attempt : attempts_) {
        if (!Plan(attempt, budget)) return budget.status();
      }
      HULLCAST_RETURN_IF_ERROR(TraceArcs(budget));
      size_t begin = 0;
      spots_.clear();
      for (const Attempt& attempt : attempts_) {
        Judge(attempt, std::exchange(begin, attempt.end));
        if (MayNeedRaising(attempt)) spots_.push_back(SpotOf(attempt));
      }
      if (!spots_.empty() &&
          !FindLifts(scene, absl::MakeSpan(spots_), budget)) {
        return budget.status();
      }
      size_t kept = 0;
      auto spot = spots_.begin();
      for (Attempt attempt : attempts_) {
        const double lift = MayNeedRaising(attempt) ? (spot++)->lift : 0;
        if (lift > 0) {
          attempt.point = attempt.point + scene.up().As<double>() * lift;
          attempt.is_raised = true;
        }
        if (attempt.round == 0) attempt.first_point = attempt.point;
        if (lift > 0 || PrepareRetry(attempt)) {
          attempts_[kept++] = attempt;
        } else if (options.slide || MayHaveOpening(attempt)) {
          unfinished_.push_back(attempt);
        }
      }
      attempts_.resize(kept);
    }
    return SearchFurther(options, budget);
  }

 private:
  static bool MayHaveOpening(const Attempt& attempt) {
    return attempt.best->outcome == AimOutcome::kBlocked &&
           HasRange(*attempt.aim);
  }

  ABSL_ATTRIBUTE_NOINLINE absl::Status SearchFurther(
      const FlightOptions& options, Budget& budget) {
    goals_.clear();
    for (Attempt& attempt : unfinished_) {
      attempt.point = attempt.first_point;
      attempt.round = 0;
      goals_.push_back({attempt.aim, attempt.best, attempt.point,
                        ArrivalDistance(attempt, 0)});
      // The same points as before, for as long as all arcs are blocked.
      while (MayHaveOpening(attempt)) {
        std::optional<Vec3d> lift;
        HULLCAST_RETURN_IF_ERROR(FindOpening(attempt, lift, budget));
        if (lift && attempt.round == 0) {
          attempt.point = attempt.point + *lift;
          attempt.round = 1;
        } else if (attempt.obstacle == solids::kNoSolid ||
                   !PrepareRetry(attempt)) {
          break;
        }
      }
    }
    return options.slide ? FindLandings(*scene_, options, goals_, budget)
                         : absl::OkStatus();
  }

  // Makes the first arc that it finds to arrive a solution. Sets `lift` if one
  // strikes a surface that the target lies on.
  absl::Status FindOpening(const Attempt& attempt, std::optional<Vec3d>& lift,
                           Budget& budget) {
    const Launches launches(*scene_, *attempt.aim, attempt.point);
    openings_.Start(*scene_, *attempt.aim, launches,
                    kOpeningShare * ArrivalDistance(attempt, 0));
    for (; !openings_.probes().empty(); openings_.Bisect()) {
      arcs_.clear();
      plans_.clear();
      probed_.clear();
      for (OpeningSearch::Probe& probe : openings_.probes()) {
        if (!PlanArc(attempt, launches, probe.time, budget)) {
          return budget.status();
        }
        probed_.resize(arcs_.size(), &probe);
      }
      HULLCAST_RETURN_IF_ERROR(TraceArcs(budget));
      for (size_t i = 0; i < arcs_.size(); ++i) {
        const Result& trace = traces_[i];
        if (Arrives(attempt, plans_[i], trace)) {
          attempt.best->solutions.push_back(ArrivalOf(i));
          attempt.best->outcome = AimOutcome::kSolved;
          return absl::OkStatus();
        }
        probed_[i]->solid = trace.solid_number;
        probed_[i]->normal = trace.normal;
        if (!lift && trace.has_strike() &&
            attempt.obstacle == solids::kNoSolid) {
          lift = LiftOff(*scene_, *attempt.aim, plans_[i], trace,
                         TargetAt(attempt, plans_[i].time));
        }
      }
    }
    return absl::OkStatus();
  }

  absl::Status TraceArcs(Budget& budget) {
    traces_.resize(std::max(traces_.size(), arcs_.size()));
    return Trace(*scene_, arcs_, absl::MakeSpan(traces_), budget);
  }

  Solution ArrivalOf(size_t i) const {
    return {plans_[i].velocity, plans_[i].launch_velocity, traces_[i].time,
            traces_[i].position};
  }

  // Whether the target was moved off a surface that may not reach to where this
  // try ends, so that only a strike shows that it arrives.
  static bool MustLand(const Attempt& attempt) {
    return attempt.obstacle == solids::kNoSolid &&
           (attempt.round > 0 ||
            (attempt.is_raised && attempt.aim->target_velocity != Vec3f{}));
  }

  static bool MayNeedRaising(const Attempt& attempt) {
    const AimOutcome outcome = attempt.best->outcome;
    return attempt.obstacle == solids::kNoSolid && attempt.round == 0 &&
           !attempt.is_raised &&
           (outcome == AimOutcome::kBlocked ||
            outcome == AimOutcome::kOutOfRange);
  }

  // A moving target is taken where the quickest arc would have met it.
  Spot SpotOf(const Attempt& attempt) const {
    const std::vector<BlockedArc>& blocked = attempt.best->blocked;
    const float time = blocked.empty() ? 0 : blocked.front().arc.time;
    return {TargetAt(attempt, time), ArrivalDistance(attempt, time),
            attempt.aim->ignore_id};
  }

  // For an arc that meets the target at `time`.
  double ArrivalDistance(const Attempt& attempt, float time) const {
    const double rounding = double{kFloatVectorError} * MaxNorm(attempt.point);
    if (const auto distance = scene_->world().rules().arrival_distance) {
      return std::max<double>(*distance, rounding);
    }
    const Vec3d start = attempt.aim->start.As<double>();
    return scene_->mover().skin + rounding +
           kArrivalShare * std::max(Length(TargetAt(attempt, time) - start),
                                    Length(attempt.point - start));
  }

  bool Plan(Attempt& attempt, Budget& budget) {
    const Launches launches(*scene_, *attempt.aim, attempt.point);
    launches.ListTimes(times_);
    for (const double time : times_) {
      if (!PlanArc(attempt, launches, time, budget)) return false;
    }
    attempt.end = arcs_.size();
    return true;
  }

  // Adds the candidate with this time of flight, unless it misses the target.
  // False if `budget` stopped it.
  ABSL_ATTRIBUTE_ALWAYS_INLINE bool PlanArc(const Attempt& attempt,
                                            const Launches& launches,
                                            double time, Budget& budget) {
    const Aim& aim = *attempt.aim;
    const Vec3f acceleration = scene_->acceleration();
    const Vec3d launch = launches.At(time);
    Arc arc = {aim.start,
               (launch + aim.launcher_velocity.As<double>()).As<float>(),
               static_cast<float>(time), aim.ignore_id, aim.target_id};
    if (attempt.obstacle != solids::kNoSolid &&
        !StopAtObstacle(attempt, arc, budget)) {
      return false;
    }
    const float arrival = arc.duration;
    const Vec3d end = PositionAt(arc, acceleration, arrival);
    if (!IsAtTarget(attempt, end, arrival)) return true;
    if (MustLand(attempt)) {
      const double speed = Length(VelocityAt(arc, acceleration, time));
      arc.duration = static_cast<float>(
          time + std::min(time, ArrivalDistance(attempt, arrival) / speed));
    }
    arcs_.push_back(arc);
    plans_.push_back(
        {arc.velocity, launch.As<float>(), arrival, end.As<float>()});
    return true;
  }

  // Ends `arc` where it first touches the target, by sweeping against that
  // alone in the frame where it stands still.
  bool StopAtObstacle(const Attempt& attempt, Arc& arc, Budget& budget) const {
    const Arc relative = {
        arc.start, arc.velocity - attempt.aim->target_velocity, arc.duration};
    Mover mover = scene_->mover();
    mover.ignore_id = kNoObstacle;
    solids::Subset target = scene_->added();
    target.root = ~static_cast<solids::BvhRef>(attempt.obstacle);
    ArcPacket packet;
    InitPacket(mover, {&relative, 1}, packet);
    if (!Sweep(mover, target, packet, budget)) return false;
    arc.duration = static_cast<float>(packet.FirstTouch(0).time);
    return true;
  }

  static Vec3d TargetAt(const Attempt& attempt, float time) {
    return attempt.point + attempt.aim->target_velocity.As<double>() * time;
  }

  // Over a very long flight, rounding the velocity and the time to float can
  // make a launch miss.
  ABSL_ATTRIBUTE_ALWAYS_INLINE bool IsAtTarget(const Attempt& attempt,
                                               Vec3d position,
                                               float time) const {
    // In the frame where the target stands still.
    const Vec3d end =
        position - attempt.aim->target_velocity.As<double>() * time;
    Vec3d nearest = attempt.point;
    double allowed = ArrivalDistance(attempt, time);
    if (attempt.obstacle != solids::kNoSolid) {
      if (scene_->mover().capsule) {
        return ApartFrom(*scene_, attempt.obstacle, end).gap <=
               allowed + scene_->mover().skin;
      }
      const auto [mins, maxs] = PlacesTouching(*scene_, attempt.obstacle);
      nearest = Max(mins.As<double>(), Min(end, maxs.As<double>()));
      // At a corner, the skin lies on three sides.
      allowed += std::numbers::sqrt3 * scene_->mover().skin;
    }
    return Dot(end - nearest, end - nearest) <= allowed * allowed;
  }

  ABSL_ATTRIBUTE_ALWAYS_INLINE bool Arrives(const Attempt& attempt,
                                            const Solution& arc,
                                            const Result& trace) const {
    if (trace.outcome == Outcome::kClear) return !MustLand(attempt);
    if (trace.outcome != Outcome::kHit ||
        attempt.obstacle != solids::kNoSolid) {
      return false;
    }
    // However near, a target behind the surface is not reached.
    const Vec3d target = TargetAt(attempt, trace.time);
    return Length(target - trace.position.As<double>()) <=
               ArrivalDistance(attempt, trace.time) &&
           LiftOff(*scene_, *attempt.aim, arc, trace, target).has_value();
  }

  // Sorts the candidates from `begin` on, and keeps them if they do better.
  void Judge(const Attempt& attempt, size_t begin) {
    AimResult& result = attempt.round == 0 ? *attempt.best : retry_;
    result.solutions.clear();
    result.blocked.clear();
    result.outcome = AimOutcome::kOutOfRange;
    for (size_t i = begin; i < attempt.end; ++i) {
      const Result& trace = traces_[i];
      if (Arrives(attempt, plans_[i], trace)) {
        result.solutions.push_back(ArrivalOf(i));
      } else if (trace.outcome != Outcome::kClear) {
        result.blocked.push_back({plans_[i], trace});
        result.outcome = trace.outcome == Outcome::kHit
                             ? AimOutcome::kBlocked
                             : AimOutcome::kStartSolid;
      }
    }
    if (!result.solutions.empty()) result.outcome = AimOutcome::kSolved;
    // They are out of order only if a strike cut one short.
    if (!std::ranges::is_sorted(result.solutions, {}, &Solution::time)) {
      std::ranges::sort(result.solutions, {}, &Solution::time);
    }
    if (attempt.round > 0 &&
        (result.solutions.size() > attempt.best->solutions.size() ||
         attempt.best->outcome == AimOutcome::kOutOfRange)) {
      *attempt.best = result;
    }
  }

  // Moves `attempt` on to the next point worth trying, if there is one.
  bool PrepareRetry(Attempt& attempt) const {
    const AimResult& best = *attempt.best;
    if (best.outcome == AimOutcome::kStartSolid) return false;
    ++attempt.round;
    if (attempt.obstacle != solids::kNoSolid) {
      attempt.point = PointOnObstacle(*scene_, attempt);
      return best.outcome != AimOutcome::kSolved && attempt.round <= 2;
    }
    if (attempt.round > 1) return false;
    for (const auto& [arc, strike] : best.blocked) {
      if (const auto lift = LiftOff(*scene_, *attempt.aim, arc, strike,
                                    TargetAt(attempt, arc.time))) {
        attempt.point = attempt.point + *lift;
        return true;
      }
    }
    return false;
  }

  const Scene* scene_ = nullptr;
  std::vector<Attempt> attempts_;
  std::vector<Spot> spots_;
  std::vector<double> times_;
  // One of each for every candidate of the round.
  std::vector<Arc> arcs_;
  std::vector<Solution> plans_;
  std::vector<Result> traces_;
  AimResult retry_;
  // The aims that go on to SearchFurther().
  std::vector<Attempt> unfinished_;
  std::vector<Goal> goals_;
  OpeningSearch openings_;
  std::vector<OpeningSearch::Probe*> probed_;
};

}  // namespace

absl::Status Validate(const Scene& scene, const Aim& aim,
                      const FlightOptions& options) {
  const float min_speed = aim.min_speed.value_or(0);
  if (!solids::InRange(aim.start) || !solids::InRange(aim.target) ||
      !solids::InRange(aim.target_velocity) ||
      !solids::InRange(aim.launcher_velocity)) {
    absl::Status status = solids::CheckVector(aim.start, "start");
    status.Update(solids::CheckVector(aim.target, "target"));
    status.Update(solids::CheckVector(aim.target_velocity, "target_velocity"));
    status.Update(
        solids::CheckVector(aim.launcher_velocity, "launcher_velocity"));
    return status;
  }
  HULLCAST_RETURN_IF_ERROR(solids::CheckNonNegative(aim.speed, "speed"));
  HULLCAST_RETURN_IF_ERROR(solids::CheckNonNegative(min_speed, "min_speed"));
  HULLCAST_RETURN_IF_ERROR(solids::CheckNonNegative(aim.max_time, "max_time"));
  if (aim.speed == 0) return Invalid("speed is missing or 0");
  if (min_speed > aim.speed) {
    return Invalid("min_speed is ", min_speed, ", above the speed of ",
                   aim.speed);
  }
  if (aim.vertical_speed && !solids::InRange(*aim.vertical_speed)) {
    return solids::CheckNonNegative(std::abs(*aim.vertical_speed),
                                    "vertical_speed");
  }
  if (aim.landing_distance) {
    if (!options.slide) return Invalid("landing_distance needs slide");
    HULLCAST_RETURN_IF_ERROR(
        solids::CheckNonNegative(*aim.landing_distance, "landing_distance"));
  }
  if (aim.target_id == kNoObstacle) return absl::OkStatus();
  if (options.slide) {
    return Invalid(
        "target_id cannot go with slide, which needs a target to land on");
  }
  return Prefixed(scene.FindObstacle(aim.target_id).status(), "target_id: ");
}

absl::Status Solve(const Scene& scene, absl::Span<const Aim> aims,
                   absl::Span<AimResult> results, Budget& budget,
                   const FlightOptions& options) {
  thread_local Aimer aimer;
  for (size_t first = 0; first < aims.size(); first += kAimsPerGroup) {
    HULLCAST_RETURN_IF_ERROR(
        aimer.Solve(scene, aims.subspan(first, kAimsPerGroup),
                    results.subspan(first), budget, options));
  }
  return absl::OkStatus();
}

}  // namespace hullcast::trace
