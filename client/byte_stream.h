#ifndef HULLCAST_CLIENT_BYTE_STREAM_H_
#define HULLCAST_CLIENT_BYTE_STREAM_H_

#include <chrono>
#include <cstddef>
#include <deque>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "client/channel.h"
#include "grpcpp/client_context.h"
#include "grpcpp/completion_queue.h"
#include "grpcpp/generic/generic_stub.h"
#include "grpcpp/support/byte_buffer.h"

namespace hullcast::client {

inline constexpr char kHealthCheckPath[] = "/grpc.health.v1.Health/Check";

// One bidirectional gRPC call, with serialized messages. It makes progress only
// inside Poll(), so no response is handed from one thread to another.
class ByteStream {
 public:
  // Unless `first_request_bytes` is 0, the server is told to expect that size.
  ByteStream(const Channel& channel, const std::string& path,
             size_t first_request_bytes = 0);

  // Cancels the call, and waits until gRPC is done with it.
  ~ByteStream();

  // Cancels the call. Returns whether gRPC is done with it by `deadline`. A
  // write that is stuck in a full socket lasts until the connection closes.
  bool Close(std::chrono::steady_clock::time_point deadline);

  // Whether the call has reached a server.
  bool connected() const { return connected_; }

  bool can_write() const { return !writing_ && !broken_; }
  // Requires can_write().
  void Write(const grpc::ByteBuffer& message);

  // Handles one event. False if none came by `deadline`.
  bool Poll(std::chrono::steady_clock::time_point deadline);

  // The messages that have arrived, for the caller to take.
  std::deque<grpc::ByteBuffer>& received() { return received_; }

  // Set once the call is over and everything that it sent has arrived.
  const std::optional<absl::Status>& outcome() const { return outcome_; }

 private:
  grpc::ClientContext context_;
  grpc::CompletionQueue queue_;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> call_;

  // The address of each of these three is its operation's tag.
  bool writing_ = true;  // Starting the call counts as writing.
  grpc::ByteBuffer incoming_;
  grpc::Status status_;

  bool connected_ = false;
  bool broken_ = false;
  std::deque<grpc::ByteBuffer> received_;
  std::optional<absl::Status> outcome_;
};

}  // namespace hullcast::client

#endif  // HULLCAST_CLIENT_BYTE_STREAM_H_
