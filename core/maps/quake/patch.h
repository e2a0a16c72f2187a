// The facets that the Quake 3 engines collide with in place of a curved patch.
// They are far coarser than what is drawn.

#ifndef HULLCAST_CORE_MAPS_QUAKE_PATCH_H_
#define HULLCAST_CORE_MAPS_QUAKE_PATCH_H_

#include <cstddef>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "core/geometry/vec3.h"
#include "core/solids/convex.h"

namespace hullcast::maps {

// The most points along one side of a patch, before and after refinement.
inline constexpr size_t kMaxPatchSize = 257;

// Flat convex quadrilaterals and triangles, anticlockwise from the front, for
// the biquadratic Bézier patch whose control `points` come in rows of `width`.
absl::StatusOr<std::vector<solids::Polygon>> PatchFacets(
    absl::Span<const Vec3d> points, size_t width, size_t height);

}  // namespace hullcast::maps

#endif  // HULLCAST_CORE_MAPS_QUAKE_PATCH_H_
