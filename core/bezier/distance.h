#ifndef HULLCAST_CORE_BEZIER_DISTANCE_H_
#define HULLCAST_CORE_BEZIER_DISTANCE_H_

#include <optional>

#include "core/base/budget.h"
#include "core/bezier/check.h"

namespace hullcast::bezier {

// Where a trajectory that touches no segment comes nearest to one, if there is
// any. If `budget` runs out, the result means nothing.
std::optional<Nearest> FindNearest(const Scene& scene, Trajectory trajectory,
                                   Workspace& workspace, Budget& budget);

}  // namespace hullcast::bezier

#endif  // HULLCAST_CORE_BEZIER_DISTANCE_H_
