// The deepest point is found by best-first branch and bound. Points of the
// curve give lower bounds on the greatest depth. No point is deeper than its
// distance from any one straight part of the border, and that distance is
// convex, so a piece's control points give an upper bound.

#include "core/bezier/signed_distance.h"

#include <algorithm>
#include <optional>
#include <queue>

#include "core/bezier/blocked_region.h"
#include "core/bezier/workspace.h"

namespace hullcast::bezier {
namespace {

// As a share of the curve's size.
constexpr double kDepthTolerance = 0x1p-32;

struct Deepest {
  double depth = 0;
  Contact where{};
};

class DepthSearch {
 public:
  DepthSearch(BlockedRegion& region, Budget& budget)
      : region_(region), budget_(budget) {}

  const Deepest& deepest() const { return deepest_; }

  void SearchLeg(const Leg& leg, double magnitude) {
    leg_ = leg;
    tolerance_ = kDepthTolerance * magnitude +
                 BlockedRegion::Resolution(leg.points.front(), 0);
    Sample(leg.points.front(), 0);
    if (magnitude == 0) return;
    Sample(leg.points.back(), 1);
    auto whole = AnyPiece::Blank(static_cast<int>(leg.points.size()), 0, 1);
    std::ranges::copy(leg.points, whole.points.begin());
    queue_ = {};
    Enqueue(whole);
    while (!queue_.empty() && CanImprove(queue_.top().bound) &&
           budget_.Spend(10 * whole.cost())) {
      const auto halves = queue_.top().piece.Halves();
      queue_.pop();
      for (const AnyPiece& half : halves) Enqueue(half);
    }
  }

 private:
  using AnyPiece = Piece<kAnySize>;
  using BorderPoint = BlockedRegion::BorderPoint;

  struct Entry {
    bool operator<(const Entry& other) const { return bound < other.bound; }

    double bound;
    AnyPiece piece;
  };

  bool CanImprove(double bound) const {
    return bound > deepest_.depth + tolerance_;
  }

  static double Farthest(const AnyPiece& piece, const SegmentFrame& part) {
    double farthest = 0;
    for (const Point2 point : piece.all()) {
      farthest = std::max(farthest, part.DistanceTo(point));
    }
    return farthest;
  }

  // Returns the nearest border if `point` is in the region.
  std::optional<BorderPoint> Sample(Point2 point, double t) {
    if (!region_.Contains(point)) return std::nullopt;
    const std::optional<BorderPoint> border = region_.NearestBorder(point);
    const double depth = border ? border->distance : Rect::kInfinity;
    if (depth > deepest_.depth) {
      deepest_ = {depth,
                  {.curve = leg_.curve,
                   .in_gap = leg_.in_gap,
                   .t = t,
                   .segment = border ? border->segment : kNoSegment,
                   .point = point,
                   .obstacle_point = border ? border->point : point}};
    }
    return border;
  }

  void Enqueue(const AnyPiece& piece) {
    const Point2 middle = PointAt(piece.all(), 0.5);
    std::optional<BorderPoint> border =
        Sample(middle, piece.start + piece.span / 2);
    double bound = Rect::kInfinity;
    if (!border) {
      bound = Farthest(piece, SegmentFrame::Of({middle, middle}));
      if (!CanImprove(bound) || !region_.MayTouch(piece.all())) return;
      border = region_.NearestBorder(middle);
    }
    if (border) bound = std::min(bound, Farthest(piece, border->part));
    if (CanImprove(bound) && piece.CanHalve()) queue_.push({bound, piece});
  }

  BlockedRegion& region_;
  Budget& budget_;
  Deepest deepest_;

  Leg leg_{};
  double tolerance_ = 0;
  std::priority_queue<Entry> queue_;
};

// For a place outside the region or on its border: sets the nearest point of
// its segment, and returns the direction away from that.
Point2 MeasureOutside(const Scene& scene, BlockedRegion& region,
                      Contact& where) {
  const ObstacleSet set = SetOf(scene, where.segment);
  const uint32_t segment = where.segment - set.first_segment;
  const SegmentFrame& frame = set.obstacles.frame(segment);
  const double radius = set.obstacles.radius(segment);
  const Point2 offset =
      OffsetFromSegment(frame.length, frame.ToFrame(where.point));
  const Point2 foot = frame.NearestTo(where.point);
  const double margin = BlockedRegion::Resolution(frame.origin, frame.length);
  Point2 away = frame.normal();
  if (Length(offset) > margin) {
    away = RotateOutOf(frame.direction, offset / Length(offset));
  } else if (region.Contains(foot + away * margin)) {
    away = away * -1;
  }
  where.obstacle_point = foot + away * radius;
  return away;
}

}  // namespace

void AddSignedDistance(const Scene& scene, Trajectory trajectory,
                       bool may_enter, Budget& budget, Nearest& nearest) {
  BlockedRegion region(scene, budget);
  DepthSearch search(region, budget);
  if (may_enter) {
    ForEachLeg(trajectory, [&](const Leg& leg, const auto& curve) {
      search.SearchLeg(leg, curve.magnitude);
      return budget.status().ok();
    });
  }
  const auto& [depth, where] = search.deepest();
  // A depth that is only rounding error gives no direction.
  if (depth <= BlockedRegion::Resolution(where.point, 0)) {
    nearest.signed_distance = may_enter ? 0 : nearest.distance;
    nearest.gradient = MeasureOutside(scene, region, nearest.where);
    return;
  }
  nearest.signed_distance = -depth;
  nearest.where = where;
  nearest.gradient = (where.obstacle_point - where.point) / depth;
}

}  // namespace hullcast::bezier
