// The kernel under every query: sweeps a box along arcs through a SolidSet.
// Callers outside this folder want trace.h.
//
// The tree is tested in single precision, with padding, and only culls. Solids
// are tested in double precision, and alone decide the answer.

#ifndef HULLCAST_CORE_TRACE_SWEEP_H_
#define HULLCAST_CORE_TRACE_SWEEP_H_

#include <cstddef>
#include <cstdint>
#include <limits>

#include "absl/types/span.h"
#include "core/base/budget.h"
#include "core/geometry/vec3.h"
#include "core/trace/arc.h"
#include "core/trace/solid_set.h"

namespace hullcast::trace {

// This many arcs advance in turns, one node or solid each, so that the
// processor overlaps their work and has few branches to guess.
inline constexpr size_t kMaxFlights = 64;

inline constexpr uint32_t kNoSolid = std::numeric_limits<uint32_t>::max();

// What the arcs of one sweep share.
struct Mover {
  Vec3f acceleration{};
  Box3f box{};
  float skin = 0;
  // The mover touches no solid while any coordinate is larger than this.
  float scene_reach = 0;
  OptionalId ignore_id = kNoObstacle;
};

// An arc along one axis, in the form that tests a node fastest. For a node's
// bounds, (min - min_origin) * scale and (max - max_origin) * scale are the
// times when the box meets them, or on a curved axis the squares of those
// times, counted from the apex.
struct AxisPath {
  float min_origin;
  float max_origin;
  float scale;
  float apex_time;
};

// One arc under way, and what it has met so far.
struct Flight {
  AxisPath axes[3];
  bool is_curved[3];
  // Whether it starts so near a plane that rounding may carry its end across.
  bool is_tight;
  // `time`, in single precision.
  float cutoff;

  Vec3d centre;  // Of the box, at the start.
  Vec3d velocity;
  // The duration, or less if by then the arc has left the scene for good.
  double horizon;
  // Well above the error of rounding a position to float.
  double margin;
  // At least `margin`.
  double skin;
  OptionalId ignored[2];

  // The first strike, or the horizon. Equal times go to the lowest solid.
  double time;
  uint32_t struck;
  uint32_t plane;
  // The lowest solids that hold it at the start, and throughout.
  uint32_t starts_in;
  uint32_t stays_in;
};

// The first solid that a flight touches, at its start or later, and when.
// kNoSolid and the horizon if there is none.
struct Touch {
  uint32_t solid;
  double time;
};
inline Touch FirstTouch(const Flight& flight) {
  return flight.starts_in != kNoSolid ? Touch{flight.starts_in, 0}
                                      : Touch{flight.struck, flight.time};
}

// The solids to sweep against.
struct Targets {
  const SolidSet& set;
  uint32_t mask = ~uint32_t{0};
  // Added to the solids' numbers, so that flights can cross several sets.
  uint32_t first_number = 0;
  // Nonzero at the number of each submodel to leave out. May be empty.
  absl::Span<const uint8_t> absent_submodels{};
  // Where the search starts: the root, or one solid.
  Link root = 0;
};

// Readies one flight for each of `arcs`.
void Launch(const Mover& mover, absl::Span<const Arc> arcs, Flight* flights);

// Updates at most kMaxFlights `flights` with what they meet among `targets`.
// False if `budget` stopped it.
[[nodiscard]] bool Sweep(const Mover& mover, const Targets& targets,
                         absl::Span<Flight> flights, Budget& budget);

}  // namespace hullcast::trace

#endif  // HULLCAST_CORE_TRACE_SWEEP_H_
