// Scans among solids: set scenes, and a slow twin.

#include "core/cross/box_scan.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "core/cross/box_survey.h"
#include "core/maps/quake/game.h"
#include "gtest/gtest.h"
#include "tests/cross/worlds.h"
#include "tests/support/instruction_sets.h"
#include "tests/support/status.h"
#include "tests/trace/twin.h"

namespace hullcast::cross {
namespace {

namespace quake = maps::quake;
using test::FailsWith;
using trace::kPlayer;
using trace::SolidKind;

// Their feet are at z = 0, their eyes at 50.4 and their tops at 56.
constexpr BoxUnit kWatcher = {1, {-200, 0, 24}, kPlayer};
constexpr BoxUnit kHider = {2, {40, 0, 24}, kPlayer};

// A floor, which is brush 0, and a screen between the two.
trace::World Screened(const Box3f& screen, uint32_t contents = quake::kSolid) {
  trace::World::Parts parts = {.rules = quake::RulesWithGravity(800)};
  parts.solids.Add(trace::MakeBox({{-500, -500, -9}, {500, 500, 0}}),
                   {SolidKind::kBrush, 0, 0, quake::kSolid});
  parts.solids.Add(trace::MakeBox(screen), {SolidKind::kBrush, 1, 0, contents});
  return trace::World(std::move(parts));
}

Box3f Wall(float bottom, float top) { return {{0, -99, bottom}, {8, 99, top}}; }

BoxScene SceneOf(const trace::World& world, const std::vector<BoxUnit>& units,
                 const BoxScene::Settings& settings = {}) {
  Budget budget;
  return BoxScene::Make(world, units, settings, budget).value();
}

BoxScanResult ScanIn(const BoxScene& scene, uint32_t observer = 1,
                     uint32_t target = 2) {
  Budget budget;
  BoxScanResult result;
  EXPECT_OK(Scan(scene, {.exposure = true},
                 {ViewOf(scene, observer, target).value()}, {&result, 1},
                 budget));
  return result;
}

BoxScanResult ScanPast(const Box3f& screen, uint32_t contents = quake::kSolid,
                       scan::Origin origin = scan::Origin::kEye) {
  return ScanIn(
      SceneOf(Screened(screen, contents), {kWatcher, kHider}, {origin}));
}

TEST(BoxScan, SeesAHeadOverAWallThatStopsTheCentreRay) {
  const trace::World world = Screened(Wall(0, 54));
  const Vec3f eye = kWatcher.EyePoint();
  const Vec3f centre = Centre(kHider.bounds()).As<float>();
  EXPECT_EQ(
      TraceIn(world, {eye, centre - eye, 1}, {.acceleration = Vec3f{}}).outcome,
      trace::Outcome::kHit);
  const BoxScanResult head = ScanPast(Wall(0, 54));
  EXPECT_TRUE(head.visible);
  EXPECT_GT(head.aim.z, 55);
  EXPECT_FLOAT_EQ(head.exposure, 5.0F / 37);

  const BoxScanResult hidden = ScanPast(Wall(0, 56));
  EXPECT_EQ(hidden, (BoxScanResult{.blocker = world.solids().label(1)}));
}

TEST(BoxScan, SeesFeetUnderAWallAndAShoulderBesideOne) {
  EXPECT_LT(ScanPast(Wall(10, 99)).aim.z, 1);
  EXPECT_TRUE(ScanPast(Wall(10, 99)).visible);
  EXPECT_GT(ScanPast({{0, -99, 0}, {8, 12, 99}}).aim.y, 14);
  EXPECT_EQ(ScanPast(Wall(90, 99)).exposure, 1);
  // It stops the first line, and shades all but one edge of the box.
  EXPECT_TRUE(ScanPast({{20, -99, -9}, {24, 12, 99}}).visible);
}

TEST(BoxScan, GlassAndClipStopNoLookButGlassStopsAShot) {
  constexpr uint32_t kGlass = quake::kSolid | quake::kTranslucent;
  EXPECT_EQ(ScanPast(Wall(0, 99), kGlass).exposure, 1);
  EXPECT_EQ(ScanPast(Wall(0, 99), quake::kPlayerClip).exposure, 1);
  EXPECT_FALSE(
      ScanPast(Wall(0, 99), quake::kLava | quake::kTranslucent).visible);
  EXPECT_FALSE(ScanPast(Wall(0, 99), kGlass, scan::Origin::kWeapon).visible);
  EXPECT_TRUE(
      ScanPast(Wall(0, 99), quake::kPlayerClip, scan::Origin::kWeapon).visible);
}

TEST(BoxScan, UnitsBlockAndGhostsDoNot) {
  const trace::World world = Screened(Wall(90, 99));
  const BoxUnit giant = {3, {-100, 0, 0}, {{-9, -40, 0}, {9, 40, 80}}};
  const BoxUnit nearer = {0, {-40, 0, 24}, kPlayer};
  const auto ghost = [](uint32_t id, BoxUnit unit,
                        std::optional<uint32_t> real) {
    unit.id = id;
    unit.ghost = true;
    unit.stands_for = real;
    return unit;
  };
  const BoxScene scene =
      SceneOf(world, {kWatcher, kHider, giant, ghost(4, nearer, 3),
                      ghost(5, kWatcher, 3), ghost(6, nearer, {})});
  EXPECT_EQ(ScanIn(scene).blocker.kind, SolidKind::kObstacle);
  EXPECT_EQ(ScanIn(scene).blocker.id, 3);
  EXPECT_TRUE(ScanIn(scene, 1, 4).visible);
  EXPECT_FALSE(ScanIn(scene, 1, 6).visible);
  EXPECT_EQ(ScanIn(scene, 5, 2).blocker.id, 1);  // Its eye is in unit 1.
  EXPECT_EQ(ScanIn(scene, 1, 1), BoxScanResult{});
  EXPECT_EQ(ScanIn(scene, 4, 3), BoxScanResult{});
  EXPECT_EQ(
      ScanIn(SceneOf(world, {kWatcher, kHider, ghost(3, giant, {})})).exposure,
      1);
}

TEST(BoxScan, LooksStraightDownAndAcrossTheWholeRange) {
  const trace::World world = Screened(Wall(0, 1));
  const BoxUnit above = {1, {40, 0, 300}, kPlayer};
  EXPECT_EQ(ScanIn(SceneOf(world, {above, kHider})).exposure, 1);
  const Box3f huge = {{-1e4, -1e4, 0}, {1e4, 1e4, 1e4}};
  EXPECT_TRUE(ScanIn(SceneOf(world, {{1, {-9e8, 0, 1e4}, huge},
                                     {2, {9e8, 0, 1e4}, huge}}))
                  .visible);
}

TEST(BoxScan, BadUnitsAreNamed) {
  const auto with = [](const BoxUnit& unit) {
    Budget budget;
    return BoxScene::Make(trace::Arena(), {kWatcher, unit}, {}, budget)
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
float SlowExposure(const trace::World& world, const std::vector<BoxUnit>& units,
                   const BoxView& view, scan::Method method) {
  trace::Settings others = {.acceleration = Vec3f{}};
  for (const BoxUnit& unit : units) {
    if (unit.id == view.observer->id || unit.id == view.target->id) continue;
    others.obstacles.push_back({unit.id, unit.bounds()});
  }
  const trace::Twin blockers(trace::SceneOf(world, others));
  const trace::World alone =
      trace::WorldOf({trace::MakeBox(view.target->bounds())});
  const trace::Twin target(trace::SceneOf(alone, {.acceleration = Vec3f{}}));
  const auto first_touch = [&](const trace::Twin& twin, const BoxProbe& probe) {
    const auto [outcome, time] =
        twin.Trace({view.origin, probe.point - view.origin, 2}, 1e-9);
    return outcome > trace::Outcome::kHit ? 0 : time;
  };
  std::vector<BoxProbe> probes;
  ListProbes(view, method, probes);
  const auto clear = std::ranges::count_if(probes, [&](const BoxProbe& probe) {
    return first_touch(target, probe) < first_touch(blockers, probe);
  });
  return clear == 0
             ? 0
             : static_cast<float>(clear) / static_cast<float>(probes.size());
}

TEST(BoxScan, BatchesAndSurveysAgreeWithASlowTraceOfEachProbe) {
  const trace::World world = Jumble(2, 200);
  trace::Random random(2);
  std::vector<uint32_t> ids(20);
  std::iota(ids.begin(), ids.end(), 0);
  std::vector<BoxUnit> units(ids.size());
  for (const uint32_t id : ids) {
    units[id] = {id,
                 random.Within(kJumbleBounds),
                 {{-9, -9, -9}, random.Within({{}, {40, 40, 40}})}};
  }
  const BoxScene scene = SceneOf(world, units);
  std::vector<BoxView> views;
  for (const uint32_t observer : ids) {
    for (const uint32_t target : ids) {
      views.push_back(ViewOf(scene, observer, target).value());
    }
  }
  for (const auto method :
       {scan::Method::kFixed, scan::Method::kOpenXcom, scan::Method::kCross}) {
    std::vector<float> wanted(views.size());
    std::ranges::transform(views, wanted.begin(), [&](const BoxView& view) {
      return SlowExposure(world, units, view, method);
    });
    EXPECT_GT(std::ranges::count(wanted, 0.0F), 30);
    EXPECT_GT(
        std::ranges::count_if(wanted, [](float e) { return e > 0 && e < 1; }),
        30);
    test::ForEachInstructionSet([&] {
      Budget budget;
      std::vector<BoxScanResult> quick(views.size());
      std::vector<BoxScanResult> full(views.size());
      std::vector<uint8_t> surveyed(views.size());
      ASSERT_OK(Scan(scene, {method}, views, absl::MakeSpan(quick), budget));
      ASSERT_OK(
          Scan(scene, {method, true}, views, absl::MakeSpan(full), budget));
      ASSERT_OK(BoxSurvey::Create(scene, ids, ids, {}, budget)
                    ->Run({method, true}, 0, absl::MakeSpan(surveyed), budget));
      for (size_t i = 0; i < views.size(); ++i) {
        SCOPED_TRACE(i);
        ASSERT_EQ(full[i].exposure, wanted[i]);
        ASSERT_EQ(surveyed[i], std::ceil(255 * wanted[i]));
        ASSERT_EQ(quick[i].visible, wanted[i] > 0);
        ASSERT_EQ(quick[i].blocker, full[i].blocker);
        BoxScanResult alone;
        ASSERT_OK(Scan(scene, {method}, {views[i]}, {&alone, 1}, budget));
        ASSERT_EQ(alone, quick[i]);
      }
    });
  }
}

}  // namespace
}  // namespace hullcast::cross
