#include "core/trace/intercept.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace hullcast::trace {
namespace {

// From the constant term up.
using Quartic = std::array<double, 5>;

double ValueAt(const Quartic& p, double t) {
  return (((p[4] * t + p[3]) * t + p[2]) * t + p[1]) * t + p[0];
}

Quartic Derivative(const Quartic& p) {
  return {p[1], 2 * p[2], 3 * p[3], 4 * p[4], 0};
}

// The roots of a·x² + b·x + c that are above 0 and up to `limit`, rising.
Times QuadraticRoots(double a, double b, double c, double limit) {
  Times roots;
  const double discriminant = b * b - 4 * a * c;
  if (discriminant < 0) return roots;
  // This form does not cancel. A zero divisor gives no number in the range.
  const double q = -(b + std::copysign(std::sqrt(discriminant), b)) / 2;
  for (const double root : {c / q, q / a}) {
    if (root > 0 && root <= limit && (roots.empty() || discriminant > 0)) {
      roots.push_back(root);
    }
  }
  return roots;
}

// Newton's method, with halving wherever a step would leave the bracket.
double RootBetween(const Quartic& p, double low, double high) {
  constexpr int kMaxSteps = 200;
  constexpr double kPrecision = 0x1p-40;
  const Quartic slope = Derivative(p);
  const bool rises = ValueAt(p, low) < 0;
  double t = (low + high) / 2;
  for (int step = 0; step < kMaxSteps; ++step) {
    const double value = ValueAt(p, t);
    ((value < 0) == rises ? low : high) = t;
    const double next = t - value / ValueAt(slope, t);
    if (std::abs(next - t) <= kPrecision * t) break;
    t = next > low && next < high ? next : (low + high) / 2;
  }
  return t;
}

// The roots above 0 and up to `limit`, rising. Between two roots of its
// derivative a polynomial has at most one.
Times Roots(const Quartic& p, double limit) {
  if (p[4] == 0 && p[3] == 0) return QuadraticRoots(p[2], p[1], p[0], limit);
  Times ends = Roots(Derivative(p), limit);
  ends.push_back(limit);
  Times roots;
  double low = 0;
  for (const double high : ends) {
    const double before = ValueAt(p, low);
    const double after = ValueAt(p, high);
    if (before != 0 && (after == 0 || (before < 0) != (after < 0))) {
      roots.push_back(RootBetween(p, low, high));
    }
    low = high;
  }
  return roots;
}

}  // namespace

Times Intercept::TimesAt(double speed, double max_time) const {
  // |offset + drift·t - acceleration·t²/2|² - (speed·t)².
  const Quartic p = {
      Dot(offset, offset), 2 * Dot(offset, drift),
      Dot(drift, drift) - Dot(offset, acceleration) - speed * speed,
      -Dot(drift, acceleration), Dot(acceleration, acceleration) / 4};
  if (p[1] == 0 && p[3] == 0) {
    Times times;
    for (const double square :
         QuadraticRoots(p[4], p[2], p[0], max_time * max_time)) {
      times.push_back(std::sqrt(square));
    }
    return times;
  }
  if (p[4] > 0) {
    // By this time the fall alone has outrun the rest twice over.
    const double a = 2 * std::sqrt(p[4]);
    const double v = speed + Length(drift);
    max_time = std::min(
        max_time, 2 * (v + std::sqrt(v * v + 2 * a * Length(offset))) / a);
  }
  return Roots(p, max_time);
}

Times Intercept::TimesAtVertical(Vec3d up, double speed,
                                 double max_time) const {
  return QuadraticRoots(-Dot(acceleration, up) / 2, Dot(drift, up) - speed,
                        Dot(offset, up), max_time);
}

}  // namespace hullcast::trace
