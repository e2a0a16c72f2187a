// The deepest point is found by best-first branch and bound, on the spans of
// the curve that are in the region. Points of the curve give lower bounds on
// the greatest depth. No point is deeper than its distance from any one
// straight part of the border, and that distance is convex, so a piece's
// control points give an upper bound. They also bound its distance from a part
// of a circle.
//
// A piece is split where the parts beside its ends predict that it is deepest.
// That is usually right, and then both halves are ruled out at once.

#include "core/bezier/signed_distance.h"

#include <algorithm>
#include <array>
#include <optional>
#include <queue>

#include "core/bezier/blocked_region.h"
#include "core/bezier/blocked_spans.h"
#include "core/bezier/regula_falsi.h"

namespace hullcast::bezier {
namespace {

using AnyPiece = Piece<kAnySize>;
using Part = BlockedRegion::Part;

// As a share of the curve's size.
constexpr double kDepthTolerance = 0x1p-32;
// Bounds the rounding error of a distance from the border, as a share of the
// sum of that distance and the side's length or the circle's radius.
constexpr double kDistanceError = 0x1p-48;
// A split leaves at least this share of a piece on each side.
constexpr double kLeastShare = 0x1p-12;

// De Casteljau subdivision, at the share `s` of a piece.
std::array<AnyPiece, 2> SplitAt(const AnyPiece& piece, double s) {
  const double span = piece.span * s;
  std::array<AnyPiece, 2> parts = {
      AnyPiece::Blank(piece.size(), piece.start, span),
      AnyPiece::Blank(piece.size(), piece.start + span, piece.span - span)};
  auto& row = parts[1].points;
  std::ranges::copy(piece.all(), row.begin());
  for (int level = 0; level < piece.size(); ++level) {
    parts[0].points[level] = row[0];
    for (int i = 0; i + 1 < piece.size() - level; ++i) {
      row[i] = Lerp(row[i], row[i + 1], s);
    }
  }
  return parts;
}

Part PartAt(Point2 point) { return {SegmentFrame::Of({point, point})}; }

// Bounds the distance of a piece from the circle of `part`. It is infinite
// unless each ray from the centre through the piece meets that part.
double FarthestFromCircle(const AnyPiece& piece, const Part& part) {
  const auto [centre, radius] = part.circle;
  const SegmentFrame outward =
      SegmentFrame::Of({centre, Lerp(piece.front(), piece.back(), 0.5)});
  const double middle = AngleOf(outward.direction);
  double farthest = 0;
  for (const Point2 point : piece.all()) {
    const Point2 framed = outward.ToFrame(point);
    const double angle = middle + AngleOf(framed);
    if (framed.x <= 0 || angle < part.angles.low || angle > part.angles.high) {
      return Rect::kInfinity;
    }
    // No point is further inside the circle than it is behind a tangent.
    farthest = std::max({farthest, radius - framed.x, Length(framed) - radius});
  }
  return farthest;
}

// Bounds the distance of a piece from `part`.
double Farthest(const AnyPiece& piece, const Part& part) {
  double farthest = 0;
  for (const Point2 point : piece.all()) {
    farthest = std::max(farthest, part.straight.DistanceTo(point));
  }
  // One point of a circle rules out no piece that is longer than it is deep.
  if (part.circle.radius == 0) return farthest;
  return std::min(farthest, FarthestFromCircle(piece, part));
}

struct Deepest {
  double depth = 0;
  Contact where{};
};

// Searches one leg for a point that is deeper than `deepest`. Pieces and parts
// are relative to the start of the leg.
class DepthSearch {
 public:
  DepthSearch(const Leg& leg, double magnitude, BlockedRegion& region,
              Deepest& deepest, Budget& budget)
      : leg_(leg),
        origin_(leg.points.front()),
        least_tolerance_(kDepthTolerance * magnitude +
                         BlockedRegion::Resolution(origin_, 0)),
        tolerance_(least_tolerance_),
        region_(region),
        deepest_(deepest),
        budget_(budget) {}

  void Run(const BlockedSpans& spans) {
    slack_ = spans.slack;
    const AnyPiece whole = AnyPiece::Whole(leg_.points);
    for (const auto [from, to] : spans.intervals) {
      if (!budget_.Spend(10 * whole.cost())) return;
      if (from == to) continue;
      const AnyPiece piece = SplitAt(SplitAt(whole, to)[0], from / to)[1];
      // No point is deeper than its distance from a free one, such as the end
      // of a span.
      const auto part_at = [&](Point2 point, double t) {
        return t == 0 || t == 1 ? Sample(t, Rect::kInfinity) : PartAt(point);
      };
      const auto first = part_at(piece.front(), from);
      const auto last = part_at(piece.back(), to);
      if (!first || !last) return;
      Enqueue(piece, *first, *last);
    }
    while (!queue_.empty() && CanImprove(queue_.top().bound) &&
           budget_.Spend(30 * whole.cost())) {
      const Entry entry = queue_.top();
      queue_.pop();
      Split(entry);
    }
  }

 private:
  struct Entry {
    bool operator<(const Entry& other) const { return bound < other.bound; }

    double bound;
    AnyPiece piece;
    // The nearest parts of the border that are known, beside each end.
    Part first;
    Part last;
  };

  bool CanImprove(double bound) const {
    return bound > std::max(deepest_.depth + tolerance_, slack_);
  }

  // Offers the point at `t`, which is at most `limit` from the border.
  // Returns the nearest part of the border, since only that can rule out a
  // piece that runs along it. If the point is free by more than the slack, it
  // may return the point itself. Returns nothing if the region has no border.
  std::optional<Part> Sample(double t, double limit) {
    const Point2 point = PointAt(leg_.points, t);
    const auto border = region_.NearestBorder(point, limit);
    const double depth = border ? border->distance : Rect::kInfinity;
    if (border) {
      // Otherwise a short curve by a long side would be split without end.
      const double error = kDistanceError * (depth + border->element_size);
      tolerance_ = std::max(tolerance_, least_tolerance_ + error);
    }
    if (depth > deepest_.depth) {
      if (region_.Contains(point)) {
        deepest_ = {depth,
                    {.curve = leg_.curve,
                     .in_gap = leg_.in_gap,
                     .t = t,
                     .segment = border ? border->segment : kNoSegment,
                     .point = point,
                     .obstacle_point = border ? border->point : point}};
      } else if (depth > slack_) {
        return PartAt(point - origin_);
      }
    }
    if (!border) return std::nullopt;
    Part part = border->part;
    part.straight.origin = part.straight.origin - origin_;
    part.circle.centre = part.circle.centre - origin_;
    return part;
  }

  void Enqueue(const AnyPiece& piece, const Part& first, const Part& last) {
    const double bound =
        std::min(Farthest(piece, first), Farthest(piece, last));
    // A curve of one point has nothing to split.
    if (CanImprove(bound) && piece.CanHalve() && piece.size() > 1) {
      queue_.push({bound, piece, first, last});
    }
  }

  // The share of the piece at which it crosses the ridge between its two parts.
  // If it crosses none, the share at which it is farthest from the nearer.
  std::optional<double> PredictDeepest(const Entry& entry) const {
    const AnyPiece& piece = entry.piece;
    const SegmentFrame& first = entry.first.straight;
    const SegmentFrame& last = entry.last.straight;
    const auto past_ridge = [&](double s) {
      const Point2 point = PointAt(piece.all(), s);
      return first.DistanceTo(point) - last.DistanceTo(point);
    };
    const double at_front = past_ridge(0);
    const double at_back = past_ridge(1);
    if (at_front < -tolerance_ && at_back > tolerance_) {
      return RegulaFalsi(past_ridge, at_front, at_back, tolerance_ / 4);
    }
    const SegmentFrame& part = at_front + at_back < 0 ? first : last;
    const auto rise = [&](double s) {
      const size_t degree = piece.size() - 1;
      const Point2 a = PointAt(piece.all().first(degree), s);
      const Point2 b = PointAt(piece.all().last(degree), s);
      const Point2 point = Lerp(a, b, s);
      return Dot(b - a,
                 SegmentFrame::Of({part.NearestTo(point), point}).direction);
    };
    const double rise_at_front = rise(0);
    const double rise_at_back = rise(1);
    if (rise_at_front <= 0 || rise_at_back >= 0) return std::nullopt;
    return RegulaFalsi(rise, rise_at_front, rise_at_back, tolerance_);
  }

  void Split(const Entry& entry) {
    double share = PredictDeepest(entry).value_or(0.5);
    if (share < kLeastShare || share > 1 - kLeastShare) share = 0.5;
    const auto [before, after] = SplitAt(entry.piece, share);
    const double to_first = entry.first.straight.DistanceTo(after.front());
    const double to_last = entry.last.straight.DistanceTo(after.front());
    const double limit = std::min(to_first, to_last);
    // Looking for the border is slow, and needless at a point that is shallow.
    const std::optional<Part> middle =
        CanImprove(limit + tolerance_ / 2)
            ? Sample(after.start, limit + tolerance_)
        : to_first < to_last ? entry.first
                             : entry.last;
    if (!middle) return;
    Enqueue(before, entry.first, *middle);
    Enqueue(after, *middle, entry.last);
  }

  const Leg& leg_;
  const Point2 origin_;
  const double least_tolerance_;
  double tolerance_;
  double slack_ = 0;
  BlockedRegion& region_;
  Deepest& deepest_;
  Budget& budget_;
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
                       bool may_enter, Workspace& workspace, Budget& budget,
                       Nearest& nearest) {
  BlockedRegion region(scene, workspace.candidates, budget);
  Deepest deepest;
  if (may_enter) {
    ForEachLeg(trajectory, [&](const Leg& leg, const auto& curve) {
      DepthSearch(leg, curve.magnitude, region, deepest, budget)
          .Run(FindBlockedSpans(scene, region, leg.points, workspace, budget));
      return budget.status().ok();
    });
  }
  const auto& [depth, where] = deepest;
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
