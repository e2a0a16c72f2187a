// Flights that slide and step, and bounces that follow the frames.

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <vector>

#include "core/trace/flight.h"
#include "gtest/gtest.h"
#include "tests/support/status.h"
#include "tests/trace/flight_scenes.h"
#include "tests/trace/round_scenes.h"

namespace hullcast::trace {
namespace {

using solids::MakeBox;
using test::FailsWith;
using Triangles = std::vector<solids::Triangle>;

constexpr FlightOptions kSlide = {.slide = true, .report_legs = true};
constexpr Box3f kFloor = {{-999, -999, -9}, {999, 999, 0}};
constexpr double kPi = std::numbers::pi;

// A point, a box and a capsule, each with and without a skin.
std::vector<Settings> Bodies() {
  std::vector<Settings> bodies;
  for (const float skin : {0.0F, 0.125F}) {
    bodies.push_back({.skin = skin});
    bodies.push_back({.box = kPlayer, .skin = skin});
    bodies.push_back({.capsule = kUpright, .skin = skin});
  }
  return bodies;
}

// The surface at(i, j), for i up to `rows` and j up to `columns`.
Triangles Surface(int rows, int columns,
                  const std::function<Vec3d(int, int)>& at) {
  Triangles triangles;
  for (int i = 0; i < rows; ++i) {
    for (int j = 0; j < columns; ++j) {
      const Vec3f a = at(i, j).As<float>();
      const Vec3f c = at(i + 1, j + 1).As<float>();
      triangles.push_back({a, at(i + 1, j).As<float>(), c});
      triangles.push_back({a, c, at(i, j + 1).As<float>()});
    }
  }
  return triangles;
}

bool Fits(const Scene& scene, Vec3f position) {
  return Trace(scene, {position}).value().outcome == Outcome::kClear;
}

TEST(Slide, GoesAlongAWallAndUnderACeilingUntilItLands) {
  const solids::World world =
      WorldOf({MakeBox(kFloor), MakeBox({{25, -999, 0}, {99, 999, 999}}),
               MakeBox({{-999, -999, 100}, {999, 999, 109}})});
  const Flight flight = FollowIn(SceneOf(world, {.box = kPlayer}),
                                 {{0, 0, 28}, {200, 100, 480}, 5}, kSlide);
  // The wall is 10 away, the ceiling 40, and the floor 44 below that.
  ASSERT_EQ(flight.strikes.size(), 3U);
  EXPECT_EQ(flight.first, flight.strikes[0]);
  EXPECT_NEAR(flight.strikes[0].time, 0.05, 1e-4);
  const double bump = (480 - std::sqrt(480 * 480 - 1600 * 40)) / 800;
  EXPECT_NEAR(flight.strikes[1].time, bump, 1e-4);
  const auto time = static_cast<float>(bump + std::sqrt(44.0 / 400));
  EXPECT_EQ(flight.end.state, EndState::kLanded);
  EXPECT_NEAR(flight.end.time, time, 1e-4);
  EXPECT_TRUE(IsNear(flight.end.position, {10, 100 * time, 24}));
  EXPECT_EQ(flight.legs.size(), 3U);
}

TEST(Slide, GoesDownASlopeInOneLegAndFliesOffItsEnd) {
  // From (0, 0, 400) to (150, 0, 200). Along it gravity is 640.
  const solids::World world =
      MeshOf({{{{-300, 0, 800}, {150, -999, 200}, {150, 999, 200}}}},
             {MakeBox(kFloor)});
  const Flight flight =
      FollowIn(SceneOf(world), {{0, 0, 400.01F}, {}, 5}, kSlide);
  const double slide = std::sqrt(2 * 250.0 / 640);
  const double down = 0.8 * 640 * slide;
  const double fall = (std::sqrt(down * down + 1600 * 200) - down) / 800;
  EXPECT_NEAR(flight.end.time, slide + fall, 1e-3);
  EXPECT_NEAR(flight.end.position.x, 150 + 0.6 * 640 * slide * fall, 0.05);
  ASSERT_EQ(flight.legs.size(), 3U);
  EXPECT_TRUE(IsNear(flight.legs[1].acceleration, {384, 0, -512}));
}

TEST(Slide, FollowsTheCreaseOfTwoSlopes) {
  // A valley that falls by 3 in 4 towards +x, so gravity along it is 480.
  const solids::World world = MeshOf(Surface(1, 2, [](int i, int j) {
    return Vec3d{4000.0 * i - 200, 300.0 * (j - 1),
                 150 - 3000.0 * i + 900 * std::abs(j - 1)};
  }));
  for (const Settings& body : Bodies()) {
    const Flight flight =
        FollowIn(SceneOf(world, body), {{0, 5, 120}, {}, 2}, kSlide);
    EXPECT_EQ(flight.end.state, EndState::kFlying);
    EXPECT_TRUE(IsNear(flight.end.velocity, {768, 0, -576}, 0.1F));
    EXPECT_LE(flight.legs.size(), 8U);
  }
}

TEST(Slide, ComesToRestInAFunnel) {
  Random random(1);
  for (const int sides : {3, 4, 7, 24}) {
    const solids::World world = MeshOf(Surface(1, sides, [&](int i, int j) {
      const double angle = 2 * kPi * (j % sides) / sides + 0.3;
      return Vec3d{std::cos(angle), std::sin(angle), 1.5} * (900.0 * i);
    }));
    for (const Settings& body : Bodies()) {
      const Scene scene = SceneOf(world, body);
      for (int i = 0; i < 10; ++i) {
        const Arc arc = {random.Within({{-50, -50, 400}, {50, 50, 500}}),
                         random.Vector(150), 600};
        const Flight flight = FollowIn(scene, arc, kSlide);
        ASSERT_EQ(flight.end.state, EndState::kAtRest)
            << sides << arc << flight.legs.size();
        ASSERT_LT(flight.end.position.z, 100);
        ASSERT_TRUE(Fits(scene, flight.end.position));
      }
    }
  }
}

TEST(Slide, EndsEvenIfItWouldCircleForEver) {
  const solids::World world = MeshOf(Surface(1, 2000, [](int i, int j) {
    const double angle = 2 * kPi * (j % 2000) / 2000;
    return Vec3d{300 * std::cos(angle), 300 * std::sin(angle), 200.0 * i - 100};
  }));
  const Scene scene = SceneOf(world, {.acceleration = Vec3f{}});
  const Flight flight =
      FollowIn(scene, {{290, 0, 0}, {0, 500, 0}, 1e6}, kSlide);
  EXPECT_EQ(flight.end.state, EndState::kStopped);
  EXPECT_LE(flight.legs.size(), solids::kMaxSlideLegs);
  EXPECT_EQ(flight.strikes.size(), solids::kMaxSlideStrikes);
  EXPECT_EQ(flight.strikes.back().position, flight.end.position);
  EXPECT_LT(Length(flight.end.position), 300);
}

TEST(Slide, MeetsATessellatedPlaneAsItMeetsAWholeOne) {
  Random random(2);
  for (const double lean : {0.0, 0.1, 0.5}) {
    const Vec3d along = {0.6, 0.8, 0};
    const Vec3d up = Normalized({-0.8 * lean, 0.6 * lean, 1});
    const Vec3d corner = Vec3d{700, -300, 0} - (along + up) * 400.0;
    const solids::World whole =
        MeshOf(Tessellated(corner, along * 800.0, up * 800.0, 1));
    const solids::World fine =
        MeshOf(Tessellated(corner, along * 8.0, up * 8.0, 100));
    for (const Settings& body : Bodies()) {
      for (int i = 0; i < 10; ++i) {
        const Arc arc = {
            {740, -330, 100}, Vec3f{-240, 180, 0} + random.Vector(150), 0.8F};
        const Flight got = FollowIn(SceneOf(fine, body), arc, kSlide);
        const Flight wanted = FollowIn(SceneOf(whole, body), arc, kSlide);
        ASSERT_EQ(got.end.state, EndState::kFlying) << lean << arc;
        ASSERT_TRUE(IsNear(got.end.position, wanted.end.position, 0.3F))
            << lean << arc;
        ASSERT_EQ(got.strikes.size(), 1U) << lean << arc;
      }
    }
  }
}

TEST(Slide, DoesNotCatchOnAConvexCrest) {
  Random random(3);
  for (int i = 0; i < 300; ++i) {
    // A wall or a slope that bends away, turned in any way that keeps it steep.
    const Vec3f angles = {random.Between(-30, 0), random.Between(0, 360), 0};
    const Vec3f roll = {0, 0, i % 2 == 0 ? random.Between(0, 360) : 0};
    const auto turned = [&](Vec3d v) {
      return solids::Rotated(solids::Rotated(v, roll), angles);
    };
    const double bend = random.Between(5, 900);
    const Triangles flat = Surface(1, 1, [&](int a, int b) {
      return turned({0, 900.0 * (a - 1), 1800.0 * b - 900});
    });
    Triangles bent = Surface(1, 1, [&](int a, int b) {
      return turned({-bend * a, 300.0 * a, 1800.0 * b - 900});
    });
    bent.insert(bent.end(), flat.begin(), flat.end());
    const Arc arc = {turned({60, -200, 0}).As<float>(),
                     turned({-400, 400, 0}).As<float>(), 0.7F};
    for (Settings body : Bodies()) {
      body.acceleration = Vec3f{};
      const Flight flight = FollowIn(SceneOf(MeshOf(bent), body), arc, kSlide);
      ASSERT_TRUE(
          IsNear(flight.end.velocity, turned({0, 400, 0}).As<float>(), 25))
          << i << arc << body.box.maxs << *body.skin;
      ASSERT_EQ(flight.end.state, EndState::kFlying) << i;
    }
  }
}

// Steps through time, and at each strike drops the velocity into the surface.
// It knows nothing of creases, or of where a surface ends.
End SlideInSteps(const Scene& straight, const Arc& arc) {
  constexpr int kSteps = 1500;
  const float step = arc.duration / kSteps;
  End end = {EndState::kFlying, 0, arc.start, arc.velocity};
  for (int i = 0; i < kSteps; ++i) {
    end.velocity = end.velocity + kGravity * (i == 0 ? step / 2 : step);
    Arc move = {end.position, end.velocity, step};
    for (int strikes = 0; strikes < 12; ++strikes) {
      const Result result = Trace(straight, move).value();
      end.position = result.position;
      if (result.walkable) return {EndState::kLanded, 0, end.position};
      if (!result.has_strike()) break;
      const Vec3f normal = result.normal;
      end.velocity =
          end.velocity - normal * std::min(0.0F, Dot(end.velocity, normal));
      // A slight push outward keeps it off the bevels.
      move = {end.position, move.velocity + normal * (result.impact_speed + 2),
              move.duration - result.time};
    }
  }
  return end;
}

TEST(Slide, AgreesWithSmallTimeSteps) {
  int slides = 0;
  int agreed = 0;
  for (unsigned seed = 0; seed < 60; ++seed) {
    Random random(seed);
    const solids::World world = Clutter(random);
    Settings body = Bodies()[seed % 3];
    const Scene scene = SceneOf(world, body);
    body.acceleration = Vec3f{};
    const Scene straight = SceneOf(world, body);
    for (int i = 0; i < 30; ++i) {
      const Arc arc = {random.Within({{-120, -120, 0}, {120, 120, 200}}),
                       random.Vector(200), 0.9F};
      const Flight flight = FollowIn(scene, arc, kSlide);
      if (flight.first.outcome != Outcome::kHit || flight.first.walkable) {
        continue;
      }
      ++slides;
      const End twin = SlideInSteps(straight, arc);
      agreed +=
          static_cast<int>(Length(twin.position - flight.end.position) < 4 &&
                           (twin.state == EndState::kLanded) ==
                               (flight.end.state == EndState::kLanded));
    }
  }
  EXPECT_GT(slides, 300);
  EXPECT_GT(agreed, 0.95 * slides) << slides;
}

TEST(Slide, StaysOutsideSolidsAndGainsNoEnergy) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    Random random(seed);
    const solids::World world = Clutter(random);
    Settings body = Bodies()[seed % 6];
    if (seed % 4 == 0 && body.capsule) {
      body.capsule = SomeCapsule(random, seed / 12);
    }
    const Scene scene = SceneOf(world, body);
    std::vector<Arc> arcs;
    while (arcs.size() < 70) {
      const Arc arc = {random.Vector(150), random.Vector(400), 3};
      if (Fits(scene, arc.start)) arcs.push_back(arc);
    }
    const FlightOptions options = {
        .slide = true, .step_height = 18, .report_legs = true};
    std::vector<Flight> flights(arcs.size());
    Budget budget;
    ASSERT_OK(Follow(scene, options, arcs, absl::MakeSpan(flights), budget));
    for (size_t i = 0; i < arcs.size(); ++i) {
      const Flight& flight = flights[i];
      ASSERT_TRUE(Fits(scene, flight.end.position)) << seed << arcs[i];
      ASSERT_NE(flight.end.state, EndState::kStopped) << seed << arcs[i];
      ASSERT_EQ(flight.end, FollowIn(scene, arcs[i], options).end);
      const auto energy = [](Vec3f position, Vec3f velocity) {
        return Dot(velocity, velocity) / 2 + 800 * position.z;
      };
      for (const Leg& leg : flight.legs) {
        // A step is the one leg of no duration that may lift it.
        ASSERT_LE(energy(leg.start, leg.velocity),
                  energy(arcs[i].start, arcs[i].velocity) + 50 +
                      (leg.duration == 0 ? 18 * 800 : 0))
            << seed << arcs[i];
      }
    }
  }
}

TEST(Slide, AssumesNoUnitOfLengthAndNoAxis) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    Random random(seed);
    Random same(seed);
    constexpr float kScale = 1.0F / 64;
    const solids::World world = Clutter(random);
    const solids::World small = Clutter(same, kScale);
    const Scene scene = SceneOf(world, {.box = kPlayer});
    const Scene scaled =
        SceneOf(small, {.acceleration = kGravity * kScale,
                        .box = {kPlayer.mins * kScale, kPlayer.maxs * kScale}});
    for (int i = 0; i < 50; ++i) {
      const Arc arc = {random.Vector(200), random.Vector(300), 2};
      const Arc tiny = {arc.start * kScale, arc.velocity * kScale, 2};
      for (const FlightOptions& options :
           {kSlide, {.max_bounces = 9, .frame_time = 0.05F}}) {
        ASSERT_TRUE(IsNear(FollowIn(scaled, tiny, options).end.position,
                           FollowIn(scene, arc, options).end.position * kScale,
                           1e-4F))
            << seed << arc;
      }
    }
  }
  // With y up, a box steps onto a ledge.
  const solids::World ledge = WorldOf({MakeBox({{1, -9, -9}, {9, 0, 9}})});
  const Flight flight =
      FollowIn(SceneOf(ledge, {.acceleration = Vec3f{0, -10, 0},
                               .box = {{-0.5F, 0, -0.5F}, {0.5F, 2, 0.5F}}}),
               {{}, {5, 0, 0}, 1}, {.slide = true, .step_height = 0.3F});
  EXPECT_EQ(flight.end.state, EndState::kLanded);
  EXPECT_TRUE(IsNear(flight.end.position, {0.5F, 0, 0}));
}

// Where a body ends that meets a ledge of `height`, with its feet at `feet` and
// this speed upward.
End MeetLedge(const Settings& body, float height, float feet, float upward,
              float ceiling = 900) {
  const solids::World world =
      WorldOf({MakeBox(kFloor), MakeBox({{15.5F, -99, 0}, {99, 99, height}}),
               MakeBox({{-99, -99, ceiling}, {99, 99, 999}})});
  return FollowIn(SceneOf(world, body),
                  {{0, 0, feet + 24}, {3000, 0, upward}, 0.02F},
                  {.slide = true, .step_height = 18})
      .end;
}

TEST(Step, ClimbsALedgeUpToItsHeight) {
  for (const Settings& body : {Settings{.box = kPlayer, .skin = 0.125F},
                               {.box = kPlayer},
                               {.capsule = kUpright}}) {
    const End onto = MeetLedge(body, 67, 50, -10);
    EXPECT_EQ(onto.state, EndState::kLanded);
    EXPECT_NEAR(onto.position.z, 67 + 24 + body.skin.value_or(0), 0.01);
    EXPECT_EQ(MeetLedge(body, 69, 50, -10).state, EndState::kFlying);
    // A rising body steps only near the ground.
    EXPECT_EQ(MeetLedge(body, 67, 50, 100).state, EndState::kFlying);
    EXPECT_EQ(MeetLedge(body, 27, 10, 100).state, EndState::kLanded);
    // It needs room to stand, but not to rise by a whole step.
    EXPECT_EQ(MeetLedge(body, 64, 50, -10, 121).state, EndState::kLanded);
    EXPECT_EQ(MeetLedge(body, 64, 50, -10, 113).state, EndState::kFlying);
  }
}

TEST(Step, IsTheGamesOnAQuakeMapAndNoneElsewhere) {
  const Arc arc = {{360, 0, 140}, {300, 0, 0}, 2};
  const auto height = [&](const solids::World& world, FlightOptions options) {
    options.slide = true;
    return FollowIn(SceneOf(world, {.box = kPlayer}), arc, options)
        .end.position.z;
  };
  EXPECT_FLOAT_EQ(height(Arena(), {}), 152.125F);
  EXPECT_FLOAT_EQ(height(Arena(), {.step_height = 0}), 24.125F);
  const solids::World bare =
      WorldOf({MakeBox(kFloor), MakeBox({{384, -99, 0}, {768, 99, 128}})});
  EXPECT_NEAR(height(bare, {}), 24, 0.01);
}

TEST(Slide, ReportsAVolumeThatItSlidesInto) {
  const Scene scene = SceneOf(Arena(), {.box = kPlayer});
  const Arc arc = {{-1000, -400, 200}, {-300, -300, 0}, 2};
  EXPECT_TRUE(FollowIn(scene, arc, {.report_volumes = true}).volumes.empty());
  const Flight flight =
      FollowIn(scene, arc, {.report_volumes = true, .slide = true});
  ASSERT_EQ(flight.volumes.size(), 1U);
  EXPECT_EQ(flight.volumes[0].kind, solids::VolumeKind::kLava);
  EXPECT_NEAR(flight.volumes[0].time, std::sqrt(160.0 / 400), 1e-4);
  EXPECT_NEAR(flight.volumes[0].position.x, -1008.875, 0.01);
}

TEST(Slide, IsNotSwallowedByTheSky) {
  EXPECT_EQ(FollowIn(SceneOf(Arena()), {{0, 0, 100}, {0, 0, 2000}, 5}, kSlide)
                .end.state,
            EndState::kLanded);
}

TEST(Frames, ABounceResumesOffTheSurfaceAtTheEndOfItsFrame) {
  const FlightOptions options = {
      .max_bounces = 9, .frame_time = 0.05F, .report_legs = true};
  // It lands after 0.52 s at 416.
  const Arc drop = {{0, 0, 108.285F}, {100, 0, 0}, 0.7F};
  const Flight flight = FollowIn(SceneOf(Arena()), drop, options);
  ASSERT_EQ(flight.legs.size(), 2U);
  EXPECT_FLOAT_EQ(flight.legs[1].time, 0.55F);
  EXPECT_TRUE(IsNear(flight.legs[1].start, {52, 0, 1.125F}));
  EXPECT_TRUE(IsNear(flight.legs[1].velocity, {65, 0, 270.4F}));

  const End early =
      FollowIn(SceneOf(Arena()), {drop.start, drop.velocity, 0.53F}, options)
          .end;
  EXPECT_EQ(early.state, EndState::kFlying);
  EXPECT_EQ(early.time, 0.53F);
  EXPECT_TRUE(IsNear(early.position, {52, 0, 1.125F}));
}

TEST(Frames, TheOffsetDoesNotPassThroughAThinSolid) {
  const solids::World slot = WorldOf(
      {MakeBox(kFloor), MakeBox({{-999, -999, 0.5F}, {999, 999, 0.6F}})});
  const Flight flight =
      FollowIn(SceneOf(slot), {{0, 0, 0.25F}, {9, 0, -200}, 2},
               {.max_bounces = 9, .frame_time = 0.05F});
  EXPECT_GT(flight.strikes.size(), 2U);
  EXPECT_LT(flight.end.position.z, 0.5F);
}

TEST(FlightOptions, ThatDoNotGoTogetherAreNamed) {
  const auto fails = [](const FlightOptions& options, const char* text) {
    return FailsWith(Validate(options), text);
  };
  EXPECT_TRUE(fails({.max_bounces = 1, .slide = true}, "slide replaces"));
  EXPECT_TRUE(fails({.frame_time = 1, .slide = true}, "frame_time is for"));
  EXPECT_TRUE(fails({.step_height = 1}, "step_height needs slide"));
  EXPECT_TRUE(fails({.slide = true, .step_height = -1}, "step_height is -1"));
  EXPECT_TRUE(fails({.frame_time = NAN}, "frame_time is nan"));
}

}  // namespace
}  // namespace hullcast::trace
