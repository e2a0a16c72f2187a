#ifndef HULLCAST_TESTS_SUPPORT_ALLOCATIONS_H_
#define HULLCAST_TESTS_SUPPORT_ALLOCATIONS_H_

#include <cstdint>

#include "absl/functional/function_ref.h"

namespace hullcast::test {

// How many times `work` calls operator new on this thread. allocations.cc
// replaces that operator, so only a test that needs it lists it as a source.
int64_t CountAllocations(absl::FunctionRef<void()> work);

}  // namespace hullcast::test

#endif  // HULLCAST_TESTS_SUPPORT_ALLOCATIONS_H_
