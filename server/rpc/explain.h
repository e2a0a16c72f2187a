// How the answer to one query came about.

#ifndef HULLCAST_SERVER_RPC_EXPLAIN_H_
#define HULLCAST_SERVER_RPC_EXPLAIN_H_

#include "absl/status/status.h"
#include "core/base/budget.h"
#include "core/cross/box_scan.h"
#include "core/scan/scene.h"
#include "hullcast/v1/pictures.pb.h"
#include "server/rpc/map_set.h"

namespace hullcast::server {

absl::Status ExplainCheck(const v1::ExplainCheckRequest& request,
                          const MapSet& maps,
                          v1::ExplainCheckResponse& response, Budget& budget);

absl::Status ExplainScan(const v1::ExplainScanRequest& request,
                         const MapSet& maps, v1::ExplainScanResponse& response,
                         Budget& budget);

// Who takes part in `scan`. An id that no unit has gives null.
scan::Pairing PairingOf(const v1::Scan& scan, const scan::Scene& scene);
// The same on a map of solids, where such an id is an error.
absl::StatusOr<cross::BoxView> BoxViewOf(const v1::Scan& scan,
                                         const cross::BoxScene& scene);

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_RPC_EXPLAIN_H_
