// Which liquids and triggers a flight passes through.

#ifndef HULLCAST_CORE_TRACE_VOLUMES_H_
#define HULLCAST_CORE_TRACE_VOLUMES_H_

#include "absl/types/span.h"
#include "core/base/budget.h"
#include "core/trace/flight.h"

namespace hullcast::trace {

// Fills in each flight's `volumes` from its `legs`. False if `budget` stopped
// it.
[[nodiscard]] bool FindVolumes(const Scene& scene, absl::Span<Flight> flights,
                               Budget& budget);

}  // namespace hullcast::trace

#endif  // HULLCAST_CORE_TRACE_VOLUMES_H_
