#include "client/cli/draw.h"

#include <cmath>
#include <cstdint>
#include <iostream>
#include <sstream>
#include <type_traits>

#include "absl/flags/flag.h"
#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "client/cli/field_flags.h"
#include "client/cli/global_flags.h"
#include "client/cli/requests.h"
#include "client/common/usage.h"
#include "client/draw/model.h"
#include "client/draw/pictures.h"
#include "core/base/status.h"

ABSL_FLAG(std::string, map, "",
          "The map's name. Left out: the only map loaded.");
ABSL_FLAG(uint32_t, query, 0,
          "Which query of the request to draw, or which pair of a survey.");
ABSL_FLAG(std::string, region, "",
          "X,Y,X,Y: two corners of what the view from above takes in, "
          "which on a y-up map are X,Z,X,Z. Left out: the query's "
          "surroundings, or the whole map.");
ABSL_FLAG(double, below, HUGE_VAL,
          "For a 3D map alone: leave out the floors above this height.");
ABSL_FLAG(bool, y_down, false,
          "Have y grow down the page, as in a grid's file. A voxel map is "
          "always drawn so, and on a y-up map z always does.");
ABSL_FLAG(std::string, versus, "",
          "For a scan: another method, to draw beside the request's.");

namespace hullcast::cli {
namespace {

absl::StatusOr<Rect> ParseRegion(absl::string_view text) {
  v1::BezierCheckRequest holder;
  HULLCAST_RETURN_IF_ERROR(SetField("obstacles", text, holder));
  const v1::Segment& diagonal = holder.obstacles(0);
  const Rect region = Rect::Around(draw::FromProto(diagonal.a()),
                                   draw::FromProto(diagonal.b()));
  const Point2 size = region.high - region.low;
  if (!diagonal.has_b() || !std::isnormal(size.x) || !std::isnormal(size.y)) {
    return Invalid("expected X,Y,X,Y, the corners of a rectangle");
  }
  return region;
}

absl::Status ApplyFlags(const Arguments& arguments, draw::Job& job) {
  if (const std::string text = absl::GetFlag(FLAGS_region); !text.empty()) {
    const absl::StatusOr<Rect> region = ParseRegion(text);
    if (!region.ok()) return Prefixed(region.status(), "--region: ");
    job.region = *region;
  }
  job.y_down = absl::GetFlag(FLAGS_y_down);
  job.below = absl::GetFlag(FLAGS_below);
  if (std::isnan(job.below)) return Invalid("--below: expected a height");
  if (arguments.command.has_value() && job.below != HUGE_VAL) {
    return Invalid(
        "--below: is for a map alone; a query shows its own heights");
  }
  if (!arguments.command.has_value() && absl::GetFlag(FLAGS_query) != 0) {
    return Invalid("--query: needs a command, such as trace");
  }
  if (const std::string name = absl::GetFlag(FLAGS_versus); !name.empty()) {
    if (!arguments.command.has_value() || arguments.command->name != "scan") {
      return Invalid("--versus: is for scans");
    }
    v1::TargetScanRequest other;
    HULLCAST_RETURN_IF_ERROR(
        Prefixed(SetField("method", name, other), "--versus: "));
    job.versus = other.method();
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::MapInfo> FindMap(const client::Client& client,
                                    const std::string& name) {
  HULLCAST_ASSIGN_OR_RETURN(const auto list,
                            client.Call(v1::ListMapsRequest()));
  for (const v1::MapInfo& map : list.maps()) {
    if (name.empty() ? list.maps_size() == 1
                     : absl::EqualsIgnoreCase(map.name(), name)) {
      HULLCAST_RETURN_IF_ERROR(draw::CheckHasUp(map));
      return map;
    }
  }
  // The server's own error says which maps there are.
  v1::GetShapesRequest request;
  request.set_map(name);
  HULLCAST_RETURN_IF_ERROR(client.Call(request).status());
  return absl::AbortedError("the server's maps have just changed; try again");
}

std::string Contents(const v1::MapInfo& map) {
  switch (map.kind()) {
    case v1::MAP_KIND_PLANAR:
      return absl::StrFormat("Segments: %d.", map.segment_count());
    case v1::MAP_KIND_VOXELS:
      return absl::StrFormat("%d × %d × %d tiles.", map.size().x(),
                             map.size().y(), map.size().z());
    default:
      return absl::StrFormat("Brushes: %d. Facets: %d.", map.brush_count(),
                             map.facet_count());
  }
}

absl::StatusOr<std::string> DrawMapAlone(draw::Job job) {
  HULLCAST_ASSIGN_OR_RETURN(job.map,
                            FindMap(job.client, absl::GetFlag(FLAGS_map)));
  if (job.map.kind() == v1::MAP_KIND_PLANAR && job.below != HUGE_VAL) {
    return Invalid("--below: \"", job.map.name(),
                   "\" is planar, and has no heights");
  }
  job.heading = {job.map.name(), {Contents(job.map)}};
  return draw::DrawMap(job);
}

// A survey's pair is drawn as a plain scan, which has no range or cone. This
// tells whether those hide a pair that the scan sees.
absl::StatusOr<bool> SurveyExcludes(const client::Client& client,
                                    const v1::TargetScanRequest& request,
                                    size_t pair, const v1::ScanResult& scan) {
  if (!request.has_survey() || scan.visibility() != v1::VISIBILITY_VISIBLE) {
    return false;
  }
  HULLCAST_ASSIGN_OR_RETURN(const auto response, client.Call(request));
  const std::string& bits = response.survey().visible();
  return pair / 8 < bits.size() && (bits[pair / 8] >> pair % 8 & 1) == 0;
}

template <typename Request>
absl::StatusOr<std::string> DrawQuery(const Arguments& arguments,
                                      draw::Job job) {
  HULLCAST_ASSIGN_OR_RETURN(const auto requests, AllRequests(arguments));
  if (requests.size() != 1) {
    return Invalid("a picture shows one request, and standard input has ",
                   requests.size());
  }
  const auto& whole = static_cast<const Request&>(*requests.front());
  Request request = whole;
  const uint32_t index = absl::GetFlag(FLAGS_query);
  HULLCAST_ASSIGN_OR_RETURN(const size_t count,
                            draw::KeepQuery(index, request));
  if (index >= count) {
    return Invalid("there is no query ", index, " to draw: the request has ",
                   count);
  }
  HULLCAST_ASSIGN_OR_RETURN(const auto response, job.client.Call(request));

  std::string& title = job.heading.title;
  title =
      std::string(absl::StripSuffix(Request::descriptor()->name(), "Request"));
  // With `obstacles_only`, no map answers.
  if (response.map_hash() != 0) {
    HULLCAST_ASSIGN_OR_RETURN(job.map, FindMap(job.client, request.map()));
    HULLCAST_RETURN_IF_ERROR(
        draw::CheckUnchanged(job.map, response.map_hash()));
    absl::StrAppend(&title, " on ", job.map.name());
  }
  if (count > 1) absl::StrAppend(&title, ", query ", index, " of ", count);
  std::ostringstream answer;
  if constexpr (std::is_same_v<Request, v1::TargetScanRequest>) {
    HULLCAST_ASSIGN_OR_RETURN(
        const bool excluded,
        SurveyExcludes(job.client, whole, index, response.results(0)));
    if (excluded) {
      answer << "hidden: outside the range or cone; without those, ";
    }
  }
  arguments.command->print(request, response, answer);
  job.heading.lines = absl::StrSplit(answer.str(), '\n', absl::SkipEmpty());
  return draw::Draw(job, request, response);
}

absl::StatusOr<std::string> DrawAny(Arguments arguments, const draw::Job& job) {
  if (!arguments.command.has_value()) return DrawMapAlone(job);
  arguments.request_flags.push_back({"map", absl::GetFlag(FLAGS_map)});
  const absl::string_view name = arguments.command->name;
  if (name == "trace") {
    return DrawQuery<v1::ParabolicTraceRequest>(arguments, job);
  }
  if (name == "aim") return DrawQuery<v1::AimArcRequest>(arguments, job);
  if (name == "sweep") return DrawQuery<v1::BezierTraceRequest>(arguments, job);
  if (name == "check") return DrawQuery<v1::BezierCheckRequest>(arguments, job);
  if (name == "scan") return DrawQuery<v1::TargetScanRequest>(arguments, job);
  return Invalid(
      "draw takes trace, aim, sweep, check or scan, or no command for a map "
      "alone");
}

}  // namespace

std::string DescribeDraw() {
  return R"(Usage: hullcast draw [trace|aim|sweep|check|scan] [FLAG...] > PICTURE.svg

Draws a query and its answer, or with no command a map alone. The request comes
from the command's flags, or from one JSON line on standard input.

  hullcast draw --map=arena > arena.svg
  hullcast draw trace --map=arena --preset=dragoon --start=0,0,24 \
      --velocity=500,0,550 --duration=2 > arc.svg
  hullcast draw scan --map=village --from=5,13,0 --to=5,8,0 \
      --method=openxcom --versus=fixed > scan.svg

)" + DescribeFlagsOf("cli/draw.cc");
}

absl::Status RunDraw(const Arguments& arguments) {
  HULLCAST_ASSIGN_OR_RETURN(const auto client, ClientFromFlags(arguments));
  draw::Job job = {client};
  HULLCAST_RETURN_IF_ERROR(ApplyFlags(arguments, job));
  HULLCAST_ASSIGN_OR_RETURN(const std::string picture, DrawAny(arguments, job));
  std::cout << picture;
  return absl::OkStatus();
}

}  // namespace hullcast::cli
