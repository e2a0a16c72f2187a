// The broad phase: finds the segments near each piece of a curve.

#ifndef HULLCAST_CORE_BEZIER_BROAD_PHASE_H_
#define HULLCAST_CORE_BEZIER_BROAD_PHASE_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "absl/types/span.h"
#include "core/base/budget.h"
#include "core/bezier/decomposition.h"
#include "core/bezier/piece.h"
#include "core/geometry/point2.h"

namespace hullcast::bezier {

// A curve translated to start at the origin, ready for subdivision.
template <int kSize>
struct LocalCurve {
  explicit LocalCurve(absl::Span<const Point2> control_points)
      : points(control_points), whole(Piece<kSize>::Whole(control_points)) {
    const Rect box = whole.Bounds();
    magnitude = (box.high.x - box.low.x) + (box.high.y - box.low.y);
  }

  // What the pieces' coordinates are relative to.
  Point2 origin() const { return points[0]; }

  absl::Span<const Point2> points;
  Piece<kSize> whole;
  double magnitude;
};

// Subdivides a curve until the AABB of each piece overlaps few cells, and
// passes the pieces to a visitor in order of t, each with the segments that
// border those cells. Every segment within reach of a piece is among them.
//
// A Visitor has:
//   double reach() const;            // May shrink during the traversal.
//   double least_span() const;       // Pieces this short are not split.
//   bool Wants(double t) const;      // False stops before t.
//   bool Visit(const Piece<kSize>&, Candidates&);  // False stops.
template <int kSize, typename Visitor>
class BroadPhase {
 public:
  BroadPhase(const LocalCurve<kSize>& curve, const Decomposition& cells,
             Visitor& visitor, Candidates& scratch, Budget& budget)
      : curve_(curve),
        cells_(cells),
        visitor_(visitor),
        found_(scratch),
        budget_(budget) {}

  // False if it was ended early.
  bool Run() { return Traverse(curve_.whole, kUncounted); }

 private:
  // A curve that needs shorter pieces is far larger than the map, and further
  // subdivision would cull nothing.
  static constexpr double kLeastSpan = 0x1p-24;

  // A piece smaller than the grain is subdivided only if it has more candidates
  // than this.
  static constexpr size_t kManyCandidates = 64;
  static constexpr size_t kUncounted = std::numeric_limits<uint32_t>::max();

  bool Traverse(const Piece<kSize>& piece, size_t parent_count) {
    if (!visitor_.Wants(piece.start)) return false;
    const double reach = visitor_.reach();
    const Rect local = piece.Bounds();
    const Rect box =
        local.Grown(reach + ErrorBound(piece.size(), curve_.magnitude + reach))
            .Shifted(curve_.origin());
    const bool may_halve =
        local.LongerSide() > reach &&
        piece.span > std::max(kLeastSpan, visitor_.least_span());
    if (may_halve && local.LongerSide() > cells_.grain()) {
      if (!cells_.FindIfFew(box, found_)) return Subdivide(piece, kUncounted);
    } else {
      cells_.Find(box, found_);
    }
    if (!budget_.Spend(piece.cost() + found_.steps())) return false;
    // Where segments are dense, subdivide while that reduces the candidates.
    const size_t count = found_.size();
    if (may_halve && count > kManyCandidates && count < parent_count / 4 * 3) {
      return Subdivide(piece, count);
    }
    return visitor_.Visit(piece, found_);
  }

  bool Subdivide(const Piece<kSize>& piece, size_t count) {
    if (!budget_.Spend(2 * piece.cost())) return false;
    const auto halves = piece.Halves();
    return Traverse(halves[0], count) && Traverse(halves[1], count);
  }

  const LocalCurve<kSize>& curve_;
  const Decomposition& cells_;
  Visitor& visitor_;
  Candidates& found_;
  Budget& budget_;
};

}  // namespace hullcast::bezier

#endif  // HULLCAST_CORE_BEZIER_BROAD_PHASE_H_
