// A solid's planes include its bevels (see solids/convex.h). So the line
// touches it wherever, for each plane, the line's deepest end is inside: an
// intersection of half-planes, for which no corner of the solid is needed.

#include "core/bezier/outline/section.h"

#include <algorithm>

#include "core/geometry/clip.h"
#include "core/geometry/tolerances.h"

namespace hullcast::bezier {
namespace {

// Both are relative to the solid's coordinates. Planes are rounded to floats,
// so one that cuts no deeper than this would only add a needless side.
constexpr double kLeastCut = kFloatRounding;
// Cuts are moved out by this, well above the rounding of the doubles here, so
// that a vertical facet with no thickness is never cut away whole.
constexpr double kRounding = kClippingError;

// Cuts away where Dot(normal, point) > limit, if that exceeds `least_cut`.
void Cut(Point2 normal, double limit, double least_cut,
         ConvexPolygon& polygon) {
  const auto gap = [&](Point2 point) { return Dot(normal, point) - limit; };
  const auto is_far_out = [&](Point2 point) { return gap(point) > least_cut; };
  if (std::ranges::none_of(polygon, is_far_out)) return;
  // A new corner on the closing edge goes first.
  const bool cuts_closing_edge = gap(polygon.back()) * gap(polygon.front()) < 0;
  polygon = Clipped(polygon, gap);
  if (cuts_closing_edge) std::ranges::rotate(polygon, polygon.end() - 1);
}

}  // namespace

ConvexPolygon Section(const solids::Convex& solid, Band band, UpAxis up) {
  const auto [mins, maxs] = SwapPlanAxes(up, solid.bounds);
  if (mins.z > band.high || maxs.z < band.low) return {};
  // Heights far beyond the solid would only add rounding.
  const double low = std::max(band.low, mins.z);
  const double high = std::min(band.high, maxs.z);
  ConvexPolygon polygon = {
      {mins.x, mins.y}, {maxs.x, mins.y}, {maxs.x, maxs.y}, {mins.x, maxs.y}};
  const double scale = MaxNorm(solid.bounds);
  for (const solids::Plane& plane : solid.planes) {
    const Vec3d normal = SwapPlanAxes(up, plane.normal).As<double>();
    const double deepest = normal.z > 0 ? low : high;
    Cut({normal.x, normal.y},
        plane.distance - normal.z * deepest + kRounding * scale,
        kLeastCut * scale, polygon);
  }
  polygon.erase(std::unique(polygon.begin(), polygon.end()), polygon.end());
  if (polygon.size() > 1 && polygon.front() == polygon.back()) {
    polygon.pop_back();
  }
  return polygon;
}

}  // namespace hullcast::bezier
