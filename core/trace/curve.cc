#include "core/trace/curve.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace hullcast::trace {
namespace {

// Bounds the work of one call. The caller asks again if that was too few.
constexpr int kMaxStepsToDrop = 16;

}  // namespace

void Curve::SetParabola(const Arc& arc, Vec3f acceleration, double end) {
  degree_ = 2;
  end_ = end;
  powers_[0] = arc.start.As<double>();
  powers_[1] = arc.velocity.As<double>();
  accelerations_[0] = acceleration.As<double>();
  powers_[2] = accelerations_[0] * 0.5;
  size_ = (MaxNorm(powers_[1]) + MaxNorm(powers_[2]) * end) * end;
}

void Curve::SetBezier(absl::Span<const Vec3f> control_points) {
  const int degree = static_cast<int>(control_points.size()) - 1;
  degree_ = std::max(degree, 2);
  end_ = 1;
  powers_[1] = powers_[2] = accelerations_[0] = {};
  size_ = 0;
  for (int i = 0; i <= degree; ++i) {
    powers_[i] = control_points[i].As<double>();
    size_ = std::max(size_, MaxNorm(powers_[i] - powers_[0]));
  }
  // The coefficient of tᵏ is the kth forward difference times a binomial. After
  // round k, the differences of that order lie from place k on.
  double binomial = 1;
  for (int k = 1; k <= degree; ++k) {
    for (int i = degree; i >= k; --i) powers_[i] = powers_[i] - powers_[i - 1];
    powers_[k - 1] = powers_[k - 1] * binomial;
    binomial = binomial * (degree - k + 1) / k;
    for (int i = 2; k == 2 && i <= degree; ++i) {
      accelerations_[i - 2] = powers_[i] * (2 * binomial);
    }
  }
}

Box3d Curve::StrayFromChord(double width) const {
  Box3d stray;
  for (const Vec3d& acceleration : accelerations()) {
    const Vec3d bulge = acceleration * (-width * width / 8);
    stray = Union(stray, {bulge, bulge});
  }
  return stray;
}

double Curve::PullAgainst(Vec3d direction) const {
  double pull = std::numeric_limits<double>::lowest();
  for (const Vec3d& acceleration : accelerations()) {
    pull = std::max(pull, -Dot(direction, acceleration));
  }
  return pull;
}

// Each step goes to the first root of a parabola that touches the height from
// below. That converges quadratically, and for a parabola is exact.
double Curve::TimeToDrop(Vec3d direction, double drop, double slack,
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
