#include "core/engine/engine.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "core/base/status.h"
#include "core/engine/outline_store.h"

namespace hullcast {
namespace {

bool LessWithoutCase(absl::string_view a, absl::string_view b) {
  return std::ranges::lexicographical_compare(a, b, {}, absl::ascii_tolower,
                                              absl::ascii_tolower);
}

}  // namespace

Engine::Engine(std::vector<LoadedMap> maps, std::vector<LoadFailure> failures)
    : maps_(std::move(maps)), failures_(std::move(failures)) {
  std::ranges::sort(maps_, LessWithoutCase, &LoadedMap::name);
}

absl::StatusOr<const LoadedMap*> Engine::Find(absl::string_view name) const {
  if (name.empty()) return FindOnlyMap();
  const auto found =
      std::ranges::lower_bound(maps_, name, LessWithoutCase, &LoadedMap::name);
  if (found != maps_.end() && absl::EqualsIgnoreCase(found->name, name)) {
    return &*found;
  }
  return WhyMissing(name);
}

absl::StatusOr<const LoadedMap*> Engine::FindOnlyMap() const {
  if (maps_.size() != 1) {
    return Invalid("map: is needed, since ", maps_.size(),
                   " maps are loaded: ", SomeNames());
  }
  // The caller may have meant the map that is missing.
  for (const LoadFailure& failure : failures_) {
    if (!failure.kept.empty()) continue;
    return Invalid("map: is needed, since ", SomeNames(), " is loaded and ",
                   failure.name, " failed to load: ", failure.cause);
  }
  return &maps_.front();
}

absl::Status Engine::WhyMissing(absl::string_view name) const {
  for (const LoadFailure& failure : failures_) {
    if (absl::EqualsIgnoreCase(failure.name, name)) {
      return absl::FailedPreconditionError(absl::StrCat(
          "map: \"", failure.name, "\" failed to load: ", failure.cause));
    }
  }
  std::string message =
      absl::StrCat("map: none is named \"", name, "\"; loaded: ", SomeNames());
  const auto unlisted = std::ranges::find_if(failures_, &LoadFailure::unlisted);
  if (unlisted != failures_.end()) {
    absl::StrAppend(&message, "; it may be in a file that failed to load: ",
                    unlisted->cause);
  }
  return absl::NotFoundError(message);
}

void Engine::LimitOutlineCache(size_t bytes) const {
  if (maps_.empty() || maps_.front().outlines == nullptr) return;
  maps_.front().outlines->LimitBytes(bytes);
}

std::string Engine::SomeNames() const {
  constexpr size_t kMostNames = 8;
  std::string names;
  for (size_t i = 0; i < std::min(maps_.size(), kMostNames); ++i) {
    absl::StrAppend(&names, i == 0 ? "" : ", ", maps_[i].name);
  }
  if (maps_.size() > kMostNames) {
    absl::StrAppend(&names, " and ", maps_.size() - kMostNames, " more");
  }
  return names;
}

}  // namespace hullcast
