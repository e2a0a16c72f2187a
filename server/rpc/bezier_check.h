#ifndef HULLCAST_SERVER_RPC_BEZIER_CHECK_H_
#define HULLCAST_SERVER_RPC_BEZIER_CHECK_H_

#include <memory>

#include "absl/status/statusor.h"
#include "core/base/budget.h"
#include "core/bezier/work_log.h"
#include "hullcast/v1/bezier_check.pb.h"
#include "server/rpc/batch.h"
#include "server/rpc/map_set.h"

namespace hullcast::server {

absl::StatusOr<std::unique_ptr<Batch>> DecodeBezierCheck(
    const v1::BezierCheckRequest& request, const MapSet& maps,
    v1::BezierCheckResponse& response, Budget& budget);

// The trajectories that this thread answers are recorded in `log`, until that
// is set to null.
void LogChecksOfThisThread(bezier::WorkLog* log);

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_RPC_BEZIER_CHECK_H_
