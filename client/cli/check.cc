#include <ostream>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "client/cli/arcs.h"
#include "client/cli/command.h"
#include "client/cli/field_flags.h"
#include "client/cli/text.h"
#include "core/base/text.h"

namespace hullcast::cli {
namespace {

using Request = v1::BezierCheckRequest;

absl::Status AddCurve(absl::string_view text, Request& request) {
  if (request.trajectories().empty()) request.add_trajectories();
  return SetField("curves", text, *request.mutable_trajectories(0));
}

absl::Status AddObstacle(absl::string_view text, Request& request) {
  return SetField("obstacles", text, request);
}

// These two are for v1::Contact and v1::Nearest.

template <typename Place>
std::string FeatureSuffix(const Place& place) {
  if (!place.feature_name().empty()) {
    return absl::StrCat(" (", Printable(place.feature_name()), ")");
  }
  if (place.feature() == 0) return "";
  return absl::StrCat(" (feature ", place.feature(), ")");
}

template <typename Place>
std::string Describe(const Place& place) {
  const std::string feature = place.has_solid()
                                  ? absl::StrCat(" of ", Text(place.solid()))
                                  : FeatureSuffix(place);
  return absl::StrFormat("segment %d%s, %s %d at t = %.9g, %s", place.segment(),
                         feature, place.in_gap() ? "gap after curve" : "curve",
                         place.curve(), place.t(), Text(place.point()));
}

std::string DescribeInside(const v1::Contact& contact) {
  const std::string area = contact.has_solid()
                               ? Text(contact.solid())
                               : "a blocked area" + FeatureSuffix(contact);
  return absl::StrCat(area, ", curve 0 at t = 0, ", Text(contact.point()));
}

void Print(const Request& /*request*/, const v1::BezierCheckResponse& response,
           std::ostream& out) {
  for (const v1::CheckResult& result : response.results()) {
    out << Words(result.verdict()) << "\n";
    for (const v1::Contact& contact : result.contacts()) {
      if (contact.inside()) {
        out << "  starts inside " << DescribeInside(contact) << "\n";
      } else {
        out << (contact.proven() ? "  touches " : "  may touch ")
            << Describe(contact) << "\n";
      }
    }
    if (result.has_nearest()) {
      out << absl::StrFormat("  distance %.9g from %s\n",
                             result.nearest().distance(),
                             Describe(result.nearest()));
    }
  }
}

}  // namespace

Command CheckCommand() {
  return WithPrinter(
      {.name = "check",
       .summary = "Asks which walls a trajectory of Bezier curves touches.",
       .examples = R"(
  hullcast check --map=warehouse --curve='12,2 12,8 20,6 20,14' --distance
  hullcast check --map=warehouse --curve='12,2 12,8 20,6 20,14' --clearance=1.5
  hullcast check --map=arena --heights=18,56 --curve='0,0 200,300 500,100'
  hullcast check --obstacles_only --obstacle='-1,0 1,0' --curve='0,-1 4,0 0,1' \
      --method=hull --max_depth=0
)",
       .queries = "trajectories",
       .shorthands = {{"curve", "'X,Y X,Y ...'",
                       "A curve's control points. Repeat it for each curve of "
                       "the trajectory.",
                       Applying(AddCurve), /*is_list=*/true},
                      {"obstacle", "'X,Y X,Y'",
                       "A segment, besides the map's. May be repeated.",
                       Applying(AddObstacle), /*is_list=*/true}}},
      Print);
}

}  // namespace hullcast::cli
