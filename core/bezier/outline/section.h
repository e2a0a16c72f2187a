// What a convex solid covers, seen from above, within a band of heights.

#ifndef HULLCAST_CORE_BEZIER_OUTLINE_SECTION_H_
#define HULLCAST_CORE_BEZIER_OUTLINE_SECTION_H_

#include <cstddef>
#include <cstdint>

#include "core/geometry/convex_hull.h"
#include "core/geometry/up_axis.h"
#include "core/solids/convex.h"

namespace hullcast::bezier {

// The heights from `low` to `high`, both included.
struct Band {
  float low = 0;
  float high = 0;

  friend bool operator==(const Band&, const Band&) = default;
};

// The places where a vertical line that fills `band` touches `solid`. They are
// the map's x and y if z is up, and its x and z if y is.
//
//  (1) It holds every such place, rounding included. Each of its own is within
//      2⁻²² of the solid's coordinates of every plane that a trace would test.
//  (2) Its corners run counter-clockwise. It may be empty, a point or a line.
ConvexPolygon Section(const solids::Convex& solid, Band band, UpAxis up);

// What that costs a Budget, at most. Each plane is tested against each corner,
// and adds at most one.
inline int64_t StepsToSection(const solids::Convex& solid) {
  const int64_t planes = std::ssize(solid.planes);
  return planes * (planes + 10);
}

}  // namespace hullcast::bezier

#endif  // HULLCAST_CORE_BEZIER_OUTLINE_SECTION_H_
