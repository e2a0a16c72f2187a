#ifndef HULLCAST_CORE_MAPS_MESH_LAYERS_H_
#define HULLCAST_CORE_MAPS_MESH_LAYERS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "core/base/budget.h"
#include "core/maps/settings.h"

namespace hullcast::maps::mesh {

// Matches names against a map file's layers. Layers are numbered in order, so
// the first match of several names is the least of their numbers.
class LayerMatcher {
 public:
  static constexpr uint32_t kNone = UINT32_MAX;

  explicit LayerMatcher(absl::Span<const Layer> layers)
      : layers_(layers), uses_(layers.size()) {}

  // The first layer that matches `name`, or kNone. None matches an empty name.
  absl::StatusOr<uint32_t> FirstMatch(absl::string_view name);

  bool IsMovable(uint32_t layer) const {
    return layer != kNone && layers_[layer].movable;
  }

  // These two note that a layer had an effect. The first gives its contents.
  uint32_t UseForFaces(uint32_t layer);
  void UseForSubmodel(uint32_t layer) { uses_[layer].moves = true; }

  // Names the layers that had no effect, which may be misspelt. May be empty.
  std::string Warning() const;

 private:
  struct Use {
    bool blocks = false;
    bool moves = false;
  };

  absl::Span<const Layer> layers_;
  std::vector<Use> uses_;
  absl::flat_hash_map<std::string, uint32_t> matches_;
  Budget budget_;
};

}  // namespace hullcast::maps::mesh

#endif  // HULLCAST_CORE_MAPS_MESH_LAYERS_H_
