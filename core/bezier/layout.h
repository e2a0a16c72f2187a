// The plain input from which Obstacles are made.

#ifndef HULLCAST_CORE_BEZIER_LAYOUT_H_
#define HULLCAST_CORE_BEZIER_LAYOUT_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "core/base/status.h"
#include "core/geometry/point2.h"

namespace hullcast::bezier {

// Beyond this, sums of coordinates could overflow.
inline constexpr double kMaxCoordinate = 1e300;
inline constexpr size_t kMaxSegments = size_t{1} << 23;
// For a query's discs, and again for the sides of its polygons.
inline constexpr size_t kMaxLiveSegments = size_t{1} << 19;
inline constexpr uint32_t kNoSegment = 0xffffffff;

// False for NaN too.
inline bool InRange(Point2 point) {
  return std::abs(point.x) <= kMaxCoordinate &&
         std::abs(point.y) <= kMaxCoordinate;
}

inline bool IsLength(double value) {
  return value >= 0 && value <= kMaxCoordinate;
}

// These two give errors that start with `name`.

inline absl::Status CheckIsLength(absl::string_view name, double value) {
  if (IsLength(value)) return absl::OkStatus();
  return Invalid(name, " must be from 0 to ", kMaxCoordinate, ", not ", value);
}

inline absl::Status CheckInRange(absl::string_view name,
                                 absl::Span<const Point2> points) {
  const auto* bad = std::ranges::find_if_not(points, InRange);
  if (bad == points.end()) return absl::OkStatus();
  return Invalid(name, "[", bad - points.begin(),
                 "] must be finite and no larger than ", kMaxCoordinate,
                 ", not (", bad->x, ", ", bad->y, ")");
}

// A closed disc. With no radius, a point.
struct Disc {
  Point2 centre;
  double radius;
};

// The corners of a blocked area, either way round. If its sides cross, the area
// is what they surround an odd number of times.
using Polygon = std::vector<Point2>;

// What a segment belongs to.
struct Owner {
  static constexpr uint32_t kNoArea = 0;

  // The caller's id for the segment's source, such as a GeoJSON feature or a
  // brush.
  uint32_t feature = 0;
  // The blocked area that it bounds, numbered from 1; or none, for a lone
  // segment. An area's segments must form closed rings, in any order and
  // direction. The area is what an odd number of them surround. Areas may
  // overlap.
  uint32_t area = kNoArea;
};

struct Layout {
  void Add(const Segment2& segment, Owner owner = {}) {
    segments.push_back(segment);
    owners.push_back(owner);
  }

  std::vector<Segment2> segments{};
  // One for each segment, or none at all for lone segments of feature 0.
  std::vector<Owner> owners{};
  // By feature number. May stop short, and a name may be empty.
  std::vector<std::string> feature_names{};
  // An area that is a complement: everything but what its rings surround.
  uint32_t unbounded_area = Owner::kNoArea;
  // Anything, besides the segments, that the map's bounds should take in.
  Rect bounds{};
  // One for each segment, or none at all. A segment of no length that has a
  // radius is a disc. No other segment may have one.
  std::vector<double> radii{};
};

}  // namespace hullcast::bezier

#endif  // HULLCAST_CORE_BEZIER_LAYOUT_H_
