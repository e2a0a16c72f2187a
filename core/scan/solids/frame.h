#ifndef HULLCAST_CORE_SCAN_SOLIDS_FRAME_H_
#define HULLCAST_CORE_SCAN_SOLIDS_FRAME_H_

#include <algorithm>

#include "core/geometry/tolerances.h"
#include "core/geometry/vec3.h"
#include "core/scan/solids/half_space.h"
#include "core/scan/solids/view.h"

namespace hullcast::scan {

// A view's target, relative to its eye.
class Frame {
 public:
  Frame() = default;
  explicit Frame(const SolidView& view)
      : eye_(view.eye().As<double>()),
        box_{view.target.mins.As<double>() - eye_,
             view.target.maxs.As<double>() - eye_},
        nearest_(Min(Max(Vec3d{}, box_.mins), box_.maxs)),
        growth_(kGrowthPerUnit * (MaxNorm(eye_) + MaxNorm(box_))) {}

  Vec3d eye() const { return eye_; }
  const Box3d& box() const { return box_; }
  // The half-size of the cube that solids are grown by: see shadow.h.
  double growth() const { return growth_; }

  bool BoxHoldsEye() const { return Overlap(box_, {}); }

  // Where the line through `point` enters the box, which it must meet. From
  // within the box, that is `point` itself.
  Vec3d Entry(Vec3d point) const {
    const auto share = [](double to_face, double to_point) {
      return to_face / (to_point == 0 ? 1 : to_point);
    };
    const double fraction =
        std::max({share(nearest_.x, point.x), share(nearest_.y, point.y),
                  share(nearest_.z, point.z)});
    return fraction > 0 ? point * fraction : point;
  }

  // The greatest gap that any point of the box has to `side`.
  double GreatestGap(const HalfSpace& side) const {
    const auto [x, y, z] = side.normal;
    return std::max(x * box_.mins.x, x * box_.maxs.x) +
           std::max(y * box_.mins.y, y * box_.maxs.y) +
           std::max(z * box_.mins.z, z * box_.maxs.z) - side.offset;
  }

 private:
  // In units of kFloatRounding, the kernel's skin is 1. Rounding the line, and
  // the planes of a triangle, each add less than 3/4.
  static constexpr double kGrowthPerUnit = 2.5 * kFloatRounding;

  Vec3d eye_;
  Box3d box_;
  Vec3d nearest_;
  double growth_ = 0;
};

}  // namespace hullcast::scan

#endif  // HULLCAST_CORE_SCAN_SOLIDS_FRAME_H_
