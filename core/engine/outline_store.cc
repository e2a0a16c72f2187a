#include "core/engine/outline_store.h"

#include <pthread.h>

#include <algorithm>
#include <mutex>
#include <utility>

namespace hullcast {
namespace {

// The expected cost of a whole outline, for each solid of the map. Most solids
// are outside any one band.
constexpr int64_t kStepsPerSolid = 200;

// An outline that was evicted, or could not be made, is not built again until
// this many times the cost of its build has been reported.
constexpr int64_t kRebuildFactor = 8;

// The usual cost of a path without a whole outline, beyond its cost with one.
constexpr int64_t kStepsPerPath = 2000;
// Smaller batches gain too little to risk a build that costs more than
// expected.
constexpr size_t kLeastBatchToBuild = 1000;

// A band may never be asked again, so one request justifies a build only with
// this many times its expected cost: as a saving that is still to come, or as
// work already done, which a build in the background cannot win back.
constexpr int64_t kBatchFactor = 4;
constexpr int64_t kMidRequestFactor = 16;

// Guards every store. A fork() waits for it, since a builder may hold it while
// no query is running, and the child would have no thread to unlock it.
std::mutex& StoreMutex() {
  static std::mutex mutex;
  constexpr auto kLock = [] { mutex.lock(); };
  constexpr auto kUnlock = [] { mutex.unlock(); };
  [[maybe_unused]] static const int registered =
      pthread_atfork(kLock, kUnlock, kUnlock);
  return mutex;
}

int64_t ExpectedSteps(const maps::Map& map) {
  return kStepsPerSolid * static_cast<int64_t>(map.AsSolids()->solids().size());
}

// Passes a request's interruptions on to work that has a limit of its own.
class RequestInterrupt final : public Interrupt {
 public:
  explicit RequestInterrupt(Budget& request) : request_(request) {}

  absl::Status Check() const override {
    constexpr int64_t kStepsPerCheck = 50'000;
    request_.StartQuery();
    return request_.Spend(kStepsPerCheck) ? absl::OkStatus()
                                          : request_.status();
  }

 private:
  Budget& request_;
};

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
  const std::lock_guard lock(StoreMutex());
  const auto* found = outlines_.Find(key);
  return found != nullptr ? *found : nullptr;
}

std::shared_ptr<const bezier::Outline> OutlineStore::FindOrBuild(
    const maps::Map& map, const bezier::BandScene& scene, size_t batch_size,
    Budget& budget) {
  if (auto found = Find(map, scene)) return found;
  Key key = KeyOf(map, scene);
  const int64_t account = Credit(key, 0);
  const int64_t saving = kStepsPerPath * static_cast<int64_t>(std::min<size_t>(
                                             batch_size, INT32_MAX));
  if (batch_size >= kLeastBatchToBuild &&
      saving + std::min<int64_t>(account, 0) >=
          kBatchFactor * ExpectedSteps(map)) {
    // If this runs out, the batch is still answered from the nearby solids.
    const RequestInterrupt interrupt(budget);
    Budget own(&interrupt, std::min(2 * saving, Budget::kStepsPerQuery));
    auto built = Build(*map.AsSolids(), scene.up(), key, own);
    // So that a request that timed out is quicker the next time.
    if (!budget.status().ok()) {
      BuildInBackground(map, scene.up(), std::move(key));
    }
    return built;
  }
  if (account >= ExpectedSteps(map)) {
    BuildInBackground(map, scene.up(), std::move(key));
  }
  return nullptr;
}

void OutlineStore::ReportWork(const maps::Map& map,
                              const bezier::BandScene& scene, int64_t steps) {
  Key key = KeyOf(map, scene);
  if (Credit(key, steps) >= kMidRequestFactor * ExpectedSteps(map)) {
    BuildInBackground(map, scene.up(), std::move(key));
  }
}

int64_t OutlineStore::Credit(const Key& key, int64_t steps) {
  const std::lock_guard lock(StoreMutex());
  if (int64_t* account = accounts_.Find(key)) return *account += steps;
  if (steps != 0) accounts_.Insert(key, steps, 1);
  return steps;
}

void OutlineStore::BuildInBackground(const maps::Map& map, UpAxis up, Key key) {
  // The copy keeps the map alive through a reload.
  builder_.RunIfIdle([this, map, up, key = std::move(key)](Budget& budget) {
    Build(*map.AsSolids(), up, key, budget);
  });
}

std::shared_ptr<const bezier::Outline> OutlineStore::Build(
    const solids::World& world, UpAxis up, const Key& key, Budget& budget) {
  {
    // Another thread may have built it just now.
    const std::lock_guard lock(StoreMutex());
    if (const auto* found = outlines_.Find(key)) return *found;
  }
  const solids::Subset subset = {.set = world.solids(),
                                 .mask = key.mask,
                                 .passes = key.passes,
                                 .absent_submodels = key.absent_submodels};
  absl::StatusOr<bezier::Outline> outline =
      bezier::Outline::MakeWhole(subset, {key.low, key.high}, up, budget);
  const std::lock_guard lock(StoreMutex());
  accounts_.Insert(key, -kRebuildFactor * budget.spent(), 1);
  if (!outline.ok()) return nullptr;
  const size_t bytes = outline->bytes() + 2 * key.absent_submodels.size();
  auto built = std::make_shared<const bezier::Outline>(*std::move(outline));
  outlines_.Insert(key, built, bytes);
  return built;
}

void OutlineStore::LimitBytes(size_t bytes) {
  const std::lock_guard lock(StoreMutex());
  outlines_.set_capacity(std::min(bytes, kMaxBytes));
}

size_t OutlineStore::bytes() const {
  const std::lock_guard lock(StoreMutex());
  return outlines_.total_cost();
}

}  // namespace hullcast
