#include "core/trace/contact.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>

namespace hullcast::trace {
namespace {

// Times that differ by this share of a curve are the same.
constexpr int kTimeBits = 48;
constexpr double kSameTime = 1.0 / (int64_t{1} << kTimeBits);

}  // namespace

// The places where the gap is at most some value form a convex set, so a piece
// of the curve is within it if the corners of its hull are.
std::optional<double> Encounter::FirstBeyond(Level level, double from) {
  const auto is_within = [&](Vec3d position, double tolerances) {
    const double enough = level.gap + tolerances * level.tolerance;
    return pair_.At(position, enough).gap <= enough;
  };
  double step = curve_.end() - from;
  while (from < curve_.end() && Pay()) {
    const double to = std::min(from + step, curve_.end());
    const double width = to - from;
    const Vec3d end = curve_.At(to);
    const Vec3d middle = (curve_.At(from) + end) * 0.5;
    const auto is_hull_within = [&](Vec3d acceleration) {
      return is_within(middle - acceleration * (width * width / 4), 2);
    };
    if (width > kSameTime * curve_.end() &&
        !(is_within(end, 2) &&
          std::ranges::all_of(curve_.accelerations(), is_hull_within))) {
      step = width / 2;
      continue;
    }
    if (!is_within(end, 1)) return to;
    from = to;
    step = 2 * width;
  }
  return std::nullopt;
}

double Encounter::StartOfApproach(const Contact& contact, double gap,
                                  double earliest) const {
  const Vec3d end = curve_.At(contact.t);
  const auto is_under_way = [&](double t) {
    return Dot(contact.normal, curve_.VelocityAt(t)) <= 0 &&
           contact.gap + Dot(contact.normal, curve_.At(t) - end) < gap;
  };
  // Steps back in growing strides until it is too early, and then bisects.
  double late = contact.t;
  double early = late;
  for (int halvings = kTimeBits / 2; halvings >= 0; --halvings) {
    early = std::max(earliest,
                     contact.t - std::ldexp(contact.t - earliest, -halvings));
    if (!is_under_way(early)) break;
    late = early;
  }
  while (late - early > kSameTime * curve_.end()) {
    const double middle = (early + late) / 2;
    (is_under_way(middle) ? late : early) = middle;
  }
  return early;
}

// Branch and bound. The gap along the axis at the middle of a piece bounds the
// whole piece, with an error that falls fourfold at each halving.
bool Encounter::Minimise(double from, double to, double tolerance,
                         Contact& nearest) {
  if (nearest.gap <= 0 || !Pay()) return false;
  const double half = (to - from) / 2;
  const Contact middle =
      At(from + half, std::numeric_limits<double>::infinity());
  const bool is_nearer = middle.gap < nearest.gap;
  if (is_nearer) nearest = middle;
  const double slope = Dot(middle.normal, curve_.VelocityAt(middle.t));
  const double pull = std::max(curve_.PullAgainst(middle.normal), 0.0);
  const double bound = middle.gap - (std::abs(slope) + pull * half / 2) * half;
  if (bound >= nearest.gap - tolerance || half <= kSameTime) return is_nearer;

  std::pair<double, double> halves[] = {{from, middle.t}, {middle.t, to}};
  if (slope < 0) std::swap(halves[0], halves[1]);
  bool is_lowered = is_nearer;
  for (const auto& [start, end] : halves) {
    is_lowered |= Minimise(start, end, tolerance, nearest);
  }
  return is_lowered;
}

}  // namespace hullcast::trace
