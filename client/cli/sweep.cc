#include <ostream>
#include <string>

#include "absl/strings/str_format.h"
#include "client/cli/command.h"
#include "client/cli/field_flags.h"
#include "client/cli/text.h"
#include "core/base/status.h"

namespace hullcast::cli {
namespace {

using Request = v1::BezierTraceRequest;

v1::Path& OnlyPath(Request& request) {
  return request.paths().empty() ? *request.add_paths()
                                 : *request.mutable_paths(0);
}

absl::Status AddCurve(absl::string_view text, Request& request) {
  return SetField("curves", text, OnlyPath(request));
}

absl::Status AddWaypoints(absl::string_view text, Request& request) {
  v1::Path parsed;
  HULLCAST_RETURN_IF_ERROR(SetField("curves", text, parsed));
  const auto& points = parsed.curves(0).control_points();
  if (points.size() < 2) return Invalid("needs two points or more");
  for (int i = 1; i < points.size(); ++i) {
    v1::SpaceCurve& line = *OnlyPath(request).add_curves();
    *line.add_control_points() = points[i - 1];
    *line.add_control_points() = points[i];
  }
  return absl::OkStatus();
}

// For v1::PathResult and v1::LeastGap.
template <typename Place>
std::string Where(const Place& place) {
  return absl::StrFormat("%s %d at t = %.4g",
                         place.in_gap() ? "in the gap after curve" : "on curve",
                         place.curve(), place.t());
}

void Print(const Request& /*request*/, const v1::BezierTraceResponse& response,
           std::ostream& out) {
  for (const v1::PathResult& result : response.results()) {
    out << Headline(result, Where(result)) << "\n"
        << "  position " << Text(result.position()) << "\n";
    if (result.has_normal()) {
      out << "  normal   " << Text(result.normal()) << "\n";
    }
    if (!result.has_nearest()) continue;
    const v1::LeastGap& nearest = result.nearest();
    out << absl::StrFormat("least gap %.4g from %s, %s\n  position %s\n",
                           nearest.distance(), Text(nearest.solid()),
                           Where(nearest), Text(nearest.position()));
    if (nearest.has_direction()) {
      out << "  widens along " << Text(nearest.direction()) << "\n";
    }
  }
}

}  // namespace

Command SweepCommand() {
  return WithPrinter(
      {.name = "sweep",
       .summary = "Sweeps a body along 3D Bezier curves, to its first contact.",
       .examples = R"(
  hullcast sweep --map=arena --capsule='0,0,0 0,0,0 12' --distance \
      --curve='0,0,90 250,90,90 300,0,170 500,0,180'
  hullcast sweep --map=arena --preset=player --waypoints='0,0,30 200,90,30 500,0,90'
)",
       .queries = "paths",
       .shorthands =
           {{"curve", "'X,Y,Z X,Y,Z ...'",
             "A curve's control points. Repeat it for each curve of "
             "the path.",
             Applying(AddCurve), /*is_list=*/true},
            {"waypoints", "'X,Y,Z X,Y,Z ...'",
             "Straight lines through these points, as one curve each.",
             Applying(AddWaypoints), /*is_list=*/true}}},
      Print);
}

}  // namespace hullcast::cli
