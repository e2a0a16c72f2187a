// Turns what the arcs of a packet have met into their results.

#ifndef HULLCAST_CORE_TRACE_DESCRIBE_H_
#define HULLCAST_CORE_TRACE_DESCRIBE_H_

#include <cstddef>

#include "absl/types/span.h"
#include "core/trace/scene.h"
#include "core/trace/sweep.h"
#include "core/trace/trace.h"

namespace hullcast::trace {

// Gives the results of the arcs of `packet` from slot `first` on. A capsule's
// position is left for the caller.
void Describe(const Scene& scene, const Mover& mover, const ArcPacket& packet,
              size_t first, absl::Span<Result> results);

}  // namespace hullcast::trace

#endif  // HULLCAST_CORE_TRACE_DESCRIBE_H_
