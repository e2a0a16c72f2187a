// What the games make of a map's entities, and which of its packages they load.

#include <filesystem>
#include <iterator>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "core/maps/catalog.h"
#include "core/maps/quake/bsp_map.h"
#include "core/maps/quake/package_order.h"
#include "gtest/gtest.h"
#include "tests/support/files.h"
#include "tests/support/status.h"
#include "tests/trace/levels.h"
#include "tests/trace/scenes.h"

namespace hullcast::maps {
namespace {

using test::FailsWith;
using trace::Outcome;

constexpr char kQuake3 = 46;
constexpr char kEnemyTerritory = 47;

Map WithEntities(const std::string& entities, char version = kQuake3) {
  return ParseBspMap(
             Bytes(SmallLevel(absl::StrCat(kWorld, " ", entities)), version))
      .value();
}

// Model 1 is a cube about (132, 32, 32).
Map WithMover(const std::string& fields, char version = kQuake3) {
  return WithEntities("{ model *1 classname " + fields + " }", version);
}

bool IsSolidAt(const Map& map, Vec3f point,
               const trace::Settings& settings = {}) {
  return TraceIn(*map.solids, {point, {}, 0}, settings).outcome !=
         Outcome::kClear;
}

constexpr Vec3f kStored = {132, 32, 32};

TEST(Movers, OnlyThoseThatExistAtTheStartBlock) {
  enum Wanted { kBlocks, kAppears, kNever };
  struct Case {
    const char* fields;
    char version;
    Wanted wanted;
  };
  for (const auto& [fields, version, wanted] : {
           Case{"func_spawn", kQuake3, kAppears},
           Case{"func_spawn spawnflags 1", kQuake3, kBlocks},
           Case{"func_spawn spawnflags 1 spawnflags 2", kQuake3, kAppears},
           Case{"func_destructable", kQuake3, kBlocks},
           Case{"func_destructable spawnflags 16777217", kQuake3, kAppears},
           Case{"func_wall", kQuake3, kBlocks},
           Case{"func_door_secret", kQuake3, kBlocks},
           Case{"func_of_a_later_game", kQuake3, kBlocks},
           Case{"func_ladder", kQuake3, kNever},
           Case{"func_illusionary", kQuake3, kNever},
           Case{"sensor_player", kQuake3, kNever},
           Case{"func_static spawnflags 1", kQuake3, kBlocks},
           Case{"script_mover spawnflags 2", kQuake3, kNever},
           Case{"func_static", kEnemyTerritory, kBlocks},
           Case{"func_static spawnflags 1", kEnemyTerritory, kAppears},
           Case{"script_mover", kEnemyTerritory, kAppears},
           Case{"script_mover spawnflags 2", kEnemyTerritory, kBlocks},
           Case{"func_secret", kEnemyTerritory, kBlocks},
           Case{"func_leaky", kEnemyTerritory, kBlocks},
           Case{"func_constructible", kEnemyTerritory, kBlocks},
           Case{"func_train_rotating", kEnemyTerritory, kBlocks},
           Case{"func_door_rotating spawnflags 1", kEnemyTerritory, kBlocks},
           Case{"func_invisible_user", kEnemyTerritory, kNever},
       }) {
    SCOPED_TRACE(absl::StrCat(fields, " in IBSP ", int{version}));
    const Map map = WithMover(fields, version);
    EXPECT_EQ(IsSolidAt(map, kStored), wanted == kBlocks);
    const solids::Submodel* submodel = map.solids->FindSubmodel(1);
    ASSERT_EQ(submodel == nullptr, wanted == kNever);
    if (submodel == nullptr) continue;
    EXPECT_EQ(submodel->absent(), wanted == kAppears);
    EXPECT_TRUE(trace::IsNear(submodel->bounds.maxs, {164, 64, 64}));
    EXPECT_TRUE(IsSolidAt(map, kStored, {.solids = {.placements = {{1}}}}));
    EXPECT_FALSE(
        IsSolidAt(map, kStored, {.solids = {.placements = {{1, {}, true}}}}));
  }
}

TEST(Movers, ARotatingDoorThatStartsOpenRestsTurnedAndSwingsShut) {
  constexpr Vec3f kOrigin = {0, 0, 300};
  for (const auto& [fields, open] :
       {std::pair("spawnflags 1", Vec3f{-32, 132, 32}),
        {"spawnflags 9", {32, -132, 32}},
        {"spawnflags 1 rotatorAngle 180", {-132, -32, 32}},
        {"spawnflags 33", {132, -32, 32}},
        {"spawnflags 65", {32, 32, -132}}}) {
    SCOPED_TRACE(fields);
    const Map map = WithMover(
        absl::StrCat(R"(func_door_rotating origin "0 0 300" )", fields));
    EXPECT_TRUE(IsSolidAt(map, kOrigin + open));
    EXPECT_FALSE(IsSolidAt(map, kOrigin + kStored));
    const trace::Settings shut = {
        .solids = {.placements = {
                       {1, {.angles = map.solids->submodels().at(0).swing}}}}};
    EXPECT_FALSE(IsSolidAt(map, kOrigin + open, shut));
    EXPECT_TRUE(IsSolidAt(map, kOrigin + kStored, shut));
  }
  const Map closed = WithMover("func_door_rotating");
  EXPECT_TRUE(IsSolidAt(closed, kStored));
  EXPECT_EQ(closed.solids->submodels().at(0).swing, (Vec3f{0, 90, 0}));
}

TEST(Movers, ASlidingDoorTakesItsDirectionFromAnyOfThreeKeys) {
  for (const char* fields : {"yaw 90", R"(angle 0 angles "0 90 0")",
                             R"(angles "0 0 0" angle 90 yaw 0)"}) {
    const Map map = WithMover(absl::StrCat("func_door ", fields));
    EXPECT_EQ(map.solids->submodels().at(0).travel, (Vec3f{0, 58, 0}))
        << fields;
  }
}

TEST(Movers, SayWhichGameModesLeaveThemOut) {
  const Map map = WithMover("func_static notteam 0 notfree 1 gametype ctf");
  EXPECT_EQ(map.solids->submodels().at(0).game_modes, "notfree, gametype ctf");
}

TEST(Shots, AreStoppedByMissileClipOnlyInEnemyTerritory) {
  bsp::File file = SmallLevel();
  file.shaders[0].contents = 0x80;
  for (const char version : {kQuake3, kEnemyTerritory}) {
    ASSERT_OK_AND_ASSIGN(const Map map, ParseBspMap(Bytes(file, version)));
    const solids::Rules& rules = map.solids->rules();
    EXPECT_EQ(IsSolidAt(map, {0, 0, -4}, {.solids = {.mask = rules.shot_mask}}),
              version == kEnemyTerritory);
    EXPECT_FALSE(
        IsSolidAt(map, {0, 0, -4}, {.solids = {.mask = rules.player_mask}}));
    EXPECT_FALSE(
        IsSolidAt(map, {0, 0, -4}, {.solids = {.mask = rules.sight_mask}}));
  }
}

TEST(Spawns, HaveAClassATeamAndAYaw) {
  for (const auto& [name, team] : {std::pair("info_player_start", ""),
                                   {"info_player_deathmatch", ""},
                                   {"pos_player_spawn", ""},
                                   {"team_CTF_redplayer", "red"},
                                   {"team_CTF_bluespawn", "blue"},
                                   {"info_player_team2", "blue"},
                                   {"team_alien_spawn", "alien"},
                                   {"team_human_spawn", "human"}}) {
    SCOPED_TRACE(name);
    const Map map = WithEntities(
        absl::StrCat("{ classname ", name, R"( origin "1 2 3" angle 45 })"));
    const solids::Spawn& spawn = map.solids->spawns().at(0);
    EXPECT_EQ(spawn.position, (Vec3f{1, 2, 3}));
    EXPECT_EQ(spawn.yaw, 45);
    EXPECT_EQ(spawn.class_name, absl::AsciiStrToLower(name));
    EXPECT_EQ(spawn.team, team);
  }
  for (const char* name :
       {"info_player_intermission", "pos_player_intermission",
        "team_CTF_redflag", "team_human_reactor"}) {
    const Map map = WithEntities(absl::StrCat("{ classname ", name, " }"));
    EXPECT_TRUE(map.solids->spawns().empty()) << name;
  }
}

TEST(Entities, ClassNamesStayAscii) {
  EXPECT_EQ(WithMover("func_\xFF").solids->submodels().at(0).class_name,
            R"(func_\xff)");
  EXPECT_EQ(WithEntities("{ classname info_player_\xFF }")
                .solids->spawns()
                .at(0)
                .class_name,
            R"(info_player_\xff)");
}

TEST(Packages, VersionsCompareAsDebiansDo) {
  const char* const rising[] = {"0.9",
                                "1",
                                "1.2~1",
                                "1.2",
                                "1.2a",
                                "1.2+1",
                                "1.09",
                                "1.10",
                                "1.14",
                                "1.14.1",
                                "99999999999999999999999",
                                "src"};
  for (size_t i = 0; i < std::size(rising); ++i) {
    for (size_t j = 0; j < std::size(rising); ++j) {
      EXPECT_EQ(quake::IsNewerVersion(
                    absl::StrCat("a/Map-M_", rising[i], "_0badf00d.dpk"),
                    absl::StrCat("map-m_", rising[j], ".dpkdir")),
                i > j)
          << rising[i] << " and " << rising[j];
    }
  }
  EXPECT_FALSE(quake::IsNewerVersion("a_2.dpk", "b_1.dpk"));
  EXPECT_FALSE(quake::IsNewerVersion("a_2.pk3", "a_1.pk3"));
}

TEST(Packages, TheOneThatTheGameWouldLoadWins) {
  for (const auto& [winner, loser] : {std::pair("zz_fix.pk3", "zzmaps.pk3"),
                                      {"map-m_1.10.dpk", "map-m_1.9.dpk"}}) {
    const test::ScratchFolder folder;
    for (const char* name : {winner, loser}) {
      WriteZip(folder.path() / name, {{"maps/m.bsp", Bytes(SmallLevel())}});
    }
    const Catalog catalog = MakeCatalog({folder.path()});
    EXPECT_EQ(catalog.sources.at(0).path.filename(), winner);
    EXPECT_EQ(catalog.replacements.at(0).loser,
              (folder.path() / loser).native() + ": maps/m.bsp");
  }
}

TEST(Packages, AnOlderVersionNeverStandsInForANewerOne) {
  const test::ScratchFolder folder;
  const std::filesystem::path older = folder.path() / "map-m_1.9.dpk";
  const std::filesystem::path newer = folder.path() / "map-m_1.10.dpk";
  for (const auto& path : {older, newer}) {
    WriteZip(path, {{"maps/m.bsp", Bytes(SmallLevel())}});
  }
  // In the order in which a shell expands *.dpk.
  EXPECT_EQ(MakeCatalog({newer, older}).sources.at(0).path, newer);
  folder.Write(newer.filename(), "PK");
  const Catalog catalog = MakeCatalog({folder.path()});
  EXPECT_TRUE(catalog.sources.empty());
  EXPECT_EQ(catalog.bad.at(1).name, "m");
  EXPECT_TRUE(FailsWith(catalog.bad.at(1).cause, "1.10.dpk: cannot open it"));
}

}  // namespace
}  // namespace hullcast::maps
