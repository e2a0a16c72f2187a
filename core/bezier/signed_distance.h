#ifndef HULLCAST_CORE_BEZIER_SIGNED_DISTANCE_H_
#define HULLCAST_CORE_BEZIER_SIGNED_DISTANCE_H_

#include "core/base/budget.h"
#include "core/bezier/check.h"
#include "core/bezier/workspace.h"

namespace hullcast::bezier {

// Fills in the signed fields of `nearest`, which holds the unsigned distance.
// If the trajectory enters a blocked area or a disc, `nearest.where` moves to
// its deepest point. `may_enter` is false if it is known to stay outside. If
// `budget` runs out, the result means nothing.
void AddSignedDistance(const Scene& scene, Trajectory trajectory,
                       bool may_enter, Workspace& workspace, Budget& budget,
                       Nearest& nearest);

}  // namespace hullcast::bezier

#endif  // HULLCAST_CORE_BEZIER_SIGNED_DISTANCE_H_
