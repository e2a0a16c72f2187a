#ifndef HULLCAST_CORE_BEZIER_BLOCKED_REGION_H_
#define HULLCAST_CORE_BEZIER_BLOCKED_REGION_H_

#include <cstdint>
#include <map>
#include <optional>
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
  struct BorderPoint {
    Point2 point;
    double distance;
    uint32_t segment;
    // A straight part of the border that holds `point`. On a circle, only that.
    SegmentFrame part;
  };

  BlockedRegion(const Scene& scene, Budget& budget)
      : scene_(scene), budget_(budget) {}

  // The least distance that is told from 0 beside a segment or disc of `size`.
  static double Resolution(Point2 place, double size) {
    return 0x1p-38 * size + 0x1p-48 * ManhattanLength(place) + kLeastError;
  }

  // A point on the border may count as in the region or not.
  bool Contains(Point2 point);

  // Empty if the region has no border.
  std::optional<BorderPoint> NearestBorder(Point2 point);

  // False only if `curve` provably touches no side of an area and no disc.
  bool MayTouch(Curve curve);

 private:
  // A side of an area or, if it has a radius, a disc.
  struct Element {
    SegmentFrame frame;
    double radius;
    uint32_t segment;
  };

  // Distances along a side, or angles round a circle from -pi to pi.
  struct Interval {
    double low;
    double high;
  };

  // Where other elements meet one: sides at points, and discs over intervals.
  struct Crossings {
    void AddToSide(const Element& side, const Element& other, double margin);
    void AddToCircle(const Element& disc, const Element& other, double margin);

    std::vector<double> cuts;
    std::vector<Interval> covered;
  };

  static Point2 PointOn(const Element& element, double position);

  // Includes every element that touches `box`.
  std::vector<Element> ElementsNear(const Rect& box);
  bool IsInArea(Point2 point);
  const std::vector<Interval>& ExposedParts(const Element& element);
  void OfferNearest(const Element& element, Point2 point,
                    std::optional<BorderPoint>& best);

  const Scene& scene_;
  Budget& budget_;
  Candidates candidates_;
  std::map<uint32_t, std::vector<Interval>> exposed_parts_;
};

}  // namespace hullcast::bezier

#endif  // HULLCAST_CORE_BEZIER_BLOCKED_REGION_H_
