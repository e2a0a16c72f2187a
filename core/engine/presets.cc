#include "core/engine/presets.h"

#include "core/base/status.h"
#include "core/engine/loaded_map.h"
#include "core/solids/world.h"

namespace hullcast {

absl::StatusOr<Box3f> BoxOf(Preset preset, const LoadedMap& map) {
  if (map.solids == nullptr) return BoxOf(preset);
  const absl::StatusOr<UpAxis> up = RequireUp(map.solids->rules(), "its box");
  if (!up.ok()) return Prefixed(up.status(), "preset: ");
  return FromUpright(*up, BoxOf(preset));
}

}  // namespace hullcast
