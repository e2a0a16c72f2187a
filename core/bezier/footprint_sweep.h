#ifndef HULLCAST_CORE_BEZIER_FOOTPRINT_SWEEP_H_
#define HULLCAST_CORE_BEZIER_FOOTPRINT_SWEEP_H_

#include <vector>

#include "core/base/budget.h"
#include "core/bezier/check.h"

namespace hullcast::bezier {

struct SweepResult {
  // Whether the footprint provably touches a segment, and whether it may.
  bool proven = false;
  bool possible = false;
  // The heading at the start, and a point that the footprint covers there: the
  // mover's origin, if that is one.
  double first_heading = 0;
  Point2 covered_point{};
  // Whether that point is deeper in the footprint than its rounding error.
  bool is_surely_covered = false;
};

// Sweeps `options.footprint` along a valid `motion`, and appends the contacts
// that the report asks for. It stops once there are more than kMaxContacts. If
// `budget` runs out, the result means nothing.
SweepResult SweepFootprint(const Scene& scene, const Options& options,
                           const Motion& motion, Workspace& workspace,
                           Budget& budget, std::vector<Contact>& contacts);

}  // namespace hullcast::bezier

#endif  // HULLCAST_CORE_BEZIER_FOOTPRINT_SWEEP_H_
