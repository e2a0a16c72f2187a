#ifndef HULLCAST_SERVER_SCHEDULER_WORKER_POOL_H_
#define HULLCAST_SERVER_SCHEDULER_WORKER_POOL_H_

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace hullcast::server {

// A fixed number of workers that serve queues round-robin, one task from each.
// Every stream has its own queue, so a small request waits for one task of each
// other stream, and never for all that they hold. Thread-safe.
//
// Some tasks cannot be short, such as one very costly query or the parsing of a
// large request. If other queues are waiting, a monitor thread then has a spare
// thread replace that worker. No queue runs more tasks at once than there are
// workers, so the spare serves the other queues.
class WorkerPool {
  struct RepeatedTask {
    const std::function<bool()> run;
    int running = 0;
  };

 public:
  class Queue {
    friend class WorkerPool;

    std::deque<std::shared_ptr<RepeatedTask>> repeated_;
    std::deque<std::function<void()>> single_;
    int running_ = 0;
    bool ready_ = false;
  };

  static constexpr int kSparesPerWorker = 8;

  // A worker whose task runs for longer than `long_task` may be replaced.
  explicit WorkerPool(int workers, std::chrono::microseconds long_task =
                                       std::chrono::milliseconds(1));

  // Finishes all the tasks first.
  ~WorkerPool();

  // Has one worker call `task`. A queue starts its tasks in the order given.
  void Run(const std::shared_ptr<Queue>& queue, std::function<void()> task);

  // Has every free worker call `task` repeatedly, until a call returns false.
  // Calls that were already handed out still follow. The first worker takes it
  // ahead of the queue's Run() tasks, so that what has begun finishes first.
  // Others join in only if the queue has nothing else for them, since work that
  // stays on one core stays in its cache.
  void Repeat(const std::shared_ptr<Queue>& queue, std::function<bool()> task);

  // Until `time`, workers yield their CPU after each task. Otherwise the kernel
  // can make an event loop wait milliseconds for one.
  void YieldUntil(std::chrono::steady_clock::time_point time) {
    yield_until_.store(time, std::memory_order_relaxed);
  }

 private:
  struct Worker {
    std::chrono::steady_clock::time_point task_began;
    bool replaced = false;
  };
  using Lock = std::unique_lock<std::mutex>;

  void Work();
  void RunNextTask(const std::shared_ptr<Queue>& queue, Lock& lock);
  void MarkReady(const std::shared_ptr<Queue>& queue);
  void UnlockAndWake(const std::shared_ptr<Queue>& queue, Lock& lock);
  bool Saturated() const;
  void Monitor();
  bool CallSpare();
  void WaitAsSpare(Lock& lock);

  const int workers_;
  const std::chrono::microseconds long_task_;
  std::atomic<std::chrono::steady_clock::time_point> yield_until_{};
  // std::mutex, because ThreadSanitizer cannot see into Debian's absl::Mutex.
  std::mutex mutex_;
  std::condition_variable wake_worker_;
  std::condition_variable wake_spare_;
  std::condition_variable wake_monitor_;
  std::deque<std::shared_ptr<Queue>> ready_;
  std::vector<Worker*> busy_;  // In a task, and not replaced.
  int idle_spares_ = 0;
  int spares_called_ = 0;
  bool monitor_idle_ = false;
  bool stopping_ = false;
  std::vector<std::jthread> threads_;
  std::jthread monitor_;
};

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_SCHEDULER_WORKER_POOL_H_
