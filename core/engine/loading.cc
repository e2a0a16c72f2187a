// The policy of loading: which maps an Engine gets, which it keeps from an
// earlier load, and why the others are bad.

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <map>
#include <mutex>
#include <string>
#include <system_error>
#include <thread>
#include <utility>

#include "absl/strings/match.h"
#include "absl/time/clock.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "core/base/try_thread.h"
#include "core/engine/engine.h"
#include "core/engine/outline_store.h"

namespace hullcast {
namespace {

namespace fs = std::filesystem;

enum class Purpose { kFirstLoad, kReload, kCheck };

struct Loaded {
  std::vector<LoadedMap> maps;
  std::vector<maps::BadMap> bad;
  // As in maps::Catalog.
  std::vector<fs::path> hidden;
};

// The stage that each map has reached while it loads. Thread-safe.
class ProgressTracker {
 public:
  void Set(const maps::MapSource& source, std::string stage) {
    const std::scoped_lock lock(mutex_);
    loading_.try_emplace(&source, absl::Now(), "").first->second.second =
        std::move(stage);
  }

  void Finish(const maps::MapSource& source) {
    const std::scoped_lock lock(mutex_);
    loading_.erase(&source);
  }

  void FinishThread() {
    const std::scoped_lock lock(mutex_);
    ++finished_threads_;
    changed_.notify_one();
  }

  // At each interval, reports the maps that have taken at least that long.
  void ReportUntilFinished(int64_t threads, const LoadOptions& options) {
    std::unique_lock lock(mutex_);
    while (!changed_.wait_for(
        lock, absl::ToChronoMicroseconds(options.progress_interval),
        [&] { return finished_threads_ == threads; })) {
      for (const auto& [source, state] : loading_) {
        const auto& [start, stage] = state;
        const absl::Duration took = absl::Now() - start;
        if (took < options.progress_interval) continue;
        options.on_progress(*source, took, stage);
      }
    }
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  int64_t finished_threads_ = 0;
  // When each started, and its stage.
  std::map<const maps::MapSource*, std::pair<absl::Time, std::string>> loading_;
};

// Sources are taken in order, so the first error among the results is the
// first bad map's, whatever the number of threads.
std::vector<absl::StatusOr<maps::Map>> LoadInParallel(
    const std::vector<maps::MapSource>& sources, const LoadOptions& options,
    Purpose purpose) {
  std::vector<absl::StatusOr<maps::Map>> results(
      sources.size(), absl::CancelledError("loading was stopped"));
  std::atomic<size_t> next = 0;
  std::atomic<size_t> loaded = 0;
  ProgressTracker progress;
  const auto work = [&] {
    for (size_t i = next++; i < sources.size() && !options.should_stop();
         i = next++) {
      const absl::Time start = absl::Now();
      const auto on_stage = [&](std::string stage) {
        progress.Set(sources[i], std::move(stage));
      };
      on_stage("reading");
      results[i] = options.load(sources[i], {options.up, on_stage});
      progress.Finish(sources[i]);
      if (results[i].ok()) {
        options.on_loaded(sources[i], {absl::Now() - start, ++loaded,
                                       sources.size(), results[i]->warning});
        if (purpose == Purpose::kCheck) results[i] = maps::Map();
      } else if (purpose == Purpose::kFirstLoad && sources[i].named_outright) {
        next = sources.size();
      }
    }
  };
  std::vector<std::jthread> threads(
      std::min<size_t>(options.threads, sources.size()));
  for (std::jthread& thread : threads) {
    thread = TryThread([&] {
      work();
      progress.FinishThread();
    });
  }
  const auto started = std::ranges::count_if(threads, &std::jthread::joinable);
  if (started == 0) work();
  progress.ReportUntilFinished(started, options);
  threads.clear();
  return results;
}

absl::StatusOr<Loaded> LoadAll(const LoadOptions& options, Purpose purpose) {
  maps::Catalog catalog = options.paths.empty()
                              ? maps::Catalog{.sources = maps::BuiltInMaps()}
                              : maps::MakeCatalog(options.paths);
  const auto is_fatal = [&](const auto& found) {
    return purpose == Purpose::kFirstLoad && found.named_outright;
  };
  for (const maps::BadMap& bad : catalog.bad) {
    if (is_fatal(bad)) return bad.cause;
  }
  std::ranges::for_each(catalog.replacements, options.on_replaced);

  const auto results = LoadInParallel(catalog.sources, options, purpose);
  Loaded loaded = {.maps = {},
                   .bad = std::move(catalog.bad),
                   .hidden = std::move(catalog.hidden)};
  for (size_t i = 0; i < results.size(); ++i) {
    const maps::MapSource& source = catalog.sources[i];
    const absl::Status& status = results[i].status();
    if (status.ok()) {
      loaded.maps.push_back(
          {*results[i], Printable(source.name), source.origin, source.path});
    } else if (absl::IsCancelled(status) || is_fatal(source)) {
      return status;
    } else {
      loaded.bad.push_back({source.name, source.path, status});
    }
  }
  return loaded;
}

LoadFailure FailureOf(const maps::BadMap& bad) {
  return {Printable(bad.name), Printable(bad.cause.message()), bad.unlisted};
}

auto FindByName(std::vector<LoadedMap>& maps, absl::string_view name) {
  return std::ranges::find_if(maps, [&](const LoadedMap& map) {
    return absl::EqualsIgnoreCase(map.name, name);
  });
}

// Whether `old` is a map that `bad` may be the new version of.
bool Concerns(const maps::BadMap& bad, const LoadedMap& old) {
  if (bad.unlisted) {
    return old.path == bad.path || old.path.parent_path() == bad.path;
  }
  return absl::EqualsIgnoreCase(old.name, Printable(bad.name));
}

// Serves the previous versions of the maps that `bad` concerns. They displace
// those of other packages, which a damaged one would otherwise uncover.
std::vector<std::string> KeepPrevious(const maps::BadMap& bad,
                                      const Engine& previous,
                                      std::vector<LoadedMap>& maps) {
  std::vector<std::string> kept;
  for (const LoadedMap& old : previous.maps()) {
    if (!Concerns(bad, old)) continue;
    const auto rival = FindByName(maps, old.name);
    if (rival == maps.end()) {
      maps.push_back(old);
    } else {
      *rival = old;
    }
    kept.push_back(old.name);
  }
  return kept;
}

// A file that is cut short may no longer pass for a map at all, and so not be
// listed. It is still a bad new file, not a removed one.
void AddUnrecognized(const Engine& previous, Loaded& loaded) {
  for (const LoadedMap& old : previous.maps()) {
    const auto concerns = [&](const auto& bad) { return Concerns(bad, old); };
    std::error_code unused;
    if (old.origin == old.path.native() && fs::exists(old.path, unused) &&
        FindByName(loaded.maps, old.name) == loaded.maps.end() &&
        std::ranges::none_of(loaded.bad, concerns) &&
        std::ranges::count(loaded.hidden, old.path) == 0) {
      loaded.bad.push_back(
          {old.name, old.path, Invalid(old.origin, ": is no longer a map")});
    }
  }
}

}  // namespace

absl::StatusOr<Engine> Engine::Load(const LoadOptions& options,
                                    const Engine* previous) {
  HULLCAST_ASSIGN_OR_RETURN(
      Loaded loaded, LoadAll(options, previous == nullptr ? Purpose::kFirstLoad
                                                          : Purpose::kReload));
  if (previous != nullptr) AddUnrecognized(*previous, loaded);
  std::vector<LoadFailure> failures;
  for (const maps::BadMap& bad : loaded.bad) {
    LoadFailure& failure = failures.emplace_back(FailureOf(bad));
    if (previous != nullptr) {
      failure.kept = KeepPrevious(bad, *previous, loaded.maps);
    }
    options.on_failure(failure);
  }
  if (loaded.maps.empty()) return Invalid("no map could be loaded");
  Engine engine(std::move(loaded.maps), std::move(failures));
  if (previous != nullptr) engine.outlines_ = previous->outlines_;
  if (engine.outlines_ == nullptr) {
    engine.outlines_ = std::make_shared<OutlineStore>();
  }
  for (LoadedMap& map : engine.maps_) map.outlines = engine.outlines_;
  return engine;
}

absl::StatusOr<std::vector<LoadFailure>> Engine::Check(
    const LoadOptions& options) {
  HULLCAST_ASSIGN_OR_RETURN(const Loaded loaded,
                            LoadAll(options, Purpose::kCheck));
  std::vector<LoadFailure> failures(loaded.bad.size());
  std::ranges::transform(loaded.bad, failures.begin(), FailureOf);
  return failures;
}

}  // namespace hullcast
