#include "core/engine/outline_store.h"

#include <algorithm>
#include <utility>

namespace hullcast {
namespace {

// The expected cost of a whole outline, for each solid of the map. Most solids
// are outside any one band.
constexpr int64_t kStepsPerSolid = 200;

// An outline that was evicted, or could not be made, is not built again until
// this many times the cost of its build has been reported.
constexpr int64_t kRebuildFactor = 8;

}  // namespace

OutlineStore::Key OutlineStore::KeyOf(const maps::Map& map,
                                      const bezier::BandScene& scene) {
  const solids::Subset subset = scene.solids().fixed();
  return {map.hash,
          scene.band().low,
          scene.band().high,
          subset.mask & subset.set.contents(),
          subset.passes,
          {subset.absent_submodels.begin(), subset.absent_submodels.end()}};
}

std::shared_ptr<const bezier::Outline> OutlineStore::Find(
    const maps::Map& map, const bezier::BandScene& scene) {
  const Key key = KeyOf(map, scene);
  const std::lock_guard lock(mutex_);
  const auto* found = outlines_.Find(key);
  return found != nullptr ? *found : nullptr;
}

void OutlineStore::ReportWork(const maps::Map& map,
                              const bezier::BandScene& scene, int64_t steps) {
  Key key = KeyOf(map, scene);
  {
    const std::lock_guard lock(mutex_);
    if (int64_t* account = accounts_.Find(key)) {
      steps = *account += steps;
    } else {
      accounts_.Insert(key, steps, 1);
    }
  }
  const auto solid_count =
      static_cast<int64_t>(map.AsSolids()->solids().size());
  if (steps < kStepsPerSolid * solid_count) return;
  // The copy keeps the map alive through a reload.
  builder_.RunIfIdle(
      [this, map, up = scene.up(), key = std::move(key)](Budget& budget) {
        Build(*map.AsSolids(), up, key, budget);
      });
}

void OutlineStore::Build(const solids::World& world, UpAxis up, const Key& key,
                         Budget& budget) {
  {
    // A report may arrive just after the build that it asks for.
    const std::lock_guard lock(mutex_);
    if (outlines_.Find(key) != nullptr) return;
  }
  const solids::Subset subset = {.set = world.solids(),
                                 .mask = key.mask,
                                 .passes = key.passes,
                                 .absent_submodels = key.absent_submodels};
  absl::StatusOr<bezier::Outline> outline =
      bezier::Outline::MakeWhole(subset, {key.low, key.high}, up, budget);
  const std::lock_guard lock(mutex_);
  accounts_.Insert(key, -kRebuildFactor * budget.spent(), 1);
  if (!outline.ok()) return;
  const size_t bytes = outline->bytes() + 2 * key.absent_submodels.size();
  outlines_.Insert(key, std::make_shared<bezier::Outline>(*std::move(outline)),
                   bytes);
}

void OutlineStore::LimitBytes(size_t bytes) {
  const std::lock_guard lock(mutex_);
  outlines_.set_capacity(std::min(bytes, kMaxBytes));
}

size_t OutlineStore::bytes() const {
  const std::lock_guard lock(mutex_);
  return outlines_.total_cost();
}

}  // namespace hullcast
