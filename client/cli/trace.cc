#include <ostream>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "client/cli/command.h"
#include "client/cli/field_flags.h"
#include "client/cli/text.h"
#include "core/base/text.h"

namespace hullcast::cli {
namespace {

void PrintRest(const v1::TraceResult& result, std::ostream& out) {
  for (const v1::VolumeEntry& volume : result.volumes()) {
    out << absl::StrFormat("  enters %s after %.4g s at %s\n",
                           Words(volume.kind()), volume.time(),
                           Text(volume.position()));
  }
  for (int i = 1; i < result.strikes_size(); ++i) {
    const v1::Strike& strike = result.strikes(i);
    out << absl::StrFormat("then %s after %.4g s at %s\n",
                           Text(strike.struck()), strike.time(),
                           Text(strike.position()));
  }
  for (const v1::Leg& leg : result.legs()) {
    out << absl::StrFormat(
        "leg after %.4g s from %s, for %.4g s\n  velocity %s, acceleration "
        "%s\n",
        leg.time(), Text(leg.start()), leg.duration(), Text(leg.velocity()),
        Text(leg.acceleration()));
  }
  if (result.has_end()) {
    out << absl::StrFormat("%s after %.4g s at %s\n",
                           Words(result.end().state()), result.end().time(),
                           Text(result.end().position()));
  }
}

void Print(const v1::ParabolicTraceRequest& /*request*/,
           const v1::ParabolicTraceResponse& response, std::ostream& out) {
  for (const v1::TraceResult& result : response.results()) {
    out << Headline(result) << "\n"
        << "  position " << Text(result.position()) << "\n"
        << "  velocity " << Text(result.velocity()) << "\n";
    if (result.has_normal()) {
      out << absl::StrFormat("  normal   %s, %s, impact speed %.4g\n",
                             Text(result.normal()),
                             result.walkable() ? "walkable" : "not walkable",
                             result.impact_speed());
    }
    PrintRest(result, out);
  }
}

}  // namespace

std::string NamesText(absl::string_view node, absl::string_view material) {
  if (node.empty() && material.empty()) return "";
  return absl::StrCat(
      " (", Printable(node), node.empty() || material.empty() ? "" : ", ",
      material.empty() ? "" : "material ", Printable(material), ")");
}

std::string Text(const v1::Solid& solid) {
  if (solid.has_tile()) {
    return absl::StrCat("the ", Words(solid.part()), " of tile ",
                        Text(solid.tile()));
  }
  std::string text = absl::StrCat(Words(solid.kind()), " ", solid.id());
  if (solid.submodel() != 0) {
    absl::StrAppend(&text, " of submodel ", solid.submodel());
  }
  absl::StrAppend(&text, NamesText(solid.node(), solid.material()));
  return text;
}

std::string Headline(const v1::TraceResult& result) {
  return Headline(result, absl::StrFormat("after %.4g s", result.time()));
}

Command TraceCommand() {
  return WithPrinter(
      {.name = "trace",
       .summary =
           "Sweeps a body along a parabola, and says what it strikes first.",
       .examples = R"(
  hullcast trace --map=arena --preset=dragoon --start=0,0,24 \
      --velocity=500,0,550 --duration=2
  hullcast trace --map=arena --start=-400,-500,50 --velocity=-200,-200,100 \
      --duration=2.5 --blocked_by=shot --max_bounces=8 --report_volumes
  hullcast trace --map=arena --preset=player --start=330,0,140 \
      --velocity=300,100,0 --duration=2 --slide
  hullcast trace --map=arena --start=0,0,64 --velocity=-500,0,0 --duration=1 \
      --acceleration=0,0,0 --placements=1,0,0,120
)",
       .queries = "arcs"},
      Print);
}

}  // namespace hullcast::cli
