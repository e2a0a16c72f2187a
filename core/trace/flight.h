// Follows an arc through its bounces, and notes what it passes through.

#ifndef HULLCAST_CORE_TRACE_FLIGHT_H_
#define HULLCAST_CORE_TRACE_FLIGHT_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "core/base/budget.h"
#include "core/trace/scene.h"
#include "core/trace/trace.h"

namespace hullcast::trace {

enum class EndState : uint32_t {
  kUnset = 0,
  // The time ran out in flight.
  kFlying = 1,
  kAtRest = 2,
  // It struck with no bounce left, or is held in a solid.
  kStopped = 3,
  // It struck a surface that swallows missiles, such as the sky.
  kAbsorbed = 4,
};

struct End {
  EndState state{};
  float time = 0;
  Vec3f position{};
  Vec3f velocity{};
};

// The first time that the box touches a volume of one kind.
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
  // Every strike in order, the first included.
  std::vector<Result> strikes;
  End end;
  // In order of time.
  std::vector<VolumeEntry> volumes;
};

// An error starts with the name of the field.
absl::Status Validate(const FlightOptions& options);

// Follows each of `arcs` into the same place in `journeys`, whose storage it
// reuses. Each leg is a Trace from where the last one struck, and has its
// guarantees. The arcs and options must be valid.
absl::Status Follow(const Scene& scene, const FlightOptions& options,
                    absl::Span<const Arc> arcs, absl::Span<Flight> flights,
                    Budget& budget);

}  // namespace hullcast::trace

#endif  // HULLCAST_CORE_TRACE_FLIGHT_H_
