#include "core/bezier/footprint.h"

#include <algorithm>
#include <utility>

#include "core/base/batch.h"
#include "core/base/status.h"
#include "core/bezier/layout.h"
#include "core/geometry/predicates.h"

namespace hullcast::bezier {
namespace {

// Exact. The segments include their ends.
bool Intersect(const Segment2& s, const Segment2& t) {
  int exact_tests = 0;
  const auto reaches_line = [&](const Segment2& line, const Segment2& other) {
    return Orientation(line.a, line.b, other.a, exact_tests) *
               Orientation(line.a, line.b, other.b, exact_tests) <=
           0;
  };
  const Rect p = Rect::Around(s.a, s.b);
  const Rect q = Rect::Around(t.a, t.b);
  return p.low.x <= q.high.x && q.low.x <= p.high.x && p.low.y <= q.high.y &&
         q.low.y <= p.high.y && reaches_line(s, t) && reaches_line(t, s);
}

absl::Status CheckSimple(absl::Span<const Point2> vertices) {
  const size_t count = vertices.size();
  if (count < 3) {
    return Invalid("footprint needs at least 3 distinct points, not ", count);
  }
  const auto edge = [&](size_t i) {
    return Segment2{vertices[i % count], vertices[(i + 1) % count]};
  };
  for (size_t i = 0; i < count; ++i) {
    const auto [a, b] = edge(i);
    const Point2 next = edge(i + 1).b;
    // Adjacent edges share a vertex, and overlap only if one doubles back.
    bool meets =
        Intersect({a, b}, {next, next}) || Intersect({b, next}, {a, a});
    for (size_t j = i + 2; j < count - (i == 0 ? 1 : 0) && !meets; ++j) {
      meets = Intersect({a, b}, edge(j));
    }
    if (meets) {
      return Invalid("footprint must be a simple polygon, but its edge from (",
                     a.x, ", ", a.y, ") to (", b.x, ", ", b.y,
                     ") crosses or touches another");
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Footprint> Footprint::Make(absl::Span<const Point2> points) {
  HULLCAST_RETURN_IF_ERROR(
      CheckLength("footprint", points.size(), kMaxFootprintPoints));
  HULLCAST_RETURN_IF_ERROR(CheckInRange("footprint", points));
  std::vector<Point2> vertices(points.begin(), points.end());
  vertices.erase(std::ranges::unique(vertices).begin(), vertices.end());
  if (vertices.size() > 1 && vertices.front() == vertices.back()) {
    vertices.pop_back();
  }
  HULLCAST_RETURN_IF_ERROR(CheckSimple(vertices));
  // A simple polygon is convex at its leftmost vertex.
  const auto leftmost = std::ranges::min_element(
      vertices, {}, [](Point2 p) { return std::pair(p.x, p.y); });
  std::ranges::rotate(vertices, leftmost);
  if (ExactOrientation(vertices.back(), vertices[0], vertices[1]) < 0) {
    std::ranges::reverse(vertices);
  }
  return Footprint(vertices);
}

Footprint::Footprint(absl::Span<const Point2> vertices) {
  for (size_t i = 0; i < vertices.size(); ++i) {
    edges_.push_back(
        SegmentFrame::Of({vertices[i], vertices[(i + 1) % vertices.size()]}));
    bounds_ = bounds_.Including(vertices[i]);
    radius_ = std::max(radius_, Length(vertices[i]));
  }
  inner_radius_ = -SignedDistance({0, 0});
}

double Footprint::SignedDistance(Point2 point) const {
  double distance = Rect::kInfinity;
  bool is_inside = false;
  // Counts the edges that cross the ray from `point` towards +x.
  const SegmentFrame* edge = &edges_.back();
  for (const SegmentFrame& next : edges_) {
    const Point2 framed = edge->ToFrame(point);
    distance =
        std::min(distance, Length(OffsetFromSegment(edge->length, framed)));
    const bool ends_above = next.origin.y > point.y;
    if ((edge->origin.y > point.y) != ends_above &&
        (framed.y > 0) == ends_above) {
      is_inside = !is_inside;
    }
    edge = &next;
  }
  return is_inside ? -distance : distance;
}

Point2 Footprint::NearestOnOutline(Point2 point) const {
  return std::ranges::min(
             edges_, {},
             [&](const SegmentFrame& edge) { return edge.DistanceTo(point); })
      .NearestTo(point);
}

}  // namespace hullcast::bezier
