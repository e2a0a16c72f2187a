// The plain input from which Obstacles are made.

#ifndef HULLCAST_CORE_BEZIER_LAYOUT_H_
#define HULLCAST_CORE_BEZIER_LAYOUT_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "core/geometry/point2.h"

namespace hullcast::bezier {

// Beyond this, sums of coordinates could overflow.
inline constexpr double kMaxCoordinate = 1e300;
inline constexpr size_t kMaxSegments = size_t{1} << 23;
inline constexpr uint32_t kNoSegment = 0xffffffff;

// False for NaN too.
inline bool InRange(Point2 point) {
  return std::abs(point.x) <= kMaxCoordinate &&
         std::abs(point.y) <= kMaxCoordinate;
}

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
};

}  // namespace hullcast::bezier

#endif  // HULLCAST_CORE_BEZIER_LAYOUT_H_
