#ifndef HULLCAST_SERVER_RPC_TARGET_SCAN_H_
#define HULLCAST_SERVER_RPC_TARGET_SCAN_H_

#include <memory>

#include "absl/status/statusor.h"
#include "core/base/budget.h"
#include "core/scan/probes.h"
#include "hullcast/v1/target_scan.pb.h"
#include "server/rpc/batch.h"
#include "server/rpc/map_set.h"

namespace hullcast::server {

absl::StatusOr<std::unique_ptr<Batch>> DecodeTargetScan(
    const v1::TargetScanRequest& request, const MapSet& maps,
    v1::TargetScanResponse& response, Budget& budget);

absl::StatusOr<scan::Method> DecodeMethod(v1::ScanMethod method);

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_RPC_TARGET_SCAN_H_
