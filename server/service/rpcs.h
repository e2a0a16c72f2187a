// The RPCs of CollisionService. Each translates its request for the engine, and
// the engine's results into its response.

#ifndef HULLCAST_SERVER_SERVICE_RPCS_H_
#define HULLCAST_SERVER_SERVICE_RPCS_H_

#include <memory>

#include "absl/status/statusor.h"
#include "core/base/budget.h"
#include "core/engine/engine.h"
#include "hullcast/v1/aim_arc.pb.h"
#include "hullcast/v1/bezier_trace.pb.h"
#include "hullcast/v1/list_maps.pb.h"
#include "hullcast/v1/pictures.pb.h"
#include "server/service/batch.h"

namespace hullcast::server {

// See Batch.
template <typename Request, typename Response>
using StreamedHandler = absl::StatusOr<std::unique_ptr<Batch>>(const Request&,
                                                               const Engine&,
                                                               Response&,
                                                               Budget&);
// Fills in the whole response.
template <typename Request, typename Response>
using UnaryHandler = absl::Status(const Request&, const Engine&, Response&,
                                  Budget&);

StreamedHandler<v1::ParabolicTraceRequest, v1::ParabolicTraceResponse>
    DecodeParabolicTrace;
StreamedHandler<v1::AimArcRequest, v1::AimArcResponse> DecodeAimArc;
StreamedHandler<v1::BezierCheckRequest, v1::BezierCheckResponse>
    DecodeBezierCheck;
StreamedHandler<v1::BezierTraceRequest, v1::BezierTraceResponse>
    DecodeBezierTrace;
StreamedHandler<v1::TargetScanRequest, v1::TargetScanResponse> DecodeTargetScan;

UnaryHandler<v1::ListMapsRequest, v1::ListMapsResponse> ListMaps;
UnaryHandler<v1::GetSegmentsRequest, v1::GetSegmentsResponse> GetSegments;
UnaryHandler<v1::GetBattleRequest, v1::GetBattleResponse> GetBattle;
UnaryHandler<v1::GetShapesRequest, v1::GetShapesResponse> GetShapes;
UnaryHandler<v1::ExplainCheckRequest, v1::ExplainCheckResponse> ExplainCheck;
UnaryHandler<v1::ExplainScanRequest, v1::ExplainScanResponse> ExplainScan;

// GetShapes takes a scan as well.
absl::StatusOr<ScanQuery::Settings> DecodeScanSettings(
    const v1::TargetScanRequest& request, const LoadedMap& map, Budget& budget);
scan::Scan FromProto(const v1::Scan& scan);

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_SERVICE_RPCS_H_
