#include "server/rpc/map_set.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "core/base/status.h"

namespace hullcast::server {
namespace {

bool LessWithoutCase(absl::string_view a, absl::string_view b) {
  return std::ranges::lexicographical_compare(a, b, {}, absl::ascii_tolower,
                                              absl::ascii_tolower);
}

}  // namespace

MapSet::MapSet(std::vector<NamedMap> maps) : maps_(std::move(maps)) {
  std::ranges::sort(maps_, LessWithoutCase, &NamedMap::name);
}

absl::StatusOr<const NamedMap*> MapSet::Find(absl::string_view name) const {
  if (name.empty()) {
    if (maps_.size() == 1) return &maps_.front();
    return Invalid("map: is needed, since ", maps_.size(),
                   " maps are loaded: ", SomeNames());
  }
  const auto found =
      std::ranges::lower_bound(maps_, name, LessWithoutCase, &NamedMap::name);
  if (found != maps_.end() && absl::EqualsIgnoreCase(found->name, name)) {
    return &*found;
  }
  return absl::NotFoundError(
      absl::StrCat("map: none is named \"", name, "\"; loaded: ", SomeNames()));
}

std::string MapSet::SomeNames() const {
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

}  // namespace hullcast::server
