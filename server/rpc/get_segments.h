#ifndef HULLCAST_SERVER_RPC_GET_SEGMENTS_H_
#define HULLCAST_SERVER_RPC_GET_SEGMENTS_H_

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "core/base/budget.h"
#include "hullcast/v1/bezier_check.pb.h"
#include "server/rpc/map_set.h"

namespace hullcast::server {

// The map that a request's `map` field means, if it is made of segments.
absl::StatusOr<const NamedMap*> FindPlanarMap(const MapSet& maps,
                                              absl::string_view name);

absl::Status GetSegments(const v1::GetSegmentsRequest& request,
                         const MapSet& maps, v1::GetSegmentsResponse& response,
                         Budget& budget);

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_RPC_GET_SEGMENTS_H_
