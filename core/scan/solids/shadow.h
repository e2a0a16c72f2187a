// The shadow volume of one convex occluder: the points that it hides from an
// eye. All points here are relative to that eye.
//
// A shadow is convex, so it is an intersection of half-spaces, its sides. Only
// those that cut the target's box are listed. A triangle's are all listed at
// once, by quad_shadows.h. A brush has one for each pair of a front and a back
// plane, and smoke has no end of them, so theirs are found on demand, as
// cutting planes.
//
// A solid is first grown by a cube of half-size Frame::growth(). That is more
// than the ray kernel's skin and the rounding of a line to floats together. So
// the shadow holds the end of every line that the kernel finds the solid to
// stop, and the shadows of solids that touch overlap.

#ifndef HULLCAST_CORE_SCAN_SOLIDS_SHADOW_H_
#define HULLCAST_CORE_SCAN_SOLIDS_SHADOW_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/types/span.h"
#include "core/geometry/vec3.h"
#include "core/scan/solids/frame.h"
#include "core/scan/solids/half_space.h"
#include "core/scan/solids/lines.h"
#include "core/scan/solids/quad_shadows.h"
#include "core/scan/solids/smoke.h"
#include "core/scan/solids/view.h"
#include "core/solids/solid_set.h"

namespace hullcast::scan {

// Reusing one saves allocations.
class Shadow {
 public:
  Shadow() = default;
  Shadow(const Shadow&) = delete;
  Shadow& operator=(const Shadow&) = delete;

  // Becomes the shadow of the occluder that `hit` names, which must not hold
  // the eye. It then holds the end of every line that the occluder stops. False
  // if it can hide nothing, as a patch cannot from behind.
  bool CastBy(const Occluders& occluders, const Frame& frame, const Hit& hit);
  // Becomes one of `shadows`, which must not be edge-on. For a triangle, that
  // is far faster.
  void Become(const QuadShadows& shadows, size_t i);

  // Those that are known so far.
  absl::Span<const HalfSpace> sides() const { return sides_; }
  bool has_all_sides() const { return !smoke_ && fronts_.empty(); }
  bool is_round() const { return smoke_.has_value(); }
  // What Refine() costs for each point.
  int64_t steps_to_refine() const {
    return 10 +
           2 * (std::ssize(fronts_) + std::ssize(backs_) + std::ssize(sides_));
  }

  // As many points as a box has corners, by axis and then by point.
  static constexpr size_t kPoints = 8;
  using Points = std::array<std::array<double, kPoints>, 3>;

  // Adds a side that one of the first `count` points is outside of. False if
  // there is no new one.
  bool Refine(const Points& points, size_t count);

  // Whether it hides all of the frame's box.
  bool Covers(const Frame& frame);
  bool Holds(Vec3d point);
  // Whether it also holds all that is behind each point that it holds. Only the
  // shadow of a solid that all but touches the eye may not.
  bool HoldsAllBehind() const;

 private:
  void Clear();
  bool Refine(Vec3d point);
  void AddIfItCuts(const Frame& frame, const HalfSpace& side);
  bool CastBySmoke(const Frame& frame, const Sphere& sphere);
  bool CastByPlanes(const Frame& frame, const solids::SolidSet& set,
                    uint32_t index);
  unsigned OutsidePlanes(const Points& points) const;
  std::optional<HalfSpace> SeparateFromPlanes(Vec3d point) const;

  std::vector<HalfSpace> sides_;
  std::optional<Smoke> smoke_;
  // The planes that a line enters and leaves the solid by, each written as
  // Dot(q, x) = 1. So the line to p meets one at the fraction 1 / Dot(q, p).
  absl::Span<const Vec3d> fronts_;
  absl::Span<const Vec3d> backs_;
  // Holds both. It only grows.
  std::vector<Vec3d> planes_;
};

}  // namespace hullcast::scan

#endif  // HULLCAST_CORE_SCAN_SOLIDS_SHADOW_H_
