// The hull method: a curve lies within the convex hull of its control points,
// so a segment that misses the hull misses the curve.

#ifndef HULLCAST_CORE_BEZIER_HULL_METHOD_H_
#define HULLCAST_CORE_BEZIER_HULL_METHOD_H_

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/base/budget.h"
#include "core/bezier/check.h"
#include "core/bezier/pair.h"
#include "core/bezier/piece.h"
#include "core/bezier/work_log.h"
#include "core/geometry/convex_hull.h"

namespace hullcast::bezier {

// Refines one pair of a curve and a segment. A piece whose hull misses the
// segment is dropped. Any other is subdivided until it proves a collision, lies
// within the tolerance of the segment, or reaches the greatest depth.
template <int kSize>
class HullRefinement {
 public:
  HullRefinement(const Pair<kSize>& pair, const Options& options,
                 Budget& budget, WorkLog* log)
      : pair_(pair), options_(options), budget_(budget), log_(log) {}

  void Refine(const Piece<kSize>& piece, int depth) {
    if (proven_ || pair_.Gap(piece.Bounds()) > pair_.reach()) return;
    if (!budget_.Spend(kStepsPerTest * piece.cost())) return;
    if (log_ != nullptr) log_->AddPiece(piece.start, piece.span);
    const ConvexPolygon hull = ConvexHull(piece.all());
    if (HullMisses(piece, hull)) return;
    proven_ = ProvesCollision(piece, hull);
    if (proven_ || depth == options_.max_depth || IsTooClose(piece)) {
      if (!first_unresolved_) first_unresolved_ = piece.start;
      return;
    }
    for (const Piece<kSize>& half : piece.Halves()) Refine(half, depth + 1);
  }

  // Where the first piece that could not be dropped starts, if there is one.
  std::optional<double> first_unresolved() const { return first_unresolved_; }
  bool proven() const { return proven_; }

 private:
  static constexpr int kStepsPerTest = 10;

  static Point2 InwardNormal(const ConvexPolygon& hull, size_t edge) {
    const Point2 step = hull[(edge + 1) % hull.size()] - hull[edge];
    return {-step.y, step.x};
  }

  // A separating axis test. Two convex shapes are nearest along an edge's
  // normal or between corners. Any axis gives a true bound, so rounding in
  // `hull` cannot hide a contact, and flat hulls, point hulls and segments
  // inside the hull are no special cases.
  bool HullMisses(const Piece<kSize>& piece, const ConvexPolygon& hull) const {
    for (size_t i = 0; i < hull.size(); ++i) {
      for (const Point2 axis : {InwardNormal(hull, i), pair_.Offset(hull[i])}) {
        if (pair_.GapAlong(piece, axis) > pair_.reach()) return true;
      }
    }
    return false;
  }

  // Ends on opposite sides show that the piece meets the segment's line, and it
  // does so within its hull. That the segment enters the hull is not enough:
  // the curve may go round its tip. The hull's intersection with the line must
  // lie on the segment.
  bool ProvesCollision(const Piece<kSize>& piece,
                       const ConvexPolygon& hull) const {
    if (pair_.IsSurelyWithinClearance(piece.front()) ||
        pair_.IsSurelyWithinClearance(piece.back())) {
      return true;
    }
    if (!pair_.Straddles(piece)) return false;
    if (pair_.IsAlongside(piece.Bounds())) return true;
    bool after_start = false;
    bool before_end = false;
    for (size_t i = 0; i < hull.size(); ++i) {
      const Point2 normal = InwardNormal(hull, i);
      if (Length(normal) < kLeastError) continue;
      const Point2 unit = normal / Length(normal);
      const double least = pair_.LeastAlong(piece, unit) - pair_.error();
      after_start |= unit.x > 0 && least > 0;
      before_end |= unit.x < 0 && least > unit.x * pair_.length();
    }
    return after_start && before_end;
  }

  bool IsTooClose(const Piece<kSize>& piece) const {
    // Nearer than rounding can tell apart is too close at any tolerance.
    const double limit =
        pair_.clearance() + std::max(options_.tolerance, 2 * pair_.error());
    return std::ranges::all_of(piece.all(), [&](Point2 point) {
      return pair_.Distance(point) <= limit;
    });
  }

  const Pair<kSize>& pair_;
  const Options& options_;
  Budget& budget_;
  WorkLog* log_;  // May be null.
  std::optional<double> first_unresolved_;
  bool proven_ = false;
};

}  // namespace hullcast::bezier

#endif  // HULLCAST_CORE_BEZIER_HULL_METHOD_H_
