// What Sweep() does for a capsule.

#ifndef HULLCAST_CORE_TRACE_CAPSULE_SWEEP_H_
#define HULLCAST_CORE_TRACE_CAPSULE_SWEEP_H_

#include "absl/types/span.h"
#include "core/base/budget.h"
#include "core/solids/scene.h"
#include "core/trace/scene.h"
#include "core/trace/sweep.h"

namespace hullcast::trace {

// Records in a fresh `packet` what its arcs meet among all of `subsets`. They
// come in one call because a capsule may rest on one and slide on to another.
// False if `budget` stopped it.
[[nodiscard]] bool SweepCapsule(const Mover& mover,
                                absl::Span<const solids::Subset> subsets,
                                ArcPacket& packet, Budget& budget);

}  // namespace hullcast::trace

#endif  // HULLCAST_CORE_TRACE_CAPSULE_SWEEP_H_
