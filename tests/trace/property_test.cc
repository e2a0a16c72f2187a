// What must hold of any arc, checked without the twin.

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/solids/limits.h"
#include "core/trace/aim.h"
#include "core/trace/flight.h"
#include "core/trace/trace.h"
#include "gtest/gtest.h"
#include "tests/support/allocations.h"
#include "tests/support/instruction_sets.h"
#include "tests/support/status.h"
#include "tests/trace/meshes.h"
#include "tests/trace/scenes.h"

namespace hullcast::trace {
namespace {

constexpr Box3f kRegion = {{-800, -800, -800}, {800, 800, 800}};
// Whole numbers stay exact when they are mirrored or shifted.
Vec3f Whole(Vec3f v) {
  return {std::round(v.x), std::round(v.y), std::round(v.z)};
}

// Boxes and triangles, with each corner put through `move`.
template <typename Move>
solids::World Clutter(unsigned seed, const Move& move) {
  Random random(seed);
  solids::World::Parts parts;
  for (uint32_t id = 0; id < 400; ++id) {
    const Vec3f at = random.Within(kRegion);
    const Vec3f a = move(Whole(at + random.Vector(150)));
    const Vec3f b = move(Whole(at + random.Vector(150)));
    const Vec3f c = move(Whole(at + random.Vector(150)));
    if (id % 2 == 0) {
      parts.solids.Add(solids::MakeBox({Min(a, b), Max(a, b)}),
                       {solids::SolidKind::kBrush, id, 0, 1});
    } else {
      parts.solids.Add(solids::Triangle{a, b, c},
                       {solids::SolidKind::kTriangle, id, 0, 1});
    }
  }
  return solids::World(std::move(parts));
}

// Runs a check on arcs that start free, under many settings.
class FreeArcs : public testing::TestWithParam<unsigned> {
 protected:
  FreeArcs() {
    const Vec3f accelerations[] = {kGravity, {}, random.Vector(900)};
    settings = {.acceleration = accelerations[GetParam() % 3],
                .box = GetParam() / 3 % 2 == 0 ? kPlayer : Box3f{},
                .skin = GetParam() / 6 == 0 ? 0.125F : 0};
    while (arcs.size() < 1000) {
      const Arc arc = {Whole(random.Within(kRegion)), random.Vector(700),
                       random.Between(0, 2)};
      const Result result = TraceIn(world, arc, settings);
      if (result.outcome <= Outcome::kHit && result.time > 0) {
        arcs.push_back(arc);
      }
    }
  }

  // Of time. Rounding moves a surface by about 0.001, and a slanting arc takes
  // a while to cover that.
  static float Tolerance(const Result& result) {
    return result.has_strike() ? 0.01F / result.impact_speed : 1e-6F;
  }

  Random random{GetParam() + 100};
  const solids::World world = Clutter(GetParam(), [](Vec3f v) { return v; });
  Settings settings;
  std::vector<Arc> arcs;
};
INSTANTIATE_TEST_SUITE_P(Seeds, FreeArcs, testing::Range(0U, 12U));

TEST_P(FreeArcs, SplittingChangesNothing) {
  for (const Arc& arc : arcs) {
    const Result whole = TraceIn(world, arc, settings);
    const float split = whole.time * random.Between(0, 0.99F);
    const Result first =
        TraceIn(world, {arc.start, arc.velocity, split}, settings);
    ASSERT_EQ(first.outcome, Outcome::kClear) << arc;
    const Result second =
        TraceIn(world, {first.position, first.velocity, arc.duration - split},
                settings);
    ASSERT_EQ(second.outcome, whole.outcome) << arc;
    ASSERT_EQ(second.solid, whole.solid) << arc;
    ASSERT_NEAR(split + second.time, whole.time, Tolerance(whole)) << arc;
  }
}

TEST_P(FreeArcs, ABiggerBoxNeverHitsLater) {
  for (const Arc& arc : arcs) {
    constexpr Box3f kGrowth = {{}, {9, 9, 9}};
    Settings bigger = settings;
    bigger.box = {settings.box.mins - random.Within(kGrowth),
                  settings.box.maxs + random.Within(kGrowth)};
    const Result big = TraceIn(world, arc, bigger);
    if (big.outcome > Outcome::kHit) continue;
    ASSERT_LE(big.time, TraceIn(world, arc, settings).time) << arc;
  }
}

TEST_P(FreeArcs, MirroredAndShiftedScenesAgree) {
  const auto mirror = [](Vec3f v) { return Vec3f{-v.y, v.z, v.x}; };
  const auto move = [&](Vec3f v) { return mirror(v) + Vec3f{900, -70, 1500}; };
  const solids::World moved = Clutter(GetParam(), move);
  Settings mirrored = settings;
  mirrored.acceleration = mirror(*settings.acceleration);
  const Vec3f a = mirror(settings.box.mins);
  const Vec3f b = mirror(settings.box.maxs);
  mirrored.box = {Min(a, b), Max(a, b)};
  for (const Arc& arc : arcs) {
    const Result here = TraceIn(world, arc, settings);
    const Result there = TraceIn(
        moved, {move(arc.start), mirror(arc.velocity), arc.duration}, mirrored);
    ASSERT_EQ(there.outcome, here.outcome) << arc;
    ASSERT_EQ(there.solid, here.solid) << arc;
    ASSERT_NEAR(there.time, here.time, Tolerance(here)) << arc;
  }
}

// Zero, or of either sign and any size from the least float to the limit.
float AnySize(Random& random) {
  const float choice = random.Between(-1, 1);
  if (std::abs(choice) < 0.2F) return 0;
  const float least = std::abs(choice) < 0.4F ? -45 : -3;
  return std::copysign(std::pow(10.0F, random.Between(least, 8.99F)), choice);
}

Vec3f AnyVector(Random& random) {
  return {AnySize(random), AnySize(random), AnySize(random)};
}

// Puts a body where an arc is known to pass, however tightly floats allow.
TEST(AnyArc, StrikesWhatLiesOnItsPath) {
  const solids::World empty = WorldOf({});
  Random random(1);
  for (int tried = 0; tried < 100'000;) {
    const Arc arc = {AnyVector(random), AnyVector(random),
                     std::abs(AnySize(random))};
    const Vec3f acceleration = AnyVector(random);
    const double time = arc.duration * std::pow(random.Between(0, 1), 9.0);
    Box3f body;
    for (int axis = 0; axis < 3; ++axis) {
      const double place =
          arc.start[axis] +
          (arc.velocity[axis] + 0.5 * acceleration[axis] * time) * time;
      body.mins[axis] = std::nextafter(static_cast<float>(place), -INFINITY);
      body.maxs[axis] = std::nextafter(static_cast<float>(place), INFINITY);
    }
    if (!solids::InRange(MaxNorm(body))) continue;
    ++tried;
    const Result result = TraceIn(
        empty, arc,
        {.acceleration = acceleration, .solids = {.obstacles = {{1, body}}}});
    const bool starts_in = Overlap(body, {arc.start, arc.start});
    ASSERT_EQ(result.outcome > Outcome::kHit, starts_in) << arc << acceleration;
    if (starts_in) continue;
    ASSERT_EQ(result.outcome, Outcome::kHit) << arc << acceleration << time;
    ASSERT_LE(result.time, static_cast<float>(time)) << arc << acceleration;
    ASSERT_FALSE(Overlap(body, {result.position, result.position}))
        << arc << acceleration;
  }
}

// One of these starts lies exactly on the BVH's padded bound.
TEST(AnyArc, StrikesAWallFromEveryFloatNearIt) {
  const solids::World world =
      WorldOf({solids::MakeBox({{900, -99, -99}, {1000, 99, 99}})});
  const Scene scene = SceneOf(world, {.skin = 0.125F});
  std::vector<Arc> arcs;
  for (int step = 1; step < 4096; ++step) {
    const float gap = step * 0x1p-14F;
    arcs.push_back({{1000 + gap, 0, 0}, {-300, 0, 0}, 1});
    arcs.push_back({{900 - gap, 0, 0}, {300, 0, 0}, 1});
  }
  test::ForEachInstructionSet([&] {
    Budget budget;
    std::vector<Result> results(arcs.size());
    ASSERT_OK(Trace(scene, arcs, absl::MakeSpan(results), budget));
    for (size_t i = 0; i < arcs.size(); ++i) {
      ASSERT_EQ(results[i].outcome, Outcome::kHit) << arcs[i];
    }
  });
}

TEST(AnyArc, StrikesAMeshAtItsEdgesAndCorners) {
  Random random(2);
  for (int mesh = 0; mesh < 200; ++mesh) {
    const Vec3f hub = Whole(random.Vector(2000));
    const Vec3f rim[] = {hub + Whole(random.Vector(99)),
                         hub + Whole(random.Vector(99))};
    const solids::World world = MeshOf({{hub, rim[0], rim[1]}});
    for (const Vec3f& point :
         {hub, (hub + rim[0]) * 0.5F, (rim[0] + rim[1]) * 0.5F}) {
      // It is exactly at the point after one second.
      const Vec3f velocity = Whole(random.Vector(500));
      const Vec3f acceleration = Whole(random.Vector(mesh % 2 * 900.0F));
      const Arc arc = {point - velocity - acceleration * 0.5F, velocity, 2};
      const Result result = TraceIn(world, arc, {.acceleration = acceleration});
      ASSERT_EQ(result.outcome, Outcome::kHit) << arc;
      ASSERT_LE(result.time, 1) << arc;
    }
  }
}

TEST(AnyArc, NeverLeavesAClosedMeshByAnEdgeOrACorner) {
  for (unsigned seed = 0; seed < 6; ++seed) {
    Random random(seed);
    const Vec3f centre = random.Vector(seed % 3 * 20'000.0F);
    const std::vector<solids::Triangle> cave = Cave(random, centre, 8, 40);
    const solids::World world = MeshOf(cave);
    const Vec3f acceleration = seed < 3 ? Vec3f{} : kGravity * 0.1F;
    const Scene scene = SceneOf(world, {.acceleration = acceleration});
    std::vector<Arc> arcs;
    for (const auto& [a, b, c] : cave) {
      for (const Vec3f& point :
           {a, a + (b - a) * random.Between(0, 1), (a + c) * 0.5F}) {
        const Vec3f start = centre + random.Vector(200);
        arcs.push_back({start, point - start - acceleration * 0.5F, 9});
      }
    }
    test::ForEachInstructionSet([&] {
      Budget budget;
      std::vector<Result> results(arcs.size());
      ASSERT_OK(Trace(scene, arcs, absl::MakeSpan(results), budget));
      for (size_t i = 0; i < arcs.size(); ++i) {
        ASSERT_EQ(results[i].outcome, Outcome::kHit) << arcs[i];
        ASSERT_LT(results[i].time, 1.001F) << arcs[i];
      }
    });
  }
}

TEST(AnyArc, OnAMeshScalesExactlyWithTheUnitOfLength) {
  Random random(6);
  const std::vector<solids::Triangle> cave = Cave(random, {}, 6, 40);
  const solids::World world = MeshOf(cave);
  for (const float scale : {0x1p-45F, 0x1p-12F, 0x1p18F}) {
    std::vector<solids::Triangle> scaled = cave;
    for (solids::Triangle& triangle : scaled) {
      for (Vec3f& corner : triangle) corner = corner * scale;
    }
    const solids::World other = MeshOf(scaled);
    for (int i = 0; i < 2000; ++i) {
      const Arc arc = {random.Vector(400), random.Vector(700), 2};
      const Vec3f acceleration = i % 2 == 0 ? kGravity : Vec3f{};
      const Box3f box = i % 4 < 2 ? kPlayer : Box3f{};
      const Result here =
          TraceIn(world, arc, {.acceleration = acceleration, .box = box});
      const Result there = TraceIn(
          other, {arc.start * scale, arc.velocity * scale, arc.duration},
          {.acceleration = acceleration * scale,
           .box = {box.mins * scale, box.maxs * scale}});
      ASSERT_EQ(there.position, here.position * scale) << arc << scale;
      ASSERT_EQ(there.normal, here.normal) << arc << scale;
      ASSERT_EQ(there.solid, here.solid) << arc << scale;
    }
  }
}

// The triangle has a corner where the arc is known to pass, at any scale.
TEST(AnyArc, StrikesATriangleThatLiesOnItsPath) {
  Random random(7);
  for (int tried = 0; tried < 30'000;) {
    const Arc arc = {AnyVector(random), AnyVector(random),
                     std::abs(AnySize(random))};
    const Vec3f acceleration = tried % 2 == 0 ? AnyVector(random) : Vec3f{};
    const double time = arc.duration * std::pow(random.Between(0, 1), 9.0);
    const Vec3f corner = PositionAt(arc, acceleration, time).As<float>();
    const solids::Triangle triangle = {corner, corner + AnyVector(random),
                                       corner + AnyVector(random)};
    // The box covers the rounding of that corner.
    const float half = 0x1p-23F * std::max(MaxNorm(corner), 1e-30F);
    if (!solids::InRange(MaxNorm(solids::BoundsOf(triangle)))) continue;
    const solids::World world = MeshOf({triangle});
    if (world.solids().empty()) continue;
    ++tried;
    const Result result =
        TraceIn(world, arc,
                {.acceleration = acceleration,
                 .box = {{-half, -half, -half}, {half, half, half}}});
    if (result.outcome > Outcome::kHit) continue;
    ASSERT_EQ(result.outcome, Outcome::kHit) << arc << acceleration << time;
    ASSERT_LE(result.time, static_cast<float>(time)) << arc << acceleration;
  }
}

// A height field of 2 by 2 squares, each cut into two triangles.
solids::World Terrain(absl::FunctionRef<double(int, int)> height) {
  solids::World::Parts parts = {.rules = {.gravity = Vec3f{0, 0, -9.81F}}};
  const auto at = [&](int x, int y) {
    return Vec3f{2.0F * x, 2.0F * y, static_cast<float>(height(x, y))};
  };
  for (int x = -20; x < 20; ++x) {
    for (int y = -20; y < 20; ++y) {
      const solids::Label label = {solids::SolidKind::kTriangle, 0, 0, 1};
      parts.solids.Add(
          solids::Triangle{at(x, y), at(x + 1, y), at(x + 1, y + 1)}, label);
      parts.solids.Add(
          solids::Triangle{at(x, y), at(x, y + 1), at(x + 1, y + 1)}, label);
    }
  }
  return solids::World(std::move(parts));
}

// Of arcs that come down on `world` and hop on, the strikes that are too steep
// to walk on.
int CountWallsOn(const solids::World& world, const Box3f& box, float skin) {
  const Scene scene = SceneOf(world, {.box = box, .skin = skin});
  Random random(5);
  int walls = 0;
  for (int i = 0; i < 4000; ++i) {
    const Arc arc = {random.Within({{-9, -9, 5}, {9, 9, 6}}), random.Vector(4),
                     4};
    Budget budget;
    Flight flight;
    EXPECT_OK(Follow(scene, {.max_bounces = 8, .restitution = 0.5F}, {&arc, 1},
                     {&flight, 1}, budget));
    EXPECT_FALSE(flight.strikes.empty());
    walls += static_cast<int>(
        std::ranges::count(flight.strikes, 0, &Result::walkable));
  }
  return walls;
}

TEST(AnyArc, FindsNoWallAtTheInnerEdgesOfWalkableGround) {
  const solids::World ramp =
      Terrain([](int x, int y) { return x / 2.0 + y / 8.0; });
  const solids::World hills = Terrain(
      [](int x, int y) { return 0.4 * std::sin(x) + 0.3 * std::cos(1.3 * y); });
  for (const Box3f& box :
       {Box3f{}, {{-0.3F, -0.3F, -0.9F}, {0.3F, 0.3F, 0.9F}}}) {
    for (const float skin : {0.0F, 0.04F}) {
      EXPECT_EQ(CountWallsOn(ramp, box, skin), 0) << box.maxs << skin;
      EXPECT_EQ(CountWallsOn(hills, box, skin), 0) << box.maxs << skin;
    }
  }
}

TEST(AnyArc, StrikesTheRimOfAPlateThatStandsOnTheFloor) {
  const solids::World world =
      MeshOf({{{{-99, -99, 0}, {99, -99, 0}, {0, 99, 0}}},
              {{{0, 0, 0}, {50, 0, 0}, {0, 0, 90}}}});
  const Result result =
      TraceIn(world, {{-20, 0, 24.2F}, {100, 0, -0.1F}, 1},
              {.acceleration = Vec3f{}, .box = kPlayer, .skin = 0.125F});
  EXPECT_EQ(result.normal, (Vec3f{-1, 0, 0}));
}

TEST(AnyAim, IsSolvedOnlyByArcsThatArrive) {
  const solids::World empty = WorldOf({});
  Random random(3);
  int solutions = 0;
  for (int i = 0; i < 20'000; ++i) {
    const Vec3f acceleration = AnyVector(random);
    const Vec3f target = random.Vector(2000);
    const Scene scene =
        SceneOf(empty, {.acceleration = acceleration,
                        .solids = {.obstacles = {{1, {target, target}}}}});
    Aim aim = {random.Vector(2000), target, std::abs(AnySize(random)) + 1};
    (i % 2 == 0 ? aim.ignore_id : aim.target_id) = 1;
    Budget budget;
    AimResult result;
    ASSERT_OK(Solve(scene, {&aim, 1}, {&result, 1}, budget));
    for (const Solution& solution : result.solutions) {
      ++solutions;
      const Vec3d end = PositionAt({aim.start, solution.velocity}, acceleration,
                                   solution.time);
      ASSERT_TRUE(IsNear(end.As<float>(), target,
                         1.01F * kArrivalShare * Length(target - aim.start)))
          << i;
    }
  }
  EXPECT_GT(solutions, 2000);
}

TEST(SteadyState, TracesBouncesAndAimsAllocateNothing) {
  const Scene scene = SceneOf(
      Arena(), {.box = kPlayer, .solids = {.obstacles = {{1, kPlayer}}}});
  Random random(4);
  std::vector<Arc> arcs;
  std::vector<Aim> aims;
  for (int i = 0; i < 500; ++i) {
    const Vec3f start = random.Within(Arena().bounds());
    arcs.push_back({start, random.Vector(700), 3});
    aims.push_back({start, random.Within(Arena().bounds()), 1200});
    if (i % 3 == 0) aims.back().min_speed = 300;
    if (i % 5 == 0) aims.back().target_id = 1;
  }
  std::vector<Result> results(arcs.size());
  std::vector<Flight> flights(arcs.size());
  std::vector<AimResult> answers(aims.size());
  const auto run = [&] {
    Budget budget;
    ASSERT_OK(Trace(SceneOf(Arena()), arcs, absl::MakeSpan(results), budget));
    ASSERT_OK(Follow(scene, {.max_bounces = 8, .report_volumes = true}, arcs,
                     absl::MakeSpan(flights), budget));
    ASSERT_OK(Solve(scene, aims, absl::MakeSpan(answers), budget));
  };
  EXPECT_GT(test::CountAllocations(run), 0);
  EXPECT_EQ(test::CountAllocations(run), 0);
}

}  // namespace
}  // namespace hullcast::trace
