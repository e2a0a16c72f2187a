// The least gap between a body along a curve and a set of solids.

#ifndef HULLCAST_CORE_TRACE_LEAST_GAP_H_
#define HULLCAST_CORE_TRACE_LEAST_GAP_H_

#include <cstdint>

#include "core/base/budget.h"
#include "core/solids/scene.h"
#include "core/trace/curve.h"
#include "core/trace/path_sweep.h"
#include "core/trace/scene.h"

namespace hullcast::trace {

// Replaces `nearest`, whose gap starts as infinity, if the mover comes nearer
// than that to a solid of `subset` along `curve`, which it gives this `number`.
// No gap is then more than `tolerance` below it, unless it is 0 or less.
// False if `budget` stopped it.
[[nodiscard]] bool FindLeastGap(const Mover& mover,
                                const solids::Subset& subset,
                                const Curve& curve, uint32_t number,
                                double tolerance, Finding& nearest,
                                Budget& budget);

}  // namespace hullcast::trace

#endif  // HULLCAST_CORE_TRACE_LEAST_GAP_H_
