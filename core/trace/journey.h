// Follows an arc through its bounces, and notes what it passes through.

#ifndef HULLCAST_CORE_TRACE_JOURNEY_H_
#define HULLCAST_CORE_TRACE_JOURNEY_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "core/base/budget.h"
#include "core/trace/scene.h"
#include "core/trace/trace.h"

namespace hullcast::trace {

// Where a map has no rest speed, it is what the acceleration adds in this many
// seconds. Under Quake's gravity that gives the game's own.
inline constexpr float kRestTime = 0.05F;

// The defaults are those of the Quake 3 grenade.
struct JourneyOptions {
  uint32_t max_bounces = 0;
  // A bounce mirrors the velocity in the surface, and scales all of it by this.
  float restitution = 0.65F;
  // A bounce that leaves less speed than this, on ground, is the last.
  // By default the map's, or else as kRestTime says.
  std::optional<float> rest_speed{};
  bool report_volumes = false;
};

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
  VolumeKind kind{};
  float time = 0;
  Vec3f position{};
  // The trigger's model, or 0.
  uint32_t submodel = 0;
};

// All times count from the start of the whole arc.
struct Journey {
  // What Trace gives.
  Result first;
  // Every strike in order, the first included.
  std::vector<Result> strikes;
  End end;
  // In order of time.
  std::vector<VolumeEntry> volumes;
};

// An error starts with the name of the field.
absl::Status Validate(const JourneyOptions& options);

// Follows each of `arcs` into the same place in `journeys`, whose storage it
// reuses. Each leg is a Trace from where the last one struck, and has its
// guarantees. The arcs and options must be valid.
absl::Status Follow(const Scene& scene, const JourneyOptions& options,
                    absl::Span<const Arc> arcs, absl::Span<Journey> journeys,
                    Budget& budget);

}  // namespace hullcast::trace

#endif  // HULLCAST_CORE_TRACE_JOURNEY_H_
