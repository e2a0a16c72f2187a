// Units and terrain changes, to and from the core's.

#ifndef HULLCAST_SERVER_RPC_UNITS_H_
#define HULLCAST_SERVER_RPC_UNITS_H_

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "core/base/budget.h"
#include "core/scan/scene.h"
#include "hullcast/v1/target_scan.pb.h"
#include "server/rpc/map_set.h"

namespace hullcast::server {

// The map that a `map` field means, which must be made of voxels.
absl::StatusOr<const NamedMap*> FindVoxelMap(const MapSet& maps,
                                             absl::string_view name);

// The request's units and changes, laid over `battle`.
absl::StatusOr<scan::Scene> DecodeScene(const v1::TargetScanRequest& request,
                                        const scan::Battle& battle,
                                        Budget& budget);

absl::Status GetBattle(const v1::GetBattleRequest& request, const MapSet& maps,
                       v1::GetBattleResponse& response, Budget& budget);

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_RPC_UNITS_H_
