// Hullcast in your own process. This is the only header that a program needs.
//
//   HULLCAST_ASSIGN_OR_RETURN(const Engine engine,
//                             Engine::Open({.paths = {file}}));
//   HULLCAST_ASSIGN_OR_RETURN(const LoadedMap* map, engine.Find(""));
//   Budget budget;
//   HULLCAST_ASSIGN_OR_RETURN(
//       const TraceQuery query,
//       TraceQuery::Make(*map, {.acceleration = Vec3f{0, 0, -800}}, budget));
//   const trace::Arc drop = {.start = {0, 0, 100}, .duration = 2};
//   trace::Result result;
//   HULLCAST_RETURN_IF_ERROR(query.Run({drop}, {&result, 1}, budget));
//   if (result.outcome == trace::Outcome::kHit) ...
//
// TraceQuery, PathQuery, CheckQuery and ScanQuery are all called in this way:
//
//  (1) Make(map, settings, budget) checks the settings and fills in the map's
//      defaults. The map must outlive the query.
//  (2) Run(inputs, results, budget) checks the inputs, and answers each in the
//      same place of `results`, whose storage it reuses.
//  (3) An error names the field at fault, or is the budget's. After an error,
//      no result is an answer.
//  (4) Engines, maps and queries are immutable. Any number of threads may use
//      one at once, each with its own Budget.

#ifndef HULLCAST_CORE_ENGINE_ENGINE_H_
#define HULLCAST_CORE_ENGINE_ENGINE_H_

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "core/base/status.h"
#include "core/engine/check_query.h"
#include "core/engine/loaded_map.h"
#include "core/engine/path_query.h"
#include "core/engine/presets.h"
#include "core/engine/scan_query.h"
#include "core/engine/trace_query.h"
#include "core/maps/catalog.h"

namespace hullcast {

// A map or a file that did not load. Its name and cause are printable text.
struct LoadFailure {
  std::string name;
  // Names the file.
  std::string cause;
  // It is a file that could not be listed, which may hold maps of any name.
  bool unlisted = false;
  // The maps that go on being served from an earlier load in its place.
  std::vector<std::string> kept{};
};

struct LoadProgress {
  absl::Duration took;  // By this map.
  size_t loaded = 0;
  size_t total = 0;
  absl::string_view warning;  // The map's own, if it has one.
};

struct LoadOptions {
  // Empty means the built-in maps.
  std::vector<std::filesystem::path> paths{};
  // The up axis of meshes whose format does not state one.
  std::optional<UpAxis> up{};
  // How many maps to load at a time.
  int threads = 1;
  // Asked between maps, on any thread. True ends the load with CANCELLED.
  std::function<bool()> should_stop = [] { return false; };

  // Loads one map, on any thread. CANCELLED ends the whole load.
  std::function<absl::StatusOr<maps::Map>(const maps::MapSource&,
                                          const maps::ReadOptions&)>
      load = maps::Load;

  // Events. `on_loaded` may be called on several threads at once.
  std::function<void(const maps::Replacement&)> on_replaced = [](const auto&) {
  };
  std::function<void(const maps::MapSource&, const LoadProgress&)> on_loaded =
      [](const auto&, const auto&) {};
  std::function<void(const LoadFailure&)> on_failure = [](const auto&) {};
  // Called at each interval for each map that is still loading, with the time
  // that it has taken and what is being done, such as "indexing 9 triangles".
  std::function<void(const maps::MapSource&, absl::Duration, absl::string_view)>
      on_progress = [](const auto&, auto, auto) {};
  absl::Duration progress_interval = absl::Seconds(2);
};

// The loaded maps.
class Engine {
 public:
  // Loads the maps at the paths. It logs nothing.
  //
  //  (1) A bad map, a file that cannot be listed or a clash of names affects no
  //      other map, and is listed in failures().
  //  (2) But a failure in one of the paths itself, rather than in an entry of a
  //      folder, is an error. So is having no map left.
  static absl::StatusOr<Engine> Open(const LoadOptions& options) {
    return Load(options, nullptr);
  }

  // Loads every map, keeps none in memory, and returns all the failures.
  static absl::StatusOr<std::vector<LoadFailure>> Check(
      const LoadOptions& options);

  // For maps made in code. Requires names that differ in more than case.
  explicit Engine(std::vector<LoadedMap> maps,
                  std::vector<LoadFailure> failures = {});

  // Loads the maps again into another engine, which shares this one's cache. A
  // map whose new file is bad keeps its present version. One whose file is gone
  // from its folder is dropped.
  absl::StatusOr<Engine> Reload(const LoadOptions& options) const {
    return Load(options, this);
  }

  // The map with this name, in any letter case; with no name, the only map. An
  // error is about the field `map`. For a map that did not load, it is
  // FAILED_PRECONDITION with the cause.
  absl::StatusOr<const LoadedMap*> Find(absl::string_view name) const;

  // Lowers the 256 MiB that cached outlines may take, for all maps together.
  void LimitOutlineCache(size_t bytes) const;

  // Sorted by name, without case.
  const std::vector<LoadedMap>& maps() const { return maps_; }
  const std::vector<LoadFailure>& failures() const { return failures_; }

 private:
  // `previous` is null for a first load.
  static absl::StatusOr<Engine> Load(const LoadOptions& options,
                                     const Engine* previous);

  std::vector<LoadedMap> maps_;
  std::vector<LoadFailure> failures_;
  // Null for maps made in code, whose hashes need not tell them apart.
  std::shared_ptr<OutlineStore> outlines_;
};

}  // namespace hullcast

#endif  // HULLCAST_CORE_ENGINE_ENGINE_H_
