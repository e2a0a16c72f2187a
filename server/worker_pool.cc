#include "server/worker_pool.h"

#include <pthread.h>

#include <algorithm>
#include <utility>

#include "server/try_thread.h"

namespace hullcast::server {
namespace {

// Offers the CPU to other threads, and returns when to do so next. A thread
// that keeps it for long is a busy program's, and the worker then takes as long
// for itself.
std::chrono::steady_clock::time_point GiveWay() {
  constexpr std::chrono::milliseconds kLong{2};
  const auto left = std::chrono::steady_clock::now();
  std::this_thread::yield();
  const auto back = std::chrono::steady_clock::now();
  return back - left > kLong ? back + (back - left) : back;
}

}  // namespace

struct WorkerPool::Turn {
  WorkerPool* pool = nullptr;
  std::chrono::steady_clock::time_point began{};
  bool replaced = false;
};

thread_local WorkerPool::Turn WorkerPool::this_threads_turn_;

WorkerPool::WorkerPool(int workers) : workers_(workers) {
  threads_.reserve(workers);
  for (int i = 0; i < workers; ++i) threads_.emplace_back([this] { Work(); });
}

WorkerPool::~WorkerPool() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_all();
  wake_spare_.notify_all();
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
  auto job = std::make_shared<Job>(Job{std::move(turn)});
  {
    const std::lock_guard lock(mutex_);
    lane->shared_.push_back(std::move(job));
    Rotate(lane);
  }
  wake_.notify_one();
}

void WorkerPool::StepAsideIfBegunBefore(
    std::chrono::steady_clock::time_point long_ago) {
  Turn& turn = this_threads_turn_;
  if (turn.pool != nullptr && !turn.replaced && turn.began < long_ago) {
    turn.replaced = turn.pool->CallSpare();
  }
}

bool WorkerPool::CallSpare() {
  const std::lock_guard lock(mutex_);
  if (stopping_) return false;
  if (idle_spares_ > spares_called_) {
    ++spares_called_;
    wake_spare_.notify_one();
    return true;
  }
  if (std::ssize(threads_) == workers_ * (1 + kSparesPerWorker)) return false;
  std::jthread spare = TryThread([this] { Work(); });
  if (!spare.joinable()) return false;
  threads_.push_back(std::move(spare));
  return true;
}

void WorkerPool::WaitAsSpare(std::unique_lock<std::mutex>& lock) {
  wake_.notify_one();  // This thread's lane may be back in the rotation.
  ++idle_spares_;
  wake_spare_.wait(lock, [this] { return stopping_ || spares_called_ > 0; });
  --idle_spares_;
  --spares_called_;
}

// Puts `lane` at the back of the rotation, if it is ready for another turn.
void WorkerPool::Rotate(const std::shared_ptr<Lane>& lane) {
  const bool has_work = !lane->shared_.empty() || !lane->waiting_.empty();
  if (lane->in_rotation_ || !has_work || lane->turns_running_ == workers_) {
    return;
  }
  lane->in_rotation_ = true;
  rotation_.push_back(lane);
}

void WorkerPool::Work() {
  pthread_setname_np(pthread_self(), "hullcast-worker");
  std::chrono::steady_clock::time_point may_give_way_at;
  std::unique_lock lock(mutex_);
  while (true) {
    wake_.wait(lock, [this] { return stopping_ || !rotation_.empty(); });
    if (rotation_.empty()) return;
    const std::shared_ptr<Lane> lane = std::move(rotation_.front());
    rotation_.pop_front();
    lane->in_rotation_ = false;

    this_threads_turn_ = {.pool = this,
                          .began = std::chrono::steady_clock::now()};
    ++lane->turns_running_;
    TakeTurn(lane, lock);
    --lane->turns_running_;
    Rotate(lane);
    if (this_threads_turn_.replaced) {
      WaitAsSpare(lock);
    } else if (const auto began = this_threads_turn_.began;
               began < give_way_until_.load(std::memory_order_relaxed) &&
               began >= may_give_way_at) {
      lock.unlock();
      may_give_way_at = GiveWay();
      lock.lock();
    }
  }
}

// Lets go of `lock`, and has the next worker take what is left. Workers that
// were all woken at once would often queue for one CPU while another fell idle.
void WorkerPool::PassOn(const std::shared_ptr<Lane>& lane,
                        std::unique_lock<std::mutex>& lock) {
  Rotate(lane);
  const bool work_is_left = !rotation_.empty();
  lock.unlock();
  if (work_is_left) wake_.notify_one();
}

void WorkerPool::TakeTurn(const std::shared_ptr<Lane>& lane,
                          std::unique_lock<std::mutex>& lock) {
  const auto loneliest =
      std::ranges::min_element(lane->shared_, {}, &Job::turns_running);
  if (loneliest != lane->shared_.end() &&
      ((*loneliest)->turns_running == 0 || lane->waiting_.empty())) {
    // A copy, since other workers erase jobs while this one holds no lock.
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization)
    const std::shared_ptr<Job> job = *loneliest;
    ++job->turns_running;
    PassOn(lane, lock);
    const bool more = job->turn();
    lock.lock();
    --job->turns_running;
    if (!more) std::erase(lane->shared_, job);
  } else if (!lane->waiting_.empty()) {
    std::function<void()> work = std::move(lane->waiting_.front());
    lane->waiting_.pop_front();
    PassOn(lane, lock);
    std::exchange(work, nullptr)();
    lock.lock();
  }
}

}  // namespace hullcast::server
