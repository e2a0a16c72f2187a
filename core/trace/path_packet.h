// The broad phase for path_sweep.h: takes a packet of paths through the BVH
// together, by the traversal that boxes on parabolas use.
//
// A stretch of a curve lies near a cubic, and that near a parabola, each within
// a known distance. The parabola culls AABBs, and the cubic triangles
// (round_cull-inl.h). Both are in single precision, with padding.

#ifndef HULLCAST_CORE_TRACE_PATH_PACKET_H_
#define HULLCAST_CORE_TRACE_PATH_PACKET_H_

#include "absl/types/span.h"
#include "core/trace/path_sweep.h"

namespace hullcast::trace {

// kPacketSize of them, which this thread reuses for every packet.
absl::Span<PathSweep> SweepsOfThisThread();

// Takes each of at most kPacketSize `sweeps` to the end of the curve that it
// has started, if any. False if the budget stopped it.
[[nodiscard]] bool FinishCurves(const SweepContext& context,
                                absl::Span<PathSweep> sweeps);

}  // namespace hullcast::trace

#endif  // HULLCAST_CORE_TRACE_PATH_PACKET_H_
