#include "core/scan/solids/shadow.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "core/solids/convex.h"

namespace hullcast::scan {
namespace {

// Growing a triangle's shadow by tilting its sides is accurate to first order.
// That is enough if the eye is this many growths from the triangle's plane.
constexpr double kLeastEyeHeight = 64;

// No grown plane passes nearer to the eye than this many growths, which keeps
// its reciprocal distance well conditioned.
constexpr double kLeastPlaneDistance = 1.0 / 16;

// How far a cube of half-size 1 reaches along `normal`.
double CubeSupport(Vec3d normal) {
  return std::abs(normal.x) + std::abs(normal.y) + std::abs(normal.z);
}

// Tilts a side through the eye, so that it moves outward by the growth where
// Dot(gauge, x) is 1.
HalfSpace Tilted(const Frame& frame, Vec3d normal, Vec3d gauge) {
  return {normal - gauge * (frame.growth() * CubeSupport(normal)), 0};
}

}  // namespace

bool Shadow::CastBy(const Occluders& occluders, const Frame& frame,
                    const Hit& hit) {
  if (hit.kind == Hit::Kind::kSmoke) {
    Clear();
    smoke_.emplace(occluders.smoke[hit.number], frame.eye().As<float>());
    return !smoke_->IsNegligible();
  }
  const auto [set, index] = occluders.solids.Locate(hit.number);
  return (set.is_triangle(index) &&
          CastByTriangle(frame, set.triangle(index))) ||
         CastByPlanes(frame, set, index);
}

void Shadow::CastToHold(Vec3d end, const Occluders& occluders,
                        const Frame& frame, const Hit& hit) {
  const auto holds_end = [&](const HalfSpace& side) {
    return side.Gap(end) <= 0;
  };
  if (CastBy(occluders, frame, hit) && std::ranges::all_of(sides_, holds_end)) {
    return;
  }
  // The planes of a triangle far larger than the view are rounded by more than
  // the growth. They then stop lines that pass outside its corners.
  const auto [set, index] = occluders.solids.Locate(hit.number);
  CastByPlanes(frame, set, index);
}

bool Shadow::Refine(Vec3d point) {
  const std::optional<HalfSpace> side =
      smoke_ ? smoke_->Separate(point) : SeparateFromPlanes(point);
  // A point that was clipped to a side may be outside it by rounding.
  if (!side || std::ranges::find(sides_, *side) != sides_.end()) return false;
  sides_.push_back(*side);
  return true;
}

bool Shadow::Covers(const Frame& frame) {
  if (!sides_.empty() || has_all_sides()) return sides_.empty();
  const auto& [mins, maxs] = frame.box();
  for (const double x : {mins.x, maxs.x}) {
    for (const double y : {mins.y, maxs.y}) {
      if (Refine({x, y, maxs.z}) || Refine({x, y, mins.z})) return false;
    }
  }
  return true;
}

void Shadow::Clear() {
  sides_.clear();
  smoke_.reset();
  fronts_.clear();
  backs_.clear();
}

void Shadow::AddIfItCuts(const Frame& frame, const HalfSpace& side) {
  if (frame.GreatestGap(side) > 0) sides_.push_back(side);
}

// False if the eye is too near the triangle's plane.
bool Shadow::CastByTriangle(const Frame& frame,
                            const solids::Triangle& triangle) {
  Clear();
  std::array<Vec3d, 3> corners;
  for (size_t i = 0; i < 3; ++i) {
    corners[i] = triangle[i].As<double>() - frame.eye();
  }
  const Vec3d face = Cross(corners[1] - corners[0], corners[2] - corners[0]);
  const double signed_height = Dot(face, corners[0]);
  const double height = std::abs(signed_height);
  const double thickness = frame.growth() * CubeSupport(face);
  if (height <= kLeastEyeHeight * thickness) return false;
  const double sign = std::copysign(1.0, signed_height);

  // A side for each edge that has some of the box beyond it.
  std::array<bool, 3> cuts{};
  for (size_t i = 0; i < 3; ++i) {
    const Vec3d from = corners[i];
    const Vec3d to = corners[(i + 1) % 3];
    const Vec3d normal = Cross(to, from) * sign;
    cuts[i] = frame.GreatestGap({normal, 0}) > 0;
    if (!cuts[i]) continue;
    // It is 1 all along the edge.
    const Vec3d gauge = Cross(normal, to - from) * (sign / Dot(normal, normal));
    AddIfItCuts(frame, Tilted(frame, normal, gauge));
  }
  AddIfItCuts(frame, {face * -sign, thickness - height});

  // Sides that have moved outward meet far beyond a corner that looks sharp.
  // One more side cuts off that spike.
  for (size_t i = 0; i < 3; ++i) {
    if (!cuts[i] && !cuts[(i + 2) % 3]) continue;
    const Vec3d gauge = corners[i] * (1 / Dot(corners[i], corners[i]));
    const Vec3d next = corners[(i + 1) % 3];
    const Vec3d outward = corners[i] * Dot(gauge, next) - next;
    if (Dot(outward, corners[(i + 2) % 3]) < 0) {
      AddIfItCuts(frame, Tilted(frame, outward, gauge));
    }
  }
  return true;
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
  const auto add = [&](const solids::Plane& plane) {
    const Vec3d normal = plane.normal.As<double>();
    const double growth = frame.growth() * CubeSupport(normal);
    const double gap = gap_to(plane);
    const double least = kLeastPlaneDistance * growth;
    if (gap - growth > least) {
      fronts_.push_back(normal * (1 / (growth - gap)));
      return;
    }
    if (gap > 0) add_horizon(plane);
    const double depth = std::max(growth - gap, least);
    if (frame.GreatestGap({normal, depth}) > 0) {
      backs_.push_back(normal * (1 / depth));
    }
  };
  if (set.is_triangle(index)) {
    std::ranges::for_each(set.convex(index).planes, add);
  } else {
    for (size_t i = 0; i < set.plane_count(index); ++i)
      add(set.plane(index, i));
  }
  if (set.label(index).kind != solids::SolidKind::kPatch) return true;
  add_horizon(set.plane(index, solids::kFrontPlane));
  return gap_to(set.plane(index, solids::kBackPlane)) < 0;
}

std::optional<HalfSpace> Shadow::SeparateFromPlanes(Vec3d point) const {
  const auto nearness = [&](Vec3d plane) { return Dot(plane, point); };
  if (fronts_.empty()) return std::nullopt;
  const Vec3d last_in = std::ranges::min(fronts_, {}, nearness);
  if (!backs_.empty()) {
    const Vec3d first_out = std::ranges::max(backs_, {}, nearness);
    // The line leaves by one plane before it enters by another.
    if (nearness(first_out) > std::max(nearness(last_in), 1.0)) {
      return HalfSpace{first_out - last_in, 0};
    }
  }
  // The line ends before it enters.
  if (nearness(last_in) < 1) return HalfSpace{-last_in, -1};
  return std::nullopt;
}

}  // namespace hullcast::scan
