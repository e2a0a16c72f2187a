#ifndef HULLCAST_SERVER_RPC_PARABOLIC_TRACE_H_
#define HULLCAST_SERVER_RPC_PARABOLIC_TRACE_H_

#include <memory>

#include "absl/status/statusor.h"
#include "core/base/budget.h"
#include "hullcast/v1/parabolic_trace.pb.h"
#include "server/rpc/batch.h"
#include "server/rpc/map_set.h"

namespace hullcast::server {

absl::StatusOr<std::unique_ptr<Batch>> DecodeParabolicTrace(
    const v1::ParabolicTraceRequest& request, const MapSet& maps,
    v1::ParabolicTraceResponse& response, Budget& budget);

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_RPC_PARABOLIC_TRACE_H_
