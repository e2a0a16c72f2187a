#ifndef HULLCAST_SERVER_RPC_AIM_ARC_H_
#define HULLCAST_SERVER_RPC_AIM_ARC_H_

#include <memory>

#include "absl/status/statusor.h"
#include "core/base/budget.h"
#include "hullcast/v1/aim_arc.pb.h"
#include "server/rpc/batch.h"
#include "server/rpc/map_set.h"

namespace hullcast::server {

absl::StatusOr<std::unique_ptr<Batch>> DecodeAimArc(
    const v1::AimArcRequest& request, const MapSet& maps,
    v1::AimArcResponse& response, Budget& budget);

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_RPC_AIM_ARC_H_
