#include <vector>

#include "server/service/rpc.h"
#include "server/service/rpcs.h"

namespace hullcast::server {

std::vector<Rpc> AllRpcs() {
  return {
      UnaryRpc(ListMaps),
      StreamedRpc(DecodeParabolicTrace),
      StreamedRpc(DecodeAimArc),
      StreamedRpc(DecodeBezierCheck),
      UnaryRpc(GetSegments),
      StreamedRpc(DecodeTargetScan),
      UnaryRpc(GetBattle),
      UnaryRpc(GetShapes),
      UnaryRpc(ExplainCheck),
      UnaryRpc(ExplainScan),
      StreamedRpc(DecodeBezierTrace),
  };
}

}  // namespace hullcast::server
