// The parts of a curve that lie in a BlockedRegion.

#ifndef HULLCAST_CORE_BEZIER_BLOCKED_SPANS_H_
#define HULLCAST_CORE_BEZIER_BLOCKED_SPANS_H_

#include "absl/container/inlined_vector.h"
#include "core/base/budget.h"
#include "core/bezier/blocked_region.h"
#include "core/bezier/check.h"
#include "core/bezier/workspace.h"

namespace hullcast::bezier {

struct BlockedSpans {
  struct Interval {
    double from;
    double to;
  };

  // Of the curve's t: disjoint, and in order. The curve is in free space before
  // and after each, unless it ends there.
  absl::InlinedVector<Interval, 8> intervals;
  // No point of those is further than this outside the region. It is a few
  // times BlockedRegion::Resolution().
  double slack = 0;
};

// Cuts `curve` wherever it meets the side of an area or the circle of a disc,
// and tests one point between each two cuts. `region` must be that of `scene`.
//
// The result depends only on the obstacles that the curve meets. If `budget`
// runs out, it means nothing.
BlockedSpans FindBlockedSpans(const Scene& scene, BlockedRegion& region,
                              Curve curve, Workspace& workspace,
                              Budget& budget);

}  // namespace hullcast::bezier

#endif  // HULLCAST_CORE_BEZIER_BLOCKED_SPANS_H_
