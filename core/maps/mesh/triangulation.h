#ifndef HULLCAST_CORE_MAPS_MESH_TRIANGULATION_H_
#define HULLCAST_CORE_MAPS_MESH_TRIANGULATION_H_

#include <array>
#include <cstdint>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/types/span.h"
#include "core/base/budget.h"
#include "core/geometry/vec3.h"

namespace hullcast::maps::mesh {

// Triangulates a face by ear clipping, so the notch of a concave one stays
// open. `corners` are indices into `vertices`. The cost is at worst cubic.
absl::Status Triangulate(absl::Span<const uint32_t> corners,
                         absl::Span<const Vec3f> vertices, Budget& budget,
                         absl::FunctionRef<void(std::array<uint32_t, 3>)> add);

}  // namespace hullcast::maps::mesh

#endif  // HULLCAST_CORE_MAPS_MESH_TRIANGULATION_H_
