#include "core/maps/mesh/layers.h"

#include <fnmatch.h>

#include "absl/strings/str_join.h"
#include "core/base/status.h"
#include "core/base/text.h"

namespace hullcast::maps::mesh {

absl::StatusOr<uint32_t> LayerMatcher::FirstMatch(absl::string_view name) {
  if (name.empty() || layers_.empty()) return kNone;
  const auto [entry, is_new] = matches_.emplace(name, kNone);
  if (!is_new) return entry->second;
  for (uint32_t i = 0; i < layers_.size(); ++i) {
    const std::string& pattern = layers_[i].match;
    if (!budget_.Spend(std::ssize(name) * std::ssize(pattern))) {
      return OverLimit("matching its names to `layers` passes the limit of ",
                       Budget::kStepsPerQuery, " steps of work");
    }
    if (fnmatch(pattern.c_str(), entry->first.c_str(), FNM_CASEFOLD) == 0) {
      return entry->second = i;
    }
  }
  return kNone;
}

uint32_t LayerMatcher::UseForFaces(uint32_t layer) {
  if (layer == kNone) return kBlocksAll;
  uses_[layer].blocks = true;
  return layers_[layer].contents;
}

std::string LayerMatcher::Warning() const {
  std::vector<std::string> idle;
  for (size_t i = 0; i < layers_.size(); ++i) {
    const bool movable = layers_[i].movable;
    if (movable ? uses_[i].moves : uses_[i].blocks) continue;
    idle.push_back(absl::StrCat(
        "the layer \"", Printable(layers_[i].match),
        movable ? "\" makes no node movable" : "\" applies to no face"));
  }
  return absl::StrJoin(idle, "; ");
}

}  // namespace hullcast::maps::mesh
