// Follows a curve through the decomposition.

#ifndef HULLCAST_CORE_BEZIER_WALK_H_
#define HULLCAST_CORE_BEZIER_WALK_H_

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
  bool Run() { return Follow(curve_.whole); }

 private:
  // Past this, halving cannot pay: the curve is far larger than the map.
  static constexpr double kLeastSpan = 0x1p-24;

  bool Follow(const Piece<kSize>& piece) {
    if (!visitor_.Wants(piece.start)) return false;
    const double reach = visitor_.reach();
    const Rect local = piece.Bounds();
    const Rect box =
        local.Grown(reach + ErrorBound(piece.size(), curve_.magnitude + reach))
            .Shifted(curve_.origin());
    if (local.LongerSide() <= std::max(cells_.grain(), reach) ||
        piece.span <= std::max(kLeastSpan, visitor_.least_span())) {
      cells_.Find(box, found_);
    } else if (!cells_.FindIfFew(box, found_)) {
      if (!budget_.Spend(2 * piece.cost())) return false;
      const auto halves = piece.Halves();
      return Follow(halves[0]) && Follow(halves[1]);
    }
    return visitor_.Visit(piece, found_);
  }

  const LocalCurve<kSize>& curve_;
  const Decomposition& cells_;
  Visitor& visitor_;
  Candidates& found_;
  Budget& budget_;
};

}  // namespace hullcast::bezier

#endif  // HULLCAST_CORE_BEZIER_WALK_H_
