// The outlines of whole bands of heights, for all the maps of an Engine.
//
// A request that finds none cuts the solids near its paths, and reports that
// work. Once a band's reported work would have paid for its whole outline, a
// background thread builds it. So a band that is used briefly costs no build,
// and a cache that is too small cannot thrash: each rebuild must be paid for
// again. Only a batch that is large enough to pay for the outline alone builds
// it on its own thread, and no request waits for another's build.

#ifndef HULLCAST_CORE_ENGINE_OUTLINE_STORE_H_
#define HULLCAST_CORE_ENGINE_OUTLINE_STORE_H_

#include <compare>
#include <cstddef>
#include <cstdint>
#include <memory>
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

  // The same, at the start of a batch of `batch_size` paths. It builds the
  // outline, now or in the background, if that pays. If `budget` is interrupted
  // it gives null, and the budget has failed.
  std::shared_ptr<const bezier::Outline> FindOrBuild(
      const maps::Map& map, const bezier::BandScene& scene, size_t batch_size,
      Budget& budget);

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
  // Adds `steps` to a band's account, and returns the sum.
  int64_t Credit(const Key& key, int64_t steps);
  void BuildInBackground(const maps::Map& map, UpAxis up, Key key);
  // Null if it cannot be made.
  std::shared_ptr<const bezier::Outline> Build(const solids::World& world,
                                               UpAxis up, const Key& key,
                                               Budget& budget);

  LruCache<Key, std::shared_ptr<const bezier::Outline>> outlines_{kMaxBytes};
  // The steps that were reported, less those that builds have taken.
  LruCache<Key, int64_t> accounts_{kMaxAccounts};
  // Last, so that it stops before the rest is destroyed.
  BackgroundThread builder_;
};

}  // namespace hullcast

#endif  // HULLCAST_CORE_ENGINE_OUTLINE_STORE_H_
