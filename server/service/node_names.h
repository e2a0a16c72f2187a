// Adds to listed results the names of the nodes and materials that they met.

#ifndef HULLCAST_SERVER_SERVICE_NODE_NAMES_H_
#define HULLCAST_SERVER_SERVICE_NODE_NAMES_H_

#include <memory>
#include <vector>

#include "absl/strings/string_view.h"
#include "google/protobuf/message.h"
#include "server/service/batch.h"

namespace hullcast {
class Engine;
}

namespace hullcast::server {

// A field that is a v1::Solid, or holds one in the fields `within`.
struct Route {
  const google::protobuf::FieldDescriptor* field;
  std::vector<Route> within;
};

// Requires a field whose type does not contain itself.
Route RouteToSolids(const google::protobuf::FieldDescriptor* field);

// A batch that answers as `batch` does, and then fills in the names of every
// v1::Solid in the `results` of `response`. Requires one result for each query.
// If the map has no names, it is `batch` itself.
std::unique_ptr<Batch> WithNodeNames(std::unique_ptr<Batch> batch,
                                     const Engine& engine,
                                     absl::string_view map_name,
                                     google::protobuf::Message& response,
                                     const Route& results);

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_SERVICE_NODE_NAMES_H_
