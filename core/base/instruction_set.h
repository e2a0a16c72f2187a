#ifndef HULLCAST_CORE_BASE_INSTRUCTION_SET_H_
#define HULLCAST_CORE_BASE_INSTRUCTION_SET_H_

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace hullcast {

// Makes every query use the SIMD instructions of this name, in any case, or
// if it is empty the best that the CPU has. Returns Highway's name for them:
// AVX3 is AVX-512. Call it before the first query.
absl::StatusOr<std::string> ChooseInstructionSet(absl::string_view name);

}  // namespace hullcast

#endif  // HULLCAST_CORE_BASE_INSTRUCTION_SET_H_
