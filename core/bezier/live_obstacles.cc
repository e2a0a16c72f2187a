#include "core/bezier/live_obstacles.h"

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "core/base/batch.h"
#include "core/base/status.h"

namespace hullcast::bezier {
namespace {

constexpr int kStepsPerSegment = 20;

// Among dense obstacles a curve takes about this many times the usual searches.
constexpr size_t kSearchFactor = 8;
// Without an index, a long curve's work grows with the square of the number of
// obstacles. With more than this many, it could exceed its budget.
constexpr size_t kMostSegmentsScanned = size_t{1} << 15;

absl::StatusOr<Obstacles> Finish(Layout layout, size_t curve_count,
                                 Budget& budget) {
  const size_t size = layout.segments.size();
  // If the count is unknown, or the segments are too many to scan, guess one
  // curve for each segment, which asks for an index.
  const bool is_known = curve_count > 0 && size <= kMostSegmentsScanned;
  return Obstacles::MakeTransient(
      std::move(layout), is_known ? kSearchFactor * curve_count : size, budget);
}

// Infinity times the sine of 0 is NaN, so a beam along an axis that met nothing
// has one coordinate of each kind.
bool IsAtInfinity(Point2 point) {
  return std::isinf(point.x) || std::isinf(point.y);
}

absl::Status Validate(const Disc& disc) {
  if (!InRange(disc.centre) && !IsAtInfinity(disc.centre)) {
    return Invalid("centre must be infinite or no larger than ", kMaxCoordinate,
                   ", not (", disc.centre.x, ", ", disc.centre.y, ")");
  }
  return CheckIsLength("radius", disc.radius);
}

}  // namespace

absl::StatusOr<Obstacles> MakeSegments(absl::Span<const Segment2> segments,
                                       size_t curve_count, Budget& budget) {
  return Finish({.segments = {segments.begin(), segments.end()}}, curve_count,
                budget);
}

absl::StatusOr<Obstacles> MakePolygons(absl::Span<const Polygon> polygons,
                                       size_t curve_count, Budget& budget) {
  Layout layout;
  for (uint32_t i = 0; i < polygons.size(); ++i) {
    absl::Span<const Point2> points = polygons[i];
    if (!budget.Spend(kStepsPerSegment * std::ssize(points))) {
      return budget.status();
    }
    HULLCAST_RETURN_IF_ERROR(ListName{"polygons"}.InField(
        i, points.size() < 3
               ? Invalid("points needs at least 3, not ", points.size())
               : CheckInRange("points", points)));
    if (points.front() == points.back()) points.remove_suffix(1);
    if (layout.segments.size() + points.size() > kMaxLiveSegments) {
      return OverLimit("polygons have more than the limit of ",
                       kMaxLiveSegments, " sides");
    }
    for (size_t k = 0; k < points.size(); ++k) {
      layout.Add({points[k], points[(k + 1) % points.size()]}, {i, i + 1});
    }
  }
  return Finish(std::move(layout), curve_count, budget);
}

absl::StatusOr<Obstacles> MakeDiscs(absl::Span<const Disc> discs,
                                    size_t curve_count, Budget& budget) {
  HULLCAST_RETURN_IF_ERROR(
      CheckLength("discs", discs.size(), kMaxLiveSegments));
  Layout layout;
  layout.segments.reserve(discs.size());
  layout.owners.reserve(discs.size());
  layout.radii.reserve(discs.size());
  for (uint32_t i = 0; i < discs.size(); ++i) {
    if (!budget.Spend(kStepsPerSegment)) return budget.status();
    HULLCAST_RETURN_IF_ERROR(ListName{"discs"}.InField(i, Validate(discs[i])));
    const auto [centre, radius] = discs[i];
    if (IsAtInfinity(centre)) continue;
    layout.Add({centre, centre}, {.feature = i});
    layout.radii.push_back(radius);
  }
  return Finish(std::move(layout), curve_count, budget);
}

}  // namespace hullcast::bezier
