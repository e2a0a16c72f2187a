#include "server/worker_pool.h"

#include <pthread.h>
#include <sched.h>

#include <utility>

namespace hullcast::server {

WorkerPool::WorkerPool(int workers) {
  threads_.reserve(workers);
  for (int i = 0; i < workers; ++i) threads_.emplace_back([this] { Work(); });
}

WorkerPool::~WorkerPool() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_all();
  threads_.clear();
}

void WorkerPool::Run(const std::shared_ptr<Lane>& lane,
                     std::function<void()> work) {
  {
    const std::lock_guard lock(mutex_);
    lane->waiting_.push_back(std::move(work));
    Rotate(lane);
  }
  wake_.notify_one();
}

void WorkerPool::Share(const std::shared_ptr<Lane>& lane,
                       std::function<bool()> turn) {
  auto work = std::make_shared<const std::function<bool()>>(std::move(turn));
  {
    const std::lock_guard lock(mutex_);
    lane->shared_.push_back(std::move(work));
    Rotate(lane);
  }
  wake_.notify_all();
}

// Puts `lane` at the back of the rotation, if it has work and is not there.
void WorkerPool::Rotate(const std::shared_ptr<Lane>& lane) {
  if (lane->in_rotation_ || (lane->shared_.empty() && lane->waiting_.empty())) {
    return;
  }
  lane->in_rotation_ = true;
  rotation_.push_back(lane);
}

void WorkerPool::Work() {
  pthread_setname_np(pthread_self(), "hullcast-worker");
  std::unique_lock lock(mutex_);
  while (true) {
    wake_.wait(lock, [this] { return stopping_ || !rotation_.empty(); });
    if (rotation_.empty()) return;
    const std::shared_ptr<Lane> lane = std::move(rotation_.front());
    rotation_.pop_front();
    lane->in_rotation_ = false;

    if (!lane->shared_.empty()) {
      const SharedWork turn = lane->shared_.front();
      Rotate(lane);
      lock.unlock();
      const bool more = (*turn)();
      lock.lock();
      if (!more) std::erase(lane->shared_, turn);
    } else if (!lane->waiting_.empty()) {
      std::function<void()> work = std::move(lane->waiting_.front());
      lane->waiting_.pop_front();
      Rotate(lane);
      lock.unlock();
      std::exchange(work, nullptr)();
      lock.lock();
    }
  }
}

}  // namespace hullcast::server
