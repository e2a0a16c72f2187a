// What is built on traces: aiming, bounces and volumes.

#include "core/trace/aim.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/trace/flight.h"
#include "gtest/gtest.h"
#include "tests/support/status.h"
#include "tests/trace/flight_scenes.h"

namespace hullcast::trace {
namespace {

using test::FailsWith;

Flight FollowInArena(const Arc& arc, const FlightOptions& options,
                     const Settings& settings = {.skin = 0}) {
  return FollowIn(SceneOf(Arena(), settings), arc, options);
}

TEST(Aim, GivesTheLowArcAndThenTheHigh) {
  const AimResult result = AimIn(WorldOf({}), {{}, {300, 0, 0}, 500});
  ASSERT_EQ(result.outcome, AimOutcome::kSolved);
  ASSERT_EQ(result.solutions.size(), 2U);
  EXPECT_TRUE(IsNear(result.solutions[0].velocity, {400, 0, 300}));
  EXPECT_FLOAT_EQ(result.solutions[0].time, 0.75F);
  EXPECT_TRUE(IsNear(result.solutions[1].velocity, {300, 0, 400}));
  EXPECT_EQ(AimIn(WorldOf({}),
                  {.target = {300, 0, 0}, .speed = 500, .max_time = 0.8F})
                .solutions.size(),
            1U);
}

TEST(Aim, ReachesTheEdgeOfItsRangeAndNoFurther) {
  EXPECT_EQ(AimIn(WorldOf({}), {{}, {312.5F, 0, 0}, 500}).solutions.size(), 1U);
  EXPECT_EQ(AimIn(WorldOf({}), {{}, {312.51F, 0, 0}, 500}).outcome,
            AimOutcome::kOutOfRange);
}

TEST(Aim, WorksStraightUpStraightDownAndWithoutGravity) {
  const solids::World empty = WorldOf({});
  const AimResult up = AimIn(empty, {{}, {0, 0, 100}, 500});
  ASSERT_EQ(up.solutions.size(), 2U);
  EXPECT_FLOAT_EQ(up.solutions[0].time, 0.25F);
  EXPECT_TRUE(IsNear(up.solutions[1].velocity, {0, 0, 500}));
  const AimResult down = AimIn(empty, {{}, {0, 0, -100}, 300});
  ASSERT_EQ(down.solutions.size(), 2U);
  EXPECT_TRUE(IsNear(down.solutions[0].velocity, {0, 0, -300}));
  EXPECT_TRUE(IsNear(down.solutions[1].velocity, {0, 0, 300}));
  const AimResult straight =
      AimIn(empty, {{}, {30, 40, 0}, 5}, {.acceleration = Vec3f{}});
  ASSERT_EQ(straight.solutions.size(), 1U);
  EXPECT_TRUE(IsNear(straight.solutions[0].velocity, {3, 4, 0}));
  EXPECT_EQ(AimIn(empty, {{}, {}, 5}).solutions.at(0).time, 0);
}

TEST(Aim, FindsAnyLaunchThatMeetsAMovingTarget) {
  const solids::World empty = WorldOf({});
  Random random(1);
  for (int i = 0; i < 3000; ++i) {
    const Vec3f acceleration = i % 3 == 0   ? Vec3f{}
                               : i % 3 == 1 ? kGravity
                                            : random.Vector(900);
    const Vec3f launch = random.Vector(600);
    Aim aim = {.speed = Length(launch),
               .target_velocity = random.Vector(400),
               .launcher_velocity = random.Vector(300)};
    const float time = random.Between(0.1F, 3);
    aim.target =
        PositionAt({{}, launch + aim.launcher_velocity - aim.target_velocity},
                   acceleration, time)
            .As<float>();
    const AimResult result = AimIn(empty, aim, {.acceleration = acceleration});
    ASSERT_TRUE(std::ranges::any_of(result.solutions,
                                    [&](const Solution& solution) {
                                      return std::abs(solution.time - time) <
                                             0.01;
                                    }))
        << i;
    for (const Solution& solution : result.solutions) {
      ASSERT_NEAR(Length(solution.launch_velocity), aim.speed, 0.01) << i;
      ASSERT_TRUE(IsNear(solution.velocity,
                         solution.launch_velocity + aim.launcher_velocity));
      ASSERT_TRUE(IsNear(solution.position,
                         aim.target + aim.target_velocity * solution.time,
                         0.01F * (1 + solution.time * solution.time)))
          << i;
    }
  }
}

TEST(Aim, SaysWhatBlockedEachArc) {
  const AimResult over = AimIn(Arena(), {{0, 200, 50}, {-500, 200, 50}, 700});
  EXPECT_EQ(over.solutions.size(), 1U);
  EXPECT_EQ(over.blocked.at(0).result.normal, (Vec3f{1, 0, 0}));
  const AimResult neither = AimIn(Arena(), {{0, 0, 50}, {-500, 0, 50}, 1500});
  EXPECT_EQ(neither.outcome, AimOutcome::kBlocked);
  EXPECT_EQ(neither.blocked.at(0).result.solid.submodel, 1U);
  EXPECT_EQ(neither.blocked.at(1).result.normal, (Vec3f{0, 0, -1}));
  EXPECT_EQ(AimIn(Arena(), {{0, 0, -5}, {100, 0, 50}, 700}).outcome,
            AimOutcome::kStartSolid);
}

TEST(Aim, ATargetJustBehindAThinWallIsNotReached) {
  const solids::World world =
      WorldOf({solids::MakeBox({{100, -9999, -9999}, {100.25F, 9999, 9999}})});
  EXPECT_EQ(AimIn(world, {{}, {100.5F, 0, 0}, 900}).outcome,
            AimOutcome::kBlocked);
}

TEST(Aim, ATargetJustBeneathAThinFloorIsNotReached) {
  const solids::World world =
      WorldOf({solids::MakeBox({{-999, -999, -0.25F}, {999, 999, 0}})});
  for (const Box3f& box : {Box3f{}, kPlayer}) {
    EXPECT_EQ(
        AimIn(world, {{0, 0, 50}, {100, 0, -0.5F}, 900}, {.box = box}).outcome,
        AimOutcome::kBlocked);
  }
}

TEST(Aim, ReachesAWallAtTheOriginFromAfarWithNoSkin) {
  const solids::World world =
      WorldOf({solids::MakeBox({{-9, -5000, -5000}, {0, 5000, 5000}})});
  EXPECT_EQ(AimIn(world, {{3000, 0, 0}, {}, 2000}).solutions.size(), 2U);
}

TEST(Aim, LandingOnTheFloorAtTheTargetIsArriving) {
  // The low arc comes in so flat that it meets the skin several units early.
  const AimResult flat = AimIn(Arena(), {{0, 0, 1}, {200, 0, 0}, 3000});
  EXPECT_TRUE(IsNear(flat.solutions.at(0).position, {200, 0, 0.125F}));
  for (const float z : {152.125F, 152.0F, 128.0F}) {
    const AimResult ledge =
        AimIn(Arena(), {{0, 0, 24.125F}, {500, 0, z}, 800}, {.box = kPlayer});
    EXPECT_TRUE(IsNear(ledge.solutions.at(0).position, {500, 0, 152.125F}, 1))
        << z;
  }
  EXPECT_EQ(AimIn(Arena(), {{0, 0, 25}, {500, 0, 100}, 800}, {.box = kPlayer})
                .outcome,
            AimOutcome::kBlocked);
}

// The height at which an aim at `target` arrives, or NaN.
float ArrivalHeight(const solids::World& world, Vec3f target,
                    const Box3f& box) {
  const AimResult result =
      AimIn(world, {{-300, 0, 25}, target, 750}, {.box = box, .skin = 0.125F});
  return result.solutions.empty() ? NAN : result.solutions[0].position.z;
}

TEST(Aim, RaisesATargetOnGroundThatNoArcToItStrikes) {
  // Aimed at the ground itself, the low arc strikes the ledge's side and the
  // high arc the ceiling.
  const solids::World world =
      WorldOf({solids::MakeBox({{50, -99, -99}, {999, 99, 64}}),
               solids::MakeBox({{-999, -99, 200}, {999, 99, 210}})});
  EXPECT_NEAR(ArrivalHeight(world, {100, 0, 64}, kPlayer), 88.125, 0.01);
  // The box may stand with its middle past the edge.
  EXPECT_NEAR(ArrivalHeight(world, {45, 0, 64}, kPlayer), 88.125, 0.01);
  // These are in the air beside the ledge, above it, and within it.
  for (const Vec3f target : {Vec3f{45, 0, 54}, {100, 0, 70}, {100, 0, 60}}) {
    EXPECT_TRUE(std::isnan(ArrivalHeight(world, target, kPlayer))) << target;
  }
}

TEST(Aim, ABoxStandsOnTheHighestGroundUnderIt) {
  const solids::Convex floor = solids::MakeBox({{-999, -99, -9}, {999, 99, 0}});
  const auto beside_step = [&](float height) {
    return ArrivalHeight(
        WorldOf({floor, solids::MakeBox({{10, -99, 0}, {99, 99, height}})}), {},
        kPlayer);
  };
  EXPECT_NEAR(beside_step(18), 42.125, 0.01);
  EXPECT_TRUE(std::isnan(beside_step(40)));

  const solids::Convex slope =
      *solids::MakeFacet({{-80, -99, -60}, {80, 0, 60}, {-80, 99, -60}});
  for (const solids::SolidKind kind :
       {solids::SolidKind::kTriangle, solids::SolidKind::kPatch}) {
    EXPECT_NEAR(ArrivalHeight(WorldOf({slope}, kind), {}, kPlayer),
                24 + 15 * 0.75 + 0.125 / 0.8, 0.01);
  }
  const solids::World low_ceiling =
      WorldOf({floor, solids::MakeBox({{-9, -99, 64}, {99, 99, 99}})});
  const AimResult under =
      AimIn(low_ceiling, {{-100, 0, 25}, {}, 750}, {.box = kPlayer});
  EXPECT_EQ(under.outcome, AimOutcome::kSolved);
}

TEST(Aim, GroundIsOutOfRangeIfStandingOnItIs) {
  const solids::World world =
      WorldOf({solids::MakeBox({{-999, -99, -9}, {999, 99, 0}})});
  EXPECT_EQ(
      AimIn(world, {{0, 0, 25}, {325, 0, 0}, 500}, {.box = kPlayer}).outcome,
      AimOutcome::kOutOfRange);
}

TEST(Aim, LandsOnATargetThatMovesAlongTheGround) {
  const solids::World world =
      WorldOf({solids::MakeBox({{-999, -999, -9}, {999, 999, 0}})});
  const Aim aim = {.start = {0, 0, 25},
                   .target = {200, 0, 0},
                   .speed = 600,
                   .target_velocity = {0, 100, 0}};
  const AimResult result = AimIn(world, aim, {.box = kPlayer});
  ASSERT_EQ(result.solutions.size(), 2U);
  for (const Solution& solution : result.solutions) {
    EXPECT_TRUE(IsNear(solution.position, {200, 100 * solution.time, 24}));
  }
}

TEST(Aim, ARangeOfSpeedsFindsTheWindowThatNeitherEndDoes) {
  const solids::World world =
      WorldOf({solids::MakeBox({{195, -99, -99}, {205, 99, 50}}),
               solids::MakeBox({{195, -99, 70}, {205, 99, 9999}})});
  Aim aim = {{}, {400, 0, 0}, 1200};
  EXPECT_EQ(AimIn(world, aim).outcome, AimOutcome::kBlocked);
  aim.min_speed = 570;
  const AimResult result = AimIn(world, aim);
  ASSERT_EQ(result.outcome, AimOutcome::kSolved);
  for (const Solution& solution : result.solutions) {
    EXPECT_GE(Length(solution.velocity), 570);
    EXPECT_LE(Length(solution.velocity), 1200);
  }
}

TEST(Aim, StrikesAnObstacleWhereItWillBe) {
  const Settings settings = {
      .solids = {.obstacles = {{1, kPlayer},
                               {2, {{285, -15, -24}, {315, 15, 32}}}}},
      .ignore_id = 1};
  Aim aim = {.speed = 900, .target_id = 2};
  EXPECT_NEAR(AimIn(WorldOf({}), aim, settings).solutions.at(0).position.x, 285,
              0.01);
  // It runs away, so the arc passes through where it stood.
  aim.target_velocity = {100, 0, 0};
  const Solution led = AimIn(WorldOf({}), aim, settings).solutions.at(0);
  EXPECT_NEAR(led.position.x, 285 + 100 * led.time, 0.01);

  const solids::World wall_and_roof =
      WorldOf({solids::MakeBox({{270, -99, -99}, {280, 99, 25}}),
               solids::MakeBox({{0, -99, 90}, {999, 99, 99}})});
  aim.target_velocity = {};
  EXPECT_GT(AimIn(wall_and_roof, aim, settings).solutions.at(0).position.z, 25);
  // Only its near edge is in range.
  aim.speed = 483;
  EXPECT_EQ(AimIn(WorldOf({}), aim, settings).outcome, AimOutcome::kSolved);
}

TEST(Aim, NamesTheFieldOfBadInput) {
  const Scene scene =
      SceneOf(Arena(), {.solids = {.obstacles = {{3, kPlayer}, {3, kPlayer}}}});
  EXPECT_TRUE(FailsWith(Validate(scene, {}), "speed is missing"));
  EXPECT_TRUE(FailsWith(Validate(scene, {.target = {INFINITY, 0, 0}}),
                        "target.x is inf"));
  EXPECT_TRUE(FailsWith(Validate(scene, {.speed = 1, .min_speed = 2}),
                        "min_speed is 2"));
  EXPECT_TRUE(
      FailsWith(Validate(scene, {.speed = 1, .target_id = 2}), "no obstacle"));
  EXPECT_TRUE(FailsWith(Validate(scene, {.speed = 1, .target_id = 3}),
                        "more than one"));
}

TEST(Flight, BouncesLikeAGrenadeUntilItRests) {
  const Arc drop = {{0, 0, 100}, {}, 10};
  const Flight flight = FollowInArena(drop, {.max_bounces = 20});
  // It lands at 400, and 400 · 0.65⁶ is the first speed under 40.
  ASSERT_EQ(flight.strikes.size(), 6U);
  EXPECT_EQ(flight.first, flight.strikes[0]);
  EXPECT_NEAR(flight.strikes[1].time, 0.5 + 0.65, 1e-4);
  EXPECT_NEAR(flight.strikes[1].impact_speed, 260, 0.01);
  EXPECT_EQ(flight.end.state, EndState::kAtRest);
  EXPECT_EQ(flight.end.velocity, Vec3f{});

  const Flight cut_short = FollowInArena(drop, {.max_bounces = 1});
  EXPECT_EQ(cut_short.strikes.size(), 2U);
  EXPECT_EQ(cut_short.end.state, EndState::kStopped);
}

TEST(Flight, AQuakeMapKeepsItsRestSpeedUnderAnyAcceleration) {
  // It lands at 100, and 100 · 0.65³ is the first speed under 40.
  EXPECT_EQ(FollowInArena({{0, 0, 100}, {}, 60}, {.max_bounces = 20},
                          {.acceleration = Vec3f{0, 0, -50}})
                .strikes.size(),
            3U);
}

TEST(Flight, EndsInFlightOrInTheSky) {
  const Flight flying = FollowInArena({{0, 0, 100}, {0, 100, 0}, 0.75F},
                                      {.max_bounces = 5, .restitution = 0.5F});
  EXPECT_EQ(flying.end.state, EndState::kFlying);
  EXPECT_EQ(flying.end.time, 0.75F);
  EXPECT_TRUE(IsNear(flying.end.position, {0, 62.5F, 25}));
  EXPECT_EQ(FollowInArena({{0, 0, 100}, {0, 0, 2000}, 5}, {.max_bounces = 5})
                .end.state,
            EndState::kAbsorbed);
}

TEST(Flight, NeverBouncesOutOfTheArena) {
  Random random(3);
  for (int i = 0; i < 300; ++i) {
    const Arc arc = {{0, 0, 300}, random.Vector(900), 60};
    const Flight flight = FollowInArena(
        arc, {.max_bounces = solids::kMaxBounces, .restitution = 0.9F},
        {.box = i % 2 == 0 ? kPlayer : Box3f{}, .skin = 0});
    for (const Result& strike : flight.strikes) {
      ASSERT_EQ(strike.outcome, Outcome::kHit) << arc;
      ASSERT_GT(strike.position.z, 0) << arc;
    }
  }
}

TEST(Flight, ReportsTheFirstEntryIntoEachKindOfVolume) {
  // It starts on the pad, and bounces once on its way to the lava.
  const Arc arc = {{-700, 200, 4}, {0, -500, 400}, 3};
  const Flight flight = FollowInArena(arc, {1, 1, 40, true});
  ASSERT_EQ(flight.volumes.size(), 2U);
  EXPECT_EQ(flight.volumes[0].kind, solids::VolumeKind::kPush);
  EXPECT_EQ(flight.volumes[0].time, 0);
  EXPECT_EQ(flight.volumes[0].submodel, 2U);
  EXPECT_EQ(flight.volumes[1].kind, solids::VolumeKind::kLava);
  EXPECT_NEAR(flight.volumes[1].position.z, 16, 0.01);
  EXPECT_GT(flight.volumes[1].time, flight.first.time);
  EXPECT_EQ(FollowInArena(arc, {.report_volumes = true}).volumes.size(), 1U);
}

TEST(Flight, NamesTheFieldOfBadOptions) {
  EXPECT_TRUE(FailsWith(Validate(FlightOptions{65}), "the limit is 64"));
  EXPECT_TRUE(FailsWith(Validate(FlightOptions{1, 1.5F}), "restitution"));
  EXPECT_TRUE(FailsWith(Validate(FlightOptions{1, 1, -1}), "rest_speed"));
}

}  // namespace
}  // namespace hullcast::trace
