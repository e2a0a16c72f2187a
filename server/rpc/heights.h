// BezierCheck on a map of solids or voxels.

#ifndef HULLCAST_SERVER_RPC_HEIGHTS_H_
#define HULLCAST_SERVER_RPC_HEIGHTS_H_

#include <cstddef>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "core/base/budget.h"
#include "core/cross/outline.h"
#include "hullcast/v1/bezier_check.pb.h"
#include "server/rpc/map_set.h"

namespace hullcast::server {

// Lowers the limit on the cache of outlines. Call it before any request.
void LimitOutlineCache(size_t bytes);

// The outline that the request's trajectories meet on `map`, which must have a
// form as solids. It includes `walls`, the request's own obstacles.
absl::StatusOr<cross::Outline> DecodeOutline(
    const v1::BezierCheckRequest& request, const NamedMap& map,
    absl::Span<const Segment2> walls, Budget& budget);

// For a request that meets no such map: an error if it has fields that need
// one.
absl::Status CheckNoHeights(const v1::BezierCheckRequest& request);

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_RPC_HEIGHTS_H_
