// The loading policy: which maps are served, which are kept from an earlier
// load, and why the others are bad. It logs nothing.

#ifndef HULLCAST_SERVER_MAP_LOADER_H_
#define HULLCAST_SERVER_MAP_LOADER_H_

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "core/maps/catalog.h"
#include "server/rpc/map_set.h"

namespace hullcast::server {

struct LoadProgress {
  absl::Duration took;  // By this map.
  size_t loaded = 0;
  size_t total = 0;
  absl::string_view warning;  // The map's own, if it has one.
};

struct LoadOptions {
  // Empty means the built-in maps.
  std::vector<std::filesystem::path> paths{};
  int threads = 1;
  // Asked between maps, on any thread. True ends the load with CANCELLED.
  std::function<bool()> should_stop = [] { return false; };

  // Loads one map, on any thread. CANCELLED ends the whole load.
  std::function<absl::StatusOr<maps::Map>(const maps::MapSource&)> load =
      [](const maps::MapSource& source) { return maps::Load(source); };

  // Events. `on_loaded` may be called on several threads at once.
  std::function<void(const maps::Replacement&)> on_replaced = [](const auto&) {
  };
  std::function<void(const maps::MapSource&, const LoadProgress&)> on_loaded =
      [](const auto&, const auto&) {};
  std::function<void(const LoadFailure&)> on_failure = [](const auto&) {};
};

// Loads the maps in parallel. To reload, pass the set in use as `previous`.
//
//  (1) A bad map, a file that cannot be listed or a clash of names affects no
//      other map. The result lists it among its failures.
//  (2) On a reload, the maps that such a failure concerns keep their previous
//      versions. A map whose file is gone from its folder is dropped.
//  (3) On the first load, a failure in one of `paths` itself, rather than in an
//      entry of a folder, is an error.
//  (4) It is an error if no map is left to serve.
absl::StatusOr<std::shared_ptr<const MapSet>> LoadMaps(
    const LoadOptions& options, const MapSet* previous = nullptr);

// Loads every map, keeps none in memory, and returns all the failures.
absl::StatusOr<std::vector<LoadFailure>> CheckMaps(const LoadOptions& options);

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_MAP_LOADER_H_
