// The engine as a program that embeds it sees it.

#include "core/engine/engine.h"

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <thread>
#include <vector>

#include "core/engine/outline_store.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/support/files.h"
#include "tests/support/status.h"

namespace hullcast {
namespace {

using test::FailsWith;

// A floor at z = 0, and a wall across it at x = 50.
constexpr char kYard[] = R"(
v -100 -100 0
v 100 -100 0
v 100 100 0
v -100 100 0
v 50 -100 0
v 50 100 0
v 50 100 100
v 50 -100 100
f 1 2 3 4
f 5 6 7 8
)";
constexpr trace::Arc kDrop = {.start = {0, 0, 100}, .duration = 2};
constexpr bezier::Cubic kAcrossTheFence = {{{0, 0}, {1, 0}, {2, 0}, {3, 0}}};
constexpr bezier::Cubic kBesideTheFence = {{{0, 2}, {1, 3}, {2, 3}, {3, 2}}};

class EngineFromFiles : public testing::Test {
 protected:
  void SetUp() override {
    engine_ = Engine::Open(
        {.paths = {folder_.Write("yard.obj", kYard),
                   folder_.Write("fence.wkt", "LINESTRING (1.5 -1, 1.5 1)")},
         .up = UpAxis::kZ});
    ASSERT_OK(engine_);
  }

  absl::StatusOr<TraceQuery> Falling(absl::string_view name = "yard") {
    HULLCAST_ASSIGN_OR_RETURN(const LoadedMap* map, engine_->Find(name));
    return TraceQuery::Make(*map, {.acceleration = Vec3f{0, 0, -800}}, budget_);
  }

  absl::StatusOr<CheckQuery> Fence() {
    HULLCAST_ASSIGN_OR_RETURN(const LoadedMap* map, engine_->Find("fence"));
    return CheckQuery::Make(*map, {}, budget_);
  }

  // Units 1 and 2 are on one side of the wall, and unit 3 is on the other.
  absl::StatusOr<ScanQuery> ThreeUnits() {
    const auto unit = [](uint32_t id, float x, float y) {
      return Unit{.id = id,
                  .origin = Vec3f{x, y, 10},
                  .box = Box3f{{-5, -5, -5}, {5, 5, 5}},
                  .eye = Vec3f{}};
    };
    HULLCAST_ASSIGN_OR_RETURN(const LoadedMap* map, engine_->Find("yard"));
    return ScanQuery::Make(
        *map, {.units = {unit(1, 0, 0), unit(2, 0, 40), unit(3, 80, 0)}},
        budget_);
  }

  Budget& budget() { return budget_; }

 private:
  test::ScratchFolder folder_;
  absl::StatusOr<Engine> engine_;
  Budget budget_;
};

TEST_F(EngineFromFiles, Traces) {
  ASSERT_OK_AND_ASSIGN(const TraceQuery query, Falling());
  trace::Result result;
  ASSERT_OK(query.Run({kDrop}, {&result, 1}, budget()));
  EXPECT_EQ(result.outcome, trace::Outcome::kHit);
  EXPECT_NEAR(result.time, 0.5, 1e-5);
  EXPECT_EQ(result.normal, (Vec3f{0, 0, 1}));
}

TEST_F(EngineFromFiles, Checks) {
  ASSERT_OK_AND_ASSIGN(const CheckQuery query, Fence());
  std::vector<bezier::Result> results(2);
  ASSERT_OK(query.Run({kAcrossTheFence, kBesideTheFence},
                      absl::MakeSpan(results), budget()));
  EXPECT_EQ(results[0].verdict, bezier::Verdict::kCollision);
  ASSERT_EQ(results[0].contacts.size(), 1);
  EXPECT_NEAR(results[0].contacts[0].t, 0.5, bezier::kTimeTolerance);
  EXPECT_EQ(results[1].verdict, bezier::Verdict::kClear);
}

TEST_F(EngineFromFiles, Scans) {
  ASSERT_OK_AND_ASSIGN(const ScanQuery query, ThreeUnits());
  const std::vector<scan::Scan> scans = {{1, 2}, {1, 3}};
  std::vector<scan::Result> results(2);
  ASSERT_OK(query.Run(scans, absl::MakeSpan(results), budget()));
  EXPECT_TRUE(results[0].visible);
  EXPECT_FALSE(results[1].visible);
  EXPECT_EQ(results[1].blocker.kind, scan::BlockerKind::kSolid);
}

TEST_F(EngineFromFiles, RefusesAMapThatCannotAnswer) {
  EXPECT_TRUE(FailsWith(Falling("fence"), "FAILED_PRECONDITION: map:"));
  EXPECT_TRUE(FailsWith(Falling("moat"), "none is named \"moat\""));
  EXPECT_TRUE(FailsWith(Falling(""), "map: is needed"));
}

template <typename Result, typename Query, typename Input>
void ExpectOneResultPerInput(const Query& query, const Input& input) {
  const std::vector<Input> inputs(2, input);
  for (const size_t count : {0, 1, 2, 3}) {
    std::vector<Result> results(count);
    Budget budget;
    const absl::Status status =
        query.Run(inputs, absl::MakeSpan(results), budget);
    if (count == inputs.size()) {
      EXPECT_OK(status);
    } else {
      EXPECT_TRUE(FailsWith(status, "results has room for")) << count;
    }
  }
}

TEST_F(EngineFromFiles, RefusesResultsOfTheWrongLength) {
  ASSERT_OK_AND_ASSIGN(const TraceQuery falling, Falling());
  ExpectOneResultPerInput<trace::Result>(falling, kDrop);
  ExpectOneResultPerInput<trace::Flight>(falling, kDrop);
  ExpectOneResultPerInput<trace::AimResult>(
      falling, trace::Aim{{0, 0, 10}, {20, 0, 10}, 300});

  ASSERT_OK_AND_ASSIGN(const CheckQuery fence, Fence());
  const bezier::Curve curve = kAcrossTheFence;
  ExpectOneResultPerInput<bezier::Result>(fence, kAcrossTheFence);
  ExpectOneResultPerInput<bezier::Result>(fence, bezier::Trajectory(&curve, 1));

  ASSERT_OK_AND_ASSIGN(const ScanQuery units, ThreeUnits());
  ExpectOneResultPerInput<scan::Result>(units, scan::Scan{1, 2});
}

TEST_F(EngineFromFiles, RefusesPairsPastTheEndOfASurvey) {
  ASSERT_OK_AND_ASSIGN(const ScanQuery query, ThreeUnits());
  ASSERT_OK_AND_ASSIGN(const scan::Survey survey,
                       query.MakeSurvey({1}, {1, 3, 2}, {}, budget()));
  std::vector<uint8_t> answers(2);
  ASSERT_OK(survey.Run(1, absl::MakeSpan(answers), budget()));
  EXPECT_THAT(answers, testing::ElementsAre(0, 1));
  for (const size_t first : {size_t{2}, size_t{4}, SIZE_MAX}) {
    EXPECT_TRUE(FailsWith(survey.Run(first, absl::MakeSpan(answers), budget()),
                          "past the last of 3 pairs"));
  }
}

// Checks a curve through the arena's wall until its band is cached, and returns
// the bytes that the cache then holds.
size_t CachedAfterChecks(const Engine& engine, float high) {
  const LoadedMap& arena = *engine.Find("arena").value();
  const size_t before = arena.outlines->bytes();
  const bezier::Cubic outwards = {{{0, 0}, {1e3, 0}, {2e3, 0}, {1e4, 0}}};
  for (int i = 0; i < 30'000 && arena.outlines->bytes() == before; ++i) {
    Budget budget;
    bezier::Result result;
    EXPECT_OK(
        CheckQuery::Make(arena, {.heights = bezier::Band{1, high}}, budget)
            .value()
            .Run({outwards}, {&result, 1}, budget));
    EXPECT_EQ(result.verdict, bezier::Verdict::kCollision);
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return arena.outlines->bytes();
}

size_t CachedBytes(const Engine& engine) {
  return engine.maps().front().outlines->bytes();
}

TEST(OutlineCache, StaysWithinItsLimit) {
  ASSERT_OK_AND_ASSIGN(const Engine engine, Engine::Open({}));
  const size_t one_band = CachedAfterChecks(engine, 50);
  ASSERT_GT(one_band, 0);
  const size_t two_bands = CachedAfterChecks(engine, 500);
  ASSERT_GT(two_bands, one_band);
  engine.LimitOutlineCache(two_bands - 1);
  EXPECT_EQ(CachedBytes(engine), two_bands - one_band);
  engine.LimitOutlineCache(0);
  EXPECT_EQ(CachedBytes(engine), 0);
}

TEST(OutlineCache, SurvivesAReloadWithItsContentsAndItsLimit) {
  absl::StatusOr<Engine> engine = Engine::Open({});
  ASSERT_OK(engine);
  const size_t one_band = CachedAfterChecks(*engine, 50);
  const auto store = engine->maps().front().outlines;

  engine = engine->Reload({});
  ASSERT_OK(engine);
  for (const LoadedMap& map : engine->maps()) EXPECT_EQ(map.outlines, store);
  EXPECT_EQ(CachedBytes(*engine), one_band);
}

}  // namespace
}  // namespace hullcast
