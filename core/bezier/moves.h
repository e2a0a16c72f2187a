// Splits the motion of a footprint into moves: parts over which its position
// and its heading are both continuous. check.h states how the mover turns.

#ifndef HULLCAST_CORE_BEZIER_MOVES_H_
#define HULLCAST_CORE_BEZIER_MOVES_H_

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "core/base/budget.h"
#include "core/bezier/check.h"
#include "core/bezier/piece.h"
#include "core/bezier/segment_frame.h"
#include "core/bezier/workspace.h"
#include "core/geometry/point2.h"

namespace hullcast::bezier {

struct Pose {
  Point2 ToMover(Point2 point) const {
    return RotateInto(forward, point - position);
  }
  Point2 FromMover(Point2 point) const {
    return position + RotateOutOf(forward, point);
  }

  Point2 position;
  // The unit vector of the heading.
  Point2 forward;
};

// A move, or a piece of one. Positions are relative to MoveSource::origin().
template <int kSize, int kHeadingSize>
struct Move {
  // No two unit vectors are further apart.
  static constexpr double kGreatestDeviation = 2;

  Pose front() const { return {path.front(), Forward(heading.front())}; }
  Pose back() const { return {path.back(), Forward(heading.back())}; }

  // The direction that a value of `heading` stands for.
  Point2 Forward(Point2 value) const {
    if (follows_tangent) return value / Length(value);
    return {std::cos(value.x), std::sin(value.x)};
  }

  std::array<Move, 2> Halves() const {
    const auto paths = path.Halves();
    const auto headings = heading.Halves();
    return {{{paths[0], headings[0], follows_tangent},
             {paths[1], headings[1], follows_tangent}}};
  }

  // Bounds how far Pose::forward is, at any time, from the linear interpolation
  // between its values at the ends, `first` and `last`. The bound falls
  // fourfold with each subdivision.
  double HeadingDeviation(Point2 first, Point2 last) const {
    if (follows_tangent) return TangentDeviation(first, last);
    const double turn = heading.back().x - heading.front().x;
    return std::min(turn * turn / 8 + heading.ChordDeviation(),
                    kGreatestDeviation);
  }

  Piece<kSize> path;
  // A positive multiple of the path's derivative, which is nowhere zero. Or,
  // unless `follows_tangent`, an angle in each x.
  Piece<kHeadingSize> heading;
  bool follows_tangent;

 private:
  // In axes along the bisector of the end headings, the tangent (x, y) has the
  // slope -k at s = 0 and k at s = 1. Its slope differs from k (2s - 1) by
  // (y - k (2s - 1) x) / x. That is a rational Bezier function, so its control
  // values bound it, and a direction moves no faster than its slope. Last, the
  // direction of slope k (2s - 1) is the interpolated vector normalised, and
  // that vector's length is at least the cosine of half the turn.
  double TangentDeviation(Point2 first, Point2 last) const {
    const double cosine = Length(first + last) / 2;
    if (cosine < 0.5) return kGreatestDeviation;
    const Point2 bisector = (first + last) / (2 * cosine);
    const double k = Cross(bisector, last) / cosine;
    double slope_error = 0;
    Point2 before = RotateInto(bisector, heading.front());
    for (int i = 1; i < heading.size(); ++i) {
      const Point2 after = RotateInto(bisector, heading.points[i]);
      if (after.x <= 0) return kGreatestDeviation;
      const int rest = heading.size() - i;
      const double numerator =
          i * (before.y - k * before.x) + rest * (after.y + k * after.x);
      slope_error = std::max(
          slope_error, std::abs(numerator) / (i * before.x + rest * after.x));
      before = after;
    }
    return std::min(slope_error + std::abs(1 - cosine), kGreatestDeviation);
  }
};

// A cubic that the mover faces along is the common case, so its loops unroll.
using CubicMove = Move<4, 3>;
using AnyMove = Move<kAnySize, kAnySize>;

// Where in the trajectory a move lies.
struct MoveSource {
  Point2 origin() const { return leg.points.front(); }

  Leg leg;
  // Bounds every coordinate of the move's path.
  double magnitude = 0;
  // Bounds the rounding error of Pose::forward, in every piece of the move.
  double heading_error = 0;
  // Set for a turn on the spot, during which the leg's t stays at this value.
  std::optional<double> turn_t{};
};

// Each method returns false to stop.
class MoveVisitor {
 public:
  virtual ~MoveVisitor() = default;

  virtual bool Visit(const MoveSource& source, const CubicMove& move) = 0;
  virtual bool Visit(const MoveSource& source, const AnyMove& move) = 0;
  // Follows the last move of each leg. A turn at a corner is the first move of
  // the leg after it.
  virtual bool EndLeg() { return true; }
};

// Visits the moves of a valid `motion` in order, for a footprint of `radius`.
// A half turn is two moves from the same pose, one each way round.
void ForEachMove(const Motion& motion, double radius, MoveVisitor& visitor,
                 Budget& budget);

}  // namespace hullcast::bezier

#endif  // HULLCAST_CORE_BEZIER_MOVES_H_
