#include "core/base/budget.h"

#include "core/base/status.h"

namespace hullcast {

bool Budget::Check() {
  if (status_.ok() && spent_ > query_limit_) {
    status_ = OverLimit("needs more than the limit of ", steps_per_query_,
                        " steps of work per query");
  }
  if (status_.ok() && spent_ > steps_in_all_) {
    status_ = OverLimit(
        "the queries so far have used up the limit of work per request; send "
        "fewer at a time");
  }
  if (status_.ok() && interrupt_ != nullptr) status_ = interrupt_->Check();
  next_check_ = status_.ok() ? spent_ + kStepsPerCheck : 0;
  return status_.ok();
}

}  // namespace hullcast
