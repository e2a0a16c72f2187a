// A polynomial curve in three dimensions: a parabola or a Bézier curve, in the
// one form that the narrow phase in contact.h reads.

#ifndef HULLCAST_CORE_TRACE_CURVE_H_
#define HULLCAST_CORE_TRACE_CURVE_H_

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>

#include "absl/types/span.h"
#include "core/geometry/vec3.h"
#include "core/trace/arc.h"

namespace hullcast::trace {

inline constexpr int kMaxDegree = 15;

// A piece of a curve, as the coefficients of a cubic in a time from 0 to 1.
struct Cubic {
  Vec3d powers[4];
  // Bounds the distance between the two at equal times.
  double error = 0;
};

class Curve {
 public:
  // `arc`, for t from 0 to `end`.
  void SetParabola(const Arc& arc, Vec3f acceleration, double end);
  // For t from 0 to 1. There are from 1 to kMaxDegree + 1 control points.
  void SetBezier(absl::Span<const Vec3f> control_points);

  double end() const { return end_; }
  // No coordinate strays further than this from its value at the start.
  double size() const { return size_; }

  Vec3d At(double t) const {
    if (degree_ <= 3) {
      return ((powers_[3] * t + powers_[2]) * t + powers_[1]) * t + powers_[0];
    }
    Vec3d point = powers_[degree_];
    for (int i = degree_ - 1; i >= 0; --i) point = point * t + powers_[i];
    return point;
  }

  Vec3d VelocityAt(double t) const {
    Vec3d velocity;
    for (int i = degree_; i > 0; --i) velocity = velocity * t + powers_[i] * i;
    return velocity;
  }

  // Points whose convex hull holds the second derivative at every t. So from
  // `a` to `b` the curve lies in the hull of At(a), At(b), and the middle of
  // those two less (b - a)² / 4 times each of these.
  absl::Span<const Vec3d> accelerations() const {
    return {accelerations_, static_cast<size_t>(degree_ - 1)};
  }

  // Bounds the offsets of any piece of this `width` from its chord, at equal t.
  Box3d StrayFromChord(double width) const;

  // The piece from `from` to `to`. Up to degree 3 it is exact.
  Cubic Between(double from, double to) const;

  // How many equal pieces lie within about `allowed` of a parabola each.
  int PiecesWithin(double allowed) const;

  // The greatest acceleration against `direction`. It may be negative.
  double PullAgainst(Vec3d direction) const;

  // A time before which the curve has not moved by `drop` against `direction`
  // from where it is at `from`. It is usually the time when it has done so, to
  // within `slack`; any time after `to` means that it does not by then.
  double TimeToDrop(Vec3d direction, double drop, double slack, double from,
                    double to) const;

 private:
  // Bounds the work of one call. The caller asks again if that was too few.
  static constexpr int kMaxStepsToDrop = 16;

  // These bound each coordinate of the third and the fourth derivative.
  double jerk_ = 0;
  double snap_ = 0;
  // At least 2: lower degrees have coefficients of zero.
  int degree_ = 2;
  double end_ = 0;
  double size_ = 0;
  // The coefficients of 1, t, t² and so on.
  Vec3d powers_[kMaxDegree + 1];
  Vec3d accelerations_[kMaxDegree - 1];
};

inline double Curve::PullAgainst(Vec3d direction) const {
  double pull = std::numeric_limits<double>::lowest();
  for (const Vec3d& acceleration : accelerations()) {
    pull = std::max(pull, -Dot(direction, acceleration));
  }
  return pull;
}

// Each step goes to the first root of a parabola that touches the height from
// below. That converges quadratically, and for a parabola is exact.
inline double Curve::TimeToDrop(Vec3d direction, double drop, double slack,
                                double from, double to) const {
  constexpr double kNever = std::numeric_limits<double>::infinity();
  const double pull = PullAgainst(direction);
  double heights[kMaxDegree + 1];
  for (int i = 1; i <= degree_; ++i) heights[i] = Dot(direction, powers_[i]);
  heights[0] = 0;
  double floor = 0;
  double t = from;
  for (int step = 0; step < kMaxStepsToDrop && t <= to; ++step) {
    double height = heights[degree_];
    double slope = 0;
    for (int i = degree_ - 1; i >= 0; --i) {
      slope = slope * t + height;
      height = height * t + heights[i];
    }
    if (step == 0) floor = height - drop;
    const double room = step == 0 ? drop : height - floor;
    if (room <= slack) break;
    const double discriminant = slope * slope + 2 * pull * room;
    if (discriminant < 0 || (slope >= 0 && pull <= 0)) return kNever;
    const double root = std::sqrt(discriminant);
    t += slope < 0 ? 2 * room / (root - slope) : (root + slope) / pull;
    if (degree_ == 2) break;
  }
  return t;
}

}  // namespace hullcast::trace

#endif  // HULLCAST_CORE_TRACE_CURVE_H_
