// The cache of outlines. These also run under ThreadSanitizer.

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <memory>
#include <stop_token>
#include <thread>
#include <utility>
#include <vector>

#include "core/base/lru_cache.h"
#include "core/engine/background_thread.h"
#include "core/engine/check_query.h"
#include "core/engine/outline_store.h"
#include "gtest/gtest.h"
#include "tests/engine/worlds.h"
#include "tests/support/status.h"

namespace hullcast {
namespace {

using bezier::Cubic;
using bezier::Result;
using test::FailsWith;
using test::Jumble;

constexpr int64_t kManySteps = 1'000'000;

LoadedMap Uncached(solids::World world) {
  LoadedMap map;
  map.solids = std::make_shared<const solids::World>(std::move(world));
  return map;
}

LoadedMap WithCache(LoadedMap map) {
  map.outlines = std::make_shared<OutlineStore>();
  return map;
}

std::vector<Cubic> RandomCubics(size_t count) {
  trace::Random random(5);
  std::vector<Cubic> cubics(count);
  for (Cubic& cubic : cubics) {
    const Vec3f near = random.Vector(500);
    for (Point2& point : cubic) {
      const Vec3f place = near + random.Vector(30);
      point = {place.x, place.y};
    }
  }
  return cubics;
}

std::vector<Result> Check(const LoadedMap& map,
                          const CheckQuery::Settings& settings,
                          absl::Span<const Cubic> cubics) {
  Budget budget;
  std::vector<Result> results(cubics.size());
  EXPECT_OK(CheckQuery::Make(map, settings, budget)
                .value()
                .Run(cubics, absl::MakeSpan(results), budget));
  return results;
}

// Asks until the cache has grown, and says whether it did.
bool AskUntilCached(const LoadedMap& map, const CheckQuery::Settings& settings,
                    absl::Span<const Cubic> cubics) {
  const size_t before = map.outlines->bytes();
  for (int i = 0; i < 30'000 && map.outlines->bytes() == before; ++i) {
    Check(map, settings, cubics);
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return map.outlines->bytes() > before;
}

TEST(LruCache, EvictsTheLeastRecentlyUsed) {
  LruCache<int, int> cache(10);
  cache.Insert(0, -1, 3);
  for (int key = 1; key < 100; ++key) {
    cache.Insert(key, key, 3);
    ASSERT_NE(cache.Find(0), nullptr);
    EXPECT_LE(cache.total_cost(), 10);
  }
  EXPECT_EQ(cache.Find(97), nullptr);
  cache.Insert(100, 100, 11);  // Too large to keep, so it evicts nothing.
  EXPECT_EQ(cache.Find(100), nullptr);
  cache.Insert(98, 7, 1);
  EXPECT_EQ(cache.total_cost(), 7);
  cache.set_capacity(1);
  EXPECT_EQ(*cache.Find(98), 7);
  EXPECT_EQ(cache.Find(0), nullptr);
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

TEST(OutlineStore, ABandInHeavyUseIsCachedAndItsAnswersStayTheSame) {
  const LoadedMap plain = Uncached(Jumble(1, 600));
  const LoadedMap map = WithCache(plain);
  const std::vector<Cubic> cubics = RandomCubics(300);
  // Each differs from the first in one part of the key.
  std::vector<CheckQuery::Settings> all(5, {.heights = bezier::Band{50, 90}});
  all[1].heights = {51, 90};
  all[2].heights = {50, 91};
  all[3].solids.world_only = true;
  all[4].solids.mask = 2;
  for (CheckQuery::Settings& settings : all) {
    ASSERT_TRUE(AskUntilCached(map, settings, cubics));
    for (const auto report : {bezier::Report::kAll, bezier::Report::kFirst}) {
      settings.options = {.report = report, .distance = true};
      EXPECT_EQ(Check(map, settings, cubics), Check(plain, settings, cubics));
    }
  }
}

TEST(OutlineStore, ALargeBatchBuildsItsOutlineAtOnce) {
  const LoadedMap plain = Uncached(Jumble(1, 600));
  const LoadedMap map = WithCache(plain);
  const std::vector<Cubic> cubics = RandomCubics(300);
  CheckQuery::Settings settings = {.heights = bezier::Band{50, 90},
                                   .batch_size = cubics.size()};
  Budget budget;
  ASSERT_OK(CheckQuery::Make(map, settings, budget));
  EXPECT_EQ(map.outlines->bytes(), 0);
  settings.batch_size = 100'000;
  ASSERT_OK(CheckQuery::Make(map, settings, budget));
  EXPECT_GT(map.outlines->bytes(), 0);
  EXPECT_EQ(Check(map, settings, cubics), Check(plain, settings, cubics));
}

TEST(OutlineStore, ABatchsBuildHeedsItsInterruptButNotItsLimitPerQuery) {
  struct Expired : Interrupt {
    absl::Status Check() const override {
      return absl::DeadlineExceededError("too late");
    }
  } expired;
  const LoadedMap plain = Uncached(Jumble(1, 600));
  const CheckQuery::Settings settings = {.heights = bezier::Band{50, 90},
                                         .batch_size = 100'000};
  Budget interrupted(&expired);
  EXPECT_TRUE(FailsWith(
      CheckQuery::Make(WithCache(plain), settings, interrupted), "too late"));
  const LoadedMap map = WithCache(plain);
  Budget small(nullptr, 60'000);
  EXPECT_OK(CheckQuery::Make(map, settings, small));
  EXPECT_GT(small.spent(), 60'000);
  EXPECT_GT(map.outlines->bytes(), 0);
}

TEST(OutlineStore, GlassIsCachedApartForThoseWhoPassThroughIt) {
  constexpr uint32_t kGlass = 3;
  solids::World::Parts parts = {.rules = {.up = UpAxis::kZ, .glass = kGlass}};
  parts.solids.Add(solids::MakeBox({{0, -9, 0}, {1, 9, 256}}),
                   {solids::SolidKind::kBrush, 0, 0, kGlass});
  const LoadedMap map = WithCache(Uncached(solids::World(std::move(parts))));
  const Cubic across = {{{-5, 0}, {-1, 0}, {1, 0}, {5, 0}}};
  for (const bool passes : {true, false}) {
    const CheckQuery::Settings settings = {
        .heights = bezier::Band{50, 90},
        .solids = {passes ? solids::BlockedBy::kSight
                          : solids::BlockedBy::kPlayer}};
    ASSERT_TRUE(AskUntilCached(map, settings, {across}));
    EXPECT_EQ(Check(map, settings, {across})[0].verdict,
              passes ? bezier::Verdict::kClear : bezier::Verdict::kCollision);
  }
}

TEST(OutlineStore, ThreadsGetTheSameAnswersFromACacheThatKeepsEvicting) {
  const LoadedMap plain = Uncached(Jumble(1, 150));
  const LoadedMap map = WithCache(plain);
  constexpr size_t kAFewOutlines = 300'000;
  map.outlines->LimitBytes(kAFewOutlines);
  const std::vector<Cubic> cubics = RandomCubics(100);
  ASSERT_TRUE(AskUntilCached(map, {.heights = bezier::Band{50, 90}}, cubics));
  std::vector<std::jthread> threads(4);
  for (unsigned seed = 0; seed < threads.size(); ++seed) {
    threads[seed] = std::jthread([&, seed] {
      trace::Random random(seed);
      for (int i = 0; i < 50; ++i) {
        const float low = 10 * std::round(random.Between(5, 20));
        const CheckQuery::Settings settings = {.heights =
                                                   bezier::Band{low, low + 40}};
        EXPECT_EQ(Check(map, settings, cubics), Check(plain, settings, cubics));
        EXPECT_LE(map.outlines->bytes(), kAFewOutlines);
      }
    });
  }
}

TEST(CheckQuery, NamesTheFirstBadPathInABand) {
  const LoadedMap map = Uncached(Jumble(1, 600));
  std::vector<Cubic> cubics = RandomCubics(300);
  cubics[131][2].x = cubics[133][0].y = NAN;
  std::vector<Result> results(cubics.size());
  Budget budget;
  const CheckQuery query =
      CheckQuery::Make(map, {.heights = bezier::Band{50, 90}}, budget).value();
  EXPECT_TRUE(FailsWith(query.Run(cubics, absl::MakeSpan(results), budget),
                        "cubics[131].control_points[2]"));
}

TEST(OutlineStore, TheChildOfAForkNeverFindsItLocked) {
  const OutlineStore store;
  ASSERT_EQ(store.bytes(), 0);  // A query uses it before any builder does.
  // Stands for the builder, which takes the lock while no query is running.
  const std::jthread locker([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) EXPECT_EQ(store.bytes(), 0);
  });
  for (int i = 0; i < 100; ++i) {
    const pid_t child = fork();
    ASSERT_GE(child, 0);
    if (child == 0) {
      alarm(10);  // Ends a child that hangs.
      _exit(store.bytes() == 0 ? 0 : 1);
    }
    int status = -1;
    ASSERT_EQ(waitpid(child, &status, 0), child);
    ASSERT_EQ(status, 0) << "fork " << i;
  }
}

}  // namespace
}  // namespace hullcast
