// Picks one query out of a request, whether it is listed, packed or part of a
// survey.

#ifndef HULLCAST_CLIENT_DRAW_ONE_QUERY_H_
#define HULLCAST_CLIENT_DRAW_ONE_QUERY_H_

#include <cstddef>

#include "absl/status/statusor.h"
#include "client/rpcs.h"

namespace hullcast::draw {

// Each leaves `request` listing only its query number `index`, and gives how
// many it had. If it had too few, it is left with none.
absl::StatusOr<size_t> KeepQuery(size_t index,
                                 v1::ParabolicTraceRequest& request);
absl::StatusOr<size_t> KeepQuery(size_t index, v1::AimArcRequest& request);
absl::StatusOr<size_t> KeepQuery(size_t index, v1::BezierCheckRequest& request);
absl::StatusOr<size_t> KeepQuery(size_t index, v1::BezierTraceRequest& request);
absl::StatusOr<size_t> KeepQuery(size_t index, v1::TargetScanRequest& request);

}  // namespace hullcast::draw

#endif  // HULLCAST_CLIENT_DRAW_ONE_QUERY_H_
