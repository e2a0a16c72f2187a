// All that shows of a target, for exposure and for pictures.
//
// A clear line proves nothing about its neighbours, so no line is cast here.
// Instead, a BVH traversal finds every occluder in the frustum from the eye to
// each face of the box, and their shadows are taken away from that face.

#ifndef HULLCAST_CORE_SCAN_SOLIDS_VISIBLE_PART_H_
#define HULLCAST_CORE_SCAN_SOLIDS_VISIBLE_PART_H_

#include <optional>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "core/base/budget.h"
#include "core/geometry/vec3.h"
#include "core/scan/solids/view.h"

namespace hullcast::scan {

// Calls `visit` with disjoint convex polygons, relative to the eye, that make
// up the visible part of the target's box. The eye must be outside that box and
// every occluder. False if `budget` stopped it.
[[nodiscard]] bool ForEachVisiblePiece(
    const Occluders& occluders, const SolidView& view,
    absl::FunctionRef<void(absl::Span<const Vec3d>)> visit, Budget& budget);

struct Exposure {
  // Of the box's perspective picture, looking at its centre. A box so near that
  // a corner is over 80° from its centre is measured by solid angle instead.
  float share = 0;
  // The middle of the largest visible piece, relative to the eye.
  std::optional<Vec3d> best_aim{};
};

// Has the same requirements. Fails only if `budget` stops it.
absl::StatusOr<Exposure> MeasureExposure(const Occluders& occluders,
                                         const SolidView& view, Budget& budget);

}  // namespace hullcast::scan

#endif  // HULLCAST_CORE_SCAN_SOLIDS_VISIBLE_PART_H_
