#include "core/bezier/blocked_spans.h"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "core/bezier/broad_phase.h"
#include "core/bezier/pair.h"
#include "core/bezier/regula_falsi.h"

namespace hullcast::bezier {
namespace {

using Interval = BlockedSpans::Interval;

// A cut holds the times when the curve is within about a margin of a side or
// circle, so cuts close every crack. They reach no further than this many.
constexpr double kMarginsInCut = 4;
constexpr int kStepsPerCut = 100;

// Adds the cuts that one side or circle makes in a curve.
template <int kSize>
class PairCutter {
 public:
  // The pair's clearance is the radius of the circle, or 0 for a side.
  PairCutter(const Pair<kSize>& pair, double margin, BlockedSpans& cuts,
             Budget& budget)
      : pair_(pair), margin_(margin), cuts_(cuts), budget_(budget) {}

  void Cut(const Piece<kSize>& piece) {
    const Rect box = piece.Bounds();
    if (pair_.Gap(box) > pair_.clearance() + margin_) return;
    if (!budget_.Spend(3 * piece.cost())) return;
    if (pair_.clearance() > 0 ? TryCircle(piece) : TrySide(piece, box)) return;
    if (!piece.CanHalve()) return Add(piece, 0, 1);
    for (const Piece<kSize>& half : piece.Halves()) Cut(half);
  }

 private:
  // These three return false if the piece must be subdivided.
  bool TrySide(const Piece<kSize>& piece, const Rect& box) {
    return box.low.x >= -2 * margin_ &&
           box.high.x <= pair_.length() + 2 * margin_ && TryAxis(piece);
  }

  // Beside a short enough piece, the circle is as good as its tangent.
  bool TryCircle(const Piece<kSize>& piece) {
    const double radius = pair_.clearance();
    const Point2 outward =
        SegmentFrame::Of({{0, 0}, piece.front() + piece.back()}).direction;
    Piece<kSize> beside_tangent = piece;
    double nearest = Rect::kInfinity;
    double farthest = 0;
    double bulge = 0;
    for (int i = 0; i < piece.size(); ++i) {
      const double distance = Length(piece.points[i]);
      const double along = Dot(outward, piece.points[i]);
      beside_tangent.points[i].y = along - radius;
      nearest = std::min(nearest, along);
      farthest = std::max(farthest, distance);
      bulge = std::max(bulge, distance - along);
    }
    return nearest > radius + margin_ || farthest < radius - margin_ ||
           (bulge <= margin_ / 4 && TryAxis(beside_tangent));
  }

  // Cuts the piece where its y is near 0.
  bool TryAxis(const Piece<kSize>& piece) {
    const auto [low, high] = piece.Bounds();
    if (low.y > margin_ || high.y < -margin_) return true;
    if (std::max(-low.y, high.y) <= 2 * margin_) {
      Add(piece, 0, 1);
      return true;
    }
    const double first = piece.front().y;
    const double last = piece.back().y;
    const int degree = piece.size() - 1;
    double least_slope = Rect::kInfinity;
    double greatest_slope = 0;
    for (int i = 0; i < degree; ++i) {
      const double slope = std::copysign(degree, last - first) *
                           (piece.points[i + 1].y - piece.points[i].y);
      least_slope = std::min(least_slope, slope);
      greatest_slope = std::max(greatest_slope, slope);
    }
    if (2 * least_slope <= greatest_slope) return false;

    double root = std::abs(first) < std::abs(last) ? 0 : 1;
    if (low.y < 0 && high.y > 0) {
      const auto height = [&](double s) { return PointAt(piece.all(), s).y; };
      root = RegulaFalsi(height, first, last, margin_ / 4);
    }
    const double half = margin_ / least_slope;
    Add(piece, std::max(root - half, 0.0), std::min(root + half, 1.0));
    return true;
  }

  void Add(const Piece<kSize>& piece, double from, double to) {
    if (!budget_.Spend(kStepsPerCut + 10 * piece.cost())) return;
    cuts_.intervals.push_back(
        {piece.start + piece.span * from, piece.start + piece.span * to});
    cuts_.slack = std::max(cuts_.slack, kMarginsInCut * margin_);
  }

  const Pair<kSize>& pair_;
  const double margin_;
  BlockedSpans& cuts_;
  Budget& budget_;
};

// Cuts each pair from the whole curve down, so that the cuts do not depend on
// how the broad phase subdivided it.
template <int kSize>
struct CutVisitor {
  double reach() const {
    const Rect& bounds = obstacles.bounds();
    const double radius = obstacles.greatest_radius();
    const double size = 2 * bounds.LongerSide() + radius + curve.magnitude;
    return radius +
           2 * kMarginsInCut * BlockedRegion::Resolution(bounds.low, size);
  }
  double least_span() const { return 0; }
  bool Wants(double /*t*/) const { return true; }

  bool Visit(const Piece<kSize>& piece, Candidates& candidates) {
    for (const uint32_t segment : candidates) {
      if (!budget.Spend(piece.cost())) return false;
      if (!BlockedRegion::IsElement(obstacles, segment) ||
          decided.Contains(segment)) {
        continue;
      }
      decided.Insert(segment);
      const SegmentFrame& frame = obstacles.frame(segment);
      const double radius = obstacles.radius(segment);
      const Pair<kSize> pair(curve, frame, radius);
      const double margin = BlockedRegion::Resolution(
          frame.origin, frame.length + radius + curve.magnitude);
      PairCutter(pair, margin, cuts, budget).Cut(pair.InFrame(curve.whole));
    }
    return true;
  }

  const Obstacles& obstacles;
  const LocalCurve<kSize>& curve;
  SegmentSet& decided;
  BlockedSpans& cuts;
  Budget& budget;
};

BlockedSpans FindCuts(const Scene& scene, Curve curve, Workspace& workspace,
                      Budget& budget) {
  BlockedSpans cuts;
  ForEachLeg({curve}, [&]<int kSize>(const Leg& /*leg*/,
                                     const LocalCurve<kSize>& local) {
    return ForEachObstacleSet(scene, [&](const ObstacleSet& set) {
      workspace.decided.Clear();
      CutVisitor<kSize> visitor = {set.obstacles, local, workspace.decided,
                                   cuts, budget};
      return BroadPhase(local, set.obstacles.cells(), visitor,
                        workspace.candidates, budget)
          .Run();
    });
  });
  std::ranges::sort(cuts.intervals, {}, &Interval::from);
  return cuts;
}

}  // namespace

BlockedSpans FindBlockedSpans(const Scene& scene, BlockedRegion& region,
                              Curve curve, Workspace& workspace,
                              Budget& budget) {
  const BlockedSpans cuts = FindCuts(scene, curve, workspace, budget);
  BlockedSpans spans = {.intervals = {}, .slack = cuts.slack};
  double reached = 0;
  const auto add = [&](Interval part) {
    if (spans.intervals.empty() || spans.intervals.back().to < part.from) {
      spans.intervals.push_back(part);
    }
    spans.intervals.back().to = reached = std::max(reached, part.to);
  };
  const auto add_if_blocked = [&](Interval gap) {
    if (gap.from < gap.to && budget.Spend(kStepsPerCut) &&
        region.Contains(PointAt(curve, (gap.from + gap.to) / 2))) {
      add(gap);
    }
  };
  for (const Interval& cut : cuts.intervals) {
    add_if_blocked({reached, cut.from});
    add(cut);
  }
  add_if_blocked({reached, 1});
  return spans;
}

}  // namespace hullcast::bezier
