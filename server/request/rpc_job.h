#ifndef HULLCAST_SERVER_REQUEST_RPC_JOB_H_
#define HULLCAST_SERVER_REQUEST_RPC_JOB_H_

#include <cstddef>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "server/limits.h"
#include "server/request/pieces.h"
#include "server/scheduler/job.h"
#include "server/service/rpc.h"

namespace hullcast::server {

// The two ends of a Job: parses a request's bytes into a batch, and completes
// its response. A subclass holds the bytes of both.
class RpcJob : public Job {
 public:
  ~RpcJob() override;

  // Once finished: the error that ends the call in place of a response.
  const absl::Status& fatal_error() const { return fatal_error_; }

 protected:
  // The arguments outlive the job's work.
  RpcJob(const Rpc& rpc, const Engine& engine, const Limits& limits,
         MemoryBudget& budget);

  const Rpc& rpc() const { return rpc_; }

  // Call it once, before the job runs. The bytes are in use until
  // ReleaseRequest().
  void Receive(PieceList request);
  virtual void ReleaseRequest() {}

  // Serialises `response`, whose ByteSizeLong() has just returned `size`, and
  // returns how many bytes that holds. `packed` has been taken out of it.
  virtual size_t StoreResponse(const Rpc::Message& response, size_t size,
                               std::string packed) = 0;

  virtual void OnFinished(const absl::Status& /*status*/, size_t /*queries*/) {}

 private:
  struct Messages;

  bool IsSmall() const final;
  absl::StatusOr<Batch*> Prepare(Budget& budget) final;
  size_t BytesInUse() const final;
  void Finish(absl::Status status) final;

  void Refuse(absl::Status refusal);
  absl::Status ParseRequest();
  absl::Status SerializeResponse(const absl::Status& status);

  const Rpc& rpc_;
  const Engine& engine_;
  const Limits& limits_;
  PieceList request_;
  // Why the request was cut down to `id_alone_`, if it was.
  absl::Status refusal_;
  std::string id_alone_;
  std::unique_ptr<Messages> messages_;
  size_t response_bytes_ = 0;
  absl::Status fatal_error_;
};

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_REQUEST_RPC_JOB_H_
