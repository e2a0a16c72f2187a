// AimArc: finds the launches that reach a target, and traces each of them.

#ifndef HULLCAST_CORE_TRACE_AIM_H_
#define HULLCAST_CORE_TRACE_AIM_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "core/base/budget.h"
#include "core/solids/limits.h"
#include "core/trace/scene.h"
#include "core/trace/trace.h"

namespace hullcast::trace {

// An arc has arrived if it strikes within the map's arrival distance of its
// target. Where the map has none, that is the skin plus this share of the
// distance to the target.
inline constexpr double kArrivalShare = 0x1p-10;

// A range of speeds is tried at its ends, and at this many steps of flight time
// between each two of the arcs that those give.
inline constexpr int kSpeedRangeSteps = 16;
// If all of those are blocked, the steps are halved until neighbouring arcs are
// no further apart than this share of the arrival distance, or this often.
inline constexpr double kOpeningShare = 1.0 / 64;
inline constexpr int kMaxStepHalvings = 20;

// With `slide`, a jump that is still unsolved is flown at this many speeds
// across. The one that lands nearest is then corrected up to this often.
inline constexpr int kJumpSpeeds = 16;
inline constexpr int kJumpCorrections = 3;

struct Aim {
  Vec3f start{};
  // Where the moving point should come to be.
  Vec3f target{};
  float speed = 0;
  // Makes `speed` the top of a range.
  std::optional<float> min_speed{};
  // An obstacle to strike, in place of `target`.
  OptionalId target_id = kNoObstacle;
  Vec3f target_velocity{};
  // Added to the launch.
  Vec3f launcher_velocity{};
  // Longer flights are out of range.
  float max_time = solids::kMaxMagnitude;
  OptionalId ignore_id = kNoObstacle;
  // Makes it a jump: the launch has this speed upward, and a speed across of at
  // most `speed` and at least `min_speed`.
  std::optional<float> vertical_speed{};
  // With `slide`: how near the target a flight must land. By default half the
  // body's width, and never less than the arrival distance.
  std::optional<float> landing_distance{};
};

struct Solution {
  Vec3f velocity;
  // `velocity` without the launcher's.
  Vec3f launch_velocity;
  // When and where it arrives, or lands after sliding.
  float time = 0;
  Vec3f position;
};

// A launch that would have arrived, and its trace.
struct BlockedArc {
  Solution arc;
  Result result;
};

enum class AimOutcome : uint32_t {
  kUnset = 0,
  kSolved = 1,
  // No launch reaches the target, even with nothing in the way.
  kOutOfRange = 2,
  kBlocked = 3,
  kStartSolid = 4,
};

struct AimResult {
  AimOutcome outcome{};
  // Both quickest first.
  std::vector<Solution> solutions;
  std::vector<BlockedArc> blocked;
};

// An error starts with the name of the field.
absl::Status Validate(const Scene& scene, const Aim& aim,
                      const FlightOptions& options = {});

// Solves each of `aims`, which must be valid, into the same place in `results`,
// whose storage it reuses.
//
//  (1) Each solution's velocity has been traced as it is reported, in single
//      precision, and without `slide` strikes nothing before its time. A
//      flight so long that this rounding would make it miss is out of range.
//  (2) At one speed, and for a jump, every arc through the target is tried.
//      Over a range of speeds, kBlocked rules out any opening that is wider
//      than kOpeningShare says. That is proved for a point that stands still
//      among solids that block from all sides; otherwise it is a close search.
//  (3) Landing at the target is arriving. A target on a surface is moved out
//      by the skin. One on walkable ground is raised until the box stands on
//      it, as ground.h says, and the result is then for that position.
//  (4) An obstacle is aimed at in its middle, then near its top, then near its
//      nearest point. Touching it anywhere is arriving.
//  (5) With `slide`, a launch that Follow() lands within the landing distance
//      of the target is a solution too. Of the other `options`, only
//      `step_height` plays a part. Launches that slide are searched for, so
//      one may exist that is not found.
absl::Status Solve(const Scene& scene, absl::Span<const Aim> aims,
                   absl::Span<AimResult> results, Budget& budget,
                   const FlightOptions& options = {});

}  // namespace hullcast::trace

#endif  // HULLCAST_CORE_TRACE_AIM_H_
