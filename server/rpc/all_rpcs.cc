#include <vector>

#include "server/rpc/aim_arc.h"
#include "server/rpc/bezier_check.h"
#include "server/rpc/explain.h"
#include "server/rpc/get_segments.h"
#include "server/rpc/get_shapes.h"
#include "server/rpc/list_maps.h"
#include "server/rpc/parabolic_trace.h"
#include "server/rpc/rpc.h"
#include "server/rpc/target_scan.h"
#include "server/rpc/units.h"

namespace hullcast::server {

std::vector<Rpc> AllRpcs() {
  return {
      UnaryRpc(ListMaps),        StreamedRpc(DecodeParabolicTrace),
      StreamedRpc(DecodeAimArc), StreamedRpc(DecodeBezierCheck),
      UnaryRpc(GetSegments),     StreamedRpc(DecodeTargetScan),
      UnaryRpc(GetBattle),       UnaryRpc(GetShapes),
      UnaryRpc(ExplainCheck),    UnaryRpc(ExplainScan),
  };
}

}  // namespace hullcast::server
