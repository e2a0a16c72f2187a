#ifndef HULLCAST_SERVER_SCHEDULER_SLICER_H_
#define HULLCAST_SERVER_SCHEDULER_SLICER_H_

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <mutex>

#include "absl/status/status.h"
#include "core/base/budget.h"
#include "server/service/batch.h"

namespace hullcast::server {

using Clock = std::chrono::steady_clock;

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

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_SCHEDULER_SLICER_H_
