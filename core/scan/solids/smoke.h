// A sphere of smoke, as one eye sees it. Points are relative to that eye.
//
// Three radii, a hair apart, keep rounding on the side of "visible". A line is
// stopped only by the innermost. The planes that bound the shadow touch the
// middle one. A point counts as covered only if the true sphere hides it.

#ifndef HULLCAST_CORE_SCAN_SOLIDS_SMOKE_H_
#define HULLCAST_CORE_SCAN_SOLIDS_SMOKE_H_

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/geometry/tolerances.h"
#include "core/geometry/vec3.h"
#include "core/scan/scan.h"
#include "core/scan/solids/half_space.h"

namespace hullcast::scan {

class Smoke {
 public:
  Smoke(const Sphere& sphere, Vec3f eye)
      : centre_(sphere.centre.As<double>() - eye.As<double>()),
        radius_(sphere.radius),
        margin_(kMarginPerUnit *
                (radius_ + MaxNorm(sphere.centre) + MaxNorm(eye))) {}

  // One that is no larger than the margins stops nothing.
  bool IsNegligible() const { return radius_ <= 2 * margin_; }
  bool HoldsEye() const { return Dot(centre_, centre_) < radius_ * radius_; }

  // If it stops the line from the eye to `end`, at what fraction of the way.
  std::optional<double> Entry(Vec3d end) const {
    if (HoldsEye()) return 0;
    const double radius = radius_ - 2 * margin_;
    const Vec3d miss = NearestOnLine(end) - centre_;
    if (IsNegligible() || Dot(miss, miss) >= radius * radius) {
      return std::nullopt;
    }
    const double along = Dot(centre_, end);
    const double beyond = Dot(centre_, centre_) - radius * radius;
    const double discriminant = along * along - Dot(end, end) * beyond;
    return beyond / (along + std::sqrt(std::max(discriminant, 0.0)));
  }

  // Nothing if the sphere hides `point`. Otherwise, a half-space that holds the
  // shadow and not `point`. The eye must be outside the sphere.
  std::optional<HalfSpace> Separate(Vec3d point) const {
    const Vec3d miss = NearestOnLine(point) - centre_;
    if (Dot(miss, miss) < radius_ * radius_) return std::nullopt;
    const double radius = radius_ - margin_;
    if (Dot(point, centre_) >= Dot(point, point)) {
      // The line stops short of the sphere.
      const Vec3d normal = Normalized(miss);
      return HalfSpace{normal, Dot(normal, centre_) + radius};
    }
    // The line passes it by. Take the tangent plane through the eye.
    const Vec3d axis = Normalized(centre_);
    const Vec3d aside = Normalized(Cross(Cross(axis, point), axis));
    const double sine = radius / Length(centre_);
    return HalfSpace{aside * std::sqrt(1 - sine * sine) - axis * sine, 0};
  }

 private:
  // More than rounding a line to floats moves it, where it passes the sphere.
  static constexpr double kMarginPerUnit = 4 * kFloatRounding;

  // The point nearest to the centre, between the eye and `end`.
  Vec3d NearestOnLine(Vec3d end) const {
    const double along = Dot(centre_, end);
    return along <= 0 ? Vec3d{} : end * std::min(along / Dot(end, end), 1.0);
  }

  Vec3d centre_;
  double radius_;
  double margin_;
};

}  // namespace hullcast::scan

#endif  // HULLCAST_CORE_SCAN_SOLIDS_SMOKE_H_
