// Aiming jumps, aiming with `slide`, and finding narrow openings.

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/trace/aim.h"
#include "gtest/gtest.h"
#include "tests/support/status.h"
#include "tests/trace/flight_scenes.h"
#include "tests/trace/round_scenes.h"

namespace hullcast::trace {
namespace {

using solids::MakeBox;
using test::FailsWith;

constexpr Box3f kFloor = {{-999, -999, -9}, {999, 999, 0}};
constexpr FlightOptions kSlide = {.slide = true, .step_height = 18};

Aim JumpTo(Vec3f target) {
  return {.start = {0, 0, 24.125F},
          .target = target,
          .speed = 320,
          .vertical_speed = 270};
}

TEST(AimedJump, HasItsVerticalSpeedAndALimitAcross) {
  const solids::World empty = WorldOf({});
  // It is 40 up after 0.2 s and after 0.5 s.
  Aim aim = {.target = {60, 80, 40}, .speed = 500, .vertical_speed = 280};
  const AimResult both = AimIn(empty, aim);
  ASSERT_EQ(both.solutions.size(), 2U);
  EXPECT_TRUE(IsNear(both.solutions[0].velocity, {300, 400, 280}));
  EXPECT_TRUE(IsNear(both.solutions[1].velocity, {120, 160, 280}));
  aim.min_speed = 201;
  EXPECT_FLOAT_EQ(AimIn(empty, aim).solutions.at(0).time, 0.2F);
  aim.speed = 499;
  EXPECT_EQ(AimIn(empty, aim).outcome, AimOutcome::kOutOfRange);
  aim.min_speed.reset();
  EXPECT_FLOAT_EQ(AimIn(empty, aim).solutions.at(0).time, 0.5F);
  aim.target.z = 49.1F;
  EXPECT_EQ(AimIn(empty, aim).outcome, AimOutcome::kOutOfRange);
}

TEST(AimedJump, MayBeADropOrHaveNoGravity) {
  const solids::World empty = WorldOf({});
  const Aim drop = {.target = {50, 0, -100}, .speed = 200, .vertical_speed = 0};
  EXPECT_EQ(AimIn(empty, drop).solutions.at(0).velocity, (Vec3f{100, 0, 0}));
  const Aim level = {.target = {50, 0, 0}, .speed = 200, .vertical_speed = 0};
  EXPECT_EQ(
      AimIn(empty, level, {.acceleration = Vec3f{}}).solutions.at(0).velocity,
      (Vec3f{200, 0, 0}));
}

TEST(AimedJump, FindsAnyLaunchThatMeetsAMovingTarget) {
  const solids::World empty = WorldOf({});
  Random random(1);
  for (int i = 0; i < 2000; ++i) {
    const Vec3f acceleration = random.Vector(900);
    const Vec3f up = Normalized(-acceleration.As<double>()).As<float>();
    const Vec3f launch = random.Vector(600);
    Aim aim = {.speed = 1.1F * Length(Cross(launch, up)),
               .target_velocity = random.Vector(400),
               .launcher_velocity = random.Vector(300),
               .vertical_speed = Dot(launch, up)};
    aim.target =
        PositionAt({{}, launch + aim.launcher_velocity - aim.target_velocity},
                   acceleration, random.Between(0.1F, 3))
            .As<float>();
    ASSERT_TRUE(std::ranges::any_of(
        AimIn(empty, aim, {.acceleration = acceleration}).solutions,
        [&](const Solution& each) {
          return IsNear(each.launch_velocity, launch, 2);
        }))
        << i;
  }
}

TEST(AimWithSlide, ReachesWhatOnlyAStepOrABumpAllows) {
  const solids::Convex floor = MakeBox(kFloor);
  const struct {
    solids::World world;
    Vec3f target;
    AimOutcome without;
  } cases[] = {// A ledge above the apex, which is 45.6 high.
               {WorldOf({floor, MakeBox({{100, -99, 0}, {300, 99, 58}})}),
                {95, 0, 58},
                AimOutcome::kOutOfRange},
               // A ceiling that cuts the jump short, so that it must be faster.
               {WorldOf({floor, MakeBox({{-99, -99, 80}, {300, 99, 99}})}),
                {100, 0, 0},
                AimOutcome::kBlocked},
               // A post that the launch brushes just before it lands.
               {WorldOf({floor, MakeBox({{150, 95, 0}, {160, 120, 10}})}),
                {134, 90, 0},
                AimOutcome::kSolved}};
  for (const auto& [world, target, without] : cases) {
    Settings settings = {.box = kPlayer, .skin = 0.125F};
    Aim aim = JumpTo(target);
    EXPECT_EQ(AimIn(world, aim, settings).outcome, without) << target;
    settings.flight = kSlide;
    const AimResult result = AimIn(world, aim, settings);
    ASSERT_EQ(result.outcome, AimOutcome::kSolved) << target;
    EXPECT_TRUE(
        IsNear(result.solutions[0].position, target + Vec3f{0, 0, 24}, 15));
  }
}

TEST(AimWithSlide, LandsWithinTheDistanceGiven) {
  const solids::World low =
      WorldOf({MakeBox(kFloor), MakeBox({{-99, -99, 80}, {300, 99, 99}})});
  const Settings settings = {.box = kPlayer, .skin = 0.125F, .flight = kSlide};
  Aim aim = JumpTo({100, 0, 0});
  aim.landing_distance = 0.5F;
  EXPECT_TRUE(IsNear(AimIn(low, aim, settings).solutions.at(0).position,
                     {100, 0, 24.125F}, 0.5F));
  // Under that ceiling a jump at full speed covers about 110.
  aim.target.x = 140;
  EXPECT_EQ(AimIn(low, aim, settings).outcome, AimOutcome::kBlocked);
  aim.landing_distance = 40;
  EXPECT_EQ(AimIn(low, aim, settings).outcome, AimOutcome::kSolved);
}

TEST(AimWithSlide, KeepsEverySolutionAndAddsOnlyLandings) {
  Random random(2);
  int added = 0;
  for (int i = 0; i < 3000; ++i) {
    Settings settings =
        i % 2 == 0 ? Settings{.box = kPlayer} : Settings{.capsule = kUpright};
    Aim aim = JumpTo(random.Within({{200, -300, 0}, {368, 300, 0}}));
    aim.start = random.Within({{250, -300, 25}, {360, 300, 200}});
    if (i % 3 == 0) {
      aim.target = random.Within({{384, -256, 128}, {420, 256, 128}});
    }
    if (i % 5 == 0) aim.vertical_speed.reset();
    const AimResult direct = AimIn(Arena(), aim, settings);
    settings.flight = kSlide;
    const AimResult result = AimIn(Arena(), aim, settings);
    ASSERT_GE(result.solutions.size(), direct.solutions.size()) << i;
    if (!direct.solutions.empty()) continue;
    for (const Solution& solution : result.solutions) {
      ++added;
      const End end = FollowIn(SceneOf(Arena(), settings),
                               {aim.start, solution.velocity, 5}, kSlide)
                          .end;
      ASSERT_EQ(end.state, EndState::kLanded) << i;
      ASSERT_TRUE(IsNear(end.position, solution.position)) << i;
      ASSERT_TRUE(
          IsNear(end.position, aim.target + Vec3f{0, 0, 24.125F}, 15.01F))
          << i;
      const Vec3f launch = solution.launch_velocity;
      ASSERT_LE(std::hypot(launch.x, launch.y), 320.001F) << i;
      ASSERT_EQ(launch.z, aim.vertical_speed.value_or(launch.z)) << i;
    }
  }
  EXPECT_GT(added, 50);
}

TEST(AimWithSlide, NamesTheFieldOfBadInput) {
  const Scene scene =
      SceneOf(Arena(), {.solids = {.obstacles = {{1, kPlayer}}}});
  EXPECT_TRUE(FailsWith(Validate(scene, {.speed = 1, .vertical_speed = NAN}),
                        "vertical_speed is nan"));
  EXPECT_TRUE(FailsWith(Validate(scene, {.speed = 1, .landing_distance = 1}),
                        "landing_distance needs slide"));
  EXPECT_TRUE(
      FailsWith(Validate(scene, {.speed = 1, .landing_distance = -1}, kSlide),
                "landing_distance is -1"));
  EXPECT_TRUE(FailsWith(Validate(scene, {.speed = 1, .target_id = 1}, kSlide),
                        "target_id cannot go with slide"));
}

TEST(RangeOfSpeeds, FindsASlitFarNarrowerThanAStep) {
  Random random(3);
  for (int i = 0; i < 200; ++i) {
    const float sill = random.Between(30, 300);
    const solids::World world =
        WorldOf({MakeBox({{200, -99, -99}, {200.01F, 99, sill}}),
                 MakeBox({{200, -99, sill + 0.05F}, {200.01F, 99, 9999}}),
                 MakeBox({{-9, -99, -9}, {999, 99, 0}})});
    // In the air, and on the floor.
    for (const float z : {10.0F, 0.0F}) {
      const AimResult result = AimIn(world, {{0, 0, 10}, {400, 0, z}, 1200, 0});
      ASSERT_EQ(result.outcome, AimOutcome::kSolved) << sill << " " << z;
      ASSERT_LE(result.blocked.size(), 2U * (kSpeedRangeSteps + 1));
    }
  }
}

TEST(RangeOfSpeeds, IsBlockedOnlyWhereADenseSweepIs) {
  int found = 0;
  int blocked = 0;
  for (unsigned seed = 0; seed < 400; ++seed) {
    Random random(seed);
    // Slats across the way, with a few thin gaps among their overlaps.
    std::vector<solids::Triangle> slats;
    for (float z = -99; z < 1500;) {
      const float top = z + random.Between(5, 60);
      const float x = 200 + random.Between(0, 0.2F);
      slats.push_back({{{x, -99, z}, {x, 99, z}, {x, 0, top}}});
      z = top + (seed % 2 == 0 ? 0 : 8) +
          (random.Between(0, 1) < 0.04F ? random.Between(0.1F, 1) : -1);
    }
    const solids::World world = MeshOf(slats);
    const Settings body =
        seed % 2 == 0 ? Settings{} : Settings{.capsule = kBall};
    const Scene scene = SceneOf(world, body);
    const Aim aim = {.target = {400, 0, 0},
                     .speed = 1200,
                     .min_speed = 0,
                     .target_velocity = {seed % 3 == 0 ? 50.0F : 0, 0, 0}};
    const AimResult result = AimIn(world, aim, body);
    if (result.outcome == AimOutcome::kSolved) {
      const Solution& solution = result.solutions[0];
      ASSERT_EQ(Trace(scene, {{}, solution.velocity, solution.time})->outcome,
                Outcome::kClear);
      found += static_cast<int>(result.solutions.size() == 1);
      continue;
    }
    if (++blocked > 25) continue;
    // These arcs are up to 0.05 apart, and the bound is 0.006.
    std::vector<Arc> arcs;
    for (int step = 3000; step < 36'000; ++step) {
      const float time = static_cast<float>(step) / 12'000;
      const Vec3f velocity =
          Vec3f{400 / time, 0, 400 * time} + aim.target_velocity;
      if (Length(velocity) <= 1200) arcs.push_back({{}, velocity, time});
    }
    std::vector<Result> traces(arcs.size());
    Budget budget;
    ASSERT_OK(Trace(scene, arcs, absl::MakeSpan(traces), budget));
    ASSERT_EQ(std::ranges::count(traces, Outcome::kClear, &Result::outcome), 0)
        << seed;
  }
  EXPECT_GT(found, 50);
  EXPECT_GT(blocked, 25);
}

}  // namespace
}  // namespace hullcast::trace
