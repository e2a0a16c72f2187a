#include "core/base/instruction_set.h"

#include <cstdint>

#include "absl/strings/match.h"
#include "core/base/status.h"
#include "hwy/targets.h"

namespace hullcast {

absl::StatusOr<std::string> ChooseInstructionSet(absl::string_view name) {
  std::string offered;
  // The best comes first, and has the lowest bit.
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    if (name.empty() || absl::EqualsIgnoreCase(name, hwy::TargetName(target))) {
      hwy::DisableTargets(target - 1);
      return hwy::TargetName(target);
    }
    absl::StrAppend(&offered, " ", hwy::TargetName(target));
  }
  return Invalid("the instruction set \"", name,
                 "\" is not one of this CPU's:", offered);
}

}  // namespace hullcast
