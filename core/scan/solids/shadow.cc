#include "core/scan/solids/shadow.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "core/geometry/tolerances.h"
#include "core/solids/convex.h"

namespace hullcast::scan {
namespace {

// No grown plane passes nearer to the eye than this many growths, which keeps
// its reciprocal distance well conditioned.
constexpr double kLeastPlaneDistance = 1.0 / 16;

// How far a cube of half-size 1 reaches along `normal`.
double CubeSupport(Vec3d normal) {
  return std::abs(normal.x) + std::abs(normal.y) + std::abs(normal.z);
}

// The first of `points` that is furthest along `direction`, found without a
// branch on their values.
Vec3d Furthest(absl::Span<const Vec3d> points, Vec3d direction) {
  size_t best = 0;
  double most = -std::numeric_limits<double>::infinity();
  for (size_t i = 0; i < points.size(); ++i) {
    const double along = Dot(points[i], direction);
    best += (i - best) * size_t{along > most};
    most = std::max(most, along);
  }
  return points[best];
}

}  // namespace

bool Shadow::CastBy(const Occluders& occluders, const Frame& frame,
                    const Hit& hit) {
  if (hit.kind == Hit::Kind::kSmoke) {
    return CastBySmoke(frame, occluders.smoke[hit.number]);
  }
  const auto [set, index] = occluders.solids.Locate(hit.number);
  return CastByPlanes(frame, set, index);
}

void Shadow::Become(const QuadShadows& shadows, size_t i) {
  Clear();
  for (uint32_t rest = shadows.cutting_sides(i); rest != 0; rest &= rest - 1) {
    const int side = std::countr_zero(rest);
    const auto normal = [&](int axis) { return shadows.normal(i, side, axis); };
    sides_.push_back(
        {{normal(0), normal(1), normal(2)}, shadows.offset(i, side)});
  }
}

bool Shadow::Refine(Vec3d point) {
  const std::optional<HalfSpace> side =
      smoke_ ? smoke_->Separate(point) : SeparateFromPlanes(point);
  // A point that was clipped to a side may be outside it by rounding.
  if (!side || std::ranges::find(sides_, *side) != sides_.end()) return false;
  sides_.push_back(*side);
  return true;
}

bool Shadow::Refine(const Points& points, size_t count) {
  const unsigned all = (1U << count) - 1;
  for (unsigned rest = smoke_ ? all : all & OutsidePlanes(points); rest != 0;
       rest &= rest - 1) {
    const int i = std::countr_zero(rest);
    if (Refine(Vec3d{points[0][i], points[1][i], points[2][i]})) return true;
  }
  return false;
}

bool Shadow::Covers(const Frame& frame) {
  if (!sides_.empty() || has_all_sides()) return sides_.empty();
  const auto& [mins, maxs] = frame.box();
  const auto [x0, y0, z0] = mins;
  const auto [x1, y1, z1] = maxs;
  return !Refine({{{x0, x0, x0, x0, x1, x1, x1, x1},
                   {y0, y0, y1, y1, y0, y0, y1, y1},
                   {z1, z0, z1, z0, z1, z0, z1, z0}}},
                 kPoints);
}

bool Shadow::Holds(Vec3d point) {
  double gap = 0;
  for (const HalfSpace& side : sides_) gap = std::max(gap, side.Gap(point));
  return gap == 0 && (has_all_sides() || !Refine(point));
}

bool Shadow::HoldsAllBehind() const {
  return std::ranges::none_of(
      sides_, [](const HalfSpace& side) { return side.offset > 0; });
}

void Shadow::Clear() {
  sides_.clear();
  smoke_.reset();
  fronts_ = backs_ = {};
}

void Shadow::AddIfItCuts(const Frame& frame, const HalfSpace& side) {
  if (frame.GreatestGap(side) > 0) sides_.push_back(side);
}

bool Shadow::CastBySmoke(const Frame& frame, const Sphere& sphere) {
  Clear();
  return !smoke_.emplace(sphere, frame.eye().As<float>()).IsNegligible();
}

// False for a patch that faces away.
bool Shadow::CastByPlanes(const Frame& frame, const solids::SolidSet& set,
                          uint32_t index) {
  Clear();
  // Growth may swallow an eye that is just outside a plane. The solid still
  // hides only the lines that head into that plane.
  const auto add_horizon = [&](const solids::Plane& plane) {
    const Vec3d normal = plane.normal.As<double>();
    AddIfItCuts(frame, {normal, frame.growth() * CubeSupport(normal)});
  };
  const auto gap_to = [&](const solids::Plane& plane) {
    return Dot(plane.normal.As<double>(), frame.eye()) - plane.distance;
  };
  const size_t room = set.plane_count(index);
  if (planes_.size() < 2 * room) planes_.resize(2 * room);
  Vec3d* const fronts = planes_.data();
  Vec3d* const backs = fronts + room;
  size_t front_count = 0;
  size_t back_count = 0;
  // Each plane is written to both lists and then kept or not, since a branch
  // would go either way.
  const auto add = [&](const solids::Plane& plane) {
    const Vec3d normal = plane.normal.As<double>();
    const double growth = frame.growth() * CubeSupport(normal);
    const double gap = gap_to(plane);
    const double least = kLeastPlaneDistance * growth;
    const double depth = growth - gap;
    const size_t is_front{depth < -least};
    const double distance =
        std::copysign(std::max(std::abs(depth), least), depth + least);
    fronts[front_count] = backs[back_count] = normal * (1 / distance);
    front_count += is_front;
    back_count += ~is_front & size_t{frame.GreatestGap({normal, distance}) > 0};
    if (size_t{gap > 0} > is_front) add_horizon(plane);
  };
  if (set.is_triangle(index)) {
    std::ranges::for_each(set.convex(index).planes, add);
  } else {
    for (size_t i = 0; i < set.plane_count(index); ++i) {
      add(set.plane(index, i));
    }
  }
  fronts_ = {fronts, front_count};
  backs_ = {backs, back_count};
  if (set.label(index).kind != solids::SolidKind::kPatch) return true;
  add_horizon(set.plane(index, solids::kFrontPlane));
  return gap_to(set.plane(index, solids::kBackPlane)) < 0;
}

// A bit for each point that is outside by more than clipping can have left it.
unsigned Shadow::OutsidePlanes(const Points& points) const {
  const auto& [x, y, z] = points;
  std::array<double, kPoints> last_in{};
  std::array<double, kPoints> first_out{};
  last_in.fill(std::numeric_limits<double>::infinity());
  first_out.fill(1);
  for (const Vec3d plane : fronts_) {
    for (size_t i = 0; i < kPoints; ++i) {
      last_in[i] = std::min(Dot(plane, {x[i], y[i], z[i]}), last_in[i]);
    }
  }
  for (const Vec3d plane : backs_) {
    for (size_t i = 0; i < kPoints; ++i) {
      first_out[i] = std::max(Dot(plane, {x[i], y[i], z[i]}), first_out[i]);
    }
  }
  unsigned outside = 0;
  for (size_t i = 0; i < kPoints; ++i) {
    outside |= unsigned{last_in[i] < first_out[i] * (1 - kClippingError)} << i;
  }
  return outside;
}

std::optional<HalfSpace> Shadow::SeparateFromPlanes(Vec3d point) const {
  if (fronts_.empty()) return std::nullopt;
  const Vec3d last_in = Furthest(fronts_, -point);
  const double entry = Dot(last_in, point);
  if (!backs_.empty()) {
    const Vec3d first_out = Furthest(backs_, point);
    // The line leaves by one plane before it enters by another.
    if (Dot(first_out, point) > std::max(entry, 1.0)) {
      return HalfSpace{first_out - last_in, 0};
    }
  }
  // The line ends before it enters.
  if (entry < 1) return HalfSpace{-last_in, -1};
  return std::nullopt;
}

}  // namespace hullcast::scan
