// Where one request runs, and in what slices.

#ifndef HULLCAST_SERVER_SCHEDULER_JOB_H_
#define HULLCAST_SERVER_SCHEDULER_JOB_H_

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <mutex>
#include <optional>

#include "absl/status/statusor.h"
#include "core/base/budget.h"
#include "server/scheduler/deadline.h"
#include "server/scheduler/memory_budget.h"
#include "server/scheduler/worker_pool.h"
#include "server/service/batch.h"

namespace hullcast::server {

// Cuts a batch into slices for any number of threads to answer. Queries differ
// a millionfold in cost, so slices are sized by how long the last one took.
//
// However the batch is cut, its status is that of its first bad query: slices
// are handed out in order, and those under way finish before it is reported.
class Slicer {
 public:
  enum class Progress {
    kMore,      // There are slices left to take.
    kAllTaken,  // There are none, and another call gets kFinished.
    kFinished,  // The batch is answered or has failed. Returned exactly once.
  };

  // How long a slice should take: long enough to hide the cost of scheduling
  // it, short enough that other streams hardly wait.
  static constexpr std::chrono::microseconds kSliceTime{100};

  // About a minute of one core's time.
  static constexpr int64_t kStepsPerRequest = 30 * Budget::kStepsPerQuery;

  Slicer(Batch& batch, size_t first_slice_size)
      : batch_(batch), size_(batch.size()), slice_size_(first_slice_size) {}

  // Answers the next slice, unless `interrupt` objects. Thread-safe.
  Progress AnswerSlice(const Interrupt& interrupt);

  // Valid after kFinished.
  const absl::Status& status() const { return status_; }

 private:
  Batch& batch_;
  const size_t size_;

  std::mutex mutex_;
  size_t next_ = 0;
  size_t slice_size_;
  int64_t steps_left_ = kStepsPerRequest;
  int under_way_ = 0;
  bool all_taken_ = false;
  size_t failed_at_ = std::numeric_limits<size_t>::max();
  absl::Status status_;
};

// Decides where and when one request runs. A subclass turns the request into a
// batch, and the answered batch into a response.
//
//   if (!job->TryInline()) job->RunOnWorkers(pool, queue, on_done);
//
// Handing work to another thread costs more than most small requests do, so a
// small one is first tried inline: on the thread that it arrived on.
class Job : public std::enable_shared_from_this<Job>, private Interrupt {
 public:
  // Returns true if the job finished within about the time of one slice.
  bool TryInline();

  // Leaves the rest to the workers. The one that finishes calls `on_done`.
  void RunOnWorkers(WorkerPool& pool,
                    const std::shared_ptr<WorkerPool::Queue>& queue,
                    std::function<void()> on_done);

  Deadline& deadline() { return deadline_; }
  Reservation& memory() const { return memory_; }

 protected:
  explicit Job(MemoryBudget& budget) : memory_(budget) {}

  // Whether Prepare() is likely to be quick enough to try inline.
  virtual bool IsSmall() const = 0;
  // The batch to answer, or null if there are no queries. It sets the deadline.
  // If an inline attempt is abandoned, it is called again and starts afresh.
  virtual absl::StatusOr<Batch*> Prepare(Budget& budget) = 0;
  // The memory now in use, which grows as results are found. Thread-safe.
  virtual size_t BytesInUse() const = 0;
  // Called once, with the outcome. The batch is not used afterwards.
  virtual void Finish(absl::Status status) = 0;

  // Running queries poll this. It also brings the reservation up to date.
  absl::Status Check() const final;

 private:
  absl::Status Start(size_t first_slice_size);
  void RepeatSlices(WorkerPool& pool,
                    const std::shared_ptr<WorkerPool::Queue>& queue);
  void FinishOnWorker(absl::Status status);

  Deadline deadline_;
  mutable Reservation memory_;
  // When an inline attempt must stop, so as not to block its event loop.
  Clock::time_point inline_until_ = Clock::time_point::max();
  std::optional<Slicer> slicer_;
  std::function<void()> on_done_;
};

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_SCHEDULER_JOB_H_
