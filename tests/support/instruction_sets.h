#ifndef HULLCAST_TESTS_SUPPORT_INSTRUCTION_SETS_H_
#define HULLCAST_TESTS_SUPPORT_INSTRUCTION_SETS_H_

#include "absl/functional/function_ref.h"

namespace hullcast::test {

// Runs `check` once for each instruction set that Highway can dispatch to on
// this machine. Failures name the set.
void ForEachInstructionSet(absl::FunctionRef<void()> check);

}  // namespace hullcast::test

#endif  // HULLCAST_TESTS_SUPPORT_INSTRUCTION_SETS_H_
