// Which response answers which request.

#ifndef HULLCAST_CLIENT_RPCS_H_
#define HULLCAST_CLIENT_RPCS_H_

#include <utility>

#include "hullcast/v1/collision_service.pb.h"

namespace hullcast::client {
namespace internal {

// Declared only for their types.
v1::AimArcResponse ResponseTo(const v1::AimArcRequest&);
v1::BezierCheckResponse ResponseTo(const v1::BezierCheckRequest&);
v1::BezierTraceResponse ResponseTo(const v1::BezierTraceRequest&);
v1::ExplainCheckResponse ResponseTo(const v1::ExplainCheckRequest&);
v1::ExplainScanResponse ResponseTo(const v1::ExplainScanRequest&);
v1::GetBattleResponse ResponseTo(const v1::GetBattleRequest&);
v1::GetSegmentsResponse ResponseTo(const v1::GetSegmentsRequest&);
v1::GetShapesResponse ResponseTo(const v1::GetShapesRequest&);
v1::ListMapsResponse ResponseTo(const v1::ListMapsRequest&);
v1::ParabolicTraceResponse ResponseTo(const v1::ParabolicTraceRequest&);
v1::TargetScanResponse ResponseTo(const v1::TargetScanRequest&);

}  // namespace internal

template <typename Request>
using ResponseOf = decltype(internal::ResponseTo(std::declval<Request>()));

}  // namespace hullcast::client

#endif  // HULLCAST_CLIENT_RPCS_H_
