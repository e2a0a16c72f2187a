// TargetScan on a map of solids.

#ifndef HULLCAST_SERVER_RPC_BOX_SCAN_H_
#define HULLCAST_SERVER_RPC_BOX_SCAN_H_

#include <cstddef>
#include <memory>

#include "absl/status/statusor.h"
#include "core/base/budget.h"
#include "core/cross/box_scene.h"
#include "hullcast/v1/target_scan.pb.h"
#include "server/rpc/batch.h"

namespace hullcast::server {

// The request's units and placements, laid over `world`.
absl::StatusOr<cross::BoxScene> DecodeBoxScene(
    const v1::TargetScanRequest& request, const trace::World& world,
    Budget& budget);

// The batch of its survey, or of its `size` scans.
absl::StatusOr<std::unique_ptr<Batch>> DecodeBoxScans(
    const v1::TargetScanRequest& request, size_t size,
    const trace::World& world, const scan::Settings& settings,
    v1::TargetScanResponse& response, Budget& budget);

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_RPC_BOX_SCAN_H_
