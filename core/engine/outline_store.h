// The outlines of whole bands of heights, for all the maps of an Engine.
//
// No request builds or waits for one. A request that finds none cuts the solids
// near its paths, and reports that work. Once a band's reported work would have
// paid for its whole outline, a background thread builds it. So a band that is
// used briefly costs no build, and a cache that is too small cannot thrash:
// each rebuild must be paid for again.

#ifndef HULLCAST_CORE_ENGINE_OUTLINE_STORE_H_
#define HULLCAST_CORE_ENGINE_OUTLINE_STORE_H_

#include <compare>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "core/base/lru_cache.h"
#include "core/bezier/outline/band_scene.h"
#include "core/engine/background_thread.h"
#include "core/maps/map.h"

namespace hullcast {

// Thread-safe. It outlives a reload, since its keys hold the maps' hashes.
class OutlineStore {
 public:
  static constexpr size_t kMaxBytes = size_t{256} << 20;

  // The whole outline of `scene`, which is on `map`. Null if it is not cached.
  std::shared_ptr<const bezier::Outline> Find(const maps::Map& map,
                                              const bezier::BandScene& scene);

  // Records the Budget steps that were spent for want of that outline.
  void ReportWork(const maps::Map& map, const bezier::BandScene& scene,
                  int64_t steps);

  // Lowers the capacity from kMaxBytes.
  void LimitBytes(size_t bytes);
  size_t bytes() const;

 private:
  // All that an outline depends on.
  struct Key {
    uint64_t map_hash;
    float low;
    float high;
    // As in solids::Subset.
    uint32_t mask;
    uint32_t passes;
    std::vector<uint8_t> absent_submodels;

    friend auto operator<=>(const Key&, const Key&) = default;
  };

  // How many bands' work is remembered.
  static constexpr size_t kMaxAccounts = 1024;

  static Key KeyOf(const maps::Map& map, const bezier::BandScene& scene);
  void Build(const solids::World& world, UpAxis up, const Key& key,
             Budget& budget);

  mutable std::mutex mutex_;
  LruCache<Key, std::shared_ptr<const bezier::Outline>> outlines_{kMaxBytes};
  // The steps that were reported, less those that builds have taken.
  LruCache<Key, int64_t> accounts_{kMaxAccounts};
  // Last, so that it stops before the rest is destroyed.
  BackgroundThread builder_;
};

}  // namespace hullcast

#endif  // HULLCAST_CORE_ENGINE_OUTLINE_STORE_H_
