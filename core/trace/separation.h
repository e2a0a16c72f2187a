// The gap between a body and one solid, at one position.

#ifndef HULLCAST_CORE_TRACE_SEPARATION_H_
#define HULLCAST_CORE_TRACE_SEPARATION_H_

#include <cstdint>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "core/geometry/vec3.h"
#include "core/solids/solid_set.h"
#include "core/trace/body.h"

namespace hullcast::trace {

// A separating axis. The gap is always measured along `normal` against the
// whole solid, so an error in finding the axis can only make it too small.
struct Separation {
  // Of length 1, from the solid towards the body. It may be zero if they
  // overlap.
  Vec3d normal{};
  // 0 or less if they touch. It is not the depth of penetration.
  double gap = 0;
};

// A body and a solid.
class Pair {
 public:
  // `body` and `set` must outlive it.
  Pair(const Body& body, const solids::SolidSet& set, uint32_t solid);

  // With the moving point at `position`, the axis with the widest gap, which is
  // then the distance. Where that is above `enough`, it may settle for any axis
  // with a gap above `enough`.
  Separation At(Vec3d position, double enough);

  // The cost to a Budget of the calls to At() since the last call to this.
  int64_t TakeSteps() { return std::exchange(steps_, 0); }

 private:
  // Each of these takes the place of the core's centre.
  Separation FromTriangle(Vec3d centre, double enough) const;
  Separation FromPlanes(Vec3d centre, double enough);
  void FindCorners();

  const Body& body_;
  const solids::SolidSet& set_;
  uint32_t solid_;
  bool is_triangle_;
  int64_t steps_ = 0;
  Vec3d triangle_[3];
  Vec3d face_normal_;
  // Of a solid that is stored as planes. Only an edge or a corner needs them.
  absl::InlinedVector<Vec3d, 8> corners_;
};

}  // namespace hullcast::trace

#endif  // HULLCAST_CORE_TRACE_SEPARATION_H_
