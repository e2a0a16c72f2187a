// Obstacles that come with a query, such as lidar points and other robots.

#ifndef HULLCAST_CORE_BEZIER_LIVE_OBSTACLES_H_
#define HULLCAST_CORE_BEZIER_LIVE_OBSTACLES_H_

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "core/base/budget.h"
#include "core/bezier/obstacles.h"
#include "core/geometry/point2.h"

namespace hullcast::bezier {

// In each function, `curve_count` is the number of curves that will be checked
// for contacts alone, or 0 if that is not known. It changes no result: for a
// few curves, scanning all the obstacles is quicker than indexing them.

absl::StatusOr<Obstacles> MakeSegments(absl::Span<const Segment2> segments,
                                       size_t curve_count, Budget& budget);

// In the next two results a segment's feature is the index of its polygon or
// disc. Errors name the entry, as in "discs[3].radius ...".

absl::StatusOr<Obstacles> MakePolygons(absl::Span<const Polygon> polygons,
                                       size_t curve_count, Budget& budget);

// A disc with an infinite coordinate is no obstacle, as a range finder reports
// a beam that met nothing. NaN is an error.
absl::StatusOr<Obstacles> MakeDiscs(absl::Span<const Disc> discs,
                                    size_t curve_count, Budget& budget);

}  // namespace hullcast::bezier

#endif  // HULLCAST_CORE_BEZIER_LIVE_OBSTACLES_H_
