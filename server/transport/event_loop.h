#ifndef HULLCAST_SERVER_TRANSPORT_EVENT_LOOP_H_
#define HULLCAST_SERVER_TRANSPORT_EVENT_LOOP_H_

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "grpcpp/alarm.h"
#include "grpcpp/completion_queue.h"
#include "server/scheduler/memory_budget.h"

namespace hullcast::server {

class Call;

// A completion queue's tag: what to do when its operation completes.
using Event = std::function<void(bool ok)>;

// A completion queue, the thread that drains it, and the calls that use it.
// Only that thread touches those calls, so they need no locks.
class EventLoop {
 public:
  explicit EventLoop(std::unique_ptr<grpc::ServerCompletionQueue> queue);

  // Requires that the gRPC server has shut down. Waits for the calls to end.
  ~EventLoop();

  // Runs `task` on the loop's thread. Thread-safe.
  void Post(std::function<void()> task);

  // Has every call look again at the server's phase and the clock. Thread-safe.
  void AdvanceAll();

  // Ends the calls that ChooseToShed() picks. Memory may have been freed by the
  // time the loop runs, so it asks `measure` first. Thread-safe.
  void Shed(std::function<Pressure()> measure);

  // The rest is for the loop's own thread.
  grpc::ServerCompletionQueue& queue() { return *queue_; }
  Call& Adopt(std::unique_ptr<Call> call);
  void Destroy(Call& call);

 private:
  void Run();
  void RunPosted();

  std::unique_ptr<grpc::ServerCompletionQueue> queue_;
  absl::flat_hash_map<Call*, std::unique_ptr<Call>> calls_;
  bool stopping_ = false;
  std::atomic<bool> shed_posted_ = false;

  std::mutex mutex_;
  std::vector<std::function<void()>> posted_;
  grpc::Alarm doorbell_;  // Set while `posted_` holds anything.
  Event on_doorbell_ = [this](bool) { RunPosted(); };

  std::jthread thread_;
};

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_TRANSPORT_EVENT_LOOP_H_
