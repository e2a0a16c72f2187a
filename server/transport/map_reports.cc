#include "server/transport/map_reports.h"

#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "core/base/status.h"
#include "server/transport/log.h"

namespace hullcast::server {
namespace {

LoadOptions WithLogging(LoadOptions options) {
  options.on_replaced = [](const maps::Replacement& replacement) {
    LogInfo(absl::StrCat("map ", replacement.name, ": ", replacement.winner,
                         " replaces ", replacement.loser));
  };
  options.on_loaded = [](const maps::MapSource& source,
                         const LoadProgress& progress) {
    LogInfo(absl::StrCat("loaded ", source.name, " (", source.origin, ") in ",
                         absl::ToInt64Milliseconds(progress.took), " ms, ",
                         progress.loaded, " of ", progress.total));
    if (!progress.warning.empty()) {
      LogError(absl::StrCat(source.origin, ": ", progress.warning));
    }
  };
  options.on_progress = [](const maps::MapSource& source, absl::Duration took,
                           absl::string_view stage) {
    LogInfo(absl::StrCat("loading ", source.name, " for ",
                         absl::ToInt64Seconds(took), " s: ", stage));
  };
  options.on_failure = [](const LoadFailure& failure) {
    LogError(
        failure.kept.empty()
            ? absl::StrCat(failure.cause, "; leaving ", failure.name, " out")
            : absl::StrCat(failure.cause, "; keeping the old ",
                           absl::StrJoin(failure.kept, ", ")));
  };
  return options;
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Engine>> LoadAndLogMaps(
    const LoadOptions& options, const Engine* previous) {
  const absl::Time start = absl::Now();
  HULLCAST_ASSIGN_OR_RETURN(Engine engine,
                            previous == nullptr
                                ? Engine::Open(WithLogging(options))
                                : previous->Reload(WithLogging(options)));
  LogInfo(absl::StrCat("maps ready: ", engine.maps().size(), ", in ",
                       absl::ToInt64Milliseconds(absl::Now() - start), " ms"));
  return std::make_shared<const Engine>(std::move(engine));
}

absl::Status CheckAndListMaps(const LoadOptions& options, std::ostream& out) {
  // An unset variable in a script must not pass for a clean folder.
  if (options.paths.empty()) return Invalid("--check needs a PATH");
  const auto failures = Engine::Check(WithLogging(options));
  if (!failures.ok()) return absl::AbortedError(failures.status().message());
  for (const LoadFailure& failure : *failures) out << failure.cause << "\n";
  if (!failures->empty()) return Invalid("bad maps: ", failures->size());
  LogInfo("every map loads");
  return absl::OkStatus();
}

}  // namespace hullcast::server
