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

// Keeps the skin above zero when every coordinate is zero. It is far below the
// size of anything in any unit.
inline constexpr float kLeastReach = 0x1p-60F;

// What the arcs of one sweep share.
struct Mover {
  Vec3f acceleration{};
  Box3f box{};
  float skin = 0;
  // The mover touches no solid while any coordinate is larger than this.
  float scene_reach = 0;
  OptionalId ignore_id = kNoObstacle;
  // Unless 0, it passes through solids that have all of these contents.
  uint32_t passes = 0;
};

// Arcs along one axis, in the form that tests a node fastest. For a node's
// bounds, (min - min_origin) * scale and (max - max_origin) * scale are the
// times when the box meets them, or on a curved axis the squares of those
// times, counted from the apex.
struct AxisPaths {
  float min_origin[kMaxFlights];
  float max_origin[kMaxFlights];
  float scale[kMaxFlights];
  float apex_time[kMaxFlights];
  int32_t is_curved[kMaxFlights];
};

// Arcs under way, and what they have met so far. Every array has one element
// for each arc.
struct alignas(64) Flights {
  AxisPaths axes[3];
  // Of the box, at the start.
  double centre[3][kMaxFlights];
  double velocity[3][kMaxFlights];
  // The duration, or less if by then the arc has left the scene for good.
  double horizon[kMaxFlights];
  // Well above the error of rounding a position to float.
  double margin[kMaxFlights];
  // At least `margin`.
  double skin[kMaxFlights];

  // The first strike, or the horizon. Equal times go to the lowest solid.
  double time[kMaxFlights];
  float cutoff[kMaxFlights];  // `time`, in single precision.
  uint32_t struck[kMaxFlights];
  uint32_t plane[kMaxFlights];
  // The lowest solids that hold it at the start, and throughout.
  uint32_t starts_in[kMaxFlights];
  uint32_t stays_in[kMaxFlights];
  // Whether it starts so near a plane that rounding may carry its end across.
  uint32_t is_tight[kMaxFlights];

  absl::Span<const Arc> arcs;

  size_t size() const { return arcs.size(); }

  // The first solid that a flight touches, at its start or later, and when.
  // kNoSolid and the horizon if there is none.
  struct Touch {
    uint32_t solid;
    double time;
  };
  Touch FirstTouch(size_t i) const {
    return starts_in[i] != kNoSolid ? Touch{starts_in[i], 0}
                                    : Touch{struck[i], time[i]};
  }
};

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

// Whether `arc` passes through a solid of `targets` whatever the mask.
inline bool IsLeftOut(const Label& label, const Mover& mover,
                      const Targets& targets, const Arc& arc) {
  if (label.kind == SolidKind::kObstacle) {
    const OptionalId own =
        arc.ignore_id == kNoObstacle ? mover.ignore_id : arc.ignore_id;
    return label.id == own || label.id == arc.also_ignore_id;
  }
  if (mover.passes != 0 && (label.contents & mover.passes) == mover.passes) {
    return true;
  }
  return !targets.absent_submodels.empty() &&
         targets.absent_submodels[label.submodel] != 0;
}

// Readies a flight for each of at most kMaxFlights `arcs`, which must outlive
// it.
void Launch(const Mover& mover, absl::Span<const Arc> arcs, Flights& flights);

// Updates `flights` with what they meet among `targets`.
// False if `budget` stopped it.
[[nodiscard]] bool Sweep(const Mover& mover, const Targets& targets,
                         Flights& flights, Budget& budget);

}  // namespace hullcast::trace

#endif  // HULLCAST_CORE_TRACE_SWEEP_H_
