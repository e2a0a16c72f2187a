#include "core/trace/touch.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/trace/contact.h"
#include "core/trace/curve.h"
#include "core/trace/separation.h"

namespace hullcast::trace {
namespace {

constexpr double kNever = std::numeric_limits<double>::infinity();

// A strike that takes less than this share of the speed does no harm even if it
// is a ghost, unless it ends the flight.
constexpr float kGraze = 1.0F / 16;
// A box that is this many skins inside all of a solid's other planes has struck
// a face, well away from its edges.
constexpr double kSkinsFromEdge = 2;
constexpr double kSlideOffSkins = 0.25;
constexpr double kSlideOffRadii = 1.0 / 256;

// Calls `visit(normal, gap)` for each plane of a solid, with the gap of the box
// at `position`.
template <typename Visit>
void ForEachGap(const Scene& scene, uint32_t number, Vec3d position,
                const Visit& visit) {
  const Box3f& box = scene.mover().box;
  const auto measure = [&](const solids::Plane& plane) {
    if (plane.normal == Vec3f{}) return;
    visit(plane.normal.As<double>(), solids::GapTo(plane, box, position));
  };
  const auto [set, index] = scene.Locate(number);
  if (set.is_triangle(index)) {
    const solids::Convex facet = set.convex(index);
    for (const solids::Plane& plane : facet.planes) measure(plane);
    return;
  }
  for (size_t i = 0, count = set.plane_count(index); i < count; ++i) {
    measure(set.plane(index, i));
  }
}

// When a body has first moved `distance` along `direction`.
double TimeToCover(double distance, Vec3d direction, Vec3f velocity,
                   Vec3f acceleration) {
  if (distance <= 0) return 0;
  const double v = Dot(direction, velocity.As<double>());
  const double a = Dot(direction, acceleration.As<double>());
  const double square = v * v + 2 * a * distance;
  if (square < 0 || (v <= 0 && a <= 0)) return kNever;
  // Neither form cancels.
  return v > 0 ? 2 * distance / (v + std::sqrt(square))
               : (std::sqrt(square) - v) / a;
}

}  // namespace

std::optional<double> TimeToPassGhost(const Scene& scene, const Move& move,
                                      const Result& strike) {
  if (scene.mover().capsule) return std::nullopt;
  if (!strike.walkable &&
      strike.impact_speed < kGraze * Length(strike.velocity)) {
    return std::nullopt;
  }
  const Vec3d position = strike.position.As<double>();
  int near_planes = 0;
  ForEachGap(scene, strike.solid_number, position, [&](Vec3d, double gap) {
    near_planes += static_cast<int>(gap > -kSkinsFromEdge * move.skin);
  });
  if (near_planes <= 1) return std::nullopt;

  // The bare box touches the solid once it has crossed every plane that it is
  // outside of, unless it has left by another before that.
  const auto time_to = [&](double distance, Vec3d direction) {
    return TimeToCover(distance, direction, strike.velocity, move.acceleration);
  };
  const Vec3d struck = strike.normal.As<double>();
  std::optional<double> struck_gap;
  double last_entry = 0;
  double first_exit = kNever;
  ForEachGap(scene, strike.solid_number, position,
             [&](Vec3d normal, double gap) {
               if (gap <= 0) {
                 // A facet has no thickness, so its back is no way out.
                 if (normal == -struck) return;
                 first_exit = std::min(first_exit, time_to(-gap, normal));
               } else if (normal == struck) {
                 struck_gap = std::max(gap, struck_gap.value_or(0));
               } else {
                 last_entry = std::max(last_entry, time_to(gap, -normal));
               }
             });
  // The normal is that of a neighbouring facet, which the box is closing on.
  if (!struck_gap) return std::nullopt;
  const double entry = time_to(*struck_gap, -struck);
  if (last_entry <= entry && entry <= first_exit) return std::nullopt;
  const double passed =
      time_to(*struck_gap + kSlideOffSkins * move.skin, -struck);
  return passed < kNever ? std::optional(passed) : std::nullopt;
}

bool Overlaps(const Scene& scene, uint32_t number, Vec3d position) {
  if (scene.mover().capsule) {
    const Body body = scene.mover().body();
    const auto [set, index] = scene.Locate(number);
    return Pair(body, set, index).At(position, 0).gap <= 0;
  }
  double widest = -kNever;
  ForEachGap(scene, number, position,
             [&](Vec3d, double gap) { widest = std::max(widest, gap); });
  return widest <= 0;
}

double TimeToSlideOff(const Scene& scene, uint32_t number, const Move& move,
                      Budget& budget) {
  const double gap_when_off = (1 + kSlideOffSkins) * move.skin;
  double time = move.arc.duration;
  if (scene.mover().capsule) {
    const Body body = scene.mover().body();
    const auto [set, index] = scene.Locate(number);
    Pair pair(body, set, index);
    Curve curve;
    // The search halves this time. With a power of two, its answer does not
    // depend on how long the flight may last.
    curve.SetParabola(move.arc, move.acceleration,
                      time > 0 ? std::ldexp(2.0, std::ilogb(time)) : 0);
    const double tolerance =
        (kSlideOffSkins * move.skin + kSlideOffRadii * body.radius) / 2;
    return std::min(time, Encounter(pair, curve, budget)
                              .FirstBeyond({move.skin, tolerance}, 0)
                              .value_or(time));
  }
  ForEachGap(scene, number, move.arc.start.As<double>(),
             [&](Vec3d normal, double gap) {
               time = std::min(
                   time, TimeToCover(gap_when_off - gap, normal,
                                     move.arc.velocity, move.acceleration));
             });
  return time;
}

}  // namespace hullcast::trace
