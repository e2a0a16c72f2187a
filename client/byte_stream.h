#ifndef HULLCAST_CLIENT_BYTE_STREAM_H_
#define HULLCAST_CLIENT_BYTE_STREAM_H_

#include <chrono>
#include <deque>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "client/connection.h"
#include "grpcpp/client_context.h"
#include "grpcpp/completion_queue.h"
#include "grpcpp/generic/generic_stub.h"
#include "grpcpp/support/byte_buffer.h"

namespace hullcast::client {

// One gRPC call, as bytes each way. It has no thread of its own: it makes
// progress inside Poll(), which spares every response a hand-off.
class ByteStream {
 public:
  // A `patient` one waits for a server to be ready, where another would fail.
  ByteStream(const Connection& connection, const std::string& path,
             bool patient = false);

  // Cancels the call.
  ~ByteStream();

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
