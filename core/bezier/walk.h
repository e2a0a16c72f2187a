// Follows a curve through the decomposition.

#ifndef HULLCAST_CORE_BEZIER_WALK_H_
#define HULLCAST_CORE_BEZIER_WALK_H_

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

// A curve, ready to be halved.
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

// Halves a curve until each piece spreads over few cells, and shows the pieces
// to a visitor in order of t, each with the segments that border those cells.
// Every segment within reach of a piece is among them.
//
// A Visitor has:
//   double reach() const;            // May shrink as the walk goes on.
//   double least_span() const;       // Pieces this short are not halved.
//   bool Wants(double t) const;      // False ends the walk before t.
//   bool Visit(const Piece<kSize>&, Candidates&);  // False ends the walk.
template <int kSize, typename Visitor>
class Walk {
 public:
  Walk(const LocalCurve<kSize>& curve, const Decomposition& cells,
       Visitor& visitor, Candidates& scratch, Budget& budget)
      : curve_(curve),
        cells_(cells),
        visitor_(visitor),
        found_(scratch),
        budget_(budget) {}

  // False if it was ended early.
  bool Run() { return Follow(curve_.whole, kUncounted); }

 private:
  // Past this, halving cannot pay: the curve is far larger than the map.
  static constexpr double kLeastSpan = 0x1p-24;

  // Below the grain, only a piece with more segments than this is halved.
  static constexpr size_t kCrowd = 64;
  static constexpr size_t kUncounted = std::numeric_limits<uint32_t>::max();

  bool Follow(const Piece<kSize>& piece, size_t parent_count) {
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
      if (!cells_.FindIfFew(box, found_)) return Halve(piece, kUncounted);
    } else {
      cells_.Find(box, found_);
    }
    if (!budget_.Spend(piece.cost() + found_.steps())) return false;
    // In a crowd, go on halving for as long as that thins it.
    const size_t count = found_.size();
    if (may_halve && count > kCrowd && count < parent_count / 4 * 3) {
      return Halve(piece, count);
    }
    return visitor_.Visit(piece, found_);
  }

  bool Halve(const Piece<kSize>& piece, size_t count) {
    if (!budget_.Spend(2 * piece.cost())) return false;
    const auto halves = piece.Halves();
    return Follow(halves[0], count) && Follow(halves[1], count);
  }

  const LocalCurve<kSize>& curve_;
  const Decomposition& cells_;
  Visitor& visitor_;
  Candidates& found_;
  Budget& budget_;
};

}  // namespace hullcast::bezier

#endif  // HULLCAST_CORE_BEZIER_WALK_H_
