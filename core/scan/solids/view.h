// What the methods for solids are asked, once units have become geometry.

#ifndef HULLCAST_CORE_SCAN_SOLIDS_VIEW_H_
#define HULLCAST_CORE_SCAN_SOLIDS_VIEW_H_

#include <vector>

#include "core/geometry/vec3.h"
#include "core/scan/scan.h"
#include "core/trace/arc.h"
#include "core/trace/scene.h"

namespace hullcast::scan {

// Everything that can stop a line of sight.
struct Occluders {
  trace::Scene solids;
  std::vector<Sphere> smoke;
};

struct SolidView {
  Vec3f eye() const { return ray.start; }

  // A ray with no length yet. It starts at the eye, and passes through the
  // observer and the target, or the units they stand for.
  trace::Arc ray;
  Box3f target;
  // As in View.
  bool is_self = false;
};

}  // namespace hullcast::scan

#endif  // HULLCAST_CORE_SCAN_SOLIDS_VIEW_H_
