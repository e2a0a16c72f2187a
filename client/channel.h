#ifndef HULLCAST_CLIENT_CHANNEL_H_
#define HULLCAST_CLIENT_CHANNEL_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "client/options.h"

namespace grpc {
class Channel;
}

namespace hullcast::client {

// What the files named in Options held when they were read.
struct Secrets {
  static absl::StatusOr<Secrets> Read(const Options& options);

  bool operator==(const Secrets&) const = default;

  std::string ca;
  std::string cert;
  std::string key;
  std::string token;
};

enum class Replicas {
  kServing,  // Only those whose health is SERVING.
  kAny,
};

// A round-robin gRPC channel to the replicas, and the secrets that it uses.
struct Channel {
  // Checks the options and reads their files. It connects on first use.
  static absl::StatusOr<Channel> Create(const Options& options,
                                        Replicas replicas);

  std::shared_ptr<grpc::Channel> grpc_channel;
  Secrets secrets;
  // False for one IP address, where there is no choice of replica.
  bool balanced = false;
};

}  // namespace hullcast::client

#endif  // HULLCAST_CLIENT_CHANNEL_H_
