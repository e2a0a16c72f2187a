// Loads maps without an Engine, and treats any bad one as an error.

#ifndef HULLCAST_TESTS_SUPPORT_MAPS_H_
#define HULLCAST_TESTS_SUPPORT_MAPS_H_

#include <filesystem>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "core/base/status.h"
#include "core/maps/catalog.h"

namespace hullcast::maps {

// The sources of MakeCatalog(paths), or the cause of its first bad map.
inline absl::StatusOr<std::vector<MapSource>> FindMaps(
    absl::Span<const std::filesystem::path> paths) {
  Catalog catalog = MakeCatalog(paths);
  if (!catalog.bad.empty()) return catalog.bad.front().cause;
  return std::move(catalog.sources);
}

// Loads the only map at `path`.
inline absl::StatusOr<Map> LoadMap(const std::filesystem::path& path,
                                   const ReadOptions& options = {}) {
  HULLCAST_ASSIGN_OR_RETURN(const auto sources, FindMaps({path}));
  if (sources.size() != 1) {
    return Invalid(path.native(), ": holds ", sources.size(), " maps, not one");
  }
  return Load(sources.front(), options);
}

}  // namespace hullcast::maps

#endif  // HULLCAST_TESTS_SUPPORT_MAPS_H_
