#include "server/scheduler/job.h"

#include <algorithm>
#include <utility>

#include "core/base/status.h"

namespace hullcast::server {
namespace {

// An abandoned inline attempt is wasted work, so it gets well over a slice.
constexpr auto kMostInlineTime = 4 * Slicer::kSliceTime;
// Inline, a first slice that proves slow is abandoned. On a worker it would
// leave the other workers idle, so there it is small.
constexpr size_t kFirstSliceInline = 64;
constexpr size_t kFirstSliceOnWorker = 2;

// Kernels work on packets of queries, which a small slice leaves partly empty.
// So a long batch may take this many slice times to answer this many queries.
constexpr double kMostStretch = 4;
constexpr size_t kQueriesToFillPackets = 256;

// The size that would have taken kSliceTime, or a few times that if it is small
// beside the number `taken` so far. A large one is rounded to whole packets.
// Growth is capped, since a few cheap queries say little about the next ones.
size_t NextSliceSize(size_t size, Clock::duration took, size_t taken) {
  constexpr double kMostGrowth = 8;
  const double scale = std::chrono::duration<double>(Slicer::kSliceTime) /
                       std::max(took, Clock::duration(1));
  const auto size_for = [&](double slice_times) {
    return static_cast<size_t>(static_cast<double>(size) *
                               std::min(scale * slice_times, kMostGrowth));
  };
  if (const size_t fitting = size_for(1); fitting > kQueriesToFillPackets) {
    const size_t packets =
        (fitting + kQueriesToFillPackets / 2) / kQueriesToFillPackets;
    return packets * kQueriesToFillPackets;
  }
  return std::max(
      {size_t{1}, size_for(1),
       std::min({size_for(kMostStretch), kQueriesToFillPackets, taken})});
}

}  // namespace

Slicer::Progress Slicer::AnswerSlice(const Interrupt& interrupt) {
  std::unique_lock lock(mutex_);
  if (all_taken_) return Progress::kAllTaken;
  const Slice slice{next_, std::min(next_ + slice_size_, size_)};
  next_ = slice.end;
  all_taken_ = next_ == size_;
  ++under_way_;
  Budget budget(&interrupt, Budget::kStepsPerQuery, steps_left_);
  lock.unlock();

  const Clock::time_point start = Clock::now();
  absl::Status status = interrupt.Check();
  if (status.ok()) status = batch_.Answer(slice, budget);
  const Clock::duration took = Clock::now() - start;

  lock.lock();
  steps_left_ -= budget.spent();
  slice_size_ = NextSliceSize(slice.end - slice.begin, took, next_);
  if (!status.ok() && slice.begin < failed_at_) {
    failed_at_ = slice.begin;
    status_ = std::move(status);
    all_taken_ = true;
  }
  --under_way_;
  if (!all_taken_) return Progress::kMore;
  return under_way_ == 0 ? Progress::kFinished : Progress::kAllTaken;
}

bool Job::TryInline() {
  if (!IsSmall()) return false;
  const Clock::time_point arrived = deadline_.arrived();
  inline_until_ = arrived + kMostInlineTime;
  absl::Status status = Start(kFirstSliceInline);
  auto progress = Slicer::Progress::kFinished;
  if (slicer_.has_value()) {
    do {
      progress = slicer_->AnswerSlice(*this);
    } while (progress == Slicer::Progress::kMore &&
             Clock::now() < arrived + Slicer::kSliceTime);
    status = slicer_->status();
  }
  const Clock::time_point limit =
      std::exchange(inline_until_, Clock::time_point::max());
  if (progress == Slicer::Progress::kMore) return false;

  // An error after the time limit may have been caused by it, so a worker
  // starts the job again. A real error then recurs there.
  if (!status.ok() && Clock::now() > limit) {
    slicer_.reset();
    return false;
  }
  Finish(std::move(status));
  return true;
}

void Job::RunOnWorkers(WorkerPool& pool,
                       const std::shared_ptr<WorkerPool::Queue>& queue,
                       std::function<void()> on_done) {
  on_done_ = std::move(on_done);
  if (slicer_.has_value()) {
    RepeatSlices(pool, queue);
    return;
  }
  pool.Run(queue, [self = shared_from_this(), &pool, queue] {
    absl::Status status = self->Start(kFirstSliceOnWorker);
    if (self->slicer_.has_value()) {
      self->RepeatSlices(pool, queue);
    } else {
      self->FinishOnWorker(std::move(status));
    }
  });
}

absl::Status Job::Check() const {
  const Clock::time_point now = Clock::now();
  HULLCAST_RETURN_IF_ERROR(deadline_.Check(now));
  if (now > inline_until_) {
    return absl::DeadlineExceededError("too slow to answer inline");
  }
  return memory_.Resize(BytesInUse());
}

// Makes `slicer_` if there are queries to answer.
absl::Status Job::Start(size_t first_slice_size) {
  Budget budget(this);
  HULLCAST_ASSIGN_OR_RETURN(Batch* const batch, Prepare(budget));
  if (batch == nullptr) return absl::OkStatus();
  HULLCAST_RETURN_IF_ERROR(Check());
  slicer_.emplace(*batch, first_slice_size);
  return absl::OkStatus();
}

void Job::RepeatSlices(WorkerPool& pool,
                       const std::shared_ptr<WorkerPool::Queue>& queue) {
  pool.Repeat(queue, [self = shared_from_this()] {
    const Slicer::Progress progress = self->slicer_->AnswerSlice(*self);
    if (progress == Slicer::Progress::kFinished) {
      self->FinishOnWorker(self->slicer_->status());
    }
    return progress == Slicer::Progress::kMore;
  });
}

void Job::FinishOnWorker(absl::Status status) {
  Finish(std::move(status));
  std::exchange(on_done_, nullptr)();
}

}  // namespace hullcast::server
