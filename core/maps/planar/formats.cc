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
#include "core/maps/planar/ros.h"

namespace hullcast::maps {
namespace {

namespace fs = std::filesystem;
using Sources = absl::StatusOr<std::vector<MapSource>>;

// Takes `layout` from the file's coordinates to those of the map as served.
absl::StatusOr<Map> Serve(bezier::Layout layout, const Settings& settings) {
  if (settings.origin.z != 0 || settings.axes[2] != Settings::kOwnAxes[2]) {
    return Invalid("is planar, so `origin` and `axes` must leave z alone");
  }
  const auto served = [&](Point2 point) {
    const Vec3d moved = settings.Served({point.x, point.y, 0});
    return Point2{moved.x, moved.y};
  };
  if (settings.MovesPoints()) {
    for (Segment2& segment : layout.segments) {
      segment = {served(segment.a), served(segment.b)};
    }
    if (Rect& bounds = layout.bounds; !bounds.empty()) {
      bounds = Rect::Around(served(bounds.low), served(bounds.high));
    }
  }
  return MakePlanarMap(std::move(layout));
}

template <absl::StatusOr<bezier::Layout> (*Parse)(absl::string_view)>
absl::StatusOr<Map> LoadText(const fs::path& path, const ReadOptions& options) {
  HULLCAST_RETURN_IF_ERROR(options.settings.AllowOnly(
      {"origin", "axes", "scale"}, "this planar map"));
  HULLCAST_ASSIGN_OR_RETURN(const std::string text, ReadTextFile(path));
  HULLCAST_ASSIGN_OR_RETURN(bezier::Layout layout, Parse(text));
  return Serve(std::move(layout), options.settings);
}

absl::StatusOr<bezier::Layout> LoadImage(const RosMetadata& metadata,
                                         const fs::path& folder) {
  HULLCAST_ASSIGN_OR_RETURN(const std::string bytes,
                            ReadFile(folder / metadata.image));
  return RosLayout(metadata, bytes);
}

absl::StatusOr<Map> LoadRos(const fs::path& path, const ReadOptions& options) {
  const Settings& settings = options.settings;
  HULLCAST_RETURN_IF_ERROR(
      settings.AllowOnly({"origin", "axes", "scale", "unknown"}, "a ROS map"));
  HULLCAST_ASSIGN_OR_RETURN(const std::string text, ReadTextFile(path));
  HULLCAST_ASSIGN_OR_RETURN(RosMetadata metadata, ParseRosMetadata(text));
  metadata.unknown_is_free =
      settings.unknown_is_free.value_or(metadata.unknown_is_free);
  auto layout = LoadImage(metadata, path.parent_path());
  HULLCAST_RETURN_IF_ERROR(
      Prefixed(layout.status(), "image ", metadata.image, ": "));
  return Serve(*std::move(layout), settings);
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
