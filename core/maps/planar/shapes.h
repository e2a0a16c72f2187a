#ifndef HULLCAST_CORE_MAPS_PLANAR_SHAPES_H_
#define HULLCAST_CORE_MAPS_PLANAR_SHAPES_H_

#include <cstdint>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "core/base/status.h"
#include "core/bezier/layout.h"

namespace hullcast::maps {

// How deep geometry collections may nest.
inline constexpr int kMaxShapeNesting = 32;

// Turns points, lines and polygons, as WKT and GeoJSON have them, into segments
// in the order written.
class Shapes {
 public:
  // What follows belongs to the next feature.
  void StartFeature(std::string name) {
    layout_.feature_names.push_back(std::move(name));
  }

  // A thin wall. One point alone is an obstacle too: a segment of no length.
  absl::Status AddLine(absl::Span<const Point2> points) {
    return Add(points, bezier::Owner::kNoArea);
  }

  // The rings that follow bound one blocked area: its shell, and its holes.
  void StartPolygon() { ++area_; }
  // A ring that does not end where it starts is closed with one more segment.
  absl::Status AddRing(absl::Span<const Point2> points) {
    if (!points.empty()) {
      HULLCAST_RETURN_IF_ERROR(Add(points, area_));
      if (points.back() != points.front()) {
        return Add({points.back(), points.front()}, area_);
      }
    }
    return absl::OkStatus();
  }

  bezier::Layout Finish() && { return std::move(layout_); }

 private:
  absl::Status Add(absl::Span<const Point2> points, uint32_t area) {
    if (layout_.segments.size() + points.size() > bezier::kMaxSegments) {
      return OverLimit("there are more than the limit of ",
                       bezier::kMaxSegments, " segments");
    }
    const bezier::Owner owner = {
        static_cast<uint32_t>(layout_.feature_names.size() - 1), area};
    if (points.size() == 1) layout_.Add({points[0], points[0]}, owner);
    for (size_t i = 1; i < points.size(); ++i) {
      layout_.Add({points[i - 1], points[i]}, owner);
    }
    return absl::OkStatus();
  }

  bezier::Layout layout_;
  uint32_t area_ = bezier::Owner::kNoArea;
};

}  // namespace hullcast::maps

#endif  // HULLCAST_CORE_MAPS_PLANAR_SHAPES_H_
