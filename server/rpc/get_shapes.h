#ifndef HULLCAST_SERVER_RPC_GET_SHAPES_H_
#define HULLCAST_SERVER_RPC_GET_SHAPES_H_

#include "absl/status/status.h"
#include "core/base/budget.h"
#include "hullcast/v1/pictures.pb.h"
#include "server/rpc/map_set.h"

namespace hullcast::server {

absl::Status GetShapes(const v1::GetShapesRequest& request, const MapSet& maps,
                       v1::GetShapesResponse& response, Budget& budget);

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_RPC_GET_SHAPES_H_
