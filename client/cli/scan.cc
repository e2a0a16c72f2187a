#include <algorithm>
#include <cstdint>
#include <ostream>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "client/cli/command.h"
#include "client/cli/field_flags.h"
#include "client/cli/json.h"
#include "client/cli/text.h"
#include "client/cli/words.h"
#include "core/base/status.h"

namespace hullcast::cli {
namespace {

using Request = v1::TargetScanRequest;

constexpr absl::string_view kUnitShape =
    "X,Y,Z[,HEIGHT|TYPE]|PRESET@X,Y,Z|BOX@X,Y,Z";
constexpr uint32_t kSoldierHeight = 22;

absl::Status SetOnTile(absl::string_view text, v1::Unit& unit) {
  HULLCAST_ASSIGN_OR_RETURN(WordList words, WordList::Split(text));
  int x = 0;
  int y = 0;
  int z = 0;
  if (words.remaining() < 3 || words.remaining() > 4 ||
      !absl::SimpleAtoi(words.Take(), &x) ||
      !absl::SimpleAtoi(words.Take(), &y) ||
      !absl::SimpleAtoi(words.Take(), &z)) {
    return Invalid("expected ", kUnitShape);
  }
  unit.mutable_tile()->set_x(x);
  unit.mutable_tile()->set_y(y);
  unit.mutable_tile()->set_z(z);
  const absl::string_view last = words.remaining() > 0 ? words.Take() : "";
  uint32_t height = kSoldierHeight;
  if (last.empty() || absl::SimpleAtoi(last, &height)) {
    unit.set_height(height);
  } else {
    unit.set_type(std::string(last));
  }
  return absl::OkStatus();
}

// Gives the unit the next free id, and returns that.
absl::StatusOr<uint32_t> AddUnit(absl::string_view text, Request& request) {
  uint32_t last_id = 0;
  for (const v1::Unit& other : request.units()) {
    last_id = std::max(last_id, other.id());
  }
  v1::Unit& unit = *request.add_units();
  unit.set_id(last_id + 1);
  if (const size_t at = text.find('@'); at != absl::string_view::npos) {
    const absl::string_view body = text.substr(0, at);
    const bool is_box = body.find_first_of(", ") != absl::string_view::npos;
    HULLCAST_RETURN_IF_ERROR(SetField(is_box ? "box" : "preset", body, unit));
    HULLCAST_RETURN_IF_ERROR(SetField("origin", text.substr(at + 1), unit));
  } else {
    HULLCAST_RETURN_IF_ERROR(SetOnTile(text, unit));
  }
  return unit.id();
}

v1::Scan& OnlyScan(Request& request) {
  return request.scans().empty() ? *request.add_scans()
                                 : *request.mutable_scans(0);
}

absl::Status AddObserver(absl::string_view text, Request& request) {
  HULLCAST_ASSIGN_OR_RETURN(const uint32_t id, AddUnit(text, request));
  return SetField("observer", std::to_string(id), OnlyScan(request));
}

absl::Status AddTarget(absl::string_view text, Request& request) {
  HULLCAST_ASSIGN_OR_RETURN(const uint32_t id, AddUnit(text, request));
  return SetField("target", std::to_string(id), OnlyScan(request));
}

absl::Status AddBystander(absl::string_view text, Request& request) {
  return AddUnit(text, request).status();
}

absl::Status SetSurvey(absl::string_view text, Request& request) {
  return FromJson(text, *request.mutable_survey());
}

// Sets one field of the survey.
Shorthand SurveyFlag(absl::string_view field, absl::string_view shape) {
  const auto& described =
      *v1::Survey::descriptor()->FindFieldByName(std::string(field));
  return {field, shape, "For a survey. " + CommentOn(described),
          [field](absl::string_view text, Message& request) {
            return SetField(field, text,
                            *static_cast<Request&>(request).mutable_survey());
          },
          described.is_repeated()};
}

std::string Cause(const v1::Blocker& blocker) {
  switch (blocker.kind()) {
    case v1::BLOCKER_KIND_TERRAIN:
      return absl::StrCat(" by the ", Words(blocker.part()), " of tile ",
                          Text(blocker.tile()));
    case v1::BLOCKER_KIND_UNIT:
      return absl::StrCat(
          " by unit ", blocker.unit(),
          blocker.has_tile() ? " in tile " + Text(blocker.tile()) : "");
    case v1::BLOCKER_KIND_SOLID:
      return " by " + Text(blocker.solid());
    case v1::BLOCKER_KIND_SMOKE:
      return " by smoke";
    case v1::BLOCKER_KIND_MAP_EDGE:
      return " by the edge of the map";
    default:
      return "";
  }
}

void PrintSurvey(const v1::Survey& survey, const v1::SurveyResult& result,
                 std::ostream& out) {
  size_t pair = 0;
  for (const uint32_t observer : survey.observers()) {
    std::string seen;
    for (const uint32_t target : survey.targets()) {
      const size_t i = pair++;
      if (i / 8 >= result.visible().size() ||
          (result.visible()[i / 8] >> i % 8 & 1) == 0) {
        continue;
      }
      absl::StrAppend(&seen, seen.empty() ? "" : ", ", target);
      if (i < result.exposure().size()) {
        absl::StrAppendFormat(
            &seen, " (%.2f)",
            static_cast<uint8_t>(result.exposure()[i]) / 255.0);
      }
    }
    out << "unit " << observer << " sees " << (seen.empty() ? "nobody" : seen)
        << "\n";
  }
}

void Print(const Request& request, const v1::TargetScanResponse& response,
           std::ostream& out) {
  PrintSurvey(request.survey(), response.survey(), out);
  const bool on_tiles =
      std::ranges::any_of(request.units(), &v1::Unit::has_tile);
  for (const v1::ScanResult& result : response.results()) {
    out << Words(result.visibility()) << Cause(result.blocker()) << "\n"
        << (on_tiles ? "  from voxel " : "  from       ")
        << Text(result.origin()) << "\n";
    if (!result.has_aim()) continue;
    out << "  aim at     " << Text(result.aim()) << "\n";
    if (request.exposure()) {
      out << absl::StrFormat("  exposure   %.3f\n", result.exposure());
    }
  }
}

}  // namespace

Command ScanCommand() {
  return WithPrinter(
      {.name = "scan",
       .summary = "Asks whether one unit can see, or shoot, another.",
       .examples = R"(
  hullcast scan --map=village --from=5,13,0 --to=5,8,0 --exposure
  hullcast scan --map=village --from=5,13,0 --to=5,8,0 --method=openxcom
  hullcast scan --map=village --from=9,14,0 --to=14,14,0,drone \
      --changes=12,14,0,west_wall,open_door
  hullcast scan --map=arena --from=player@0,0,25 --to=player@440,0,153 --exposure
  hullcast scan --map=arena --from=player@0,0,25 --to=player@0,600,25 \
      --smoke=0,300,40,144
)",
       .queries = "scans",
       .shorthands = {{"from", kUnitShape,
                       "The observer's tile, and its height in voxels or its "
                       "type. Left out: 22, a standing soldier's. On a map of "
                       "solids: a preset, such as player, or a box's two "
                       "corners; and its origin.",
                       Applying(AddObserver)},
                      {"to", kUnitShape, "The target, likewise.",
                       Applying(AddTarget)},
                      {"bystander", kUnitShape,
                       "Another unit, likewise. May be repeated. Units are "
                       "numbered from 1, in the order given.",
                       Applying(AddBystander), /*is_list=*/true},
                      {"changes", "X,Y,Z,PART,ACTION[,DATA_SET,RECORD]",
                       "A door or damage. PART is floor, west_wall, north_wall "
                       "or object; ACTION is open_door, close_door, destroy, "
                       "remove or replace. May be repeated.",
                       Setting("changes"), /*is_list=*/true},
                      SurveyFlag("observers", "ID,..."),
                      SurveyFlag("targets", "ID,..."),
                      SurveyFlag("range", "DISTANCE"),
                      SurveyFlag("cone", "DEGREES"),
                      {"survey", "JSON", "Those four at once.",
                       Applying(SetSurvey)}}},
      Print);
}

}  // namespace hullcast::cli
