// What a convex solid covers, seen from above, within a band of heights.

#ifndef HULLCAST_CORE_BEZIER_OUTLINE_SECTION_H_
#define HULLCAST_CORE_BEZIER_OUTLINE_SECTION_H_

#include <cstddef>
#include <cstdint>

#include "core/geometry/convex_hull.h"
#include "core/solids/solid_set.h"

namespace hullcast::bezier {

// The heights from `low` to `high`, both included.
struct Band {
  float low = 0;
  float high = 0;

  friend bool operator==(const Band&, const Band&) = default;
};

// The places where an upright line that fills `band` touches a solid of `set`.
//
//  (1) It holds every such place, rounding included. Each of its own is within
//      2⁻²² of the solid's coordinates of every plane that a trace would test.
//  (2) Its corners run anticlockwise. It may be empty, a point or a line.
//  (3) It only grows as `low` falls or `high` rises. That goes on holding where
//      `low` is above `high`.
ConvexPolygon Section(const solids::SolidSet& set, size_t solid, Band band);

// What that costs a Budget, at most.
int64_t StepsToSection(const solids::SolidSet& set, size_t solid);

}  // namespace hullcast::bezier

#endif  // HULLCAST_CORE_BEZIER_OUTLINE_SECTION_H_
