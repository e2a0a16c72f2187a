// The product against the slow twin, on random battles that hold every oddity.

#include <algorithm>
#include <map>
#include <random>
#include <set>
#include <vector>

#include "core/scan/survey.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/scan/scan_one.h"
#include "tests/scan/slow_twin.h"
#include "tests/support/allocations.h"
#include "tests/support/instruction_sets.h"
#include "tests/support/status.h"

namespace hullcast::scan {
namespace {

class Dice {
 public:
  explicit Dice(int seed) : engine_(seed) {}

  int Below(int count) { return static_cast<int>(engine_() % count); }
  bool OneIn(int count) { return Below(count) == 0; }
  Vec3i Within(Vec3i size) {
    return {Below(size.x), Below(size.y), Below(size.z)};
  }

 private:
  std::mt19937 engine_;
};

// A rectangle, often with holes, and symmetric only by chance.
Template RandomTemplate(Dice& dice) {
  const Vec3i from = dice.Within({10, 10, 1});
  const Vec3i size = dice.Within({9, 9, 1});
  const bool holes = dice.OneIn(3);
  Template rows{};
  rows[from.y] = BitAt(from.x);
  for (int y = from.y; y <= std::min(from.y + size.y, 15); ++y) {
    for (int x = from.x; x <= std::min(from.x + size.x, 15); ++x) {
      if (!holes || dice.OneIn(2)) rows[y] |= BitAt(x);
    }
  }
  return rows;
}

constexpr int kTemplates = 20;
constexpr int kParts = 30;

Terrain RandomTerrain(Dice& dice, Vec3i size, int one_part_in) {
  Terrain terrain{.grid = {size}, .templates = {Template{}}, .bare_ground = 1};
  for (int i = 2; i < kTemplates; ++i) {
    terrain.templates.push_back(RandomTemplate(dice));
  }
  terrain.templates.emplace_back().fill(0xFFFF);
  for (int i = 1; i < kParts; ++i) {
    Part part{.rise = dice.OneIn(3) ? 4 * dice.Below(8) - 4 : 0,
              .no_floor = dice.OneIn(3),
              .grav_lift = dice.OneIn(5),
              .sliding_door = dice.OneIn(3),
              .hinged_door = dice.OneIn(5),
              .when_destroyed = static_cast<PartId>(dice.Below(kParts)),
              .when_opened = static_cast<PartId>(dice.Below(kParts)),
              .slot = kSlots[dice.Below(4)]};
    int number = 0;
    for (uint8_t& layer : part.layers) {
      if (dice.OneIn(3)) number = dice.OneIn(2) ? 0 : dice.Below(kTemplates);
      layer = number;
    }
    terrain.parts.push_back(part);
  }
  terrain.tiles.resize(terrain.grid.tile_count());
  for (TileParts& tile : terrain.tiles) {
    for (PartId& id : tile.parts) {
      if (dice.OneIn(one_part_in)) id = dice.Below(kParts);
    }
  }
  return terrain;
}

bool RisesAWholeLevel(const Terrain& terrain, Vec3i tile) {
  const auto& ids = terrain.tiles[terrain.grid.IndexOf(tile)].parts;
  return std::max(terrain.parts[ids[kFloor]].rise,
                  terrain.parts[ids[kObject]].rise) >= kTileHeight;
}

std::vector<TileUnit> RandomUnits(Dice& dice, const Terrain& terrain,
                                  size_t count) {
  const Grid& grid = terrain.grid;
  std::vector<TileUnit> units;
  std::set<int> taken;
  while (units.size() < count) {
    TileUnit unit{.id = static_cast<uint32_t>(7 * units.size()),
                  .build = {.height = 1 + dice.Below(dice.OneIn(4) ? 48 : 24),
                            .float_height = dice.OneIn(3) ? dice.Below(12) : 0,
                            .size = dice.OneIn(5) ? 2 : 1},
                  .direction = dice.Below(8),
                  .ghost = !units.empty() && dice.OneIn(3)};
    for (int& number : unit.build.templates) {
      number = 1 + dice.Below(dice.OneIn(2) ? 5 : kTemplates - 2);
    }
    // No body, or for a big unit a quarter less.
    if (dice.OneIn(20)) unit.build.templates[0] = 0;
    if (dice.OneIn(40)) unit.build.height = 0;
    const int extra = unit.build.size - 1;
    unit.tile = dice.Within(grid.size - Vec3i{extra, extra, 0});
    if (RisesAWholeLevel(terrain, unit.tile)) continue;
    if (unit.ghost) {
      const TileUnit& other = units[dice.Below(static_cast<int>(units.size()))];
      if (!other.ghost) unit.stands_for = other.id;
    } else {
      bool is_free = true;
      for (int i = 0; i < unit.build.size * unit.build.size; ++i) {
        const Vec3i tile = unit.tile + Vec3i{i % 2, i / 2, 0};
        is_free &= taken.insert(grid.IndexOf(tile)).second;
      }
      if (!is_free) continue;
    }
    units.push_back(unit);
  }
  return units;
}

SlowScan::Contents ContentsOf(const Impact& impact) {
  return {impact.what, impact.tile, impact.slot,
          impact.body == nullptr ? 0 : impact.body->unit.id};
}

// Checks each line, and then all that the scan makes of them. Returns what
// ended it.
BlockerKind ExpectSameScan(const VoxelScene& scene, const Scan& scan,
                           const Settings& settings, const SlowScan& slow) {
  std::vector<SlowScan::Contents> ends;
  std::vector<Vec3i> clear;
  int covered = 0;
  SlowScan::Contents blocker;
  for (const Vec3i probe : slow.probes()) {
    ends.push_back(slow.FirstOnLineTo(probe));
    if (slow.IsTarget(ends.back())) {
      clear.push_back(probe);
    } else if (slow.IsTarget(slow.At(probe))) {
      ++covered;
    }
    if (blocker.what == BlockerKind::kNone) blocker = ends.back();
  }
  const VoxelView view{&scene, scene.PairingOf(scene.Resolve(scan).value()),
                       slow.origin()};
  test::ForEachInstructionSet([&] {
    for (size_t i = 0; i < ends.size(); i += 1 + i / 64) {
      const Probe probe(slow.probes()[i] - view.anchor());
      ASSERT_EQ(ContentsOf(WalkLine(view, probe)), ends[i]) << "probe " << i;
    }
    Budget budget;
    ASSERT_OK_AND_ASSIGN(const VoxelResult result,
                         ScanOne(scene, scan, settings, budget));
    ASSERT_EQ(result.origin, slow.origin());
    ASSERT_EQ(result.visible, !clear.empty());
    if (!result.visible) {
      EXPECT_EQ((SlowScan::Contents{result.blocker.kind,
                                    result.blocker.tile.value_or(Vec3i{}),
                                    result.blocker.slot, result.blocker.unit}),
                blocker);
      EXPECT_EQ(result.exposure, 0);
    } else if (settings.exposure) {
      EXPECT_THAT(clear, testing::Contains(result.aim));
      EXPECT_FLOAT_EQ(result.exposure,
                      1.0F * clear.size() / (clear.size() + covered));
    } else {
      EXPECT_EQ(result.aim, clear.front());
    }
  });
  return clear.empty() ? blocker.what : BlockerKind::kNone;
}

// Returns how many scans ended in each way.
std::map<BlockerKind, int> CompareOnRandomBattles(int battles, Vec3i size,
                                                  int one_part_in) {
  std::map<BlockerKind, int> endings;
  for (int seed = 0; seed < battles && !testing::Test::HasFailure(); ++seed) {
    Dice dice(seed);
    Terrain terrain = RandomTerrain(dice, size, one_part_in);
    const Battle battle = Battle::Make(terrain).value();
    std::vector<TerrainChange> changes;
    for (int tries = seed % 2 * 150; tries > 0; --tries) {
      const TerrainChange change{dice.Within(size), kSlots[dice.Below(4)],
                                 static_cast<Action>(dice.Below(7) / 2),
                                 static_cast<PartId>(dice.Below(kParts))};
      changes.push_back(change);
      if (ChangeSlowly(change, terrain)) continue;
      EXPECT_FALSE(SceneOf(battle, {}, changes).ok());
      changes.pop_back();
    }
    const std::vector<TileUnit> units = RandomUnits(dice, terrain, 20);
    const VoxelScene scene = SceneOf(battle, units, changes).value();
    for (int i = 0; i < 40; ++i) {
      SCOPED_TRACE(testing::Message() << "seed " << seed << ", scan " << i);
      Scan scan{units[dice.Below(20)].id, units[dice.Below(20)].id};
      if (dice.OneIn(4)) {
        scan.look_from = dice.Within(CornerOf(size)).As<float>();
        if (dice.OneIn(2)) scan.observer.reset();
      }
      const Settings settings{static_cast<Method>(1 + dice.Below(7) / 2),
                              static_cast<Origin>(dice.Below(2)),
                              dice.OneIn(2)};
      ++endings[ExpectSameScan(scene, scan, settings,
                               SlowScan(terrain, units, scan, settings))];
    }
  }
  return endings;
}

TEST(SlowTwin, StepsTheGamesLines) {
  const auto digits = [](Vec3i from, Vec3i to) {
    std::string text;
    for (const Vec3i v : StepLine(from, to)) {
      absl::StrAppend(&text, v.x, v.y, v.z, " ");
    }
    return text;
  };
  EXPECT_EQ(digits({}, {4, 2, 1}), "000 100 110 210 211 311 321 421 ");
  EXPECT_EQ(digits({}, {1, 2, 3}), "000 010 011 111 112 122 123 ");
  EXPECT_EQ(digits({}, {2, 2, 2}), "000 010 011 111 121 122 222 ");
  EXPECT_EQ(digits({2, 2, 2}, {}), "222 212 211 111 101 100 000 ");
}

TEST(TargetScan, EqualsTheTwinInCrowdedBattles) {
  auto endings = CompareOnRandomBattles(120, {6, 5, 4}, 7);
  EXPECT_GT(endings[BlockerKind::kNone], 1000);
  EXPECT_GT(endings[BlockerKind::kTerrain], 1000);
  EXPECT_GT(endings[BlockerKind::kUnit], 50);
  EXPECT_GT(endings[BlockerKind::kMapEdge], 0);
}

TEST(TargetScan, EqualsTheTwinOnTheLongestLines) {
  for (const Vec3i size :
       {Vec3i{kMaxTilesAcross, kMaxTilesAcross, 2}, Vec3i{3, 3, kMaxLevels}}) {
    auto endings = CompareOnRandomBattles(3, size, 60);
    EXPECT_GT(endings[BlockerKind::kNone], 20);
    EXPECT_GT(endings[BlockerKind::kTerrain], 10);
  }
}

TEST(TargetScan, AllocatesNothingInTheSteadyState) {
  Dice dice(1);
  const Terrain terrain = RandomTerrain(dice, {9, 9, 3}, 9);
  const Battle battle = Battle::Make(terrain).value();
  const std::vector<TileUnit> units = RandomUnits(dice, terrain, 20);
  const VoxelScene scene = SceneOf(battle, units, {}).value();
  const auto scan_all = [&] {
    Budget budget;
    for (int i = 0; i < 20 * 20 * 8; ++i) {
      const Settings settings{
          static_cast<Method>(1 + i % 4), {}, i / 4 % 2 == 0};
      const Scan scan{units[i / 8 % 20].id, units[i / 8 / 20].id};
      ASSERT_TRUE(ScanOne(scene, scan, settings, budget).ok());
    }
  };
  scan_all();
  EXPECT_EQ(test::CountAllocations(scan_all), 0);
}

// The same terrain, `shift` tiles from the corner of a larger, empty map.
Terrain Shifted(const Terrain& terrain, Vec3i shift) {
  Terrain shifted = terrain;
  shifted.grid.size = terrain.grid.size + shift;
  shifted.tiles.assign(shifted.grid.tile_count(), {});
  for (int i = 0; i < terrain.grid.tile_count(); ++i) {
    shifted.tiles[shifted.grid.IndexOf(terrain.grid.TileAt(i) + shift)] =
        terrain.tiles[i];
  }
  return shifted;
}

TEST(TargetScan, ShiftedScenesAgree) {
  int visible = 0;
  for (int seed = 0; seed < 10; ++seed) {
    Dice dice(seed);
    const Terrain terrain = RandomTerrain(dice, {7, 6, 3}, 9);
    const Vec3i shift = dice.Within({150, 150, 4});
    const std::vector<TileUnit> units = RandomUnits(dice, terrain, 20);
    std::vector<TileUnit> moved = units;
    for (TileUnit& unit : moved) unit.tile = unit.tile + shift;
    const Battle battle = Battle::Make(terrain).value();
    const Battle far_battle = Battle::Make(Shifted(terrain, shift)).value();
    const VoxelScene scene = SceneOf(battle, units).value();
    const VoxelScene far_scene = SceneOf(far_battle, moved).value();
    Budget budget;
    for (int i = 0; i < 200; ++i) {
      SCOPED_TRACE(testing::Message() << "seed " << seed << ", scan " << i);
      const Scan scan{units[dice.Below(20)].id, units[dice.Below(20)].id};
      const Settings settings{static_cast<Method>(1 + dice.Below(4)),
                              static_cast<Origin>(dice.Below(2)),
                              dice.OneIn(2)};
      const VoxelResult near = ScanOne(scene, scan, settings, budget).value();
      const VoxelResult far =
          ScanOne(far_scene, scan, settings, budget).value();
      ASSERT_EQ(far.origin, near.origin + CornerOf(shift));
      // An origin that is under the small map is within the large one.
      if (!terrain.grid.ContainsVoxel(near.origin)) continue;
      ASSERT_EQ(far.visible, near.visible);
      ASSERT_EQ(far.exposure, near.exposure);
      if (!near.visible) continue;
      ASSERT_EQ(far.aim, near.aim + CornerOf(shift));
      ++visible;
    }
  }
  EXPECT_GT(visible, 500);
}

// In whole numbers: the game's quarter circle, edges included.
bool InGamesView(const TileUnit& observer, Vec3i tile, int range) {
  Vec3i d = tile - observer.tile;
  if (d.x * d.x + d.y * d.y > range * range) return false;
  for (int i = 0; i < *observer.direction / 2; ++i) d = {d.y, -d.x, 0};
  return *observer.direction % 2 == 0 ? -d.y >= std::abs(d.x)
                                      : d.x >= 0 && d.y <= 0;
}

TEST(Survey, EqualsSingleScansWithinRangeAndCone) {
  Dice dice(1);
  const Terrain terrain = RandomTerrain(dice, {12, 12, 2}, 12);
  ASSERT_OK_AND_ASSIGN(const Battle battle, Battle::Make(terrain));
  const std::vector<TileUnit> units = RandomUnits(dice, terrain, 60);
  ASSERT_OK_AND_ASSIGN(const VoxelScene scene, SceneOf(battle, units));
  std::vector<uint32_t> ids(units.size());
  std::ranges::transform(units, ids.begin(), &TileUnit::id);
  const auto observers = absl::MakeConstSpan(ids).first(45);
  Budget budget;
  for (const bool exposure : {false, true}) {
    const Settings settings{.method = Method::kFixed, .exposure = exposure};
    ASSERT_OK_AND_ASSIGN(const Survey survey,
                         Survey::Make(scene, settings, observers, ids,
                                      {.range = 5, .cone = 90}, budget));
    std::vector<uint8_t> answers(survey.pair_count(), 99);
    const auto all = absl::MakeSpan(answers);
    ASSERT_OK(survey.Run(1001, all.subspan(1001), budget));
    ASSERT_OK(survey.Run(0, all.first(1001), budget));
    for (size_t i = 0; i < answers.size(); ++i) {
      const TileUnit& observer = units[i / ids.size()];
      const Body& target = scene.body(i % ids.size());
      ASSERT_OK_AND_ASSIGN(
          const VoxelResult result,
          ScanOne(scene, {observer.id, target.unit.id}, settings, budget));
      const bool in_view = std::ranges::any_of(target.pieces, [&](auto piece) {
        return InGamesView(observer, piece.tile, 5);
      });
      const float seen =
          exposure ? std::ceil(255 * result.exposure) : result.visible;
      ASSERT_EQ(answers[i], in_view ? seen : 0) << "pair " << i;
    }
    EXPECT_GT(std::ranges::count_if(answers, std::identity()), 100);
  }
}

}  // namespace
}  // namespace hullcast::scan
