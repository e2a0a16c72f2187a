// Arcs and paths from above and from the side, for ParabolicTrace, AimArc and
// BezierTrace alike.

#ifndef HULLCAST_CLIENT_DRAW_SWEEP_PICTURE_H_
#define HULLCAST_CLIENT_DRAW_SWEEP_PICTURE_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/draw/model.h"
#include "client/draw/pictures.h"

namespace hullcast::draw {

// A place where a sweep starts, strikes something or ends.
struct Waypoint {
  // The last two are the end of a chord or a leg, and a curve's least gap.
  enum class Role { kEvent, kOnCurve, kNearest };

  double time = 0;
  Vec3d position{};
  // Zero if nothing is struck.
  Vec3d normal{};
  // What it strikes, starts in or is held in.
  std::optional<SolidId> solid{};
  Role role = Role::kEvent;
  // On the way to it, if that is not the request's.
  std::optional<Vec3d> acceleration{};
};

// The path of a body.
struct Sweep {
  // Two or more, with a parabola between each two.
  std::vector<Waypoint> waypoints;
  // For one that was blocked: where it would have come to.
  std::optional<Waypoint> intended{};
};

struct SweepPicture {
  // Has the settings that they were traced with, and no arcs.
  v1::ParabolicTraceRequest settings;
  Vec3d start;
  // Without a `target` there is at most one.
  std::vector<Sweep> sweeps{};
  std::optional<Vec3d> target{};
  // One sweep along chords, whose times only order its waypoints. What follows
  // its one event after the start was not travelled.
  bool is_curve = false;
};

absl::StatusOr<std::string> DrawSweeps(const Job& job,
                                       const SweepPicture& in_map_axes);

}  // namespace hullcast::draw

#endif  // HULLCAST_CLIENT_DRAW_SWEEP_PICTURE_H_
