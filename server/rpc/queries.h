// Which queries a map answers.

#ifndef HULLCAST_SERVER_RPC_QUERIES_H_
#define HULLCAST_SERVER_RPC_QUERIES_H_

#include "absl/status/status.h"
#include "hullcast/v1/list_maps.pb.h"
#include "server/rpc/map_set.h"

namespace hullcast::server {

// OK, or FAILED_PRECONDITION with the reason, as an error about the field
// `map`.
absl::Status CheckAnswers(const NamedMap& map, v1::Query query);

// That error. `reason` follows the map's name.
absl::Status Unsuited(const NamedMap& map, absl::string_view reason);

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_RPC_QUERIES_H_
