#ifndef HULLCAST_SERVER_TRANSPORT_EXCHANGE_H_
#define HULLCAST_SERVER_TRANSPORT_EXCHANGE_H_

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>

#include "absl/status/status.h"
#include "core/base/budget.h"
#include "grpcpp/support/byte_buffer.h"
#include "server/slicer.h"
#include "server/transport/shared_state.h"

namespace hullcast::server {

// One request on its way to becoming a response: parse, decode, answer in
// slices, serialise.
//
// Handing work to another thread costs more than most small requests do, so a
// small one is first tried on the thread that it arrived on, for one turn.
class Exchange final : public std::enable_shared_from_this<Exchange>,
                       private Interrupt {
 public:
  // Takes the contents of `request`.
  Exchange(SharedState& shared, const Method& method,
           grpc::ByteBuffer& request);
  ~Exchange() override;

  // Returns true if that was enough to finish. Otherwise call HandOver().
  bool TryHere();

  // Leaves the rest to the workers. The one that finishes calls `on_done`.
  void HandOver(const std::shared_ptr<WorkerPool::Lane>& lane,
                std::function<void()> on_done);

  // Makes the work stop soon. Thread-safe, as is held_bytes().
  void Cancel() { cancelled_ = true; }
  int64_t held_bytes() const { return held_bytes_; }

  // Once finished: the response, or else the error that ends the call.
  const grpc::ByteBuffer& response() const { return response_; }
  const absl::Status& fatal_error() const { return fatal_error_; }

 private:
  struct Work;

  absl::Status Check() const override;

  absl::Status Open(size_t first_slice_size);
  absl::Status ParseRequest();
  absl::Status Hold(size_t size) const;
  void ShareSlices(const std::shared_ptr<WorkerPool::Lane>& lane);
  absl::Status Respond(const absl::Status& status);
  void Complete(absl::Status status);

  SharedState& shared_;
  const Method& method_;
  const std::shared_ptr<const MapSet> maps_;
  const Clock::time_point arrived_ = Clock::now();
  Clock::time_point deadline_ = Clock::time_point::max();
  // While it runs on the thread that it arrived on, when it must get off.
  Clock::time_point evicted_at_ = Clock::time_point::max();
  std::atomic<bool> cancelled_ = false;
  mutable std::atomic<int64_t> held_bytes_ = 0;

  grpc::ByteBuffer request_;
  // Why the request was cut down to its id as it arrived, if it was.
  absl::Status refusal_;
  std::unique_ptr<Work> work_;
  std::unique_ptr<Slicer> slicer_;  // Outlives `work_`: late turns ask it.
  std::function<void()> on_done_;
  grpc::ByteBuffer response_;
  absl::Status fatal_error_;
};

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_TRANSPORT_EXCHANGE_H_
