#include <ostream>

#include "absl/strings/str_format.h"
#include "client/cli/command.h"
#include "client/cli/field_flags.h"
#include "client/cli/text.h"
#include "core/base/text.h"

namespace hullcast::cli {
namespace {

void Print(const v1::GetBattleRequest& /*request*/,
           const v1::GetBattleResponse& response, std::ostream& out) {
  for (const v1::Unit& unit : response.units()) {
    out << absl::StrFormat("unit %d: %s %s, %s at %s\n", unit.id(),
                           Words(unit.faction()), Printable(unit.type()),
                           unit.kneeling() ? "kneeling" : "standing",
                           Text(unit.tile()));
  }
  for (const v1::Unit& type : response.types()) {
    out << absl::StrFormat("type %s: height %d, float height %d, size %d\n",
                           Printable(type.type()), type.height(),
                           type.float_height(), type.size());
  }
  out << response.standable_size() << " standable tiles\n";
}

}  // namespace

Command BattleCommand() {
  return WithPrinter({.name = "battle",
                      .summary = "Lists a voxel map's saved units and its "
                                 "unit types.",
                      .examples = "\n  hullcast battle --map=village\n"},
                     Print);
}

}  // namespace hullcast::cli
