#ifndef HULLCAST_CORE_BEZIER_BLOCKED_REGION_H_
#define HULLCAST_CORE_BEZIER_BLOCKED_REGION_H_

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "core/base/budget.h"
#include "core/bezier/check.h"
#include "core/bezier/workspace.h"

namespace hullcast::bezier {

// The union of a scene's blocked areas and discs, and its border.
//
// The side of an area or the circle of a disc is on that border only where free
// space lies beside it. Those parts are found on demand, by cutting it wherever
// another crosses it, and are kept. A crack narrower than Resolution() counts
// as closed, so areas that share a side have no border between them.
//
// If the budget runs out, results mean nothing.
class BlockedRegion {
 public:
  // Distances along a side, or angles round a circle from -pi to pi.
  struct Interval {
    double low;
    double high;
  };

  // A stretch of the border.
  struct Part {
    // On a circle, this is only one point.
    SegmentFrame straight;
    // If it has a radius, the circle is border at all these angles.
    Disc circle{};
    Interval angles{};
  };

  struct BorderPoint {
    Point2 point;
    double distance;
    uint32_t segment;
    // It holds `point`.
    Part part;
    // The length of the whole side, or the radius of the circle.
    double element_size;
  };

  BlockedRegion(const Scene& scene, Candidates& scratch, Budget& budget)
      : scene_(scene), candidates_(scratch), budget_(budget) {}

  // Whether a segment is the side of an area or a disc, and not a lone one.
  static bool IsElement(const Obstacles& obstacles, uint32_t segment) {
    return obstacles.radius(segment) > 0 ||
           obstacles.owner(segment).area != Owner::kNoArea;
  }

  // The least distance that is told from 0 beside a segment or disc of `size`.
  static double Resolution(Point2 place, double size) {
    return 0x1p-38 * size + 0x1p-48 * ManhattanLength(place) + kLeastError;
  }

  // A point on the border may count as in the region or not.
  bool Contains(Point2 point);

  // Empty if the region has no border. It is found sooner if it is no further
  // than `expected`, which changes no result.
  std::optional<BorderPoint> NearestBorder(Point2 point, double expected);

 private:
  // A side of an area or, if it has a radius, a disc.
  struct Element {
    SegmentFrame frame;
    double radius;
    uint32_t segment;
  };

  // Where other elements meet one: sides at points, and discs over intervals.
  struct Crossings {
    void AddToSide(const Element& side, const Element& other, double margin);
    void AddToCircle(const Element& disc, const Element& other, double margin);

    std::vector<double> cuts;
    std::vector<Interval> covered;
  };

  static Element ElementOf(const ObstacleSet& set, uint32_t segment);
  static Point2 PointOn(const Element& element, double position);

  // Calls `visit` with at least the elements that touch `box`, some perhaps
  // more than once. It must not use the region.
  template <typename Visit>
  void ForEachElementNear(const Rect& box, Visit visit);
  bool IsInArea(Point2 point);
  const std::vector<Interval>& ExposedParts(const Element& element);
  void OfferNearest(const Element& element, Point2 point,
                    std::optional<BorderPoint>& best);

  const Scene& scene_;
  Candidates& candidates_;
  Budget& budget_;
  std::map<uint32_t, std::vector<Interval>> exposed_parts_;
  // One for each of the scene's sets of obstacles.
  std::array<AreaCursor, 4> cursors_;
  // These are kept for their memory.
  Crossings crossings_;
  std::vector<std::pair<double, uint32_t>> by_distance_;
};

}  // namespace hullcast::bezier

#endif  // HULLCAST_CORE_BEZIER_BLOCKED_REGION_H_
