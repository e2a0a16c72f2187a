#include "tests/trace/twin.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace hullcast::trace {
namespace {

constexpr double kNever = std::numeric_limits<double>::infinity();

// The gap between the box and one plane: a·t² + b·t + c.
struct Gap {
  double a = 0;
  double b = 0;
  double c = 0;

  double At(double t) const { return (a * t + b) * t + c; }
  double SlopeAt(double t) const { return 2 * a * t + b; }

  // Whether it counts as closed. From a start within the skin, a gap is open
  // until it first shrinks.
  bool IsClosedAt(double t, double skin) const {
    return At(t) <= skin && (c <= 0 || b < 0 || SlopeAt(t) < 0);
  }

  void AddTimesAt(double level, std::vector<double>& times) const {
    if (a == 0) {
      if (b != 0) times.push_back((level - c) / b);
      return;
    }
    times.push_back(-b / (2 * a));
    const double discriminant = b * b - 4 * a * (c - level);
    if (discriminant < 0) return;
    times.push_back((-b - std::sqrt(discriminant)) / (2 * a));
    times.push_back((-b + std::sqrt(discriminant)) / (2 * a));
  }
};

Gap GapOf(const solids::Plane& plane, const Mover& mover, const Arc& arc) {
  Gap gap = {.c = -plane.distance};
  for (int axis = 0; axis < 3; ++axis) {
    const double n = plane.normal[axis];
    gap.a += n * mover.acceleration[axis] / 2;
    gap.b += n * arc.velocity[axis];
    gap.c += n * arc.start[axis] +
             std::min(n * mover.box.mins[axis], n * mover.box.maxs[axis]);
  }
  return gap;
}

// What an arc does to one solid.
struct Passage {
  bool starts_in = false;
  bool stays_in = false;
  double strike = kNever;
};

Passage Pass(const std::vector<Gap>& gaps, solids::SolidKind kind,
             bool is_point, double duration, double skin) {
  std::vector<double> times = {0, duration};
  for (const Gap& gap : gaps) {
    gap.AddTimesAt(0, times);
    gap.AddTimesAt(skin, times);
  }
  std::erase_if(times, [&](double t) { return t < 0 || t > duration; });
  std::ranges::sort(times);
  times.erase(std::unique(times.begin(), times.end()), times.end());

  const bool is_patch = kind == solids::SolidKind::kPatch;
  const bool overlaps =
      std::ranges::all_of(gaps, [](Gap gap) { return gap.c <= 0; });
  const bool moves = duration > 0 && std::ranges::any_of(gaps, [](Gap gap) {
                       return gap.a != 0 || gap.b != 0;
                     });
  const bool is_held = overlaps && !(is_patch && (is_point || moves));
  Passage passage = {is_held, is_held};
  // An arc that starts inside, or meets a patch from behind, passes freely
  // until it has left by some plane and turned back towards that plane.
  bool is_passing = overlaps && !(is_patch && is_point);
  const Gap* left_by = nullptr;
  double previous = 0;
  for (size_t i = 0; i + 1 < times.size(); ++i) {
    const double t = (times[i] + times[i + 1]) / 2;
    const double before = std::exchange(previous, t);
    if (is_passing) {
      const auto crossed = std::ranges::find_if(
          gaps, [&](Gap gap) { return gap.At(before) <= 0 && gap.At(t) > 0; });
      if (crossed == gaps.end()) continue;
      left_by = &*crossed;
      is_passing = passage.stays_in = false;
    }
    if (left_by != nullptr && left_by->SlopeAt(t) > 0) continue;
    if (!std::ranges::all_of(
            gaps, [&](Gap gap) { return gap.IsClosedAt(t, skin); })) {
      continue;
    }
    if (is_patch && is_point) {
      if (gaps[solids::kBackPlane].At(t) >= 0 ||
          gaps[solids::kBackPlane].SlopeAt(t) <= 0) {
        continue;
      }
    } else if (is_patch) {
      const auto last = std::ranges::max_element(gaps, {}, [&](Gap gap) {
        return gap.SlopeAt(t) < 0 ? gap.At(times[i]) : -kNever;
      });
      is_passing = last - gaps.begin() == solids::kBackPlane;
      if (is_passing) continue;
    }
    passage.strike = times[i];
    break;
  }
  return passage;
}

// A triangle's planes are made here as a patch's are, so that the kernel's
// derivation of them is checked too.
solids::Convex PlanesOf(const solids::SolidSet& set, size_t solid) {
  if (!set.is_triangle(solid)) return set.convex(solid);
  return solids::MakeFacet(set.FacetCorners(solid)).value();
}

}  // namespace

Twin::Twin(const Scene& scene) : mover_(scene.mover()) {
  for (const solids::Subset& subset : {scene.fixed(), scene.added()}) {
    for (size_t i = 0; i < subset.set.size(); ++i) {
      const solids::Label& label = subset.set.label(i);
      const auto& absent = subset.absent_submodels;
      if ((label.contents & subset.mask) != 0 &&
          (absent.empty() || absent[label.submodel] == 0)) {
        solids_.push_back({PlanesOf(subset.set, i), label});
      }
    }
  }
}

TwinResult Twin::Trace(const Arc& arc, double skin) const {
  Passage all;
  std::vector<Gap> gaps;
  for (const auto& [convex, label] : solids_) {
    gaps.clear();
    for (const solids::Plane& plane : convex.planes) {
      const Gap gap = GapOf(plane, mover_, arc);
      // Most solids lie wholly beyond some plane, and need no more work.
      if (gap.a <= 0 && gap.c > skin && gap.At(arc.duration) > skin) break;
      gaps.push_back(gap);
    }
    if (gaps.size() < convex.planes.size()) continue;
    const Passage one =
        Pass(gaps, label.kind, mover_.box.mins == mover_.box.maxs, arc.duration,
             skin);
    all = {all.starts_in || one.starts_in, all.stays_in || one.stays_in,
           std::min(all.strike, one.strike)};
  }
  if (all.stays_in) return {Outcome::kAllSolid, 0};
  const double time = std::min<double>(all.strike, arc.duration);
  if (all.starts_in) return {Outcome::kStartSolid, time};
  return {all.strike < kNever ? Outcome::kHit : Outcome::kClear, time};
}

bool Twin::Touches(Vec3f position) const {
  return std::ranges::any_of(solids_, [&](const Entry& solid) {
    return solid.label.kind != solids::SolidKind::kPatch &&
           std::ranges::all_of(
               solid.convex.planes, [&](const solids::Plane& plane) {
                 return GapOf(plane, mover_, {.start = position}).c <= 0;
               });
  });
}

}  // namespace hullcast::trace
