// Arcs and paths from above and from the side, for ParabolicTrace, AimArc and
// BezierTrace alike.

#ifndef HULLCAST_CLIENT_DRAW_FLIGHTS_H_
#define HULLCAST_CLIENT_DRAW_FLIGHTS_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/draw/model.h"
#include "client/draw/pictures.h"

namespace hullcast::draw {

// A place where a flight starts, strikes something or ends.
struct Stop {
  // The last two are the end of a chord or a leg, and a curve's least gap.
  enum class Role { kEvent, kOnCurve, kNearest };

  double time = 0;
  Vec3d position{};
  // Zero if nothing is struck.
  Vec3d normal{};
  // What it strikes, starts in or is held in.
  std::optional<Identity> solid{};
  Role role = Role::kEvent;
  // On the way to it, if that is not the request's.
  std::optional<Vec3d> acceleration{};
};

struct Flight {
  // Two or more, with a parabola between each two.
  std::vector<Stop> stops;
  // For one that was blocked: where it would have come to.
  std::optional<Stop> intended{};
};

struct Flights {
  // Has the settings that they were flown with, and no arcs.
  v1::ParabolicTraceRequest settings;
  Vec3d start;
  // Without a `target` there is at most one.
  std::vector<Flight> flights{};
  std::optional<Vec3d> target{};
  // One flight along chords, whose times only order its stops. What follows its
  // one event after the start was not flown.
  bool is_curve = false;
};

absl::StatusOr<std::string> DrawFlights(const Job& job,
                                        const Flights& in_map_axes);

}  // namespace hullcast::draw

#endif  // HULLCAST_CLIENT_DRAW_FLIGHTS_H_
