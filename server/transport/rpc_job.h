#ifndef HULLCAST_SERVER_TRANSPORT_RPC_JOB_H_
#define HULLCAST_SERVER_TRANSPORT_RPC_JOB_H_

#include <cstddef>
#include <memory>

#include "absl/status/status.h"
#include "grpcpp/support/byte_buffer.h"
#include "server/scheduler/job.h"
#include "server/transport/shared_state.h"

namespace hullcast::server {

// The two ends of a Job: parses a request's bytes into a batch, and serialises
// its response.
class RpcJob final : public Job {
 public:
  // Takes the contents of `request`.
  RpcJob(SharedState& shared, const Method& method, grpc::ByteBuffer& request);
  ~RpcJob() override;

  // Once finished: the response, or else the error that ends the call.
  const grpc::ByteBuffer& response() const { return response_; }
  const absl::Status& fatal_error() const { return fatal_error_; }

 private:
  struct Messages;

  bool IsSmall() const override;
  absl::StatusOr<Batch*> Prepare(Budget& budget) override;
  size_t BytesInUse() const override;
  void Finish(absl::Status status) override;

  absl::Status ParseRequest();
  absl::Status SerializeResponse(const absl::Status& status);

  const Limits& limits_;
  const Method& method_;
  const std::shared_ptr<const Engine> maps_;
  grpc::ByteBuffer request_;
  // Why the request was cut down to its id, if it was.
  absl::Status refusal_;
  std::unique_ptr<Messages> messages_;
  grpc::ByteBuffer response_;
  absl::Status fatal_error_;
};

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_TRANSPORT_RPC_JOB_H_
