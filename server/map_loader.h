// Turns the paths on the command line into a MapSet, logging as it goes.

#ifndef HULLCAST_SERVER_MAP_LOADER_H_
#define HULLCAST_SERVER_MAP_LOADER_H_

#include <filesystem>
#include <functional>
#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "server/rpc/map_set.h"

namespace hullcast::server {

struct LoadOptions {
  // Empty means the built-in maps.
  std::vector<std::filesystem::path> paths{};
  int threads = 1;
  // Asked between maps, on any thread. True ends the load with CANCELLED.
  std::function<bool()> should_stop = [] { return false; };
};

// Loads the maps in parallel.
//
// With no `previous`, a bad map is an error that names its file and the cause.
// On a reload, a bad map is logged and its previous version is kept, if there
// is one; a map whose file is gone is dropped.
absl::StatusOr<std::shared_ptr<const MapSet>> LoadMaps(
    const LoadOptions& options, const MapSet* previous = nullptr);

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_MAP_LOADER_H_
