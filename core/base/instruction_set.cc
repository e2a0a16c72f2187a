#include "core/base/instruction_set.h"

#include <cstdint>

#include "absl/strings/match.h"
#include "core/base/status.h"
#include "hwy/targets.h"

namespace hullcast {

absl::StatusOr<std::string> ChooseInstructionSet(absl::string_view name) {
  std::string offered;
  // The compiler's baseline always runs. Highway 1.0 does not report NEON on a
  // CPU without AES.
  const int64_t usable =
      (hwy::SupportedTargets() | HWY_STATIC_TARGET) & HWY_TARGETS;
  // The best comes first, and has the lowest bit.
  for (int64_t rest = usable; rest != 0; rest &= rest - 1) {
    const int64_t target = rest & -rest;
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
