// Outlines, and voxels as solids, against slow twins.

#include "core/bezier/outline/outline.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <random>
#include <tuple>
#include <vector>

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

Outline OutlineOf(const trace::Scene& scene, const Outline::Use& use,
                  OutlineCache* cache = nullptr) {
  Budget budget;
  return Outline::Make(scene, use, {cache}, budget).value();
}

Result Check(const Outline& outline, Curve curve, const Options& options = {}) {
  Budget budget;
  Result result;
  EXPECT_OK(Checker().Check(outline.scene(), options, {curve}, budget, result));
  return result;
}

// In a form that does not depend on how the segments are numbered.
auto Named(const Outline& outline, const Result& result) {
  std::vector<std::tuple<double, uint32_t, uint32_t>> contacts;
  for (const Contact& contact : result.contacts) {
    // Of overlapping solids, the one with the lowest number is named.
    const OutlineSide side =
        contact.inside ? OutlineSide{} : outline.SideOf(contact.segment);
    contacts.emplace_back(contact.t, side.solid.id, side.number);
  }
  std::ranges::sort(contacts);
  return std::pair(result.verdict, contacts);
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
    OutlineCache cache(kOutlineCacheBytes);
    const Outline outline = OutlineOf(scene, {.band = band}, &cache);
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

TEST(Outline, NeitherTheCacheNorTheOtherPathsChangeAnAnswer) {
  const solids::World world = Jumble(7, 600);
  const trace::Scene scene = trace::SceneOf(world, {.acceleration = Vec3f{}});
  OutlineCache cache(kOutlineCacheBytes);
  Random random(7);
  for (int round = 0; round < 100; ++round) {
    const Band band = RandomBand(random);
    const Options options = {
        .method = round % 5 == 0 ? Method::kHull : Method::kExact,
        .clearance = round % 2 * 9.0,
        .distance = round % 3 == 0};
    Outline::Use use = {
        .band = band, .distance = options.distance, .curve_count = 5000};
    const Outline plain = OutlineOf(scene, use);
    const Outline bulk = OutlineOf(scene, use, &cache);
    for (int i = 0; i < 30; ++i) {
      SCOPED_TRACE(testing::Message() << "round " << round << ", curve " << i);
      const Vec3f near = random.Vector(600);
      Cubic cubic;
      Rect region;
      for (Point2& point : cubic) {
        point = FromAbove(near + random.Vector(30));
        region = region.Including(point);
      }
      region = region.Grown(options.clearance);
      use.regions = absl::MakeConstSpan(&region, 1);
      use.curve_count = 1;
      const Outline alone = OutlineOf(scene, use, &cache);
      const Result wanted = Check(plain, cubic, options);
      for (const Outline& outline : {bulk, alone, OutlineOf(scene, use)}) {
        const Result got = Check(outline, cubic, options);
        ASSERT_EQ(Named(outline, got), Named(plain, wanted));
        ASSERT_NEAR(got.nearest.value_or(Nearest()).distance,
                    wanted.nearest.value_or(Nearest()).distance, 1e-9);
      }
      ASSERT_EQ(
          Check(alone, cubic, options).nearest.value_or(Nearest()).distance,
          Check(bulk, cubic, options).nearest.value_or(Nearest()).distance);
    }
  }
}

TEST(Outline, BandsOnOneFloorShareALayerAndKeepTheirOwnAnswers) {
  const trace::Scene scene = trace::SceneOf(trace::Arena());
  OutlineCache cache(kOutlineCacheBytes);
  const Obstacles* layer =
      OutlineOf(scene, {.band = {1, 56}}, &cache).scene().map;
  for (const float low : {0.125F, 2.0F, 7.0F, 13.5F}) {
    const Outline outline = OutlineOf(scene, {.band = {low, 57}}, &cache);
    EXPECT_EQ(outline.scene().map, layer);
    // Up the ramp, which falls 7 in 24 from a height of 128 at y = 256.
    const Result result = Check(outline, {{600, 900}, {600, 300}});
    ASSERT_EQ(result.contacts.size(), 1);
    EXPECT_NEAR(result.contacts[0].point.y, 256 + (128 - low) * 24 / 7, 1e-3);
    EXPECT_EQ(outline.SideOf(result.contacts[0].segment).solid.id, 11);
  }
}

TEST(Outline, GlassIsCachedApartForThoseWhoPassThroughIt) {
  constexpr uint32_t kGlass = 3;
  solids::World::Parts parts;
  parts.rules.glass = kGlass;
  parts.solids.Add(solids::MakeBox({{0, -9, 0}, {1, 9, 256}}),
                   {solids::SolidKind::kBrush, 0, 0, kGlass});
  const solids::World world(std::move(parts));
  OutlineCache cache(kOutlineCacheBytes);
  for (const bool passes : {true, false, true}) {
    const trace::Scene scene = trace::SceneOf(
        world, {.acceleration = Vec3f{},
                .solids = {.blocked_by = passes ? solids::BlockedBy::kSight
                                                : solids::BlockedBy::kPlayer}});
    const Outline outline = OutlineOf(scene, {.band = {50, 90}}, &cache);
    EXPECT_EQ(Check(outline, {{-5, 0}, {5, 0}}).verdict,
              passes ? Verdict::kClear : Verdict::kCollision);
  }
}

TEST(Outline, TouchingTheFloorCountsAndNothingElseDoes) {
  const trace::Scene scene = trace::SceneOf(trace::Arena());
  OutlineCache cache(kOutlineCacheBytes);
  const auto verdict = [&](Band band) {
    return Check(OutlineOf(scene, {.band = band}, &cache), {{0, 0}, {9, 9}})
        .verdict;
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
    const Outline outline =
        OutlineOf(trace::SceneOf(world), {.band = {10, 20}});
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
  EXPECT_TRUE(FailsWith(Outline::Make(scene, {.band = {2, 1}}, {}, budget),
                        "heights.low is 2"));
  EXPECT_TRUE(FailsWith(Outline::Make(scene, {.band = {NAN, 1}}, {}, budget),
                        "must be finite"));
  const std::vector<Segment2> walls(kMaxOutlineSegments + 1);
  EXPECT_TRUE(FailsWith(Outline::Make(scene, {.walls = walls}, {}, budget),
                        "limit of 524288"));
  Budget little(nullptr, 2000);
  EXPECT_TRUE(FailsWith(Outline::Make(scene, {.band = {1, 9}}, {}, little),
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
  OutlineCache cache(kOutlineCacheBytes);
  for (const Band band :
       {Band{2.5, 3.5}, {2.5, 7.5}, {3.5, 8.5}, {20.5, 30.5}}) {
    const Outline outline = OutlineOf(scene, {.band = band}, &cache);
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
