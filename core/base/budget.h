#ifndef HULLCAST_CORE_BASE_BUDGET_H_
#define HULLCAST_CORE_BASE_BUDGET_H_

#include <cstdint>

#include "absl/status/status.h"

namespace hullcast {

// Tells running work that its answer is no longer wanted.
class Interrupt {
 public:
  virtual ~Interrupt() = default;

  // OK to go on, or the reason to stop.
  virtual absl::Status Check() const = 0;
};

// Bounds the work of one query at a time, and lets it be interrupted.
//
//   budget.StartQuery();
//   while (!pieces.empty()) {
//     if (!budget.Spend(kStepsPerPiece)) return budget.status();
//     ...
//   }
//
// A step is very roughly a nanosecond's work. Steps are counted, not timed, so
// whether a query fits depends on that query alone. Work that runs out must
// return status(), never an answer. Use one Budget per thread.
class Budget {
 public:
  static constexpr int64_t kStepsPerQuery = 2'000'000'000;

  // `steps_in_all` bounds the queries together, and is checked less often.
  explicit Budget(const Interrupt* interrupt = nullptr,
                  int64_t steps_per_query = kStepsPerQuery,
                  int64_t steps_in_all = INT64_MAX)
      : interrupt_(interrupt),
        steps_per_query_(steps_per_query),
        steps_in_all_(steps_in_all) {
    StartQuery();
  }

  // Renews the allowance. A budget that has failed stays failed.
  void StartQuery() { query_limit_ = spent_ + steps_per_query_; }

  // Records work about to be done. False means stop: see status().
  [[nodiscard]] bool Spend(int64_t steps) {
    spent_ += steps;
    return (spent_ < next_check_ && spent_ <= query_limit_) || Check();
  }

  int64_t spent() const { return spent_; }
  const absl::Status& status() const { return status_; }

 private:
  static constexpr int64_t kStepsPerCheck = 50'000;

  bool Check();

  const Interrupt* interrupt_;
  int64_t steps_per_query_;
  int64_t steps_in_all_;
  int64_t spent_ = 0;
  int64_t query_limit_ = 0;
  int64_t next_check_ = kStepsPerCheck;
  absl::Status status_;
};

}  // namespace hullcast

#endif  // HULLCAST_CORE_BASE_BUDGET_H_
