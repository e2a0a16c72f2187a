#include "server/scheduler/slicer.h"

#include <algorithm>
#include <utility>

namespace hullcast::server {
namespace {

// The size that would have taken kSliceTime. Growth is capped, since a few
// cheap queries say little about the next ones.
size_t NextSliceSize(size_t size, Clock::duration took) {
  constexpr double kMostGrowth = 8;
  const double scale = std::chrono::duration<double>(Slicer::kSliceTime) /
                       std::max(took, Clock::duration(1));
  return std::max<size_t>(1, static_cast<size_t>(static_cast<double>(size) *
                                                 std::min(scale, kMostGrowth)));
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
  slice_size_ = NextSliceSize(slice.end - slice.begin, took);
  if (!status.ok() && slice.begin < failed_at_) {
    failed_at_ = slice.begin;
    status_ = std::move(status);
    all_taken_ = true;
  }
  --under_way_;
  if (!all_taken_) return Progress::kMore;
  return under_way_ == 0 ? Progress::kFinished : Progress::kAllTaken;
}

}  // namespace hullcast::server
