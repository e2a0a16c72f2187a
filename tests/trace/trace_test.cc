#include "core/trace/trace.h"

#include <array>
#include <cmath>
#include <limits>
#include <vector>

#include "core/maps/catalog.h"
#include "core/solids/limits.h"
#include "core/trace/sweep.h"
#include "gtest/gtest.h"
#include "tests/support/files.h"
#include "tests/support/instruction_sets.h"
#include "tests/support/maps.h"
#include "tests/support/status.h"
#include "tests/trace/meshes.h"
#include "tests/trace/scenes.h"
#include "tests/trace/twin.h"

namespace hullcast::trace {
namespace {

using test::FailsWith;

constexpr Box3f kFloor = {{-1000, -1000, -100}, {1000, 1000, 0}};
constexpr float kNaN = std::numeric_limits<float>::quiet_NaN();

TEST(Trace, LandsWhereTheClosedFormSays) {
  const Result result =
      TraceIn(WorldOf({solids::MakeBox(kFloor, 7)}),
              {{0, 0, 124}, {100, 0, 300}, 2}, {.box = kPlayer});
  EXPECT_EQ(result.outcome, Outcome::kHit);
  EXPECT_NEAR(result.time, 1, 1e-6);
  EXPECT_NEAR(result.fraction, 0.5, 1e-6);
  EXPECT_TRUE(IsNear(result.position, {100, 0, 24}, 0.001F));
  EXPECT_TRUE(IsNear(result.velocity, {100, 0, -500}));
  EXPECT_EQ(result.normal, (Vec3f{0, 0, 1}));
  EXPECT_NEAR(result.impact_speed, 500, 0.01);
  EXPECT_EQ(result.surface_flags, 7U);
  EXPECT_TRUE(result.walkable);
}

TEST(Trace, TellsTheFourOutcomesApart) {
  const solids::World world = WorldOf({solids::MakeBox(kFloor)});
  const auto expect = [&](const Arc& arc, Outcome outcome, float time) {
    const Result result = TraceIn(world, arc);
    EXPECT_EQ(result.outcome, outcome) << arc;
    EXPECT_NEAR(result.time, time, 1e-5) << arc;
  };
  expect({{0, 0, 1}, {0, 0, 400}, 0.9F}, Outcome::kClear, 0.9F);
  expect({{0, 0, 1}, {0, 0, -400}, 0}, Outcome::kClear, 0);
  expect({{0, 0, 100}, {}, 1}, Outcome::kHit, 0.5F);
  // Touching is inside. It leaves, and strikes the same solid again.
  expect({{0, 0, 0}, {0, 0, 400}, 0.9F}, Outcome::kStartSolid, 0.9F);
  expect({{0, 0, 0}, {0, 0, 400}, 2}, Outcome::kStartSolid, 1);
  expect({{0, 0, -50}, {}, 1}, Outcome::kStartSolid, 1);
  expect({{0, 0, -50}, {}, 0.1F}, Outcome::kAllSolid, 0);
  expect({{0, 0, 0}, {0, 0, 400}, 0}, Outcome::kAllSolid, 0);
  EXPECT_EQ(TraceIn(world, {{0, 0, 0}, {9, 0, 0}, 1}, {.acceleration = Vec3f{}})
                .outcome,
            Outcome::kAllSolid);
}

TEST(Trace, WithinTheSkinOnlyMovingInwardStrikes) {
  // Two brushes, so that there is a seam to catch on.
  const solids::World world =
      WorldOf({solids::MakeBox({{-999, -99, -9}, {0, 99, 0}}),
               solids::MakeBox({{0, -99, -9}, {999, 99, 0}})});
  const Settings straight = {.acceleration = Vec3f{}, .skin = 0.125F};
  for (const float z : {0.01F, 0.125F}) {
    const Vec3f start = {-100, 0, z};
    EXPECT_EQ(TraceIn(world, {start, {300, 0, 0}, 1}, straight).outcome,
              Outcome::kClear);
    EXPECT_EQ(TraceIn(world, {start, {300, 0, 0.01F}, 1}, straight).outcome,
              Outcome::kClear);
    const Result inward = TraceIn(world, {start, {300, 0, -1}, 1}, straight);
    EXPECT_EQ(inward.outcome, Outcome::kHit);
    EXPECT_EQ(inward.time, 0);
    EXPECT_EQ(inward.normal, (Vec3f{0, 0, 1}));
    const Result jump =
        TraceIn(world, {start, {300, 0, 400}, 2}, {.skin = 0.125F});
    EXPECT_TRUE(IsNear(jump.position, {200, 0, 0.125F}, 0.1F));
    EXPECT_NEAR(jump.position.z, 0.125, 1e-6);
  }
  // A hop too low to leave the skin ends at its apex.
  EXPECT_NEAR(
      TraceIn(world, {{9, 0, 0.01F}, {0, 0, 8}, 1}, {.skin = 0.125F}).time,
      0.01, 1e-6);
}

TEST(Trace, FindsEveryPieceOfAnArcInOneBrush) {
  // Under z = 400 - x²/400 lie the tangents at x = -200, 0 and 200. Lowered by
  // 1, each cuts 40 units out of the arc, which leaves four pieces.
  solids::Convex brush = solids::MakeBox({{-300, -9, 0}, {300, 9, 399}});
  for (const float side : {-1.0F, 1.0F}) {
    const Vec3f normal = Normalized({side, 0, 1}).As<float>();
    brush.planes.push_back({normal, Dot(normal, {200 * side, 0, 299})});
  }
  const solids::World world = WorldOf({brush});
  for (const auto& [from, to] :
       {std::pair(-400.0F, -300.0F), {-250, -180}, {-100, 20}, {100, 220}}) {
    const Arc arc = {
        {from, 0, 400 - from * from / 400}, {400, 0, -2 * from}, 2};
    EXPECT_NEAR(TraceIn(world, arc).position.x, to, 0.02) << arc;
  }
}

TEST(Trace, PatchesBlockFromTheFrontAndTrianglesFromBoth) {
  const solids::Convex facet =
      *solids::MakeFacet({{-99, -99, 0}, {99, -99, 0}, {0, 99, 0}});
  const solids::World patch = WorldOf({facet}, solids::SolidKind::kPatch);
  const solids::World triangle =
      MeshOf({{{{-99, -99, 0}, {99, -99, 0}, {0, 99, 0}}}});
  const Arc up_and_down = {{0, 0, -100}, {0, 0, 500}, 2};
  for (const Box3f& box : {Box3f{}, kPlayer}) {
    EXPECT_EQ(TraceIn(patch, up_and_down, {.box = box}).normal,
              (Vec3f{0, 0, 1}));
    EXPECT_EQ(TraceIn(triangle, up_and_down, {.box = box}).normal,
              (Vec3f{0, 0, -1}));
    EXPECT_EQ(TraceIn(patch, {{}, {}, 1}, {.box = box}).outcome,
              Outcome::kClear);
  }
  EXPECT_EQ(TraceIn(patch, {{0, -300, 0}, {0, 300, 0}, 1},
                    {.acceleration = Vec3f{}, .box = kPlayer})
                .normal,
            (Vec3f{0, -1, 0}));
}

TEST(Trace, ABoxThatStandsAcrossAPatchDoesNotFit) {
  const solids::World world =
      WorldOf({*solids::MakeFacet({{-99, -99, 0}, {99, -99, 0}, {0, 99, 0}})},
              solids::SolidKind::kPatch);
  const Settings straight = {
      .acceleration = Vec3f{}, .box = kPlayer, .skin = 0.125F};
  for (const float z : {-32.0F, 0.0F, 24.0F}) {
    const Result result =
        TraceIn(world, {{0, 0, z}, {9, 9, 9}, 0}, {.box = kPlayer});
    EXPECT_EQ(result.outcome, Outcome::kAllSolid) << z;
    EXPECT_EQ(result.solid.kind, solids::SolidKind::kPatch) << z;
    EXPECT_EQ(TraceIn(world, {{0, 0, z}, {}, 1}, straight).outcome,
              Outcome::kAllSolid)
        << z;
  }
  for (const float z : {-32.01F, 24.01F}) {
    EXPECT_EQ(TraceIn(world, {{0, 0, z}}, straight).outcome, Outcome::kClear)
        << z;
  }
  EXPECT_EQ(TraceIn(world, {}).outcome, Outcome::kClear);
}

TEST(Trace, ExtremeValuesStillStrike) {
  const solids::World world = WorldOf({solids::MakeBox(kFloor)});
  for (const float g : {1e-12F, 1e-3F, 800.0F, solids::kMaxMagnitude}) {
    for (const float v : {0.0F, -1e-30F, -1.0F, -solids::kMaxMagnitude}) {
      const Result result =
          TraceIn(world, {{0, 0, 10}, {0, 0, v}, solids::kMaxMagnitude},
                  {.acceleration = Vec3f{0, 0, -g}});
      EXPECT_EQ(result.outcome, Outcome::kHit) << g << " " << v;
      EXPECT_GT(result.position.z, 0) << g << " " << v;
      EXPECT_LT(result.position.z, 0.001) << g << " " << v;
    }
  }
  const Result far = TraceIn(
      world, {{0, 0, solids::kMaxMagnitude}, {}, solids::kMaxMagnitude});
  EXPECT_EQ(far.outcome, Outcome::kHit);
  EXPECT_GT(far.position.z, 0);
  EXPECT_LT(far.position.z, 0.01);
}

TEST(Trace, SlidingAlongASlopeStaysFreeAndOutside) {
  const Scene scene = SceneOf(Arena(), {.acceleration = Vec3f{}, .skin = 0});
  const Twin twin(scene);
  Random random(1);
  Vec3f position = Trace(scene, {{640, 450, 300}, {0, 0, -300}, 1})->position;
  for (int step = 0; step < 3000; ++step) {
    const Vec3f way = Vec3f{640, 450, 0} + random.Vector(50) - position;
    const Arc arc = {position, {way.x, way.y, way.y * -7 / 24}, 1};
    const Result result = Trace(scene, arc).value();
    ASSERT_LE(result.outcome, Outcome::kHit) << arc;
    ASSERT_TRUE(step > 0 || result.outcome == Outcome::kClear) << arc;
    ASSERT_FALSE(twin.Touches(result.position)) << arc;
    position = result.position;
  }
}

TEST(Trace, SlidingAlongAFacetNeverRoundsThroughIt) {
  const solids::World mesh =
      MeshOf({{{{-2400, -900, -700}, {2400, -900, 700}, {0, 2000, 0}}}});
  const solids::Convex slope =
      *solids::MakeFacet(mesh.solids().FacetCorners(0));
  const solids::Plane& front = slope.planes[solids::kFrontPlane];
  for (const solids::World& world :
       {WorldOf({slope}, solids::SolidKind::kPatch), mesh}) {
    for (const Box3f& box : {Box3f{}, kPlayer}) {
      const Scene scene = SceneOf(world, {.acceleration = Vec3f{}, .box = box});
      Random random(1);
      Vec3f position = Trace(scene, {{500, 0, 900}, {0, 0, -900}, 1})->position;
      for (int step = 0; step < 3000; ++step) {
        const Vec3f way = Vec3f{500, 0, 0} + random.Vector(200) - position;
        const Arc arc = {position, {way.x, way.y, way.x * 7 / 24}, 1};
        position = Trace(scene, arc)->position;
        ASSERT_GT(solids::GapTo(front, box, position.As<double>()), 0) << arc;
      }
    }
  }
}

TEST(Submodels, BlockAtRestAndCanBeMovedTurnedOrRemoved) {
  const auto through_door = [](Settings settings, float y = 0) {
    settings.acceleration = Vec3f{};
    settings.skin = 0;
    return TraceIn(Arena(), {{0, y, 64}, {-500, 0, 0}, 1}, settings);
  };
  EXPECT_EQ(through_door({}).solid.submodel, 1U);
  EXPECT_TRUE(IsNear(through_door({}).position, {-248, 0, 64}));
  EXPECT_EQ(through_door({.solids = {.world_only = true}}).outcome,
            Outcome::kClear);
  EXPECT_EQ(through_door({.solids = {.placements = {{1, {}, true}}}}).outcome,
            Outcome::kClear);
  EXPECT_EQ(
      through_door({.solids = {.placements = {{1, {{0, 0, 120}}}}}}).outcome,
      Outcome::kClear);
  const Result moved =
      through_door({.solids = {.placements = {{1, {{100, 0, 0}}}}}});
  EXPECT_EQ(moved.solid.submodel, 1U);
  EXPECT_TRUE(IsNear(moved.position, {-148, 0, 64}));

  // Its hinge is at (-256, -64).
  const Settings open = {
      .solids = {.placements = {{1, {.angles = {0, -90, 0}}}}}};
  EXPECT_EQ(through_door(open).outcome, Outcome::kClear);
  EXPECT_TRUE(IsNear(through_door(open, -60).position, {-128, -60, 64}));
  const Result ajar =
      through_door({.solids = {.placements = {{1, {.angles = {0, -45, 0}}}}}});
  EXPECT_TRUE(IsNear(ajar.position, {-192 + 8 * std::sqrt(2.0F), 0, 64}));
  EXPECT_TRUE(IsNear(ajar.normal, Normalized({1, -1, 0}).As<float>()));
}

// The separating axis test, which knows nothing of bevels.
bool Touches(absl::Span<const Vec3d> corners, const Box3f& box) {
  std::vector<Vec3d> axes = {{1, 0, 0},  {0, 1, 0},  {0, 0, 1},
                             {-1, 0, 0}, {0, -1, 0}, {0, 0, -1}};
  for (const Vec3d& a : corners) {
    for (const Vec3d& b : corners) {
      for (int i = 0; i < 3; ++i) axes.push_back(Cross(b - a, axes[i]));
      for (const Vec3d& c : corners) axes.push_back(Cross(b - a, c - a));
    }
  }
  return std::ranges::none_of(axes, [&](Vec3d axis) {
    const double reach =
        Dot(Max(axis, -axis), box.maxs.As<double>() - Centre(box));
    return std::ranges::all_of(corners, [&](Vec3d corner) {
      return Dot(axis, corner - Centre(box)) > reach;
    });
  });
}

TEST(Bevels, MakeTrianglesAndTurnedBrushesExactForBoxes) {
  Random random(2);
  int touching = 0;
  for (int i = 0; i < 200; ++i) {
    solids::Polygon corners;
    std::optional<solids::Convex> convex;
    if (i % 2 == 0) {
      for (int n = 0; n < 3; ++n) {
        corners.push_back(random.Vector(60).As<double>());
      }
      convex = solids::MakeFacet(corners);
    } else {
      const solids::Pose pose = {.angles = random.Vector(180)};
      for (int n = 0; n < 8; ++n) {
        corners.push_back(solids::Rotated(
            {n % 2 * 60.0, n / 2 % 2 * 30.0, n < 4 ? 0 : 5.0}, pose.angles));
      }
      convex =
          solids::Transformed(solids::MakeBox({{}, {60, 30, 5}}), {}, pose);
    }
    const solids::World world = WorldOf({*convex});
    for (int n = 0; n < 50; ++n) {
      const Vec3f at = random.Vector(50);
      const bool touches =
          Touches(corners, {at + kPlayer.mins, at + kPlayer.maxs});
      touching += touches;
      ASSERT_EQ(TraceIn(world, {at}, {.box = kPlayer}).outcome,
                touches ? Outcome::kAllSolid : Outcome::kClear)
          << i << ": " << at;
    }
  }
  EXPECT_GT(touching, 1000);
}

TEST(Bevels, LeaveRoomForTheBoundsOfATurn) {
  // A tilted lens, whose sharp rim needs more bevels than there is room for.
  std::vector<solids::Plane> sides;
  for (int i = 0; i < 256; ++i) {
    for (const float pitch : {-80.0F, 80.0F}) {
      const Vec3d normal =
          solids::Rotated({1, 0, 0}, {pitch, i * 360.0F / 256, 0});
      sides.push_back({solids::Rotated(normal, {40, 30, 20}).As<float>(), 100});
    }
  }
  Budget budget;
  const solids::Convex lens = *solids::MakeBrush(sides, budget).value();
  EXPECT_EQ(
      solids::Transformed(lens, {}, {.angles = {10, 20, 30}})->planes.size(),
      solids::kMaxPlanesPerSolid);
}

TEST(Obstacles, BlockUnderEveryMaskUnlessIgnored) {
  Settings settings = {.acceleration = Vec3f{}, .solids = {.mask = 0}};
  for (uint32_t id = 0; id < 2000; ++id) {
    const float x = 10.0F * id;
    settings.solids.obstacles.push_back({id, {{x, -1, -1}, {x + 5, 1, 1}}});
  }
  Arc arc = {{12'342, 0, 0}, {100, 0, 0}, 1};
  EXPECT_EQ(TraceIn(Arena(), arc, settings).outcome, Outcome::kStartSolid);
  settings.ignore_id = 1234;
  const Result result = TraceIn(Arena(), arc, settings);
  EXPECT_EQ(result.outcome, Outcome::kHit);
  EXPECT_EQ(result.solid, (solids::Label{solids::SolidKind::kObstacle, 1235, 0,
                                         solids::kBodyContents}));
  arc.ignore_id = 1235;
  EXPECT_EQ(TraceIn(Arena(), arc, settings).outcome, Outcome::kStartSolid);
  EXPECT_EQ(TraceIn(Arena(), arc, settings).solid.id, 1236U);
}

TEST(Trace, NamesTheFieldOfBadInput) {
  EXPECT_TRUE(FailsWith(Validate(Arc{{0, kNaN, 0}}), "start.y is nan"));
  EXPECT_TRUE(FailsWith(Validate(Arc{{}, {0, 0, 2e9}}),
                        "velocity.z is 2e+09; the limit"));
  EXPECT_TRUE(FailsWith(Validate(Arc{{}, {}, -1}), "duration is -1"));
  const auto make = [](const Settings& settings) {
    Budget budget;
    return Scene::Make(Arena(), settings, budget).status();
  };
  EXPECT_TRUE(FailsWith(make({.box = {{1, 0, 0}, {}}}), "box is inside out"));
  EXPECT_TRUE(FailsWith(make({.skin = -1}), "skin is -1"));
  EXPECT_TRUE(FailsWith(make({.solids = {.placements = {{9}}}}),
                        "placements[0].submodel is 9"));
  EXPECT_TRUE(
      FailsWith(make({.solids = {.placements = {{1}, {1}}}}), "placed twice"));
  EXPECT_TRUE(
      FailsWith(make({.solids = {.obstacles = {{1, {{}, {kNaN, 0, 0}}}}}}),
                "obstacles[0].box.maxs.x"));
  Budget budget;
  EXPECT_TRUE(
      FailsWith(Scene::Make(solids::World({}), {}, budget), "has no gravity"));
}

TEST(Trace, StopsWhenInterrupted) {
  struct Cancelled : Interrupt {
    absl::Status Check() const override { return absl::CancelledError("gone"); }
  } cancelled;
  Budget budget(&cancelled);
  const std::vector<Arc> arcs(10'000, {{0, 0, 100}, {}, 1});
  std::vector<Result> results(arcs.size());
  EXPECT_TRUE(FailsWith(
      Trace(SceneOf(Arena()), arcs, absl::MakeSpan(results), budget), "gone"));
}

TEST(Obstacles, CountAgainstTheBudget) {
  const Settings settings = {
      .solids = {.obstacles =
                     std::vector<solids::Obstacle>(5000, {1, kPlayer})}};
  Budget enough;
  ASSERT_OK(Scene::Make(Arena(), settings, enough).status());
  // It runs out among the boxes, the sorts and the splits in turn.
  for (int64_t tenths = 1; tenths < 10; ++tenths) {
    Budget budget(nullptr, enough.spent() * tenths / 10);
    EXPECT_TRUE(
        FailsWith(Scene::Make(Arena(), settings, budget), "steps of work"));
  }
  Budget budget;
  EXPECT_TRUE(FailsWith(
      Scene::Make(Arena(),
                  {.solids = {.obstacles = std::vector<solids::Obstacle>(
                                  solids::kMaxObstacles + 1)}},
                  budget),
      "the limit is 65536"));
}

TEST(SolidSet, ListsTheSolidsNearABox) {
  const solids::SolidSet& solids = Arena().solids();
  const Box3f band = {{-2000, -2000, 130}, {2000, 2000, 140}};
  std::vector<uint32_t> wanted;
  for (uint32_t i = 0; i < solids.size(); ++i) {
    if (Overlap(solids.bounds(i), band)) wanted.push_back(i);
  }
  std::vector<uint32_t> found;
  for (const uint32_t mask : {1, 2}) {
    solids.ForEachNear(band, mask,
                       [&](uint32_t solid) { found.push_back(solid); });
  }
  std::ranges::sort(found);
  EXPECT_EQ(found, wanted);
}

// Compares a batch with the twin, with single arcs, and across instruction
// sets.
void ExpectAgreement(const Scene& scene, const std::vector<Arc>& arcs) {
  Budget budget;
  std::vector<Result> results(arcs.size());
  ASSERT_OK(Trace(scene, arcs, absl::MakeSpan(results), budget));
  const Twin twin(scene);
  for (size_t i = 0; i < arcs.size(); ++i) {
    const Arc& arc = arcs[i];
    const Result& result = results[i];
    ArcPacket packet;
    InitPacket(scene.mover(), {&arc, 1}, packet);
    const TwinResult wanted = twin.Trace(arc, packet.skin[0]);
    ASSERT_EQ(result.outcome, wanted.outcome) << arc;
    ASSERT_NEAR(result.time, wanted.time, 1e-6 * arc.duration) << arc;
    ASSERT_FALSE(result.outcome <= Outcome::kHit &&
                 twin.Touches(result.position))
        << arc;
    ASSERT_EQ(Trace(scene, arc).value(), result) << arc;
  }
  test::ForEachInstructionSet([&] {
    std::vector<Result> again(arcs.size());
    ASSERT_OK(Trace(scene, arcs, absl::MakeSpan(again), budget));
    ASSERT_TRUE(again == results);
  });
}

// Half of the arcs start where another ended, so within the skin.
void ExpectAgreementIn(const solids::World& world, unsigned seed, int count) {
  SCOPED_TRACE(testing::Message() << "seed " << seed);
  Random random(seed);
  const Vec3f accelerations[] = {
      kGravity, {}, random.Vector(900), random.Vector(0.5F)};
  const Scene scene =
      SceneOf(world, {.acceleration = accelerations[seed % 4],
                      .box = seed / 4 % 2 == 0 ? kPlayer : Box3f{},
                      .skin = seed / 8 % 2 == 0 ? 0.125F : 0});
  std::vector<Arc> arcs;
  while (std::ssize(arcs) < count) {
    arcs.push_back({random.Within(world.bounds()), random.Vector(700),
                    random.Between(0, 3)});
    arcs.push_back(
        {Trace(scene, arcs.back())->position, random.Vector(500), 2});
  }
  ExpectAgreement(scene, arcs);
}

TEST(Trace, AgreesWithItsTwinOnRandomSolids) {
  for (unsigned seed = 0; seed < 48; ++seed) {
    Random random(seed);
    solids::World::Parts parts;
    for (uint32_t id = 0; id < 300; ++id) {
      const auto kind = static_cast<solids::SolidKind>(1 + id % 3);
      const Vec3f at = random.Vector(800);
      const auto corner = [&] {
        return (at + random.Vector(200)).As<double>();
      };
      if (kind == solids::SolidKind::kTriangle) {
        parts.solids.Add(
            solids::Triangle{corner().As<float>(), corner().As<float>(),
                             corner().As<float>()},
            {kind, id, 0, 1});
        continue;
      }
      const solids::Convex box =
          solids::MakeBox({{}, random.Within({{}, {200, 200, 200}})});
      parts.solids.Add(kind == solids::SolidKind::kBrush
                           ? *solids::Transformed(
                                 box, {}, {at, random.Vector(id % 2 * 180.0F)})
                           : *solids::MakeFacet({corner(), corner(), corner()}),
                       {kind, id, 0, 1});
    }
    ExpectAgreementIn(solids::World(std::move(parts)), seed, 300);
  }
}

Vec3f OnGrid(Vec3f v, float step) {
  return Vec3f{std::round(v.x / step), std::round(v.y / step),
               std::round(v.z / step)} *
         step;
}

// Boxes on a coarse grid, so that they share faces and edges. An extra plane,
// far away, keeps the same boxes from the fast path that boxes have.
solids::World GridOfBoxes(unsigned seed, bool has_extra_plane) {
  Random random(seed);
  solids::World::Parts parts;
  for (uint32_t id = 0; id < 200; ++id) {
    const Vec3f at = OnGrid(random.Vector(400), 32);
    solids::Convex box = solids::MakeBox(
        {at, at + OnGrid(random.Within({{}, {160, 160, 96}}), 32)}, id);
    if (has_extra_plane) box.planes.push_back({{0, 0, 1}, 1e8F});
    parts.solids.Add(box, {solids::SolidKind::kBrush, id, 0, 1});
    EXPECT_EQ(parts.solids.is_world_box().back() == 0, has_extra_plane);
  }
  return solids::World(std::move(parts));
}

TEST(Trace, TheFastPathForBoxesChangesNoResult) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Random random(seed);
    const Vec3f accelerations[] = {
        kGravity, {}, {0, -800, 0}, random.Vector(900), random.Vector(1e-3F)};
    const Settings settings = {
        .acceleration = accelerations[seed % 5],
        .box = seed % 2 == 0 ? Box3f{{-16, -16, -24}, {16, 16, 32}} : Box3f{},
        .skin = std::array{0.0F, 0.125F, 8.0F}[seed % 3]};
    const solids::World boxes = GridOfBoxes(seed, false);
    const solids::World brushes = GridOfBoxes(seed, true);
    const Scene fast = SceneOf(boxes, settings);
    const Scene general = SceneOf(brushes, settings);
    // Arcs on the grid graze sides and edges, or stand still. The others start
    // where one ended, so within the skin.
    std::vector<Arc> arcs;
    while (arcs.size() < 2000) {
      arcs.push_back({OnGrid(random.Vector(500), 8),
                      OnGrid(random.Vector(600), 400),
                      std::floor(random.Between(0, 8)) / 4});
      arcs.push_back({Trace(general, arcs.back())->position,
                      OnGrid(random.Vector(600), 100), 2});
    }
    test::ForEachInstructionSet([&] {
      Budget budget;
      std::vector<Result> results(arcs.size());
      std::vector<Result> wanted(arcs.size());
      ASSERT_OK(Trace(fast, arcs, absl::MakeSpan(results), budget));
      ASSERT_OK(Trace(general, arcs, absl::MakeSpan(wanted), budget));
      for (size_t i = 0; i < arcs.size(); ++i) {
        ASSERT_EQ(results[i], wanted[i]) << arcs[i];
      }
    });
  }
}

TEST(Trace, AgreesWithItsTwinOnMeshes) {
  for (unsigned seed = 0; seed < 48; ++seed) {
    Random random(seed);
    // Flat walls, bumpy ones, and bumpy ones far from the origin.
    std::vector<solids::Triangle> triangles =
        Cave(random, seed < 32 ? Vec3f{} : Vec3f{30'000, -9000, 500}, 7,
             seed < 16 ? 0 : 40);
    for (size_t i = 0; i < 60; ++i) {
      const Vec3f at = triangles[9 * i][0];
      const Vec3f end = at + random.Vector(600);
      triangles.push_back(
          {at, end, end + random.Vector(i % 2 == 0 ? 0.5F : 90)});
    }
    ExpectAgreementIn(MeshOf(triangles), seed, 400);
  }
}

// Columns on a grid, whose triangles are in a random order. A box meets many of
// them at the same time, on faces, edges and corners.
std::vector<solids::Triangle> Columns(Random& random) {
  std::vector<solids::Triangle> triangles;
  for (int cell = 0; cell < 100; ++cell) {
    const Vec3f mins = Vec3i{cell % 10, cell / 10, 0}.As<float>() * 20;
    const Vec3f size = {20, 20, 16 * std::ceil(random.Between(0.1F, 3))};
    for (int face = 0; face < 6; ++face) {
      const auto corner = [&](float u, float v) {
        Vec3f at = mins;
        at[face / 2] += size[face / 2] * static_cast<float>(face % 2);
        at[(face / 2 + 1) % 3] += size[(face / 2 + 1) % 3] * u;
        at[(face / 2 + 2) % 3] += size[(face / 2 + 2) % 3] * v;
        return at;
      };
      triangles.push_back({corner(0, 0), corner(1, 0), corner(1, 1)});
      triangles.push_back({corner(0, 0), corner(1, 1), corner(0, 1)});
    }
  }
  for (size_t i = 1; i < triangles.size(); ++i) {
    const float other = random.Between(0, static_cast<float>(i));
    std::swap(triangles[i], triangles[static_cast<size_t>(other)]);
  }
  return triangles;
}

TEST(Trace, OfTrianglesStruckAtOnceTheFirstIsNamed) {
  Random random(1);
  const std::vector<solids::Triangle> triangles = Columns(random);
  const Settings settings = {.box = kPlayer, .skin = 0.125F};
  std::vector<Arc> arcs(600);
  for (Arc& arc : arcs) {
    arc = {random.Within({{-60, -60, 50}, {260, 260, 120}}), random.Vector(200),
           1};
  }
  const auto trace = [&](const solids::World& world) {
    std::vector<Result> results(arcs.size());
    Budget budget;
    EXPECT_OK(
        Trace(SceneOf(world, settings), arcs, absl::MakeSpan(results), budget));
    return results;
  };
  const solids::World world = MeshOf(triangles);
  const std::vector<Result> results = trace(world);
  std::vector<Result> firsts(arcs.size(), {.time = 2});
  for (uint32_t id = 0; id < triangles.size(); ++id) {
    const std::vector<Result> alone = trace(MeshOf({triangles[id]}));
    for (size_t i = 0; i < arcs.size(); ++i) {
      if (alone[i].has_strike() && alone[i].time < firsts[i].time) {
        firsts[i] = {.time = alone[i].time, .solid_number = id};
      }
    }
  }
  int hits = 0;
  for (size_t i = 0; i < arcs.size(); ++i) {
    if (results[i].outcome != Outcome::kHit) continue;
    ++hits;
    ASSERT_EQ(results[i].time, firsts[i].time) << arcs[i];
    ASSERT_EQ(results[i].solid_number, firsts[i].solid_number) << arcs[i];
  }
  EXPECT_GT(hits, 100);
  ExpectAgreement(SceneOf(world, settings), arcs);
}

// So many planes that a round's tests do not fit in the narrow phase at once.
TEST(Trace, AgreesWithItsTwinOnSolidsOfManyPlanes) {
  Random random(1);
  solids::World::Parts parts;
  for (uint32_t id = 0; id < 12; ++id) {
    const Vec3f at = random.Vector(300);
    solids::Convex ball =
        solids::MakeBox({at - Vec3f{150, 150, 150}, at + Vec3f{150, 150, 150}});
    for (uint32_t i = 0; i < (id == 0 ? 1000 : 3 * id); ++i) {
      const Vec3f normal =
          Normalized(random.Vector(1).As<double>()).As<float>();
      ball.planes.push_back({normal, Dot(normal, at) + 150});
    }
    parts.solids.Add(ball, {solids::SolidKind::kBrush, id, 0, 1});
  }
  const solids::World world(std::move(parts));
  for (const unsigned seed : {0, 5}) ExpectAgreementIn(world, seed, 300);
}

TEST(Trace, AgreesWithItsTwinOnAMeshWithLayersAndDoors) {
  Random random(1);
  solids::World::Parts parts = {.rules = {.up = UpAxis::kZ},
                                .submodels = {{1}, {2}}};
  uint32_t id = 0;
  for (const solids::Triangle& triangle : Cave(random, {}, 7, 40)) {
    parts.solids.Add(
        triangle, {solids::SolidKind::kTriangle, id, id / 2 % 3, 1 + id % 2});
    ++id;
  }
  const solids::World world(std::move(parts));
  std::vector<Arc> arcs(500);
  for (Arc& arc : arcs) arc = {random.Vector(500), random.Vector(700), 2};
  for (const solids::Settings& settings :
       {solids::Settings{.mask = 2},
        {.world_only = true},
        {.placements = {{1, {{50, 0, 9}, {10, 30, 0}}}}}}) {
    ExpectAgreement(
        SceneOf(world,
                {.acceleration = kGravity, .box = kPlayer, .solids = settings}),
        arcs);
  }
}

TEST(Trace, AgreesWithItsTwinOnRealMaps) {
  for (const char* name : {"quake/plat23.bsp", "quake/atcshd.bsp"}) {
    HULLCAST_REQUIRE_DATA(test::DataPath(name));
    ASSERT_OK_AND_ASSIGN(const maps::Map map,
                         maps::LoadMap(test::DataPath(name)));
    for (unsigned seed = 0; seed < 16; ++seed) {
      ExpectAgreementIn(*map.solids, seed, 200);
    }
  }
}

TEST(Trace, SolidsAllInOnePlaceDoNotOverfillTheSearch) {
  solids::World::Parts parts;
  for (uint32_t id = 0; id < 20'000; ++id) {
    parts.solids.Add(solids::MakeBox(kFloor),
                     {solids::SolidKind::kBrush, id, 0, 1});
  }
  const Result result = TraceIn(solids::World(std::move(parts)),
                                {{0, 0, 9}, {}, 1}, {.acceleration = kGravity});
  EXPECT_EQ(result.outcome, Outcome::kHit);
  EXPECT_EQ(result.solid.id, 0U);
}

TEST(Trace, OfTrianglesAllInOnePlaceTheFirstIsStruck) {
  const solids::World world = MeshOf(std::vector<solids::Triangle>(
      5000, {{{-99, -99, 0}, {99, -99, 0}, {0, 99, 0}}}));
  // On the face, and with the box over an edge.
  for (const float y : {0.0F, -110.0F}) {
    const Result result = TraceIn(world, {{0, y, 50}, {}, 1}, {.box = kPlayer});
    EXPECT_EQ(result.normal, (Vec3f{0, 0, 1}));
    EXPECT_EQ(result.solid.id, 0U);
  }
}

}  // namespace
}  // namespace hullcast::trace
