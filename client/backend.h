#ifndef HULLCAST_CLIENT_BACKEND_H_
#define HULLCAST_CLIENT_BACKEND_H_

#include <memory>

#include "absl/status/status.h"
#include "client/raw_pipeline.h"
#include "google/protobuf/message.h"

namespace hullcast::client {

// What answers a Client's requests: a connection to a server or, for
// `hullcast --open`, an engine in the same process. Thread-safe.
class Backend {
 public:
  virtual ~Backend() = default;

  // OK means that a response came, which may still hold an `error`.
  virtual absl::Status Call(const google::protobuf::Message& request,
                            google::protobuf::Message& response) = 0;

  // A pipeline for requests of the type of `prototype`.
  virtual std::unique_ptr<RawPipeline> OpenPipeline(
      const google::protobuf::Message& prototype) = 0;
};

}  // namespace hullcast::client

#endif  // HULLCAST_CLIENT_BACKEND_H_
