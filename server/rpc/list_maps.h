#ifndef HULLCAST_SERVER_RPC_LIST_MAPS_H_
#define HULLCAST_SERVER_RPC_LIST_MAPS_H_

#include "absl/status/status.h"
#include "core/base/budget.h"
#include "hullcast/v1/list_maps.pb.h"
#include "server/rpc/map_set.h"

namespace hullcast::server {

absl::Status ListMaps(const v1::ListMapsRequest& request, const MapSet& maps,
                      v1::ListMapsResponse& response, Budget& budget);

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_RPC_LIST_MAPS_H_
