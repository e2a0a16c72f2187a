// The cache under threads. These also run under ThreadSanitizer.

#include <atomic>
#include <chrono>
#include <cstddef>
#include <latch>
#include <thread>
#include <utility>
#include <vector>

#include "core/base/lru_cache.h"
#include "core/bezier/outline/outline.h"
#include "core/engine/background_thread.h"
#include "gtest/gtest.h"
#include "tests/engine/worlds.h"
#include "tests/support/status.h"

namespace hullcast::bezier {
namespace {

using test::FailsWith;
using test::Jumble;
using test::kJumbleBounds;

struct Blob {
  size_t bytes() const { return size; }
  size_t size = 0;
};
using Cache = LruCache<int, Blob>;

constexpr size_t kRoom = 10'000;
constexpr int64_t kManySteps = 1'000'000;

// Stops work once it is pulled.
class Cord final : public Interrupt {
 public:
  explicit Cord(absl::Status reason) : reason_(std::move(reason)) {}
  void Pull() { pulled_ = true; }
  absl::Status Check() const override {
    return pulled_ ? reason_ : absl::OkStatus();
  }

 private:
  const absl::Status reason_;
  std::atomic<bool> pulled_ = false;
};

// Whether the cache had to build a value of this size.
bool Builds(Cache& cache, int key, size_t size = 1000) {
  Budget budget;
  bool built = false;
  const auto blob = cache.Get(key, budget, [&](Budget& /*own*/) {
    built = true;
    return Blob{size};
  });
  EXPECT_EQ(blob.value()->size, size);
  return built;
}

TEST(LruCache, ThreadsThatWantOneValueShareOneBuild) {
  constexpr int kThreads = 6;
  Cache cache(kRoom);
  std::latch started(kThreads);
  std::atomic<int> builds = 0;
  std::vector<std::jthread> threads(kThreads);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      Budget budget;
      started.count_down();
      EXPECT_OK(cache.Get(1, budget, [&](Budget& /*own*/) {
        ++builds;
        started.wait();
        return Blob{};
      }));
    });
  }
  threads.clear();
  EXPECT_EQ(builds, 1);
}

TEST(LruCache, ABuildHoldsUpOnlyThoseWhoWantItAndCanWait) {
  Cache cache(kRoom);
  Cord evicted(absl::AbortedError("evicted"));
  std::latch building(1);
  const std::jthread builder([&] {
    Budget budget(&evicted);
    const auto endless = [&](Budget& own) -> absl::StatusOr<Blob> {
      building.count_down();
      while (own.Spend(1)) std::this_thread::yield();
      return own.status();
    };
    EXPECT_TRUE(FailsWith(cache.Get(1, budget, endless), "evicted"));
  });
  building.wait();
  EXPECT_TRUE(Builds(cache, 2));

  Cord late(absl::DeadlineExceededError("late"));
  late.Pull();
  Budget hasty(&late);
  EXPECT_TRUE(
      FailsWith(cache.Get(1, hasty, [](Budget&) { return Blob{}; }), "late"));

  // One that waits takes over.
  const std::jthread waiter([&] { EXPECT_TRUE(Builds(cache, 1)); });
  std::this_thread::sleep_for(std::chrono::milliseconds(1));
  evicted.Pull();
}

TEST(LruCache, AnInterruptedBuildLeavesNothing) {
  Cache cache(kRoom);
  Cord late(absl::DeadlineExceededError("late"));
  late.Pull();
  Budget budget(&late);
  const auto build = [&](Budget& own) -> absl::StatusOr<Blob> {
    if (!own.Spend(kManySteps)) return own.status();
    return Blob{1000};
  };
  EXPECT_TRUE(FailsWith(cache.Get(1, budget, build), "late"));
  EXPECT_EQ(cache.bytes(), 0);
  EXPECT_TRUE(Builds(cache, 1));
}

TEST(LruCache, ABuildThatIsTooDearFailsOnceAndCostsItsCallerNothing) {
  Cache cache(kRoom);
  int builds = 0;
  const auto dear = [&](Budget& own) -> absl::StatusOr<Blob> {
    ++builds;
    while (own.Spend(kManySteps)) continue;
    return own.status();
  };
  Budget budget;
  EXPECT_TRUE(FailsWith(cache.Get(1, budget, dear), "limit of"));
  EXPECT_TRUE(FailsWith(cache.Get(1, budget, dear), "limit of"));
  EXPECT_EQ(builds, 1);
  EXPECT_TRUE(budget.Spend(Budget::kStepsPerQuery));
}

TEST(LruCache, DropsWhatWasUsedLongestAgo) {
  Cache cache(kRoom);
  EXPECT_TRUE(Builds(cache, 0));
  for (int key = 1; key < 100; ++key) {
    EXPECT_TRUE(Builds(cache, key));
    EXPECT_FALSE(Builds(cache, 0));
    EXPECT_LE(cache.bytes(), kRoom);
  }
  EXPECT_TRUE(Builds(cache, 1));
  EXPECT_TRUE(
      Builds(cache, 100, kRoom));  // Too large to keep, so it evicts nothing.
  EXPECT_FALSE(Builds(cache, 99));
}

TEST(OutlineCache, ALayerThatWasGivenUpIsFinishedInTheBackground) {
  const solids::World world = Jumble(1, 600);
  const trace::Scene scene = trace::SceneOf(world, {.acceleration = Vec3f{}});
  OutlineCache cache(kOutlineCacheBytes);
  std::latch finished(1);
  BackgroundThread background;
  const auto finish = [&](const SharedSections::Key& key) {
    background.RunIfIdle([&, key](Budget& own) {
      EXPECT_OK(GetSections(world, key, cache, own));
      finished.count_down();
    });
  };
  Cord late(absl::DeadlineExceededError("late"));
  late.Pull();
  Budget hasty(&late);
  const Outline::Use use = {.band = {50, 90}};
  ASSERT_TRUE(
      FailsWith(Outline::Make(scene, use, {&cache, 0, finish}, hasty), "late"));
  finished.wait();
  const size_t bytes = cache.bytes();
  EXPECT_GT(bytes, 0);
  Budget budget;
  EXPECT_OK(Outline::Make(scene, use, {&cache}, budget));
  EXPECT_EQ(cache.bytes(), bytes);
}

TEST(BackgroundThread, DoesOneThingAtATimeAndStopsWhenDestroyed) {
  std::atomic<int> runs = 0;
  const auto endless = [&](Budget& budget) {
    ++runs;
    while (budget.Spend(kManySteps)) {
      budget.StartQuery();
      std::this_thread::yield();
    }
  };
  {
    BackgroundThread background;
    background.RunIfIdle(endless);
    background.RunIfIdle(endless);
  }
  EXPECT_EQ(runs, 1);
}

TEST(OutlineCache, ThreadsGetTheSameOutlinesFromACacheThatKeepsEvicting) {
  const solids::World world = Jumble(1, 150);
  const trace::Scene scene = trace::SceneOf(world, {.acceleration = Vec3f{}});
  const auto segments = [&](float low, OutlineCache& cache) {
    Budget budget;
    const Outline outline =
        Outline::Make(scene, {.band = {low, low + 40}}, {&cache}, budget)
            .value();
    std::vector<Segment2> all = outline.scene().map->layout().segments;
    const auto fresh = outline.scene().extra->segments();
    all.insert(all.end(), fresh.begin(), fresh.end());
    return all;
  };
  constexpr size_t kAFewLayers = 100'000;
  OutlineCache shared(kAFewLayers);
  std::vector<std::jthread> threads(4);
  for (unsigned seed = 0; seed < threads.size(); ++seed) {
    threads[seed] = std::jthread([&, seed] {
      trace::Random random(seed);
      for (int i = 0; i < 50; ++i) {
        const float low = random.Between(50, 200);
        OutlineCache empty(kOutlineCacheBytes);
        EXPECT_TRUE(segments(low, shared) == segments(low, empty)) << low;
        EXPECT_LE(shared.bytes(), kAFewLayers);
      }
    });
  }
  threads.clear();
  EXPECT_GT(shared.bytes(), kAFewLayers / 2);
}

}  // namespace
}  // namespace hullcast::bezier
