// Finds the maps in files, archives and folders. Engine::Open() is the usual
// way to load them.
//
//   const maps::Catalog catalog = maps::MakeCatalog({file});
//   if (!catalog.bad.empty()) return catalog.bad.front().cause;
//   HULLCAST_ASSIGN_OR_RETURN(const maps::Map first,
//                             maps::Load(catalog.sources[0]));
//   if (first.solids != nullptr) ...

#ifndef HULLCAST_CORE_MAPS_CATALOG_H_
#define HULLCAST_CORE_MAPS_CATALOG_H_

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "core/maps/format.h"
#include "core/maps/map.h"

namespace hullcast::maps {

// A map that cannot be loaded, or a file or folder that cannot be listed.
struct BadMap {
  // The map's name, or else the file's, without its extension.
  std::string name;
  std::filesystem::path path;
  // Names the file and the cause.
  absl::Status cause;
  // As in MapSource.
  bool named_outright = false;
  // `path` could not be listed, so it may hold maps of any name.
  bool unlisted = false;
};

// Two packages hold a map of this name. The other two members are origins.
struct Replacement {
  std::string name;
  std::string winner;
  std::string loser;
};

struct Catalog {
  // Their names differ in more than case.
  std::vector<MapSource> sources{};
  std::vector<BadMap> bad{};
  std::vector<Replacement> replacements{};
  // The files of the maps that are left out in favour of a map file.
  std::vector<std::filesystem::path> hidden{};
};

// Lists the maps at `paths`, in order. Nothing is loaded, so that the caller
// can load them on as many threads as it likes.
//
//  (1) A folder stands for its entries, in the order in which Quake 3 loads
//      them. Subfolders, hidden files and files that are no maps are passed
//      over.
//  (2) Names are compared without case. Among packages the last wins, or the
//      highest version of one package. Any other clash makes that name bad.
//  (3) A path that holds no map is bad, and so is a file that cannot be listed.
//      Neither affects other maps, except that an older version of a damaged
//      package never stands in for it.
//  (4) A map file hides its source, unless the caller names that outright. It
//      also hides other maps of its own name in its folder, even if it is bad.
Catalog MakeCatalog(absl::Span<const std::filesystem::path> paths);

// One small map of each kind, made in code.
std::vector<MapSource> BuiltInMaps();

// Loads `source`. An error names its file.
absl::StatusOr<Map> Load(const MapSource& source,
                         const ReadOptions& options = {});

}  // namespace hullcast::maps

#endif  // HULLCAST_CORE_MAPS_CATALOG_H_
