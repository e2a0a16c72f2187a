#include <ostream>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "client/cli/command.h"
#include "client/cli/field_flags.h"
#include "client/cli/text.h"
#include "core/base/text.h"
#include "google/protobuf/text_format.h"

namespace hullcast::cli {
namespace {

// "brush 120, patch 3", from whichever counts this kind of map has.
std::string Counts(const v1::MapInfo& map) {
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  v1::MapInfo::GetReflection()->ListFields(map, &fields);
  std::string text;
  for (const auto* field : fields) {
    if (!field->name().ends_with("_count")) continue;
    std::string count;
    google::protobuf::TextFormat::PrintFieldValueToString(map, field, -1,
                                                          &count);
    absl::StrAppend(&text, text.empty() ? "" : ", ", field->name(), " ", count);
  }
  return text;
}

// "parabolic trace, aim arc".
std::string Queries(const v1::MapInfo& map) {
  return absl::StrJoin(map.queries(), ", ", [](std::string* out, int query) {
    out->append(Words(static_cast<v1::Query>(query)));
  });
}

// ", z is up". Nothing for a planar map.
std::string Up(const v1::MapInfo& map) {
  if (map.kind() == v1::MAP_KIND_PLANAR) return "";
  if (map.up() == v1::UP_AXIS_UNSPECIFIED) {
    return ", up is unknown: load it with --up=z or --up=y";
  }
  return absl::StrCat(", ", Words(map.up()), " is up");
}

// `text` after `lead`, or nothing if it is empty.
std::string Optional(absl::string_view lead, absl::string_view text) {
  return text.empty() ? "" : absl::StrCat(lead, Printable(text));
}

void PrintSubmodel(const v1::SubmodelInfo& submodel, std::ostream& out) {
  out << absl::StrFormat(
      "  submodel %d: %s%s, %s to %s%s%s\n", submodel.number(),
      Printable(submodel.class_name()), Optional(" ", submodel.name()),
      Text(submodel.bounds().mins()), Text(submodel.bounds().maxs()),
      submodel.absent() ? ", absent" : "",
      Optional(", ", submodel.game_modes()));
}

void PrintSpawn(const v1::Spawn& spawn, std::ostream& out) {
  out << absl::StrFormat("  spawn %s: %s, yaw %g%s%s\n", Text(spawn.position()),
                         Printable(spawn.class_name()), spawn.yaw(),
                         Optional(", team ", spawn.team()),
                         Optional(", ", spawn.game_modes()));
}

void Print(const v1::ListMapsRequest& /*request*/,
           const v1::ListMapsResponse& response, std::ostream& out) {
  for (const v1::MapInfo& map : response.maps()) {
    out << absl::StrFormat("%s: %s, hash %016x\n  bounds %s to %s%s\n  %s\n",
                           Printable(map.name()), Words(map.kind()), map.hash(),
                           Text(map.bounds().mins()), Text(map.bounds().maxs()),
                           Up(map), Counts(map));
    out << "  answers " << Queries(map) << "\n";
    for (const auto& submodel : map.submodels()) PrintSubmodel(submodel, out);
    for (const auto& spawn : map.spawns()) PrintSpawn(spawn, out);
  }
  for (const v1::NodeRun& run : response.nodes()) {
    out << "ids from " << run.first_id()
        << NamesText(run.node(), run.material()) << "\n";
  }
  for (const v1::BadMap& bad : response.bad_maps()) {
    out << Printable(bad.name()) << ": failed to load\n  "
        << Printable(bad.cause()) << "\n";
  }
}

}  // namespace

Command MapsCommand() {
  return WithPrinter(
      {.name = "maps", .summary = "Lists the maps that the server has loaded."},
      Print);
}

}  // namespace hullcast::cli
