#include <ostream>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "client/cli/command.h"
#include "client/cli/field_flags.h"
#include "client/cli/text.h"
#include "core/base/status.h"
#include "core/base/text.h"

namespace hullcast::cli {
namespace {

using Request = v1::BezierCheckRequest;

absl::Status AddCurve(absl::string_view text, Request& request) {
  if (request.trajectories().empty()) request.add_trajectories();
  return SetField("curves", text, *request.mutable_trajectories(0));
}

absl::Status SetHeadings(absl::string_view text, Request& request) {
  if (request.trajectories().empty() ||
      request.trajectories(0).curves().empty()) {
    return Invalid("must follow the --curve that it is for");
  }
  v1::Curve& curve =
      *request.mutable_trajectories(0)->mutable_curves()->rbegin();
  if (!curve.headings().empty()) {
    return Invalid("is given twice for one --curve");
  }
  return SetField("headings", text, curve);
}

absl::Status SetFootprint(absl::string_view text, Request& request) {
  Request holder;
  HULLCAST_RETURN_IF_ERROR(SetField("polygons", text, holder));
  *request.mutable_footprint() = holder.polygons(0).points();
  return absl::OkStatus();
}

// These two are for v1::Contact and v1::Nearest.

template <typename Place>
std::string FeatureSuffix(const Place& place) {
  if (place.obstacle_kind() != v1::OBSTACLE_KIND_UNSPECIFIED) {
    return absl::StrCat(" (", Words(place.obstacle_kind()), " ",
                        place.feature(), ")");
  }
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

void PrintNearest(const v1::Nearest& nearest, std::ostream& out) {
  if (!nearest.has_signed_distance()) {
    out << absl::StrFormat("  distance %.9g from %s\n", nearest.distance(),
                           Describe(nearest));
    return;
  }
  out << absl::StrFormat(
      "  signed distance %.9g from %s\n    gradient %s, border at %s\n",
      nearest.signed_distance(), Describe(nearest), Text(nearest.gradient()),
      Text(nearest.obstacle_point()));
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
      if (contact.has_heading()) {
        out << absl::StrFormat("    heading %.9g, obstacle at %s\n",
                               contact.heading(),
                               Text(contact.obstacle_point()));
      }
    }
    if (result.has_nearest()) PrintNearest(result.nearest(), out);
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
  hullcast check --map=warehouse --curve='12,2 12,8' --headings=0,1.57 \
      --footprint='0.6,0.35 -0.6,0.35 -0.6,-0.35 0.6,-0.35' --disc='12.7,5 0.2'
  hullcast check --map=warehouse --curve='10,9 10,13' --signed_distance
  hullcast check --obstacles_only --obstacle='-1,0 1,0' --curve='0,-1 4,0 0,1' \
      --method=hull --max_depth=0
)",
       .queries = "trajectories",
       .shorthands =
           {{"curve", "'X,Y X,Y ...'",
             "A curve's control points. Repeat it for each curve of "
             "the trajectory.",
             Applying(AddCurve), /*is_list=*/true},
            {"headings", "RADIANS,...",
             "With a footprint: the control values of the heading along the "
             "--curve before it. Left out: along the tangent.",
             Applying(SetHeadings), /*is_list=*/true},
            {"footprint", "'X,Y X,Y X,Y ...'",
             "The mover's shape: a simple polygon in its own frame, with x "
             "forward. Left out: a disc.",
             Applying(SetFootprint), /*is_list=*/false},
            {"polygon", "'X,Y X,Y X,Y ...'",
             "A blocked area, besides the map's. May be repeated.",
             Setting("polygons"), /*is_list=*/true},
            {"disc", "'X,Y RADIUS'", "A round obstacle. May be repeated.",
             Setting("discs"), /*is_list=*/true},
            {"obstacle", "'X,Y X,Y'",
             "A segment, besides the map's. May be repeated.",
             Setting("obstacles"), /*is_list=*/true}}},
      Print);
}

}  // namespace hullcast::cli
