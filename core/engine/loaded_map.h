// A map of an Engine, and which queries it answers.

#ifndef HULLCAST_CORE_ENGINE_LOADED_MAP_H_
#define HULLCAST_CORE_ENGINE_LOADED_MAP_H_

#include <filesystem>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "core/maps/map.h"

namespace hullcast {

class OutlineStore;

// Numbered as in the protocol.
enum class QueryKind { kTrace = 1, kAim = 2, kCheck = 3, kScan = 4, kPath = 5 };

// Immutable; copies share the geometry.
struct LoadedMap : maps::Map {
  // OK if the map answers `query`. Otherwise FAILED_PRECONDITION with the
  // reason, as an error about the field `map`; likewise below.
  absl::Status CheckAnswers(QueryKind query) const;
  absl::Status CheckPlanar() const;
  absl::Status CheckVoxels() const;
  // `reason` follows the map's name.
  absl::Status Unsuited(absl::string_view reason) const;

  std::string name{};
  // As in maps::MapSource.
  std::string origin{};
  std::filesystem::path path{};
  // Shared by all the maps of an engine. If null, no outline is cached.
  std::shared_ptr<OutlineStore> outlines{};
};

}  // namespace hullcast

#endif  // HULLCAST_CORE_ENGINE_LOADED_MAP_H_
