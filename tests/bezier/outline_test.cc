// Outlines, and voxels as solids, against slow twins.

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <random>
#include <utility>
#include <vector>

#include "core/base/status.h"
#include "core/bezier/outline/band_scene.h"
#include "core/scan/voxels/as_solids.h"
#include "gtest/gtest.h"
#include "tests/engine/worlds.h"
#include "tests/support/status.h"
#include "tests/trace/twin.h"

namespace hullcast::bezier {
namespace {

using test::FailsWith;
using test::Jumble;
using test::kJumbleBounds;
using test::kJumbleDoor;
using trace::Random;

BandScene InBand(const solids::Scene& scene, Band band,
                 absl::Span<const Segment2> obstacles = {}) {
  Budget budget;
  return BandScene::Make(scene, band, obstacles, budget).value();
}

// Uses `whole` if it is given, and otherwise the nearby solids.
absl::StatusOr<std::vector<Result>> CheckAll(
    const BandScene& band, absl::Span<const Trajectory> trajectories,
    const Options& options, Budget& budget, const Outline* whole = nullptr) {
  std::vector<Result> results(trajectories.size());
  Checker checker;
  const auto check = [&](const Scene& scene, size_t first, size_t count) {
    absl::Status status;
    for (size_t i = first; i < first + count; ++i) {
      status.Update(checker.Check(scene, options, {.curves = trajectories[i]},
                                  budget, results[i]));
    }
    return status;
  };
  HULLCAST_RETURN_IF_ERROR(
      whole != nullptr
          ? band.CheckWhole(*whole, absl::MakeSpan(results), check)
          : band.CheckNearby(options, trajectories, absl::MakeSpan(results),
                             check, budget, {"paths"}));
  return results;
}

Result Check(const BandScene& band, Curve curve, const Options& options = {}) {
  Budget budget;
  return CheckAll(band, {Trajectory(&curve, 1)}, options, budget).value()[0];
}

// A gentle landscape of unit squares, each of two triangles.
solids::World Terrain(int side) {
  solids::World::Parts parts = {.rules = {.up = UpAxis::kZ}};
  const auto at = [](int x, int y) {
    return Vec3d{1.0 * x, 1.0 * y, std::sin(x * 0.3) + std::cos(y * 0.2)}
        .As<float>();
  };
  for (int x = 0; x < side; ++x) {
    for (int y = 0; y < side; ++y) {
      for (const Vec3f corner : {at(x + 1, y), at(x, y + 1)}) {
        parts.solids.Add(solids::Triangle{at(x, y), corner, at(x + 1, y + 1)},
                         {solids::SolidKind::kTriangle, 0, 0, 1});
      }
    }
  }
  return solids::World(std::move(parts));
}

// Half are at round heights, where solids begin and end.
Band RandomBand(Random& random) {
  const float low = random.Between(-20, 300);
  const float height = random.Between(0, 1) < 0.2 ? 0 : random.Between(0, 100);
  if (random.Between(0, 1) < 0.5) return {low, low + height};
  return {8 * std::round(low / 8), 8 * std::round((low + height) / 8)};
}

Point2 FromAbove(Vec3f point) { return {point.x, point.y}; }

TEST(Outline, StraightPathsEndWhereTheSlowTraceOfAnUprightLineDoes) {
  std::array<int, 5> verdicts{};
  for (unsigned seed = 0; seed < 30; ++seed) {
    const solids::World world = Jumble(seed, 150);
    Random random(seed);
    const Band band = RandomBand(random);
    const trace::Scene scene = trace::SceneOf(
        world,
        {.acceleration = Vec3f{},
         .box = {{0, 0, band.low}, {0, 0, band.high}},
         .solids = {.placements = {{kJumbleDoor,
                                    {random.Vector(50), random.Vector(30)}}}}});
    const trace::Twin twin(scene);
    const BandScene outline = InBand(scene, band);
    for (int i = 0; i < 200; ++i) {
      trace::Arc arc = {random.Within(kJumbleBounds),
                        random.Vector(i % 2 == 0 ? 5 : 300), 1};
      arc.start.z = arc.velocity.z = 0;
      const Point2 start = FromAbove(arc.start);
      const Result ours =
          Check(outline, {start, start + FromAbove(arc.velocity)});
      const trace::TwinResult theirs = twin.Trace(arc, 1e-9);
      ++verdicts[static_cast<int>(ours.verdict)];
      SCOPED_TRACE(testing::Message() << "seed " << seed << ": " << arc);
      ASSERT_EQ(ours.verdict == Verdict::kClear,
                theirs.outcome == trace::Outcome::kClear);
      ASSERT_EQ(!ours.contacts.empty() && ours.contacts[0].inside,
                theirs.outcome == trace::Outcome::kAllSolid ||
                    theirs.outcome == trace::Outcome::kStartSolid);
      if (ours.verdict == Verdict::kInside) {
        ASSERT_EQ(theirs.outcome, trace::Outcome::kAllSolid);
      } else if (theirs.outcome == trace::Outcome::kHit) {
        ASSERT_NEAR(
            (ours.contacts.at(0).t - theirs.time) * Length(arc.velocity), 0,
            0.01);
      }
    }
  }
  for (const Verdict verdict :
       {Verdict::kClear, Verdict::kCollision, Verdict::kInside}) {
    EXPECT_GT(verdicts[static_cast<int>(verdict)], 100);
  }
}

// The whole outline leaves nothing out, so it is the slow twin of the search.
TEST(Outline, NearbySolidsGiveTheWholeOutlinesAnswersToTheLastBit) {
  const solids::World world = Jumble(7, 1500);
  Random random(7);
  for (int round = 0; round < 120; ++round) {
    trace::Settings settings = {.acceleration = Vec3f{}};
    if (round % 4 == 0) {
      settings.solids.placements = {{kJumbleDoor, {random.Vector(50)}}};
    }
    const std::vector<Segment2> obstacles(
        round % 7 == 0 ? 1 : 0, {{0, 0}, FromAbove(random.Vector(900))});
    const BandScene band =
        InBand(trace::SceneOf(world, settings), RandomBand(random), obstacles);
    const Options options = {
        .method = round % 5 < 2 ? Method::kHull : Method::kExact,
        .report = static_cast<Report>(round / 6 % 3),
        .clearance = round % 2 * 9.0,
        .distance = round % 3 == 0,
        .max_depth = round % 5 == 0 ? round / 5 % 4 : kDefaultHullDepth,
        .tolerance = round % 10 == 1 ? 3.0 : 0.0};

    // Each trajectory is a cubic, a gap and a line. Some are far off the map.
    constexpr size_t kCount = 20;
    std::array<std::array<Point2, 6>, kCount> points{};
    std::array<std::array<Curve, 2>, kCount> curves;
    std::vector<Trajectory> trajectories;
    for (size_t i = 0; i < kCount; ++i) {
      const Vec3f near = random.Vector(i % 10 == 0 ? 1e5 : 700);
      for (Point2& point : points[i]) {
        point = FromAbove(near + random.Vector(i % 7 == 0 ? 400 : 20));
      }
      curves[i] = {Curve(points[i]).first(4), Curve(points[i]).last(2)};
      trajectories.push_back(Trajectory(curves[i]).first(1 + i % 2));
    }
    Budget budget;
    const Outline whole = Outline::MakeWhole(band.solids().fixed(), band.band(),
                                             band.up(), budget)
                              .value();
    const auto wanted = CheckAll(band, trajectories, options, budget, &whole);
    const auto together = CheckAll(band, trajectories, options, budget);
    for (size_t i = 0; i < kCount; ++i) {
      SCOPED_TRACE(testing::Message() << "round " << round << ", path " << i);
      ASSERT_EQ(together.value()[i], wanted.value()[i]);
      ASSERT_EQ(CheckAll(band, {trajectories[i]}, options, budget).value()[0],
                wanted.value()[i]);
    }
  }
}

// Steps are counted, not timed.
TEST(Outline, TheWorkFollowsThePathAndNotTheMap) {
  const auto steps = [](const solids::World& world, Curve curve,
                        const Options& options) {
    const BandScene band =
        InBand(trace::SceneOf(world, {.acceleration = Vec3f{}}), {0.5, 1000});
    Budget budget;
    EXPECT_OK(CheckAll(band, {Trajectory(&curve, 1)}, options, budget));
    return budget.spent();
  };
  const solids::World small = Terrain(50);
  const solids::World large = Terrain(250);
  for (const Options& options : {Options{}, {.distance = true}}) {
    const std::array<Point2, 2> stride = {{{14, 14}, {15, 15.5}}};
    EXPECT_LT(steps(large, stride, options), 2 * steps(small, stride, options));
  }
  // A diagonal's bounding box is the whole map, which is 25 times as large.
  EXPECT_LT(steps(large, {{0, 0}, {250, 249}}, {}),
            10 * steps(small, {{0, 0}, {50, 49}}, {}));
}

TEST(Outline, ARampIsCutAtTheVeryHeightAsked) {
  const trace::Scene scene = trace::SceneOf(trace::Arena());
  for (const float low : {0.125F, 2.0F, 7.0F, 13.5F}) {
    // The ramp falls 7 in 24 from a height of 128 at y = 256.
    const Result result =
        Check(InBand(scene, {low, 57}), {{600, 900}, {600, 300}});
    ASSERT_EQ(result.contacts.size(), 1);
    EXPECT_NEAR(result.contacts[0].point.y, 256 + (128 - low) * 24 / 7, 1e-3);
    EXPECT_EQ(scene.fixed().set.label(result.contacts[0].solid).id, 11);
  }
}

TEST(Outline, TouchingTheFloorCountsAndNothingElseDoes) {
  const trace::Scene scene = trace::SceneOf(trace::Arena());
  const auto verdict = [&](Band band) {
    return Check(InBand(scene, band), {{0, 0}, {9, 9}}).verdict;
  };
  EXPECT_EQ(verdict({0, 56}), Verdict::kInside);
  EXPECT_EQ(verdict({std::nextafter(0.0F, 1.0F), 56}), Verdict::kClear);
  EXPECT_EQ(verdict({700, 768}), Verdict::kInside);
  EXPECT_EQ(verdict({700, std::nextafter(768.0F, 0.0F)}), Verdict::kClear);
  EXPECT_EQ(verdict({-1e9, 1e9}), Verdict::kInside);
  EXPECT_EQ(verdict({1e8, 1e9}), Verdict::kClear);
  EXPECT_EQ(verdict({-1e9, -64}), Verdict::kInside);
}

TEST(Outline, WallsWithNoThicknessHaveNoCracks) {
  Random random(3);
  for (int round = 0; round < 300; ++round) {
    // A folded screen. In every other round its planes need no rounding.
    const auto post = [&](float x, float y) {
      const Vec3f nudge = round % 2 == 0 ? Vec3f{} : random.Vector(9);
      return Vec3f{x + nudge.x + static_cast<float>(round), y + nudge.y, 0}
          .As<double>();
    };
    const std::array posts = {post(-64, 0), post(0, 0), post(64, 64)};
    const auto panel = [&](int i) {
      constexpr Vec3d kTop = {0, 0, 100};
      return *solids::MakeFacet(
          {posts[i], posts[i + 1], posts[i + 1] + kTop, posts[i] + kTop});
    };
    const solids::World world =
        trace::WorldOf({panel(0), panel(1)}, solids::SolidKind::kPatch);
    const BandScene outline = InBand(trace::SceneOf(world), {10, 20});
    for (const double aside : {-20.0, -1e-5, -1e-13, 0.0, 1e-13, 1e-5, 20.0}) {
      const double x = posts[1].x + aside;
      ASSERT_EQ(Check(outline, {{x, -100}, {x, 100}}).verdict,
                Verdict::kCollision)
          << round << ", " << aside;
    }
  }
}

TEST(Outline, BadBandsAndHugeOutlinesAreRefused) {
  const trace::Scene scene = trace::SceneOf(trace::Arena());
  Budget budget;
  EXPECT_TRUE(FailsWith(BandScene::Make(scene, {2, 1}, {}, budget),
                        "heights.low is 2"));
  EXPECT_TRUE(FailsWith(BandScene::Make(scene, {NAN, 1}, {}, budget),
                        "must be finite"));
  const std::vector<Segment2> obstacles(kMaxOutlineSegments + 1);
  EXPECT_TRUE(FailsWith(BandScene::Make(scene, {1, 9}, obstacles, budget),
                        "limit of 524288"));
  Budget little(nullptr, 2000);
  const std::array<Point2, 2> line = {{{-900, 0}, {900, 0}}};
  const Curve curve = line;
  EXPECT_TRUE(FailsWith(
      CheckAll(InBand(scene, {1, 9}), {Trajectory(&curve, 1)}, {}, little),
      "steps of work"));
}

// Tiles of random blots, which read as the game reads them.
class Blots : public testing::Test {
 protected:
  explicit Blots(unsigned seed = 5) {
    std::mt19937 bits(seed);
    terrain_.templates.resize(8);
    for (size_t i = 4; i < terrain_.templates.size(); ++i) {
      for (uint16_t& row : terrain_.templates[i]) {
        row = bits() % 2 == 0 ? 0 : 7U << bits() % 14;
      }
    }
    for (int i = 0; i < 6; ++i) {
      for (uint8_t& layer : terrain_.parts.emplace_back().layers) {
        layer = bits() % terrain_.templates.size();
      }
    }
    terrain_.tiles.resize(terrain_.grid.tile_count());
    for (scan::TileParts& tile : terrain_.tiles) {
      for (scan::PartId& part : tile.parts) {
        part = bits() % 3 == 0 ? 1 + bits() % 6 : 0;
      }
    }
  }

  bool IsSolid(Vec3d point, std::optional<scan::Slot> only = {}) const {
    const auto voxel =
        Vec3d{std::floor(point.x), std::floor(point.y), std::floor(point.z)}
            .As<int>();
    if (!terrain_.grid.ContainsVoxel(voxel)) return false;
    const scan::TileParts& tile =
        terrain_.tiles[terrain_.grid.IndexOf(scan::TileOf(voxel))];
    return std::ranges::any_of(scan::kSlots, [&](scan::Slot slot) {
      const int number =
          terrain_.parts[tile.parts[slot]].layers[voxel.z % 24 / 2];
      return only.value_or(slot) == slot &&
             (terrain_.templates[number][voxel.y % 16] &
              scan::BitAt(voxel.x % 16)) != 0;
    });
  }

  solids::World Solids() const {
    return SolidsOf(scan::Battle::Make(terrain_).value()).value();
  }

  scan::Terrain terrain_ = {.grid = {{3, 2, 2}}};
  static constexpr Box3f kBounds = {{}, {48, 32, 48}};
};

TEST_F(Blots, ArcsPassOnlyEmptyVoxelsAndStrikeASolidOneOfThePartNamed) {
  const solids::World world = Solids();
  const Vec3f gravity = {0, 0, -30};
  const trace::Scene scene = trace::SceneOf(world, {.acceleration = gravity});
  Random random(1);
  int strikes = 0;
  for (int i = 0; i < 2000; ++i) {
    const trace::Arc arc = {random.Within(kBounds), random.Vector(30), 1};
    SCOPED_TRACE(testing::Message() << arc);
    const trace::Result result = Trace(scene, arc).value();
    const bool starts_free = result.outcome <= trace::Outcome::kHit;
    ASSERT_EQ(starts_free, !IsSolid(arc.start.As<double>()));
    if (!starts_free) continue;
    for (int step = 0; step < 1000; ++step) {
      ASSERT_FALSE(
          IsSolid(PositionAt(arc, gravity, result.time * (step / 1000.0))));
    }
    if (!result.has_strike()) continue;
    ++strikes;
    const Vec3d within = (result.position - result.normal * 1e-3F).As<double>();
    const scan::TilePart part = scan::TilePart::WithId(result.solid.id);
    ASSERT_TRUE(IsSolid(within, part.slot));
    ASSERT_TRUE(scan::TileOf(within.As<int>()) == part.tile);
    ASSERT_EQ(result.solid.contents, 1U << part.slot);
  }
  EXPECT_GT(strikes, 500);
}

TEST_F(Blots, TooManyBoxesGiveNoSolids) {
  terrain_.grid = {{160, 160, 4}};
  terrain_.tiles.assign(terrain_.grid.tile_count(), {.parts = {1, 2, 3, 4}});
  EXPECT_FALSE(SolidsOf(scan::Battle::Make(terrain_).value()).has_value());
}

TEST_F(Blots, AColumnIsBlockedExactlyIfAVoxelOfItInTheBandIsSolid) {
  const solids::World world = Solids();
  const trace::Scene scene = trace::SceneOf(world, {.acceleration = Vec3f{}});
  for (const Band band :
       {Band{2.5, 3.5}, {2.5, 7.5}, {3.5, 8.5}, {20.5, 30.5}}) {
    const BandScene outline = InBand(scene, band);
    for (int i = 0; i < 48 * 32; ++i) {
      const int row = i / 48;
      const Point2 column = {i % 48 + 0.5, row + 0.5};
      bool is_solid = false;
      for (int z = static_cast<int>(band.low); z <= static_cast<int>(band.high);
           ++z) {
        is_solid |= IsSolid({column.x, column.y, z + 0.5});
      }
      ASSERT_EQ(Check(outline, {column}).verdict,
                is_solid ? Verdict::kInside : Verdict::kClear);
    }
  }
}

}  // namespace
}  // namespace hullcast::bezier
