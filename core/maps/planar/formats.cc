#include "core/maps/planar/formats.h"

#include <filesystem>
#include <memory>
#include <string>
#include <utility>

#include "absl/strings/match.h"
#include "core/base/status.h"
#include "core/bezier/obstacles.h"
#include "core/maps/content_hash.h"
#include "core/maps/files.h"
#include "core/maps/planar/geojson.h"
#include "core/maps/planar/moving_ai.h"
#include "core/maps/planar/ros.h"
#include "core/maps/planar/wkt.h"

namespace hullcast::maps {
namespace {

namespace fs = std::filesystem;
using Sources = absl::StatusOr<std::vector<MapSource>>;

template <absl::StatusOr<bezier::Layout> (*Parse)(absl::string_view)>
absl::StatusOr<Map> LoadText(const fs::path& path) {
  HULLCAST_ASSIGN_OR_RETURN(const std::string text, ReadTextFile(path));
  HULLCAST_ASSIGN_OR_RETURN(bezier::Layout layout, Parse(text));
  return MakePlanarMap(std::move(layout));
}

absl::StatusOr<bezier::Layout> LoadImage(const RosMetadata& metadata,
                                         const fs::path& folder) {
  HULLCAST_ASSIGN_OR_RETURN(const std::string bytes,
                            ReadFile(folder / metadata.image));
  return RosLayout(metadata, bytes);
}

absl::StatusOr<Map> LoadRos(const fs::path& path) {
  HULLCAST_ASSIGN_OR_RETURN(const std::string text, ReadTextFile(path));
  HULLCAST_ASSIGN_OR_RETURN(const RosMetadata metadata, ParseRosMetadata(text));
  auto layout = LoadImage(metadata, path.parent_path());
  HULLCAST_RETURN_IF_ERROR(
      Prefixed(layout.status(), "image ", metadata.image, ": "));
  return MakePlanarMap(*std::move(layout));
}

// Other programs use the next three extensions too, so their text must be seen.
absl::StatusOr<std::string> Peek(const fs::path& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) return NotAMap("not a map: a folder");
  return ReadTextFile(path);
}

Sources ListMovingAi(const fs::path& path) {
  HULLCAST_ASSIGN_OR_RETURN(const std::string text, Peek(path));
  if (LooksLikeMovingAi(text)) return ListOne<LoadText<ParseMovingAi>>(path);
  if (absl::StrContains(text, "\"classname\"")) {
    return NotAMap(
        "this is the source of a Quake map: compile it to a .bsp, with q3map2 "
        "for example, and load that");
  }
  return NotAMap("not a map: a Moving AI grid starts with `type octile`");
}

Sources ListJson(const fs::path& path) {
  HULLCAST_ASSIGN_OR_RETURN(const std::string text, Peek(path));
  if (LooksLikeGeoJson(text)) return ListOne<LoadText<ParseGeoJson>>(path);
  return NotAMap("not a map: this JSON is not GeoJSON");
}

Sources ListRos(const fs::path& path) {
  HULLCAST_ASSIGN_OR_RETURN(const std::string text, Peek(path));
  if (LooksLikeRosMap(text)) return ListOne<LoadRos>(path);
  return NotAMap(
      "not a map: a ROS map's YAML gives `image`, `resolution` and thresholds");
}

}  // namespace

std::vector<Format> PlanarFormats() {
  return {{".wkt", ListOne<LoadText<ParseWkt>>},
          {".geojson", ListOne<LoadText<ParseGeoJson>>},
          {".geojsonl", ListOne<LoadText<ParseGeoJson>>},
          {".geojsons", ListOne<LoadText<ParseGeoJson>>},
          {".json", ListJson},
          {".map", ListMovingAi},
          {".yaml", ListRos},
          {".yml", ListRos}};
}

absl::StatusOr<Map> MakePlanarMap(bezier::Layout layout) {
  ContentHash hash;
  hash.AddAll(layout.segments).AddAll(layout.owners).Add(layout.unbounded_area);
  hash.Add(layout.bounds);
  for (const std::string& name : layout.feature_names) hash.AddAll(name);
  HULLCAST_ASSIGN_OR_RETURN(bezier::Obstacles obstacles,
                            bezier::Obstacles::Make(std::move(layout)));
  return Map{
      .hash = hash.value(),
      .planar = std::make_shared<bezier::Obstacles>(std::move(obstacles))};
}

}  // namespace hullcast::maps
