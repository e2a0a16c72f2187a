#include "core/trace/curve.h"

#include <algorithm>
#include <numbers>

namespace hullcast::trace {
namespace {

constexpr int kMaxPieces = 64;

}  // namespace

void Curve::SetParabola(const Arc& arc, Vec3f acceleration, double end) {
  degree_ = 2;
  end_ = end;
  jerk_ = snap_ = 0;
  powers_[3] = {};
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
  powers_[1] = powers_[2] = powers_[3] = accelerations_[0] = {};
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
  jerk_ = snap_ = 0;
  for (int i = 1; i < degree - 1; ++i) {
    const Vec3d step = accelerations_[i] - accelerations_[i - 1];
    jerk_ = std::max(jerk_, MaxNorm(step) * (degree - 2));
    if (i == 1) continue;
    const Vec3d bend = step - (accelerations_[i - 1] - accelerations_[i - 2]);
    snap_ = std::max(snap_, MaxNorm(bend) * (degree - 2) * (degree - 3));
  }
}

Cubic Curve::Between(double from, double to) const {
  const double width = to - from;
  const double squared = width * width;
  if (degree_ <= 3 && from == 0) {
    return {{powers_[0], powers_[1] * width, powers_[2] * squared,
             powers_[3] * (squared * width)}};
  }
  // Hermite interpolation, and the bound on its error.
  const Vec3d start = At(from);
  const Vec3d chord = At(to) - start;
  const Vec3d first = VelocityAt(from) * width;
  const Vec3d last = VelocityAt(to) * width;
  return {
      {start, first, chord * 3 - first * 2 - last, first + last - chord * 2},
      std::numbers::sqrt3 * snap_ * squared * squared / 384};
}

int Curve::PiecesWithin(double allowed) const {
  int count = 1;
  while (count < kMaxPieces &&
         jerk_ * count / 192 + snap_ / 384 >
             allowed * (count * count) * (count * count)) {
    ++count;
  }
  return count;
}

Box3d Curve::StrayFromChord(double width) const {
  Box3d stray;
  for (const Vec3d& acceleration : accelerations()) {
    const Vec3d bulge = acceleration * (-width * width / 8);
    stray = Union(stray, {bulge, bulge});
  }
  return stray;
}

}  // namespace hullcast::trace
