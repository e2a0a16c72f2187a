// Narrow-phase tests of a curve's pieces against one segment.

#ifndef HULLCAST_CORE_BEZIER_PAIR_H_
#define HULLCAST_CORE_BEZIER_PAIR_H_

#include <algorithm>
#include <cmath>

#include "core/bezier/broad_phase.h"
#include "core/bezier/obstacles.h"
#include "core/bezier/piece.h"
#include "core/geometry/point2.h"

namespace hullcast::bezier {

// Measures pieces of one curve against one segment, in the segment's frame: x
// runs along it from 0 to length(), and y across it. Every distance is within
// error() of the truth.
template <int kSize>
class Pair {
 public:
  Pair(const LocalCurve<kSize>& curve, const SegmentFrame& frame,
       double clearance)
      : origin_(frame.origin - curve.origin()),
        direction_(frame.direction),
        length_(frame.length),
        clearance_(clearance),
        error_(ErrorBound(curve.whole.size(), curve.magnitude +
                                                  ManhattanLength(origin_) +
                                                  length_ + clearance)) {}

  double length() const { return length_; }
  double clearance() const { return clearance_; }
  double error() const { return error_; }
  // What is computed to be further away than this is surely clear.
  double reach() const { return clearance_ + error_; }

  // The other methods take pieces and points that this has transformed.
  Piece<kSize> InFrame(const Piece<kSize>& piece) const {
    auto framed = Piece<kSize>::Blank(piece.size(), piece.start, piece.span);
    for (int i = 0; i < piece.size(); ++i) {
      framed.points[i] = RotateInto(direction_, piece.points[i] - origin_);
    }
    return framed;
  }

  // The step to `point` from the nearest point of the segment.
  Point2 Offset(Point2 point) const {
    return OffsetFromSegment(length_, point);
  }
  double Distance(Point2 point) const { return Length(Offset(point)); }

  // No point in `box` is nearer than this.
  double Gap(const Rect& box) const {
    return std::max(std::max(box.low.y, -box.high.y),
                    std::max(box.low.x - length_, -box.high.x));
  }

  // No point of `piece` is nearer than this, whatever `axis` is.
  double GapAlong(const Piece<kSize>& piece, Point2 axis) const {
    const double length = Length(axis);
    if (length < kLeastError) return 0;
    const Point2 unit = axis / length;
    return LeastAlong(piece, unit) - std::max(0.0, unit.x * length_);
  }

  // The same, along an axis for which the bound converges quadratically as
  // pieces shrink, around the segment's ends too.
  double TightGap(const Piece<kSize>& piece) const {
    return GapAlong(piece, Offset((piece.front() + piece.back()) * 0.5));
  }

  static double LeastAlong(const Piece<kSize>& piece, Point2 unit) {
    double least = Dot(unit, piece.front());
    for (int i = 1; i < piece.size(); ++i) {
      least = std::min(least, Dot(unit, piece.points[i]));
    }
    return least;
  }

  // Whether all of `box` is surely between the segment's ends.
  bool IsAlongside(const Rect& box) const {
    return std::min(box.low.x, length_ - box.high.x) > error_;
  }

  // Whether the ends of `piece` are surely on opposite sides of the line.
  bool Straddles(const Piece<kSize>& piece) const {
    return std::min(-std::min(piece.front().y, piece.back().y),
                    std::max(piece.front().y, piece.back().y)) > error_;
  }

  bool IsSurelyWithinClearance(Point2 point) const {
    return clearance_ > 0 && Distance(point) < clearance_ - error_;
  }

 private:
  Point2 origin_;
  Point2 direction_;
  double length_;
  double clearance_;
  double error_;
};

}  // namespace hullcast::bezier

#endif  // HULLCAST_CORE_BEZIER_PAIR_H_
