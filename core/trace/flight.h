// Follows an arc through its bounces or slides, and notes what it passes
// through.

#ifndef HULLCAST_CORE_TRACE_FLIGHT_H_
#define HULLCAST_CORE_TRACE_FLIGHT_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "core/base/budget.h"
#include "core/trace/scene.h"
#include "core/trace/trace.h"

namespace hullcast::trace {

// A sliding body's skin is at least this share of the coordinates that it may
// reach, and is then rounded up to a power of two. That keeps it clear of the
// rounding errors between neighbouring facets.
inline constexpr float kLeastSlideSkin = 0x1p-19F;

// Flights end after different numbers of traces, so it takes this many at a
// time to keep the later batches full.
inline constexpr size_t kFlightsPerGroup = 256;

enum class EndState : uint32_t {
  kUnset = 0,
  // The time ran out in flight.
  kFlying = 1,
  // It bounced too slowly to go on, or slid into a place that holds it still.
  kAtRest = 2,
  // It struck with no bounce or leg left, or is held in a solid.
  kStopped = 3,
  // It struck a surface that swallows missiles, such as the sky.
  kAbsorbed = 4,
  // It slid or flew onto walkable ground.
  kLanded = 5,
};

struct End {
  EndState state{};
  float time = 0;
  Vec3f position{};
  Vec3f velocity{};

  friend bool operator==(const End&, const End&) = default;
};

// One parabola of a flight.
struct Leg {
  // When it starts.
  float time = 0;
  float duration = 0;
  Vec3f start{};
  Vec3f velocity{};
  Vec3f acceleration{};
};

// The first time that the body touches a volume of one kind.
struct VolumeEntry {
  solids::VolumeKind kind{};
  float time = 0;
  Vec3f position{};
  // The trigger's model, or 0.
  uint32_t submodel = 0;
};

// All times count from the start of the whole arc.
struct Flight {
  // What Trace gives.
  Result first;
  // The strikes in order, the first included. A slide with more than
  // kMaxSlideStrikes lists its earliest ones and its last.
  std::vector<Result> strikes;
  End end;
  // In order of time.
  std::vector<VolumeEntry> volumes;
  // With `report_legs` or `report_volumes`, the whole path. A leg starts where
  // the last one ended, except after a step or a bounce with `frame_time`.
  std::vector<Leg> legs;
};

// An error starts with the name of the field.
absl::Status Validate(const FlightOptions& options);

// Follows each of `arcs` into the same place in `flights`, whose storage it
// reuses. The arcs and options must be valid.
//
//  (1) Every leg, step and offset of a bounce is a Trace from where the last
//      one ended. So a flight that starts outside every solid ends outside
//      every solid, and passes through none.
//  (2) A slide loses the velocity that goes into a surface and keeps the rest.
//      On a slope or in a crease its legs have the part of the acceleration
//      that runs along it. There is no time step.
//  (3) A slide ends within kMaxSlideLegs traces. If it has not landed or come
//      to rest by then, it is kStopped.
//  (4) No result depends on the other arcs. Off a Quake map no unit of length
//      is assumed: a bounce with `frame_time` resumes as far off the surface
//      as the acceleration moves a body from rest in kRestTime.
absl::Status Follow(const Scene& scene, const FlightOptions& options,
                    absl::Span<const Arc> arcs, absl::Span<Flight> flights,
                    Budget& budget);

}  // namespace hullcast::trace

#endif  // HULLCAST_CORE_TRACE_FLIGHT_H_
