// The cached outlines of all the maps of an Engine.

#ifndef HULLCAST_CORE_ENGINE_OUTLINE_STORE_H_
#define HULLCAST_CORE_ENGINE_OUTLINE_STORE_H_

#include "core/bezier/outline/outline.h"
#include "core/engine/background_thread.h"
#include "core/maps/map.h"

namespace hullcast {

// Thread-safe. It outlives a reload, since its keys hold the maps' hashes.
class OutlineStore {
 public:
  bezier::OutlineCache& cache() { return cache_; }

  // Builds, in the background, sections that a query was stopped waiting for.
  // Otherwise queries with short timeouts would never find them built.
  void BuildLater(const maps::Map& map,
                  const bezier::SharedSections::Key& key) {
    // The copy keeps the map alive through a reload.
    builder_.RunIfIdle([this, map, key](Budget& budget) {
      GetSections(*map.AsSolids(), key, cache_, budget).IgnoreError();
    });
  }

 private:
  bezier::OutlineCache cache_{bezier::kOutlineCacheBytes};
  BackgroundThread builder_;
};

}  // namespace hullcast

#endif  // HULLCAST_CORE_ENGINE_OUTLINE_STORE_H_
