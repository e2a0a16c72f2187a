// Scans among solids: set scenes, and a slow twin.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "core/maps/quake/game.h"
#include "core/scan/solids/scene.h"
#include "core/scan/survey.h"
#include "gtest/gtest.h"
#include "tests/engine/worlds.h"
#include "tests/support/instruction_sets.h"
#include "tests/support/status.h"
#include "tests/trace/twin.h"

namespace hullcast::scan {
namespace {

namespace quake = maps::quake;
using solids::BlockedBy;
using solids::SolidKind;
using test::FailsWith;
using test::Jumble;
using test::kJumbleBounds;
using trace::kPlayer;

// Their feet are at z = 0, their eyes at 50.4 and their tops at 56.
constexpr BoxUnit kWatcher = {1, {-200, 0, 24}, kPlayer};
constexpr BoxUnit kHider = {2, {40, 0, 24}, kPlayer};

// A floor, which is brush 0, and a screen between the two.
solids::World Screened(const Box3f& screen, uint32_t contents = quake::kSolid) {
  solids::World::Parts parts = {.rules =
                                    quake::RulesOf(quake::Game::kQuake3, 800)};
  parts.solids.Add(solids::MakeBox({{-500, -500, -9}, {500, 500, 0}}),
                   {SolidKind::kBrush, 0, 0, quake::kSolid});
  parts.solids.Add(solids::MakeBox(screen),
                   {SolidKind::kBrush, 1, 0, contents});
  return solids::World(std::move(parts));
}

Box3f Wall(float bottom, float top) { return {{0, -99, bottom}, {8, 99, top}}; }

SolidScene SceneOf(const solids::World& world,
                   const std::vector<BoxUnit>& units,
                   BlockedBy blocked_by = BlockedBy::kSight) {
  Budget budget;
  return SolidScene::Make(world, units, {blocked_by}, budget).value();
}

// The result has no origin, so that it is easy to compare.
Result ScanIn(const SolidScene& scene, uint32_t observer = 1,
              uint32_t target = 2) {
  Budget budget;
  Result result;
  EXPECT_OK(scene.Run({.method = Method::kFixed, .exposure = true},
                      {{observer, target}}, {&result, 1}, budget));
  const BoxUnit& unit = scene.unit(scene.IndexOf(observer, "").value());
  EXPECT_EQ(result.origin, unit.origin + unit.eye.value_or(Vec3f{}));
  result.origin = {};
  return result;
}

Result ScanPast(const Box3f& screen, uint32_t contents = quake::kSolid,
                BlockedBy blocked_by = BlockedBy::kSight) {
  return ScanIn(
      SceneOf(Screened(screen, contents), {kWatcher, kHider}, blocked_by));
}

TEST(SolidScan, SeesAHeadOverAWallThatStopsTheCentreRay) {
  const solids::World world = Screened(Wall(0, 54));
  const Vec3f eye = {-200, 0, 50.4F};
  const Vec3f centre = Centre(kHider.bounds()).As<float>();
  EXPECT_EQ(
      trace::TraceIn(world, {eye, centre - eye, 1}, {.acceleration = Vec3f{}})
          .outcome,
      trace::Outcome::kHit);
  const Result head = ScanPast(Wall(0, 54));
  EXPECT_TRUE(head.visible);
  EXPECT_GT(head.aim.z, 55);
  EXPECT_FLOAT_EQ(head.exposure, 5.0F / 37);

  const Result hidden = ScanPast(Wall(0, 56));
  EXPECT_EQ(hidden, (Result{.blocker = {.kind = BlockerKind::kSolid,
                                        .solid = world.solids().label(1)}}));
}

TEST(SolidScan, SeesFeetUnderAWallAndAShoulderBesideOne) {
  EXPECT_LT(ScanPast(Wall(10, 99)).aim.z, 1);
  EXPECT_TRUE(ScanPast(Wall(10, 99)).visible);
  EXPECT_GT(ScanPast({{0, -99, 0}, {8, 12, 99}}).aim.y, 14);
  EXPECT_EQ(ScanPast(Wall(90, 99)).exposure, 1);
  // It stops the first line, and shades all but one edge of the box.
  EXPECT_TRUE(ScanPast({{20, -99, -9}, {24, 12, 99}}).visible);
}

TEST(SolidScan, GlassAndClipStopNoLookButGlassStopsAShot) {
  constexpr uint32_t kGlass = quake::kSolid | quake::kTranslucent;
  EXPECT_EQ(ScanPast(Wall(0, 99), kGlass).exposure, 1);
  EXPECT_EQ(ScanPast(Wall(0, 99), quake::kPlayerClip).exposure, 1);
  EXPECT_FALSE(
      ScanPast(Wall(0, 99), quake::kLava | quake::kTranslucent).visible);
  EXPECT_FALSE(ScanPast(Wall(0, 99), kGlass, BlockedBy::kShot).visible);
  EXPECT_TRUE(
      ScanPast(Wall(0, 99), quake::kPlayerClip, BlockedBy::kShot).visible);
}

TEST(SolidScan, UnitsBlockAndGhostsDoNot) {
  const solids::World world = Screened(Wall(90, 99));
  const BoxUnit giant = {3, {-100, 0, 0}, {{-9, -40, 0}, {9, 40, 80}}};
  const BoxUnit nearer = {0, {-40, 0, 24}, kPlayer};
  const auto ghost = [](uint32_t id, BoxUnit unit,
                        std::optional<uint32_t> real) {
    unit.id = id;
    unit.ghost = true;
    unit.stands_for = real;
    return unit;
  };
  const SolidScene scene =
      SceneOf(world, {kWatcher, kHider, giant, ghost(4, nearer, 3),
                      ghost(5, kWatcher, 3), ghost(6, nearer, {})});
  EXPECT_EQ(ScanIn(scene).blocker.kind, BlockerKind::kUnit);
  EXPECT_EQ(ScanIn(scene).blocker.unit, 3);
  EXPECT_TRUE(ScanIn(scene, 1, 4).visible);
  EXPECT_FALSE(ScanIn(scene, 1, 6).visible);
  EXPECT_EQ(ScanIn(scene, 5, 2).blocker.unit, 1);  // Its eye is in unit 1.
  EXPECT_EQ(ScanIn(scene, 1, 1), Result{});
  EXPECT_EQ(ScanIn(scene, 4, 3), Result{});
  EXPECT_EQ(
      ScanIn(SceneOf(world, {kWatcher, kHider, ghost(3, giant, {})})).exposure,
      1);
}

TEST(SolidScan, LooksStraightDownAndAcrossTheWholeRange) {
  const solids::World world = Screened(Wall(0, 1));
  const BoxUnit above = {1, {40, 0, 300}, kPlayer};
  EXPECT_EQ(ScanIn(SceneOf(world, {above, kHider})).exposure, 1);
  const Box3f huge = {{-1e4, -1e4, 0}, {1e4, 1e4, 1e4}};
  EXPECT_TRUE(ScanIn(SceneOf(world, {{1, {-9e8, 0, 1e4}, huge},
                                     {2, {9e8, 0, 1e4}, huge}}))
                  .visible);
}

TEST(SolidScan, BadUnitsAreNamed) {
  const auto with = [](const BoxUnit& unit) {
    Budget budget;
    return SolidScene::Make(trace::Arena(), {kWatcher, unit}, {}, budget)
        .status();
  };
  EXPECT_TRUE(FailsWith(with(kWatcher), "units[1].id is 1"));
  EXPECT_TRUE(FailsWith(with({2, {NAN, 0, 0}, kPlayer}), "units[1].origin"));
  EXPECT_TRUE(
      FailsWith(with({2, {}, {{}, {1, 1, 0}}}), "units[1].box has no size"));
  EXPECT_TRUE(
      FailsWith(with({2, {}, kPlayer, Vec3f{0, 0, 2e9}}), "units[1].eye"));
  EXPECT_TRUE(
      FailsWith(with({.id = 2, .box = kPlayer, .ghost = true, .stands_for = 2}),
                "no real unit"));
}

// The share of the probes on whose lines the slow trace meets the target first.
// Unlike the product, it has the target among the solids.
float SlowExposure(const solids::World& world,
                   const std::vector<BoxUnit>& units, const Scan& scan,
                   const Explanation& probes) {
  trace::Settings others = {.acceleration = Vec3f{}};
  for (const BoxUnit& unit : units) {
    if (unit.id == scan.observer || unit.id == scan.target) continue;
    others.solids.obstacles.push_back({unit.id, unit.bounds()});
  }
  const trace::Twin blockers(trace::SceneOf(world, others));
  const solids::World alone =
      trace::WorldOf({solids::MakeBox(units[scan.target].bounds())});
  const trace::Twin target(trace::SceneOf(alone, {.acceleration = Vec3f{}}));
  const auto first_touch = [&](const trace::Twin& twin,
                               const Explanation::Ray& probe) {
    const auto [outcome, time] =
        twin.Trace({probes.origin, probe.end - probes.origin, 2}, 1e-9);
    return outcome > trace::Outcome::kHit ? 0 : time;
  };
  const auto clear =
      std::ranges::count_if(probes.rays, [&](const Explanation::Ray& probe) {
        return first_touch(target, probe) < first_touch(blockers, probe);
      });
  return clear == 0 ? 0
                    : static_cast<float>(clear) /
                          static_cast<float>(probes.rays.size());
}

TEST(SolidScan, BatchesAndSurveysAgreeWithASlowTraceOfEachProbe) {
  const solids::World world = Jumble(2, 200);
  trace::Random random(2);
  std::vector<uint32_t> ids(20);
  std::iota(ids.begin(), ids.end(), 0);
  std::vector<BoxUnit> units(ids.size());
  for (const uint32_t id : ids) {
    units[id] = {id,
                 random.Within(kJumbleBounds),
                 {{-9, -9, -9}, random.Within({{}, {40, 40, 40}})}};
  }
  const SolidScene scene = SceneOf(world, units);
  std::vector<Scan> views;
  for (const uint32_t observer : ids) {
    for (const uint32_t target : ids) {
      views.push_back({observer, target});
    }
  }
  for (const auto method :
       {Method::kFixed, Method::kOpenXcom, Method::kCross}) {
    std::vector<float> wanted(views.size());
    std::ranges::transform(views, wanted.begin(), [&](const Scan& scan) {
      Budget budget;
      return SlowExposure(
          world, units, scan,
          scene.Explain({method}, scene.Resolve(scan).value(), budget).value());
    });
    EXPECT_GT(std::ranges::count(wanted, 0.0F), 30);
    EXPECT_GT(
        std::ranges::count_if(wanted, [](float e) { return e > 0 && e < 1; }),
        30);
    test::ForEachInstructionSet([&] {
      Budget budget;
      std::vector<Result> quick(views.size());
      std::vector<Result> full(views.size());
      std::vector<uint8_t> surveyed(views.size());
      ASSERT_OK(scene.Run({method}, views, absl::MakeSpan(quick), budget));
      ASSERT_OK(
          scene.Run({method, {}, true}, views, absl::MakeSpan(full), budget));
      ASSERT_OK(Survey::Make(scene, {method, {}, true}, ids, ids, {}, budget)
                    ->Run(0, absl::MakeSpan(surveyed), budget));
      for (size_t i = 0; i < views.size(); ++i) {
        SCOPED_TRACE(i);
        ASSERT_EQ(full[i].exposure, wanted[i]);
        ASSERT_EQ(surveyed[i], std::ceil(255 * wanted[i]));
        ASSERT_EQ(quick[i].visible, wanted[i] > 0);
        ASSERT_EQ(quick[i].blocker, full[i].blocker);
        Result alone;
        ASSERT_OK(scene.Run({method}, {views[i]}, {&alone, 1}, budget));
        ASSERT_EQ(alone, quick[i]);
      }
    });
  }
}

}  // namespace
}  // namespace hullcast::scan
