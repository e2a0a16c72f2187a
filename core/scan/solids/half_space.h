#ifndef HULLCAST_CORE_SCAN_SOLIDS_HALF_SPACE_H_
#define HULLCAST_CORE_SCAN_SOLIDS_HALF_SPACE_H_

#include "core/geometry/vec3.h"

namespace hullcast::scan {

// The points whose Gap() is not positive. The normal may have any length.
struct HalfSpace {
  double Gap(Vec3d point) const { return Dot(normal, point) - offset; }

  friend bool operator==(const HalfSpace&, const HalfSpace&) = default;

  Vec3d normal;
  double offset = 0;
};

}  // namespace hullcast::scan

#endif  // HULLCAST_CORE_SCAN_SOLIDS_HALF_SPACE_H_
