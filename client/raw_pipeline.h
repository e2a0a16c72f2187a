#ifndef HULLCAST_CLIENT_RAW_PIPELINE_H_
#define HULLCAST_CLIENT_RAW_PIPELINE_H_

#include <chrono>
#include <cstddef>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "google/protobuf/message.h"

namespace hullcast::client {

class Connection;

// A Pipeline (see client.h) of any method, with its message types erased.
class RawPipeline {
 public:
  // `path` is "/package.Service/Method".
  static std::unique_ptr<RawPipeline> Open(
      std::shared_ptr<Connection> connection, std::string path);

  // The path of CollisionService's method for this type of request.
  static std::string PathOf(const google::protobuf::Message& request);

  virtual ~RawPipeline() = default;

  virtual void Send(const google::protobuf::Message& request) = 0;
  // OK means that a response came, which may still hold an `error`.
  virtual absl::Status Receive(google::protobuf::Message& response) = 0;
  virtual bool WaitUntil(std::chrono::steady_clock::time_point deadline) = 0;
  virtual size_t pending() const = 0;
};

}  // namespace hullcast::client

#endif  // HULLCAST_CLIENT_RAW_PIPELINE_H_
