// A slow twin for capsules and BezierTrace, which measures gaps and nothing
// else. It has no BVH, separating axes or roots: it cuts every solid into
// triangles, and finds the distance to each by ternary search.

#ifndef HULLCAST_TESTS_TRACE_GAP_TWIN_H_
#define HULLCAST_TESTS_TRACE_GAP_TWIN_H_

#include <array>
#include <functional>
#include <vector>

#include "core/trace/scene.h"

namespace hullcast::trace {

class GapTwin {
 public:
  // Takes the solids and the body from `scene`.
  explicit GapTwin(const Scene& scene);

  // From the body at `position` to the nearest solid. At most 0 if they touch.
  double Gap(Vec3d position) const;

  // The least gap that it finds along `path` from 0 to `end`. It steps by the
  // gap over `top_speed`, which can miss no contact, but by no less than
  // `least_step`.
  double LeastGap(const std::function<Vec3d(double)>& path, double end,
                  double top_speed, double least_step) const;

 private:
  using Triangle = std::array<Vec3d, 3>;

  double GapTo(const Triangle& triangle, Vec3d position) const;

  Mover mover_;
  std::vector<Triangle> triangles_;
  std::vector<solids::Convex> bodies_;
};

}  // namespace hullcast::trace

#endif  // HULLCAST_TESTS_TRACE_GAP_TWIN_H_
