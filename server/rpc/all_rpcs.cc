#include <vector>

#include "server/rpc/list_maps.h"
#include "server/rpc/rpc.h"

namespace hullcast::server {

std::vector<Rpc> AllRpcs() {
  return {
      UnaryRpc(ListMaps),
  };
}

}  // namespace hullcast::server
