#include "core/engine/engine.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "core/base/status.h"
#include "core/engine/outline_store.h"

namespace hullcast {
namespace {

bool LessWithoutCase(absl::string_view a, absl::string_view b) {
  return std::ranges::lexicographical_compare(a, b, {}, absl::ascii_tolower,
                                              absl::ascii_tolower);
}

std::string SomeNames(absl::Span<const LoadedMap> maps) {
  constexpr size_t kMostNames = 8;
  std::string names = absl::StrJoin(
      maps.subspan(0, kMostNames), ", ",
      [](std::string* out, const LoadedMap& map) { *out += map.name; });
  if (maps.size() <= kMostNames) return names;
  return absl::StrCat(names, " and ", maps.size() - kMostNames, " more");
}

absl::StatusOr<const LoadedMap*> FindOnlyMap(const Engine& engine) {
  const std::vector<LoadedMap>& maps = engine.maps();
  if (maps.size() != 1) {
    return Invalid("map: is needed, since ", maps.size(),
                   " maps are loaded: ", SomeNames(maps));
  }
  // The caller may have meant the map that is missing.
  for (const LoadFailure& failure : engine.failures()) {
    if (!failure.kept.empty()) continue;
    return Invalid("map: is needed, since ", SomeNames(maps), " is loaded and ",
                   failure.name, " failed to load: ", failure.cause);
  }
  return &maps.front();
}

}  // namespace

Engine::Engine(std::vector<LoadedMap> maps, std::vector<LoadFailure> failures)
    : maps_(std::move(maps)), failures_(std::move(failures)) {
  std::ranges::sort(maps_, LessWithoutCase, &LoadedMap::name);
}

absl::StatusOr<const LoadedMap*> Engine::Find(absl::string_view name) const {
  if (name.empty()) return FindOnlyMap(*this);
  const auto found =
      std::ranges::lower_bound(maps_, name, LessWithoutCase, &LoadedMap::name);
  if (found != maps_.end() && absl::EqualsIgnoreCase(found->name, name)) {
    return &*found;
  }
  for (const LoadFailure& failure : failures_) {
    if (absl::EqualsIgnoreCase(failure.name, name)) {
      return absl::FailedPreconditionError(absl::StrCat(
          "map: \"", failure.name, "\" failed to load: ", failure.cause));
    }
  }
  std::string message = absl::StrCat("map: none is named \"", name,
                                     "\"; loaded: ", SomeNames(maps_));
  const auto unlisted = std::ranges::find_if(failures_, &LoadFailure::unlisted);
  if (unlisted != failures_.end()) {
    absl::StrAppend(&message, "; it may be in a file that failed to load: ",
                    unlisted->cause);
  }
  return absl::NotFoundError(message);
}

void Engine::LimitOutlineCache(size_t bytes) const {
  if (outlines_ != nullptr) outlines_->LimitBytes(bytes);
}

}  // namespace hullcast
