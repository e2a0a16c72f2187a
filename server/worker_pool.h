#ifndef HULLCAST_SERVER_WORKER_POOL_H_
#define HULLCAST_SERVER_WORKER_POOL_H_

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

// A fixed number of workers that serve lanes of work in turn. Each stream has a
// lane, so a little work in one waits for a turn of each other lane, and never
// for all that they hold. Thread-safe.
//
// Some turns cannot be short, such as one very costly query. A spare thread
// then stands in for the worker. No lane runs more turns at once than there are
// workers, so the spare serves the other lanes.
class WorkerPool {
  struct Job {
    const std::function<bool()> turn;
    int turns_running = 0;
  };

 public:
  class Lane {
    friend class WorkerPool;

    std::deque<std::shared_ptr<Job>> shared_;
    std::deque<std::function<void()>> waiting_;
    int turns_running_ = 0;
    bool in_rotation_ = false;
  };

  static constexpr int kSparesPerWorker = 8;

  explicit WorkerPool(int workers);

  // Finishes all the work first.
  ~WorkerPool();

  // Has one worker call `work`. A lane starts its work in the order given.
  void Run(const std::shared_ptr<Lane>& lane, std::function<void()> work);

  // Has every free worker call `turn`, again and again, until a call returns
  // false; calls already handed out still follow. Its first worker takes it
  // ahead of the lane's Run() work, so that what has begun is finished first.
  // Others join in only if the lane has nothing else for them, since work that
  // stays on one core stays in its cache.
  void Share(const std::shared_ptr<Lane>& lane, std::function<bool()> turn);

  // Until `time`, workers offer their CPU to other threads after each turn,
  // where the kernel would make those wait for milliseconds.
  void GiveWayUntil(std::chrono::steady_clock::time_point time) {
    give_way_until_.store(time, std::memory_order_relaxed);
  }

  // For long work to call now and then. If this is a worker whose turn began
  // before `long_ago`, a spare thread takes its place for the rest of the turn.
  static void StepAsideIfBegunBefore(
      std::chrono::steady_clock::time_point long_ago);

 private:
  struct Turn;

  void Work();
  void TakeTurn(const std::shared_ptr<Lane>& lane,
                std::unique_lock<std::mutex>& lock);
  void PassOn(const std::shared_ptr<Lane>& lane,
              std::unique_lock<std::mutex>& lock);
  bool CallSpare();
  void WaitAsSpare(std::unique_lock<std::mutex>& lock);
  void Rotate(const std::shared_ptr<Lane>& lane);

  static thread_local Turn this_threads_turn_;

  const int workers_;
  std::atomic<std::chrono::steady_clock::time_point> give_way_until_{};
  // std::mutex, because ThreadSanitizer cannot see into Debian's absl::Mutex.
  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<std::shared_ptr<Lane>> rotation_;
  std::condition_variable wake_spare_;
  int idle_spares_ = 0;
  int spares_called_ = 0;
  bool stopping_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_WORKER_POOL_H_
