#include "server/map_loader.h"

#include <algorithm>
#include <atomic>
#include <system_error>
#include <thread>
#include <utility>

#include "absl/strings/match.h"
#include "absl/time/clock.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "core/maps/catalog.h"
#include "server/log.h"
#include "server/try_thread.h"

namespace hullcast::server {
namespace {

int64_t MillisecondsSince(absl::Time start) {
  return absl::ToInt64Milliseconds(absl::Now() - start);
}

// Sources are taken in order, so the first error among the results is the
// first bad map's, whatever the number of threads.
std::vector<absl::StatusOr<maps::Map>> LoadInParallel(
    const std::vector<maps::MapSource>& sources, const LoadOptions& options,
    bool stop_at_error) {
  std::vector<absl::StatusOr<maps::Map>> results(
      sources.size(), absl::CancelledError("loading was stopped"));
  std::atomic<size_t> next = 0;
  std::atomic<size_t> loaded = 0;
  const auto work = [&] {
    for (size_t i = next++; i < sources.size() && !options.should_stop();
         i = next++) {
      const absl::Time start = absl::Now();
      results[i] = maps::Load(sources[i]);
      if (results[i].ok()) {
        LogInfo(absl::StrCat("loaded ", sources[i].name, " (",
                             sources[i].origin, ") in ",
                             MillisecondsSince(start), " ms, ", ++loaded,
                             " of ", sources.size()));
      } else if (stop_at_error) {
        next = sources.size();
      }
    }
  };
  std::vector<std::jthread> threads(
      std::min<size_t>(options.threads, sources.size()));
  for (std::jthread& thread : threads) thread = TryThread(work);
  if (std::ranges::none_of(threads, &std::jthread::joinable)) work();
  threads.clear();
  return results;
}

// A file that is cut short may no longer pass for a map at all, and so not be
// listed. It is still a bad new file, not a removed one.
void KeepUnlisted(const MapSet& previous, std::vector<NamedMap>& maps) {
  for (const NamedMap& old : previous.maps()) {
    std::error_code unused;
    const auto same_name = [&](const NamedMap& map) {
      return absl::EqualsIgnoreCase(map.name, old.name);
    };
    if (std::ranges::none_of(maps, same_name) &&
        std::filesystem::exists(old.origin, unused)) {
      LogError(absl::StrCat(
          old.origin, ": is no longer a map; keeping the old ", old.name));
      maps.push_back(old);
    }
  }
}

}  // namespace

absl::StatusOr<std::shared_ptr<const MapSet>> LoadMaps(
    const LoadOptions& options, const MapSet* previous) {
  const absl::Time start = absl::Now();
  HULLCAST_ASSIGN_OR_RETURN(const std::vector<maps::MapSource> sources,
                            options.paths.empty()
                                ? maps::BuiltInMaps()
                                : maps::FindMaps(options.paths));
  const auto results = LoadInParallel(sources, options, previous == nullptr);

  std::vector<NamedMap> maps;
  for (size_t i = 0; i < sources.size(); ++i) {
    const std::string name = Printable(sources[i].name);
    const absl::Status& status = results[i].status();
    if (status.ok()) {
      maps.push_back({*results[i], name, sources[i].origin});
    } else if (previous == nullptr || absl::IsCancelled(status)) {
      return status;
    } else if (const auto old = previous->Find(name); old.ok()) {
      LogError(absl::StrCat(status.message(), "; keeping the old ", name));
      maps.push_back(**old);
    } else {
      LogError(absl::StrCat(status.message(), "; leaving ", name, " out"));
    }
  }
  if (previous != nullptr) KeepUnlisted(*previous, maps);
  LogInfo(absl::StrCat("maps ready: ", maps.size(), ", in ",
                       MillisecondsSince(start), " ms"));
  return std::make_shared<const MapSet>(std::move(maps));
}

}  // namespace hullcast::server
