// Obstacles that come with a query, such as lidar points and other robots.

#ifndef HULLCAST_CORE_BEZIER_LIVE_OBSTACLES_H_
#define HULLCAST_CORE_BEZIER_LIVE_OBSTACLES_H_

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "core/base/budget.h"
#include "core/bezier/obstacles.h"
#include "core/geometry/point2.h"

namespace hullcast::bezier {

// In both results a segment's feature is the index of its polygon or disc.
// Errors name the entry, as in "discs[3].radius ...".

absl::StatusOr<Obstacles> MakePolygons(absl::Span<const Polygon> polygons,
                                       Budget& budget);

// A disc with an infinite coordinate is no obstacle, as a range finder reports
// a beam that met nothing. NaN is an error.
absl::StatusOr<Obstacles> MakeDiscs(absl::Span<const Disc> discs,
                                    Budget& budget);

}  // namespace hullcast::bezier

#endif  // HULLCAST_CORE_BEZIER_LIVE_OBSTACLES_H_
