#ifndef HULLCAST_CLIENT_CONNECTION_H_
#define HULLCAST_CLIENT_CONNECTION_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "client/options.h"

namespace grpc {
class Channel;
}

namespace hullcast::client {

// A gRPC channel to the replicas, and what each call on it needs.
struct Connection {
  enum class Replicas {
    kServing,  // Only those whose health is SERVING.
    kAny,
  };

  // Checks the options and reads their files. It connects on first use.
  static absl::StatusOr<std::shared_ptr<const Connection>> Open(
      const Options& options, Replicas replicas = Replicas::kServing);

  Options options;
  std::shared_ptr<grpc::Channel> channel{};
  std::string authorization{};  // The header's value, or nothing.
};

}  // namespace hullcast::client

#endif  // HULLCAST_CLIENT_CONNECTION_H_
