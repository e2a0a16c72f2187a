// Clips a convex polygon by a half-space, in two or three dimensions.

#ifndef HULLCAST_CORE_GEOMETRY_CLIP_H_
#define HULLCAST_CORE_GEOMETRY_CLIP_H_

#include <algorithm>
#include <cstddef>

namespace hullcast {

// One step of Sutherland and Hodgman's algorithm: the part of `polygon` where
// the affine function `gap` of a point is at most 0. Corners whose gap is at
// most `tolerance` stay as they are. The order of the corners is kept, and a
// new one on the closing edge comes last.
template <typename Polygon, typename Gap>
Polygon Clipped(const Polygon& polygon, const Gap& gap, double tolerance = 0) {
  Polygon kept;
  for (size_t i = 0; i < polygon.size(); ++i) {
    const auto& from = polygon[i];
    const auto& to = polygon[i + 1 == polygon.size() ? 0 : i + 1];
    const double at_from = gap(from);
    const double at_to = gap(to);
    if (at_from <= tolerance) kept.push_back(from);
    if (std::min(at_from, at_to) < 0 && std::max(at_from, at_to) > tolerance) {
      kept.push_back(from + (to - from) * (at_from / (at_from - at_to)));
    }
  }
  return kept;
}

}  // namespace hullcast

#endif  // HULLCAST_CORE_GEOMETRY_CLIP_H_
