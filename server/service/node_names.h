// Adds to listed results the names of the nodes and materials that they met.

#ifndef HULLCAST_SERVER_SERVICE_NODE_NAMES_H_
#define HULLCAST_SERVER_SERVICE_NODE_NAMES_H_

#include <memory>

#include "absl/strings/string_view.h"
#include "google/protobuf/message.h"
#include "server/service/batch.h"

namespace hullcast {
class Engine;
}

namespace hullcast::server {

// A batch that answers as `batch` does, and then fills in the names of every
// v1::Solid in those `results` of `response`. Requires one result for each
// query. If the map has no names, it is `batch` itself.
std::unique_ptr<Batch> WithNodeNames(std::unique_ptr<Batch> batch,
                                     const Engine& engine,
                                     absl::string_view map_name,
                                     google::protobuf::Message& response);

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_SERVICE_NODE_NAMES_H_
