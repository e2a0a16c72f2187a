// Finds the maps in files, archives and folders.

#ifndef HULLCAST_CORE_MAPS_CATALOG_H_
#define HULLCAST_CORE_MAPS_CATALOG_H_

#include <filesystem>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "core/maps/format.h"
#include "core/maps/map.h"

namespace hullcast::maps {

// Lists the maps at `paths`, in order. Nothing is loaded, so that the caller
// can load them on as many threads as it likes.
//
//  (1) A folder stands for its entries in name order. Subfolders, hidden files
//      and files that are no maps are passed over.
//  (2) Names are compared without case. Among archives the last wins; any
//      other clash is an error.
//  (3) Every path must hold a map, and every error names its file.
absl::StatusOr<std::vector<MapSource>> FindMaps(
    absl::Span<const std::filesystem::path> paths);

// One small map of each kind, made in code.
std::vector<MapSource> BuiltInMaps();

// Loads `source`. An error names its file.
absl::StatusOr<Map> Load(const MapSource& source);

// Loads the only map at `path`.
absl::StatusOr<Map> LoadMap(const std::filesystem::path& path);

}  // namespace hullcast::maps

#endif  // HULLCAST_CORE_MAPS_CATALOG_H_
