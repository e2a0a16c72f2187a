#include "tests/support/instruction_sets.h"

#include <cstdint>

#include "gtest/gtest.h"
#include "hwy/targets.h"

namespace hullcast::test {

void ForEachInstructionSet(absl::FunctionRef<void()> check) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace hullcast::test
