#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "core/trace/aim.h"
#include "core/trace/flight.h"
#include "core/trace/trace.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/support/instruction_sets.h"
#include "tests/trace/gap_twin.h"
#include "tests/trace/round_scenes.h"

namespace hullcast::trace {
namespace {

using solids::MakeBox;

// The least skin and the rounding of a position, where coordinates are below
// about 500.
constexpr float kSlack = 5e-4F;

Settings Straight(const Capsule& capsule, float skin = 0) {
  return {.acceleration = Vec3f{}, .capsule = capsule, .skin = skin};
}

Arc SomeArc(Random& random) {
  const Vec3f start = random.Vector(160);
  return {start, random.Vector(150) - start + Vec3f{0, 0, 250}, 0.8F};
}

float EndOf(const Result& result) {
  return result.outcome == Outcome::kStartSolid ? 0 : result.time;
}

TEST(Capsule, MeetsFacesEdgesAndCornersWithTheirTrueNormals) {
  const Box3f cube = {{-50, -50, -50}, {0, 0, 0}};
  const solids::World brush = WorldOf({MakeBox(cube)});
  const solids::World mesh = MeshOf({{{{0, 0, 0}, {-50, 0, 0}, {0, -50, 0}}}});
  const Settings ball = Straight({.radius = 5});
  for (const solids::World* world : {&brush, &mesh}) {
    for (const auto& [x, y, z] :
         {Vec3f{-9, -9, 5}, Vec3f{3, -9, 4}, Vec3f{2.4F, 3.2F, 3}}) {
      const Result result = TraceIn(*world, {{x, y, 20}, {0, 0, -20}, 1}, ball);
      EXPECT_EQ(result.outcome, Outcome::kHit);
      EXPECT_TRUE(IsNear(result.position, {x, y, z}, 1e-4F));
      EXPECT_TRUE(IsNear(result.normal, Max({x, y, z}, Vec3f{}) * 0.2F, 1e-5F));
      EXPECT_EQ(result.walkable, z > 3);
    }
    // The box around it would strike.
    EXPECT_EQ(TraceIn(*world, {{4, 4, 20}, {0, 0, -90}, 1}, ball).outcome,
              Outcome::kClear);
  }
}

TEST(Capsule, AgreesWithItsTwin) {
  int hits = 0;
  int clears = 0;
  for (unsigned seed = 0; seed < 24; ++seed) {
    Random random(seed);
    const solids::World world = Clutter(random);
    const float skin = seed % 3 == 0 ? 0.125F : 0;
    const Scene scene =
        SceneOf(world, {.capsule = SomeCapsule(random, seed), .skin = skin});
    const GapTwin twin(scene);
    for (int i = 0; i < 40; ++i) {
      const Arc arc = SomeArc(random);
      SCOPED_TRACE(testing::Message() << "seed " << seed << ", " << arc);
      const Result result = Trace(scene, arc).value();
      const double at_start = twin.Gap(arc.start.As<double>());
      if (result.outcome != Outcome::kHit &&
          result.outcome != Outcome::kClear) {
        ASSERT_LT(at_start, 1e-6);
        continue;
      }
      ASSERT_GT(
          twin.LeastGap([&](double t) { return PositionAt(arc, kGravity, t); },
                        result.time, 1500, 2e-4),
          std::min<double>(skin, at_start) - 1e-4);
      const Vec3d end = result.position.As<double>();
      const double gap = twin.Gap(end);
      ASSERT_GT(gap, 0);
      ++(result.outcome == Outcome::kHit ? hits : clears);
      if (result.outcome == Outcome::kClear) continue;
      ASSERT_LT(gap, skin + kSlack);
      ASSERT_NEAR(twin.Gap(end + result.normal.As<double>() * 0.01), gap + 0.01,
                  1e-4);
    }
  }
  EXPECT_GT(hits, 200);
  EXPECT_GT(clears, 200);
}

TEST(Capsule, StrikesBetweenTheBoxAroundItAndTheBoxWithinIt) {
  constexpr float kInner = 15 / std::numbers::sqrt3_v<float> - 0.2F;
  const Box3f within = {{-kInner, -kInner, -9 - kInner},
                        {kInner, kInner, 17 + kInner}};
  int differing = 0;
  for (unsigned seed = 0; seed < 20; ++seed) {
    Random random(seed);
    const solids::World world = Clutter(random);
    for (int i = 0; i < 500; ++i) {
      const Arc arc = SomeArc(random);
      const auto end = [&](Settings settings) {
        settings.skin = 0.125F;
        return EndOf(TraceIn(world, arc, settings));
      };
      const float round = end({.capsule = kUpright});
      const float outer = end({.box = BoundsOf(kUpright)});
      ASSERT_GE(round, outer - 1e-6F) << seed << ": " << arc;
      ASSERT_LE(round, end({.box = within})) << seed << ": " << arc;
      differing += round > outer + 0.01F;
    }
  }
  EXPECT_GT(differing, 1000);
}

TEST(Capsule, NothingIsTooThin) {
  const solids::World plate = WorldOf({MakeBox({{0, -9, -9}, {0, 9, 9}})});
  const solids::World needle =
      MeshOf({{{{0, -9, 0}, {0, 9, 0}, {0, 9, 1e-6F}}}});
  for (const solids::World* world : {&plate, &needle}) {
    for (const float radius : {0.0F, 1e-3F, 4.0F}) {
      const Result result = TraceIn(*world, {{-100, 0, 0}, {1e6F, 0, 0}, 1},
                                    Straight({.radius = radius}));
      EXPECT_EQ(result.outcome, Outcome::kHit);
      EXPECT_NEAR(result.position.x, -radius, kSlack);
    }
  }
}

TEST(Capsule, ComesBackFromFarBeyondTheMap) {
  const solids::World floor =
      MeshOf(Tessellated({-100, -100, 0}, {10, 0, 0}, {0, 10, 0}, 20));
  for (const float speed : {1e3F, 1e6F, 1e9F}) {
    for (const float gravity : {4.0F, 1e9F}) {
      const Arc arc = {{1, 2, 5e8F}, {0, 0, speed}, 1e9F};
      const Vec3f down = {0, 0, -gravity};
      EXPECT_EQ(TraceIn(floor, arc, {.acceleration = down}).outcome,
                Outcome::kHit);
      const Result result =
          TraceIn(floor, arc, {.acceleration = down, .capsule = kBall});
      EXPECT_EQ(result.outcome, Outcome::kHit) << speed << ", " << gravity;
      EXPECT_GT(result.position.z, 4) << speed << ", " << gravity;
    }
  }
}

TEST(Capsule, AGrazeAtAnEdgeIsDecidedWithinTheLeastSkin) {
  const solids::World ridge = MeshOf({{{{0, -9, 0}, {0, 9, 0}, {0, 0, -9}}}});
  for (const float gravity : {0.0F, 800.0F}) {
    for (const float gap : {-1e-2F, -1e-5F, 2e-4F, 1e-2F}) {
      // The apex is over the edge, and flatter than the ball.
      const Arc arc = {
          {-64, 1, 4 + gap - gravity / 128}, {512, 0, gravity / 8}, 0.25F};
      EXPECT_EQ(
          TraceIn(ridge, arc,
                  {.acceleration = Vec3f{0, 0, -gravity}, .capsule = kBall})
              .outcome,
          gap < 0 ? Outcome::kHit : Outcome::kClear)
          << gravity << ", " << gap;
    }
  }
}

TEST(Capsule, SlidesFarAlongATessellatedFloorAndStopsAtItsWall) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    Random random(seed);
    const Vec3f angles = seed % 3 == 0 ? Vec3f{} : random.Vector(30);
    const Vec3d u = solids::Rotated({1, 0, 0}, angles);
    const Vec3d v = solids::Rotated({0, 1, 0}, angles);
    const Vec3d up = Cross(u, v);
    const Vec3d corner = random.Vector(2000).As<double>();
    std::vector<solids::Triangle> triangles =
        Tessellated(corner, u * 25, v * 25, 40);
    std::ranges::copy(Tessellated(corner + u * 950, v * 1000, up * 1000, 1),
                      std::back_inserter(triangles));
    const solids::World world = MeshOf(triangles);
    const Scene scene = SceneOf(
        world, Straight(SomeCapsule(random, seed), seed % 2 ? 0.125F : 0));

    const Result landing =
        Trace(scene, {(corner + (u + v + up) * 60).As<float>(),
                      (up * -99).As<float>(), 1})
            .value();
    ASSERT_TRUE(IsNear(landing.normal, up.As<float>(), 1e-3F)) << seed;
    const Arc slide = {landing.position,
                       (u * 800 + v * random.Between(0, 700)).As<float>(), 1};
    const Result along = Trace(scene, slide).value();
    ASSERT_EQ(along.outcome, Outcome::kClear) << seed;
    const Result stop =
        Trace(scene, {along.position, u.As<float>(), 200}).value();
    ASSERT_EQ(stop.outcome, Outcome::kHit) << seed;
    EXPECT_TRUE(IsNear(stop.normal, -u.As<float>(), 1e-3F)) << seed;
  }
}

TEST(Capsule, WithinTheSkinOnlyMovingInwardStrikes) {
  const solids::World floor =
      MeshOf(Tessellated({-100, -100, 0}, {10, 0, 0}, {0, 10, 0}, 20),
             {MakeBox({{60, -99, 0}, {70, 99, 50}})});
  const Vec3f start = {1, 2, 4.05F};
  const Settings settings = Straight(kBall, 0.125F);
  EXPECT_EQ(TraceIn(floor, {start, {50, 30, 0}, 1}, settings).outcome,
            Outcome::kClear);
  EXPECT_EQ(TraceIn(floor, {start, {0, 0, 1}, 1}, settings).outcome,
            Outcome::kClear);
  const Result down = TraceIn(floor, {start, {0, 0, -1}, 1}, settings);
  EXPECT_EQ(down.outcome, Outcome::kHit);
  EXPECT_EQ(down.time, 0);
  // The wall keeps its whole skin.
  EXPECT_FLOAT_EQ(
      TraceIn(floor, {start, {54.9F, 0, 0}, 1}, settings).position.x, 55.875F);

  // A jump lands at the skin, and a hop too low to leave it at its apex.
  const Settings falling = {.capsule = kBall, .skin = 0.125F};
  EXPECT_FLOAT_EQ(TraceIn(floor, {start, {0, 0, 200}, 1}, falling).position.z,
                  4.125F);
  EXPECT_FLOAT_EQ(TraceIn(floor, {start, {0, 0, 4}, 1}, falling).time, 0.005F);
}

TEST(Capsule, SlidesFromAnObstacleOnToTheFloor) {
  const solids::World floor = WorldOf({MakeBox({{0, -9, -9}, {99, 9, 0}})});
  Settings settings = Straight(kBall, 0.125F);
  settings.solids.obstacles = {{7, {{-50, -9, -9}, {0, 9, 0}}}};
  EXPECT_EQ(TraceIn(floor, {{-30, 0, 4.01F}, {90, 0, 0}, 1}, settings).outcome,
            Outcome::kClear);
  const Arc drop = {{-30, 0, 9}, {0, 0, -9}, 1};
  EXPECT_EQ(TraceIn(floor, drop, settings).solid.id, 7);
  settings.ignore_id = 7;
  EXPECT_EQ(TraceIn(floor, drop, settings).outcome, Outcome::kClear);
}

TEST(Capsule, CornersOfTwoDegrees) {
  const double half_angle = std::numbers::pi / 180;
  const auto spread = static_cast<float>(1000 * std::tan(half_angle));
  const auto side = [](float y) {
    return solids::Triangle{{{0, 0, -500}, {0, 0, 500}, {1000, y, 0}}};
  };
  // Into the corner, until it is wedged.
  const solids::World corner = MeshOf({side(spread), side(-spread)});
  const Result wedged =
      TraceIn(corner, {{900, 0, 0}, {-900, 0, 0}, 1}, Straight(kBall, 0.01F));
  EXPECT_NEAR(wedged.position.x, 4.01 / std::sin(half_angle), 1e-3);
  EXPECT_EQ(
      TraceIn(corner, {wedged.position, {500, 0, 0}, 1}, Straight(kBall, 0.01F))
          .outcome,
      Outcome::kClear);

  // At the tip of a blade, whose planes meet far ahead once they are pushed
  // out.
  const auto x = static_cast<float>(-std::sin(half_angle));
  const auto y = static_cast<float>(std::cos(half_angle));
  Budget budget;
  const solids::World blade = WorldOf({*solids::MakeBrush({{{x, y, 0}, 0},
                                                           {{x, -y, 0}, 0},
                                                           {{1, 0, 0}, 99},
                                                           {{0, 0, 1}, 9},
                                                           {{0, 0, -1}, 9}},
                                                          budget)
                                            .value()});
  const Result tip =
      TraceIn(blade, {{-90, 3, 0}, {99, 0, 0}, 1}, Straight({.radius = 5}));
  EXPECT_TRUE(IsNear(tip.position, {-4, 3, 0}, kSlack));
  EXPECT_TRUE(IsNear(tip.normal, {-0.8F, 0.6F, 0}, 1e-4F));
}

TEST(Capsule, StartsInASolid) {
  const solids::World world = WorldOf({MakeBox({{-50, -50, -9}, {50, 50, 0}})});
  const Settings ball = {.capsule = kBall};
  EXPECT_EQ(TraceIn(world, {{0, 0, 4}, {9, 0, 0}, 1}, Straight(kBall)).outcome,
            Outcome::kAllSolid);
  EXPECT_EQ(TraceIn(world, {{52, 52, 2}, {}, 0}, ball).outcome,
            Outcome::kAllSolid);
  EXPECT_EQ(TraceIn(world, {{53, 53, 2}, {}, 0}, ball).outcome,
            Outcome::kClear);
  const Result back = TraceIn(world, {{0, 0, -3}, {0, 0, 200}, 1}, ball);
  EXPECT_EQ(back.outcome, Outcome::kStartSolid);
  EXPECT_NEAR(back.position.z, 4, kSlack);
  EXPECT_GT(back.time, 0.4F);
}

TEST(Capsule, APatchBlocksFromItsFront) {
  const auto facet = [](double x) {
    return solids::MakeFacet(
               {{x, -50, 0}, {x + 50, -50, 0}, {x + 50, 50, 0}, {x, 50, 0}}, 8)
        .value();
  };
  const solids::World world =
      WorldOf({facet(-50), facet(0)}, solids::SolidKind::kPatch);
  const Settings ball = {.capsule = kBall};
  const Result through = TraceIn(world, {{-2, 0, -20}, {20, 0, 400}, 2}, ball);
  EXPECT_EQ(through.outcome, Outcome::kHit);
  EXPECT_GT(through.time, 0.5F);
  EXPECT_EQ(through.normal, (Vec3f{0, 0, 1}));
  EXPECT_EQ(through.surface_flags, 8);
  EXPECT_EQ(TraceIn(world, {{9, 0, 1}, {}, 0}, ball).outcome,
            Outcome::kAllSolid);
  EXPECT_EQ(TraceIn(world, {{9, 0, 1}, {}, 1}, ball).outcome, Outcome::kClear);
}

TEST(Capsule, AnEndNearerThanFloatsCanTellIsStillFree) {
  int tight = 0;
  for (unsigned seed = 0; seed < 300; ++seed) {
    Random random(seed);
    const solids::World slope =
        MeshOf({{{{-3000, -3000, -1000}, {3000, -3000, 1000}, {0, 3000, 0}}}});
    const Scene scene =
        SceneOf(slope, Straight({.radius = seed % 2 ? 4.0F : 0}));
    const GapTwin twin(scene);
    Vec3f start = random.Vector(300);
    start.z = static_cast<float>(start.x / 3.0 + scene.mover().capsule->radius *
                                                     std::sqrt(10.0) / 3);
    if (start.z < start.x / 3.0 || twin.Gap(start.As<double>()) < 1e-8) {
      continue;
    }
    const float speed = std::round(random.Between(-200, 200));
    const Result result =
        Trace(scene, {start, {3 * speed, 7, speed}, 0.7F}).value();
    ASSERT_EQ(result.outcome, Outcome::kClear) << seed;
    ASSERT_GT(twin.Gap(result.position.As<double>()), 0) << seed;
    ASSERT_GT(result.position.z, result.position.x / 3.0) << seed;
    ++tight;
  }
  EXPECT_GT(tight, 100);
}

TEST(Capsule, AssumesNoUnitOfLengthNorInstructionSet) {
  const auto trace_all = [](float scale) {
    Random random(5);
    const solids::World world = Clutter(random, scale);
    const Scene scene = SceneOf(
        world, {.acceleration = kGravity * scale,
                .capsule = Capsule{kUpright.a * scale, kUpright.b * scale,
                                   kUpright.radius * scale}});
    std::vector<Result> results;
    for (int i = 0; i < 300; ++i) {
      const Arc arc = SomeArc(random);
      Result result =
          Trace(scene, {arc.start * scale, arc.velocity * scale, arc.duration})
              .value();
      result.position = result.position * (1 / scale);
      result.velocity = result.velocity * (1 / scale);
      result.impact_speed /= scale;
      results.push_back(result);
    }
    return results;
  };
  const std::vector<Result> wanted = trace_all(1);
  EXPECT_EQ(trace_all(0x1p-14F), wanted);
  EXPECT_EQ(trace_all(0x1p14F), wanted);
  test::ForEachInstructionSet([&] { EXPECT_EQ(trace_all(1), wanted); });
}

TEST(Capsule, BouncesAroundTheArenaWithoutEnteringIt) {
  const Scene scene = SceneOf(Arena(), {.capsule = kBall});
  Random random(1);
  std::vector<Arc> arcs;
  arcs.reserve(300);
  for (int i = 0; i < 300; ++i) {
    arcs.push_back({Arena().spawns()[i % Arena().spawns().size()].position,
                    random.Vector(700), 6});
  }
  std::vector<Flight> flights(arcs.size());
  Budget budget;
  ASSERT_TRUE(Follow(scene, {.max_bounces = 64, .report_volumes = true}, arcs,
                     absl::MakeSpan(flights), budget)
                  .ok());
  int at_rest = 0;
  int volumes = 0;
  for (const Flight& flight : flights) {
    for (const Result& strike : flight.strikes) {
      ASSERT_EQ(strike.outcome, Outcome::kHit);
    }
    at_rest += flight.end.state == EndState::kAtRest;
    volumes += static_cast<int>(flight.volumes.size());
  }
  EXPECT_GT(at_rest, 150);
  EXPECT_GT(volumes, 0);
}

AimResult AimIn(const Scene& scene, const Aim& aim) {
  AimResult result;
  Budget budget;
  EXPECT_TRUE(Solve(scene, {&aim, 1}, {&result, 1}, budget).ok());
  return result;
}

TEST(Capsule, AimsAtTheGroundAndStandsOnIt) {
  for (const double slope : {0.0, 0.5}) {
    const solids::World ground = MeshOf(Tessellated(
        {-500, -500, -500 * slope}, {50, 0, 50 * slope}, {0, 50, 0}, 20));
    const AimResult result =
        AimIn(SceneOf(ground, {.capsule = kUpright}),
              {.start = {-200, 0, 60}, .target = {0, 10, 0}, .speed = 600});
    ASSERT_EQ(result.outcome, AimOutcome::kSolved) << slope;
    const auto height = static_cast<float>(9 + 15 * std::hypot(1, slope));
    EXPECT_TRUE(IsNear(result.solutions[0].position, {0, 10, height}));
  }
}

TEST(Capsule, AimsAtAnObstacleUntilItTouches) {
  int solved = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    Random random(seed);
    const Box3f target = {{-5, -5, -5}, {5, 5, 5}};
    const Settings settings = {.capsule = SomeCapsule(random, seed),
                               .solids = {.obstacles = {{1, target}}}};
    const solids::World empty = WorldOf({});
    const Scene scene = SceneOf(empty, settings);
    // About at the edge of the range, where it must try the nearest point.
    const AimResult result = AimIn(scene, {.start = {100, 100, -100},
                                           .speed = random.Between(420, 480),
                                           .target_id = 1});
    for (const Solution& solution : result.solutions) {
      ASSERT_NEAR(GapTwin(scene).Gap(solution.position.As<double>()), 0, 0.01)
          << seed;
      ++solved;
    }
  }
  EXPECT_GT(solved, 100);
}

TEST(Capsule, IsChecked) {
  const auto error = [](const Settings& settings) {
    Budget budget;
    return std::string(
        Scene::Make(Arena(), settings, budget).status().message());
  };
  using testing::StartsWith;
  EXPECT_THAT(error({.capsule = Capsule{.radius = -1}}),
              StartsWith("capsule.radius is -1"));
  EXPECT_THAT(error({.capsule = Capsule{.b = {0, NAN, 0}}}),
              StartsWith("capsule.b.y is nan"));
  EXPECT_THAT(error({.box = kPlayer, .capsule = kBall}),
              StartsWith("capsule replaces box"));
}

}  // namespace
}  // namespace hullcast::trace
