#ifndef HULLCAST_CORE_BEZIER_EXACT_CONTACT_H_
#define HULLCAST_CORE_BEZIER_EXACT_CONTACT_H_

#include <optional>

#include "absl/types/span.h"
#include "core/base/budget.h"
#include "core/geometry/point2.h"

namespace hullcast::bezier {

// The least t at which the curve with these control points is within
// `clearance` + `radius` of `segment`, in integer arithmetic: exact for all
// finite doubles, and about a thousand times slower than floating point.
//
// Unless `wants_time`, only whether there is such a t means anything. If
// `budget` runs out, nothing does.
std::optional<double> ExactFirstContact(absl::Span<const Point2> curve,
                                        const Segment2& segment,
                                        double clearance, bool wants_time,
                                        Budget& budget, double radius = 0);

}  // namespace hullcast::bezier

#endif  // HULLCAST_CORE_BEZIER_EXACT_CONTACT_H_
