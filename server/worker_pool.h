#ifndef HULLCAST_SERVER_WORKER_POOL_H_
#define HULLCAST_SERVER_WORKER_POOL_H_

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace hullcast::server {

// A fixed set of threads that serves lanes of work in turn. Each stream has a
// lane, so a little work in one waits for a turn of each other lane, and never
// for all that they hold. Thread-safe.
class WorkerPool {
  using SharedWork = std::shared_ptr<const std::function<bool()>>;

 public:
  class Lane {
    friend class WorkerPool;

    std::deque<SharedWork> shared_;
    std::deque<std::function<void()>> waiting_;
    bool in_rotation_ = false;
  };

  explicit WorkerPool(int workers);

  // Finishes all the work first.
  ~WorkerPool();

  // Has one worker call `work`. A lane starts its work in the order given.
  void Run(const std::shared_ptr<Lane>& lane, std::function<void()> work);

  // Has every free worker call `turn`, again and again, until a call returns
  // false; calls already handed out still follow. It goes ahead of the lane's
  // Run() work, so that what has begun is finished first.
  void Share(const std::shared_ptr<Lane>& lane, std::function<bool()> turn);

 private:
  void Work();
  void Rotate(const std::shared_ptr<Lane>& lane);

  // std::mutex, because ThreadSanitizer cannot see into Debian's absl::Mutex.
  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<std::shared_ptr<Lane>> rotation_;
  bool stopping_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_WORKER_POOL_H_
