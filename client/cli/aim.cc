#include <cmath>
#include <numbers>
#include <ostream>
#include <string>

#include "absl/strings/str_format.h"
#include "client/cli/command.h"
#include "client/cli/field_flags.h"
#include "client/cli/text.h"
#include "core/geometry/vec3.h"

namespace hullcast::cli {
namespace {

Vec3d FromProto(const v1::Vec3& v) { return {v.x(), v.y(), v.z()}; }

std::string LaunchOf(const v1::AimSolution& solution, Vec3d up) {
  const Vec3d velocity = FromProto(solution.launch_velocity());
  const double elevation =
      std::atan2(Dot(velocity, up), Length(Cross(velocity, up)));
  return absl::StrFormat("launch %s: speed %.4g, %.1f degrees up",
                         Text(solution.launch_velocity()), Length(velocity),
                         elevation * 180 / std::numbers::pi);
}

void Print(const v1::AimArcRequest& /*request*/,
           const v1::AimArcResponse& response, std::ostream& out) {
  const Vec3d up =
      response.has_up() ? FromProto(response.up()) : Vec3d{0, 0, 1};
  for (const v1::AimResult& result : response.results()) {
    out << Words(result.outcome()) << "\n";
    for (const v1::AimSolution& solution : result.solutions()) {
      out << absl::StrFormat("  %s\n    arrives after %.4g s at %s\n",
                             LaunchOf(solution, up), solution.time(),
                             Text(solution.position()));
    }
    for (const v1::BlockedArc& blocked : result.blocked()) {
      out << absl::StrFormat(
          "  %s\n    blocked: %s at %s\n", LaunchOf(blocked.arc(), up),
          Headline(blocked.trace()), Text(blocked.trace().position()));
    }
  }
}

}  // namespace

Command AimCommand() {
  return WithPrinter(
      {.name = "aim",
       .summary =
           "Finds the launches that reach a target with nothing in the way.",
       .examples = R"(
  hullcast aim --map=arena --start=0,200,50 --target=-500,200,50 --speed=700
  hullcast aim --map=arena --preset=dragoon --start=0,0,24 --target=500,0,128 \
      --min_speed=187.5 --speed=750
  hullcast aim --map=arena --preset=player --start=270,0,94 --target=380,0,128 \
      --speed=320 --vertical_speed=270 --slide
  hullcast aim --map=arena --start=0,0,50 --speed=700 --target_id=7 \
      --obstacles=7,185,385,0,215,415,56 --target_velocity=-100,0,0
)",
       .queries = "aims"},
      Print);
}

}  // namespace hullcast::cli
