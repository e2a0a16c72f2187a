#ifndef HULLCAST_CORE_BEZIER_REGULA_FALSI_H_
#define HULLCAST_CORE_BEZIER_REGULA_FALSI_H_

#include <cmath>

namespace hullcast::bezier {

// A place from 0 to 1 where the continuous function `f` is within `tolerance`
// of 0, by regula falsi with the Anderson-Bjorck rule. `at_0` and `at_1` are
// its values at the ends, and must have opposite signs.
//
// If the slope of `f` varies no more than twofold, it always converges.
// Otherwise it may stop early, at its latest estimate.
template <typename Function>
double RegulaFalsi(Function f, double at_0, double at_1, double tolerance) {
  constexpr int kMaxRounds = 64;
  double other = 0;
  double at_other = at_0;
  double latest = 1;
  double at_latest = at_1;
  for (int round = 0; round < kMaxRounds; ++round) {
    const double next =
        latest + (other - latest) * (at_latest / (at_latest - at_other));
    const double at_next = f(next);
    if (std::abs(at_next) <= tolerance || next == latest) return next;
    if ((at_next < 0) != (at_latest < 0)) {
      other = latest;
      at_other = at_latest;
    } else {
      const double shrink = 1 - at_next / at_latest;
      at_other *= shrink > 0 ? shrink : 0.5;
    }
    latest = next;
    at_latest = at_next;
  }
  return latest;
}

}  // namespace hullcast::bezier

#endif  // HULLCAST_CORE_BEZIER_REGULA_FALSI_H_
