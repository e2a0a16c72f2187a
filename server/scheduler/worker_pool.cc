#include "server/scheduler/worker_pool.h"

#include <pthread.h>

#include <algorithm>
#include <utility>

#include "core/base/try_thread.h"

namespace hullcast::server {
namespace {

using std::chrono::steady_clock;

// Yields the CPU, and returns the earliest time to do so again. If another
// program kept the CPU for long, the worker now keeps it for as long.
steady_clock::time_point Yield() {
  constexpr std::chrono::milliseconds kLong{2};
  const auto left = steady_clock::now();
  std::this_thread::yield();
  const auto back = steady_clock::now();
  return back - left > kLong ? back + (back - left) : back;
}

}  // namespace

WorkerPool::WorkerPool(int workers, std::chrono::microseconds long_task)
    : workers_(workers), long_task_(long_task) {
  threads_.reserve(workers);
  for (int i = 0; i < workers; ++i) threads_.emplace_back([this] { Work(); });
  monitor_ = std::jthread([this] { Monitor(); });
}

WorkerPool::~WorkerPool() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_monitor_.notify_all();
  wake_worker_.notify_all();
  wake_spare_.notify_all();
  monitor_.join();
  threads_.clear();
}

void WorkerPool::Run(const std::shared_ptr<Queue>& queue,
                     std::function<void()> task) {
  Lock lock(mutex_);
  queue->single_.push_back(std::move(task));
  UnlockAndWake(queue, lock);
}

void WorkerPool::Repeat(const std::shared_ptr<Queue>& queue,
                        std::function<bool()> task) {
  auto repeated = std::make_shared<RepeatedTask>(RepeatedTask{std::move(task)});
  Lock lock(mutex_);
  queue->repeated_.push_back(std::move(repeated));
  UnlockAndWake(queue, lock);
}

void WorkerPool::Work() {
  pthread_setname_np(pthread_self(), "hullcast-worker");
  steady_clock::time_point may_yield_at;
  Lock lock(mutex_);
  while (true) {
    wake_worker_.wait(lock, [this] { return stopping_ || !ready_.empty(); });
    if (ready_.empty()) return;
    const std::shared_ptr<Queue> queue = std::move(ready_.front());
    ready_.pop_front();
    queue->ready_ = false;

    Worker self{.task_began = steady_clock::now()};
    busy_.push_back(&self);
    ++queue->running_;
    RunNextTask(queue, lock);
    --queue->running_;
    std::erase(busy_, &self);
    MarkReady(queue);
    if (self.replaced) {
      WaitAsSpare(lock);
    } else if (self.task_began < yield_until_.load(std::memory_order_relaxed) &&
               self.task_began >= may_yield_at) {
      lock.unlock();
      may_yield_at = Yield();
      lock.lock();
    }
  }
}

void WorkerPool::RunNextTask(const std::shared_ptr<Queue>& queue, Lock& lock) {
  const auto least_served =
      std::ranges::min_element(queue->repeated_, {}, &RepeatedTask::running);
  if (least_served != queue->repeated_.end() &&
      ((*least_served)->running == 0 || queue->single_.empty())) {
    // A copy, since other workers erase tasks while this one holds no lock.
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization)
    const std::shared_ptr<RepeatedTask> task = *least_served;
    ++task->running;
    UnlockAndWake(queue, lock);
    const bool more = task->run();
    lock.lock();
    --task->running;
    if (!more) std::erase(queue->repeated_, task);
  } else if (!queue->single_.empty()) {
    std::function<void()> task = std::move(queue->single_.front());
    queue->single_.pop_front();
    UnlockAndWake(queue, lock);
    std::exchange(task, nullptr)();
    lock.lock();
  }
}

// Puts `queue` last in the round-robin order, if it can start another task.
void WorkerPool::MarkReady(const std::shared_ptr<Queue>& queue) {
  const bool has_tasks = !queue->repeated_.empty() || !queue->single_.empty();
  if (queue->ready_ || !has_tasks || queue->running_ == workers_) return;
  queue->ready_ = true;
  ready_.push_back(queue);
}

// Wakes one worker, which wakes the next. Workers that were all woken at once
// would often wait for one CPU while another fell idle.
void WorkerPool::UnlockAndWake(const std::shared_ptr<Queue>& queue,
                               Lock& lock) {
  MarkReady(queue);
  const bool wake_worker = !ready_.empty();
  const bool wake_monitor = monitor_idle_ && Saturated();
  lock.unlock();
  if (wake_worker) wake_worker_.notify_one();
  if (wake_monitor) wake_monitor_.notify_one();
}

// Whether a queue is waiting because every worker is busy.
bool WorkerPool::Saturated() const {
  return !ready_.empty() && std::ssize(busy_) == workers_;
}

void WorkerPool::Monitor() {
  pthread_setname_np(pthread_self(), "hullcast-pool");
  Lock lock(mutex_);
  while (true) {
    monitor_idle_ = true;
    wake_monitor_.wait(lock, [this] { return stopping_ || Saturated(); });
    monitor_idle_ = false;
    if (stopping_) return;
    const auto long_ago = steady_clock::now() - long_task_;
    std::erase_if(busy_, [&](Worker* worker) {
      worker->replaced = worker->task_began < long_ago && CallSpare();
      return worker->replaced;
    });
    wake_monitor_.wait_for(lock, long_task_, [this] { return stopping_; });
  }
}

bool WorkerPool::CallSpare() {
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

void WorkerPool::WaitAsSpare(Lock& lock) {
  // This thread's queue may be ready again.
  wake_worker_.notify_one();
  if (Saturated()) wake_monitor_.notify_one();
  ++idle_spares_;
  wake_spare_.wait(lock, [this] { return stopping_ || spares_called_ > 0; });
  --idle_spares_;
  --spares_called_;
}

}  // namespace hullcast::server
