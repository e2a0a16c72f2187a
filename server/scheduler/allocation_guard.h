#ifndef HULLCAST_SERVER_SCHEDULER_ALLOCATION_GUARD_H_
#define HULLCAST_SERVER_SCHEDULER_ALLOCATION_GUARD_H_

#include <cstdint>

#include "absl/functional/function_ref.h"

namespace hullcast::server {

// Calls `work`, and returns false if it was stopped because an allocation on
// this thread would have taken the process past `most_resident` bytes. It is
// for loading maps, whose size cannot be told from their files. `work` must
// survive std::bad_alloc. Under a sanitizer nothing is stopped.
bool RunWithinMemory(int64_t most_resident, absl::FunctionRef<void()> work);

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_SCHEDULER_ALLOCATION_GUARD_H_
