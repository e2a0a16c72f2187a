// The readers, on a tiny game of our own making.

#include <array>
#include <filesystem>
#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "core/base/status.h"
#include "core/maps/catalog.h"
#include "core/scan/voxels/battle.h"
#include "core/scan/voxels/scene.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/scan/scan_one.h"
#include "tests/support/files.h"
#include "tests/support/maps.h"
#include "tests/support/status.h"
#include "tests/trace/levels.h"

namespace hullcast::maps {
namespace {

using scan::kFloor;
using scan::kNorthWall;
using scan::kObject;
using scan::kWestWall;
using test::FailsWith;
using Bytes = std::initializer_list<std::pair<int, int>>;

// `size` zeros, but for these offsets.
std::string Zeros(int size, Bytes others = {}) {
  std::string bytes(size, '\0');
  for (const auto& [at, value] : others) bytes[at] = static_cast<char>(value);
  return bytes;
}

std::string Record(Bytes bytes = {}) { return Zeros(62, bytes); }

// 20 tiles in x, 10 in y and 2 levels; the file has the top one first.
constexpr int FarmByte(Vec3i tile, int slot) {
  return 3 + 4 * (((1 - tile.z) * 10 + tile.y) * 20 + tile.x) + slot;
}

constexpr absl::string_view kRules = R"(
terrains:
  - name: FARM
    mapDataSets: [BLANKS, BARN]
    mapBlocks: [{name: FARM00, width: 20}]
ufos:
  - type: STR_SCOUT
    battlescapeTerrainData:
      mapDataSets: [BLANKS, HULL]
      mapBlocks: [{name: SCOUT}]
soldiers:
  - {type: STR_SOLDIER, standHeight: 22, kneelHeight: 14, armor: SHIRT}
units:
  - &disc {type: STR_DISC, standHeight: 15, floatHeight: 2, armor: PLATE}
  - {type: STR_TALL_DISC, refNode: *disc, standHeight: 20}
  - {type: STR_UNFINISHED}
armors:
  - {type: SHIRT, loftemps: 1}
  - {type: SUIT, loftempsSet: [2], kneelHeight: 16}
  - {type: PLATE, size: 2, loftempsSet: [2, 1, 1, 2]}
)";

// Users keep these, so this text must open, unchanged, in every later release.
constexpr absl::string_view kVersion1 = R"(version: 1
data: [game]
terrain: FARM
size: [20, 20, 3]
blocks:
  - {ufo: STR_SCOUT, at: [10, 0, 0]}
  - {name: FARM00, at: [0, 0, 0]}
  - {name: FARM00, terrain: FARM, at: [0, 10, 0]}
  - {ufo: STR_SCOUT, name: SCOUT, at: [0, 10, 0]}
)";

constexpr absl::string_view kSave = R"(name: ambush
---
bases:
  - soldiers: [{id: 7, type: STR_SOLDIER}]
battleGame:
  width: 4
  length: 3
  height: 2
  mapdatasets: [BLANKS, BARN, BLANKS, HULL]
  tileIndexSize: "\x04"
  tileTotalBytesPer: 24
  totalTiles: 1
  binTiles: !!binary "TILES"
  units:
    - {id: 7, genUnitType: SOLDIER, genUnitArmor: SUIT, position: [1, 2, 0],
       direction: 3, faction: 0, status: 0, kneeled: true}
    - {id: 1000000, genUnitType: STR_DISC, genUnitArmor: PLATE,
       position: [2, 0, 1], direction: 6, faction: 1, status: 0}
    - {id: 1000001, genUnitType: STR_DISC, position: [2, 0, 1], status: 6}
)";

class XcomMaps : public testing::Test {
 protected:
  XcomMaps() {
    // Empty; full; and the one voxel x = 0, y = 1.
    folder.Write("game/GEODATA/LOFTEMPS.DAT",
                 Zeros(32) + std::string(32, '\xFF') + Zeros(32, {{3, 0x80}}));
    folder.Write("game/TERRAIN/BLANKS.MCD", Record() + Record({{8, 1}}));
    // A step that leaves rubble; the rubble; a sliding door.
    folder.Write("game/terrain/barn.mcd",
                 Record({{8, 1}, {9, 1}, {44, 1}, {48, -4}}) +
                     Record({{10, 2}, {53, 3}}) + Record({{19, 1}, {30, 1}}));
    folder.Write("game/TERRAIN/HULL.MCD", Record({{12, 1}}));
    folder.Write("game/Maps/Farm00.map",
                 Zeros(3 + 4 * 400, {{0, 10},
                                     {1, 20},
                                     {2, 2},
                                     {FarmByte({0, 0, 0}, kObject), 2},
                                     {FarmByte({0, 0, 0}, kWestWall), 4},
                                     {FarmByte({1, 0, 0}, kObject), 2},
                                     {FarmByte({13, 2, 1}, kObject), 3},
                                     {FarmByte({10, 0, 1}, kFloor), 2}}));
    folder.Write("game/MAPS/SCOUT.MAP",
                 Zeros(3 + 4 * 100, {{0, 10}, {1, 10}, {2, 1}, {5, 2}}));
    folder.Write("game/rules.rul", kRules);
  }

  absl::StatusOr<Map> Open(absl::string_view text = kVersion1) {
    return LoadMap(folder.Write("test.battle", text));
  }
  absl::StatusOr<Map> OpenWith(absl::string_view from, absl::string_view to) {
    return Open(absl::StrReplaceAll(kVersion1, {{from, to}}));
  }
  absl::StatusOr<Map> OpenSave(absl::string_view from = "ambush",
                               absl::string_view to = "ambush") {
    // Tile (1, 2, 1): BARN 2 on the west, open, and HULL 0 on the north.
    const std::string tile = Zeros(24, {{0, 21},
                                        {4, -1},
                                        {5, -1},
                                        {6, 2},
                                        {10, -1},
                                        {11, -1},
                                        {14, 1},
                                        {16, 3},
                                        {22, 8 + 16}});
    folder.Write("saves/Ambush.sav",
                 absl::StrReplaceAll(
                     kSave, {{"TILES", absl::Base64Escape(tile)}, {from, to}}));
    return Open("data: game\nsave: saves/ambush.sav");
  }

  // With these data folders after the game's.
  absl::StatusOr<Map> OpenMods(absl::string_view mods, int version = 2) {
    return Open(absl::StrReplaceAll(
        kVersion1, {{"[game]", absl::StrCat("[game, ", mods, "]")},
                    {"version: 1", absl::StrCat("version: ", version)}}));
  }

  test::ScratchFolder folder;
};

scan::PartId PartAt(const scan::Battle& battle, Vec3i tile, scan::Slot slot) {
  return battle.ShapeAt(tile).contents.parts[slot];
}

TEST_F(XcomMaps, AVersion1FileOpens) {
  ASSERT_OK_AND_ASSIGN(const Map map, Open());
  const scan::Battle& battle = *map.voxels;
  EXPECT_EQ(battle.grid().size, (Vec3i{20, 20, 3}));
  const scan::BoxList& rubble = battle.ShapeAt({13, 12, 1}).boxes;
  ASSERT_EQ(rubble.size(), 1);
  EXPECT_EQ(rubble[0], (Box3i{{0, 1, 4}, {0, 1, 5}}));
  EXPECT_EQ(battle.ShapeAt({1, 0, 0}).rise, 4);
  EXPECT_EQ(battle.part(*battle.FindPart("barn", 0)).when_destroyed,
            *battle.FindPart("BARN", 1));
  EXPECT_EQ(PartAt(battle, {7, 7, 0}, kFloor), *battle.FindPart("BLANKS", 1));

  // A UFO clears objects only where it has parts, and lands on a roof.
  const scan::PartId hull = *battle.FindPart("HULL", 0);
  EXPECT_EQ(PartAt(battle, {0, 10, 0}, kNorthWall), hull);
  EXPECT_EQ(PartAt(battle, {0, 10, 0}, kWestWall), *battle.FindPart("BARN", 2));
  EXPECT_EQ(PartAt(battle, {0, 10, 0}, kObject), scan::kNoPart);
  EXPECT_NE(PartAt(battle, {1, 10, 0}, kObject), scan::kNoPart);
  EXPECT_EQ(PartAt(battle, {10, 0, 1}, kNorthWall), hull);
}

TEST_F(XcomMaps, HowTheFileWasSavedDoesNotMatter) {
  ASSERT_OK_AND_ASSIGN(const Map map, Open());
  using Edit = std::pair<const char*, const char*>;
  for (const auto& [from, to] : {Edit{"version: 1\n", ""},
                                 {"version", "\xEF\xBB\xBFversion"},
                                 {"version", "---\n# Mine\n\nversion"},
                                 {"\n", " \r\n"},
                                 {"\n", " # Mine\r"},
                                 {"[game]", "GAME/"},
                                 {"FARM", "farm"},
                                 {"10", "010"}}) {
    ASSERT_OK_AND_ASSIGN(const Map same, OpenWith(from, to));
    EXPECT_EQ(same.hash, map.hash) << to;
  }
  EXPECT_NE(OpenWith("[10, 0, 0]", "[9, 0, 0]")->hash, map.hash);
}

TEST_F(XcomMaps, LaterFoldersAndPatchesWin) {
  folder.Write("mod/TERRAIN/HULL.MCD", Record({{13, 1}}));
  folder.Write("mod/Ruleset/mod.rul", R"(
MCDPatches:
  - {type: BARN, data: [{MCDIndex: 0, LOFTS: [0], terrainHeight: -8}]}
  - {type: BARN, data: [{MCDIndex: 0, noFloor: true}]}
soldiers: [{type: STR_SOLDIER, standHeight: 23}]
units: [{delete: STR_DISC}]
)");
  ASSERT_OK_AND_ASSIGN(const Map map, OpenWith("[game]", "[game, mod]"));
  const scan::Battle& battle = *map.voxels;
  const scan::Part& step = battle.part(*battle.FindPart("BARN", 0));
  EXPECT_EQ(step.layers, (std::array<uint8_t, 12>{0, 1}));
  EXPECT_EQ(step.rise, 8);
  EXPECT_TRUE(step.no_floor);
  EXPECT_EQ(battle.part(*battle.FindPart("HULL", 0)).layers[5], 1);

  ASSERT_OK_AND_ASSIGN(const auto* soldier, battle.FindType("str_soldier"));
  EXPECT_EQ(soldier->standing.height, 23);
  EXPECT_EQ(soldier->kneeling_height, 14);
  ASSERT_OK_AND_ASSIGN(const auto* tall, battle.FindType("STR_TALL_DISC"));
  EXPECT_EQ(tall->standing.height, 20);
  EXPECT_EQ(tall->standing.float_height, 2);
  EXPECT_EQ(tall->standing.templates, (std::array{2, 1, 1, 2}));
  EXPECT_TRUE(FailsWith(battle.FindType("STR_DISC"), "no unit type"));
}

TEST_F(XcomMaps, WithinAFolderTheFirstRulesetByNameWins) {
  folder.Write("mod/Ruleset/a.rul",
               "units: [{type: STR_DISC, standHeight: 9}]");
  folder.Write("mod/Ruleset/b.rul",
               "units: [{type: STR_DISC, standHeight: 8}]");
  ASSERT_OK_AND_ASSIGN(const Map map, OpenWith("[game]", "[game, mod]"));
  EXPECT_EQ(map.voxels->FindType("STR_DISC").value()->standing.height, 9);
}

std::string DiscRule(int height) {
  return absl::StrCat("units: [{type: STR_DISC, standHeight: ", height, "}]");
}

absl::StatusOr<int> HeightIn(const absl::StatusOr<Map>& map,
                             absl::string_view name = "STR_DISC") {
  HULLCAST_RETURN_IF_ERROR(map.status());
  HULLCAST_ASSIGN_OR_RETURN(const auto* type, map->voxels->FindType(name));
  return type->standing.height;
}

TEST_F(XcomMaps, RulesetsAreReadAtAnyDepthFromTheLastPathToTheFirst) {
  int height = 0;
  for (const char* name : {"z/y/x/a.RUL", "m.rul", "Ruleset/b.rul",
                           "Ruleset/Terrain/p.rul", "A/a.rul"}) {
    folder.Write(absl::StrCat("mod/", name), DiscRule(++height));
    EXPECT_EQ(HeightIn(OpenMods("mod", 1)).value(), height) << name;
  }
  folder.Write("mod/.git/a.rul", "[");
  folder.Write("mod/A/._a.rul", "[");
  std::filesystem::create_directory_symlink("..", folder.path() / "mod/A/A");
  EXPECT_EQ(HeightIn(OpenMods("mod")).value(), height);
}

TEST_F(XcomMaps, ModsKeptInTheGamesFolderAreReadOnlyIfListed) {
  folder.Write("game/mods/low/metadata.yml", "id: low");
  folder.Write("game/mods/low/a.rul",
               "units: [{type: RAT, standHeight: 5, armor: SHIRT}]");
  EXPECT_TRUE(FailsWith(HeightIn(Open(), "RAT"), "no unit type"));
  EXPECT_EQ(HeightIn(OpenMods("game/mods/low"), "RAT").value(), 5);
}

TEST_F(XcomMaps, NothingInASubfolderKeepsAVersion1FileFromOpening) {
  ASSERT_OK_AND_ASSIGN(const Map before, Open());
  EXPECT_EQ(before.warning, "");
  using Case = std::pair<const char*, const char*>;
  for (const auto& [text, cause] :
       {Case{"units: 3", "old/a.rul: line 1: units must be a list"},
        {"terrains: [{delete: FARM}]", "no terrain \"FARM\""}}) {
    folder.Write("mod/old/a.rul", text);
    ASSERT_OK_AND_ASSIGN(const Map map, OpenMods("mod", 1));
    EXPECT_EQ(map.hash, before.hash);
    EXPECT_THAT(map.warning, testing::HasSubstr(cause));
    EXPECT_TRUE(FailsWith(OpenMods("mod", 2), cause));
  }
}

TEST_F(XcomMaps, AZippedModIsTheSameAsItsFolder) {
  const std::string hull = Record({{13, 1}});
  folder.Write("mod/TERRAIN/HULL.MCD", hull);
  folder.Write("mod/Ruleset/Units/a.rul", DiscRule(9));
  ASSERT_OK_AND_ASSIGN(const Map unzipped, OpenMods("mod"));
  EXPECT_EQ(HeightIn(unzipped).value(), 9);
  const auto zip = folder.path() / "Mod.zip";
  for (const std::string top : {"", "My Mod/", "download\\mod\\"}) {
    for (const char* other : {"metadata.yml", "readme.txt"}) {
      std::filesystem::remove(zip);
      WriteZip(zip, {{top + "Terrain/hull.mcd", hull},
                     {top + "Ruleset/Units/a.rul", DiscRule(9)},
                     {top + other, "id: mod"},
                     {"__MACOSX/._a.rul", "["}});
      ASSERT_OK_AND_ASSIGN(const Map zipped, OpenMods("mod.zip"));
      EXPECT_EQ(zipped.hash, unzipped.hash) << top << other;
    }
  }
}

TEST_F(XcomMaps, OneOfSeveralModsInAnArchiveMustBeNamed) {
  WriteZip(folder.path() / "mods.zip", {{"a/metadata.yml", "id: a"},
                                        {"a/a.rul", DiscRule(8)},
                                        {"b/metadata.yml", "id: b"},
                                        {"b/b.rul", "units: 3"}});
  EXPECT_EQ(HeightIn(OpenMods("mods.zip/A/")).value(), 8);
  EXPECT_TRUE(FailsWith(OpenMods("mods.zip", 1), "mods.zip: holds 2 mods"));
  EXPECT_TRUE(FailsWith(OpenMods("mods.zip/b", 1), "mods.zip/b/b.rul: line 1"));
  EXPECT_TRUE(FailsWith(OpenMods("mods.zip/c"), "or terrain in \"c/\""));
  folder.Write("mod.rar", "Rar!");
  EXPECT_TRUE(FailsWith(OpenMods("mod.rar"), "mod.rar: cannot open it"));
}

TEST_F(XcomMaps, MergeKeysAreFollowed) {
  folder.Write("mod/a.rul", R"(
low: &low {standHeight: 10}
high: &high {standHeight: 20, armor: SHIRT}
nested: &nested {<<: *low}
units:
  - {type: STR_DISC, <<: *low}
  - {type: OWN_KEY_WINS, <<: *high, standHeight: 10}
  - {type: FIRST_WINS, <<: [*nested, *high]}
  - {type: TWO_KEYS, <<: *low, <<: *high}
  - {type: INHERITED, refNode: *high, <<: *low}
)");
  const absl::StatusOr<Map> map = OpenMods("mod");
  for (const char* name :
       {"STR_DISC", "OWN_KEY_WINS", "FIRST_WINS", "TWO_KEYS", "INHERITED"}) {
    EXPECT_EQ(HeightIn(map, name).value(), 10) << name;
  }
  EXPECT_EQ(OpenWith("{name: FARM00,", "{<<: {name: FARM00},").value().hash,
            Open().value().hash);
  EXPECT_TRUE(FailsWith(OpenWith("{name: FARM00,", "{<<: {nmae: FARM00},"),
                        "\"nmae\" is not a key"));
}

TEST_F(XcomMaps, ADanglingReferenceFailsOnlyTheChangeThatFollowsIt) {
  // A wreck past the end; a wreck with no slot; an open form past the end.
  folder.Write("mod/TERRAIN/BARN.MCD",
               Record({{44, 3}}) + Record({{44, 2}}) +
                   Record({{35, 1}, {46, 200}, {53, 9}}));
  ASSERT_OK_AND_ASSIGN(const Map map, OpenMods("mod"));
  const auto change = [&](Vec3i tile, scan::Slot slot, scan::Action action) {
    return scan::SceneOf(*map.voxels, {}, {{tile, slot, action}}).status();
  };
  using enum scan::Action;
  EXPECT_TRUE(FailsWith(change({1, 0, 0}, kObject, kDestroy),
                        "the object of tile (1, 0, 0) turns into a record"));
  EXPECT_TRUE(FailsWith(change({13, 2, 1}, kObject, kDestroy), "turns into"));
  EXPECT_TRUE(FailsWith(change({0, 0, 0}, kWestWall, kOpenDoor), "turns into"));
  EXPECT_OK(change({0, 0, 0}, kWestWall, kDestroy));
  EXPECT_OK(change({1, 0, 0}, kObject, kReplace));
}

TEST_F(XcomMaps, ASavedUnitMayHaveNoBody) {
  for (const char* rule : {"armors: [{type: PLATE, loftempsSet: [0, 0, 0, 0]}]",
                           "armors: [{type: PLATE, standHeight: 0}]"}) {
    folder.Write("game/a.rul", rule);
    ASSERT_OK_AND_ASSIGN(const Map map, OpenSave());
    EXPECT_OK(
        scan::SceneOf(*map.voxels, {map.voxels->roster().units.at(1).unit}));
  }
}

TEST_F(XcomMaps, TheHashCoversUnitTypesAndSavedUnits) {
  const uint64_t hash = OpenSave().value().hash;
  using Edit = std::pair<const char*, const char*>;
  for (const auto& [from, to] : {Edit{"[1, 2, 0]", "[1, 1, 0]"},
                                 {"id: 1000000", "id: 1000002"},
                                 {"direction: 3", "direction: 4"},
                                 {"faction: 1", "faction: 2"},
                                 {"kneeled: true", "kneeled: false"},
                                 {"Armor: SUIT", "Armor: SHIRT"},
                                 {"1, status: 0", "1, status: 6"}}) {
    EXPECT_NE(OpenSave(from, to).value().hash, hash) << to;
  }
  for (const char* key : {"standHeight", "kneelHeight", "floatHeight"}) {
    folder.Write("game/a.rul",
                 absl::StrCat("units: [{type: STR_TALL_DISC, ", key, ": 7}]"));
    EXPECT_NE(OpenSave().value().hash, hash) << key;
  }
}

TEST_F(XcomMaps, EachWayOfNamingARuleIsRead) {
  folder.Write("mod/mod.rul", R"(
units:
  - {new: STR_RAT, standHeight: 5, armor: SHIRT}
  - {override: STR_DISC, standHeight: 6}
  - {update: STR_TALL_DISC, standHeight: 7}
  - {update: STR_ABSENT, standHeight: 8, armor: SHIRT}
terrains: [{name: FARM, addOnly: true, mapBlocks: [{name: SCOUT}]}]
)");
  ASSERT_OK_AND_ASSIGN(
      const Map map,
      Open("{data: [game, mod], terrain: FARM, size: [30, 10, 2], blocks: ["
           "{name: FARM00, at: [0, 0, 0]}, {name: SCOUT, at: [20, 0, 0]}]}"));
  int height = 5;
  for (const char* name : {"STR_RAT", "STR_DISC", "STR_TALL_DISC"}) {
    ASSERT_OK_AND_ASSIGN(const auto* type, map.voxels->FindType(name));
    EXPECT_EQ(type->standing.height, height++);
  }
  EXPECT_TRUE(FailsWith(map.voxels->FindType("STR_ABSENT"), "no unit type"));

  folder.Write("mod/mod.rul",
               "terrains: [{name: FARM, mapDataSets: !add [A]}]");
  EXPECT_TRUE(FailsWith(OpenWith("[game]", "[game, mod]"), "has !add"));
}

TEST_F(XcomMaps, ADataSetShortByWholeRecordsIsRefused) {
  folder.Write("game/terrain/barn.mcd", Record() + Record());
  EXPECT_TRUE(FailsWith(Open(),
                        "line 7: MAPS/FARM00.MAP: tile (0, 0, 0) needs record "
                        "2 of TERRAIN/BARN.MCD, which has 2"));
  ASSERT_OK_AND_ASSIGN(const Map map,
                       OpenWith("FARM00,", "FARM00, stray_values: true,"));
  EXPECT_EQ(PartAt(*map.voxels, {0, 0, 0}, kWestWall),
            *map.voxels->FindPart("BLANKS", 0));
}

TEST_F(XcomMaps, BadLayoutsAreRefusedByLine) {
  const std::array<std::array<const char*, 3>, 17> cases{{
      {"version: 1", "version:\u00A01", "has a no-break space"},
      {"version: 1", "```yaml", "remove the Markdown fence"},
      {"  - ", "\t- ", "is indented with a tab"},
      {"version: 1", "version: 3\nsky: 1", "line 1: version 3 needs a later"},
      {"version: 1", "version: one", "version must be a whole number"},
      {"size:", "sise:", "line 4: \"sise\" is not a key"},
      {"name: SCOUT", "nmae: SCOUT", "line 9: \"nmae\" is not a key"},
      {"version: 1", "size: [1, 1, 1]", "\"size\" is given twice"},
      {"version: 1", "save: a.sav", "terrain cannot go with save"},
      {"[20, 20, 3]", "[20, 20]", "size must be [x, y, z]"},
      {"[20, 20, 3]", "[20, 999, 3]", "limit of 160"},
      {"[20, 20, 3]", "[20, 20, 1]", "line 7: FARM00 does not fit"},
      {"[0, 0, 0]", "[-1, 0, 0]", "line 7: at (-1, 0, 0) is outside"},
      {"FARM00", "FARM01", "FARM has no block \"FARM01\""},
      {"ufo:", "craft:", "no craft \"STR_SCOUT\""},
      {"[game]", "lost", "lost: cannot list it"},
      {"blocks:", "---\nblocks:", "more than 1 YAML document"},
  }};
  for (const auto& [from, to, message] : cases) {
    EXPECT_TRUE(FailsWith(OpenWith(from, to), message));
  }
  EXPECT_TRUE(FailsWith(Open(""), "must hold keys"));
  EXPECT_TRUE(FailsWith(Open(","), "stray text"));
  EXPECT_TRUE(FailsWith(Open("data: &a [*a]"), "refers to itself"));
  EXPECT_TRUE(FailsWith(Open(std::string(99, '[') + std::string(99, ']')),
                        "nested 64 deep"));
  std::string bomb = "k0: &a0 [x, x]\n";
  for (int i = 1; i < 40; ++i) {
    absl::StrAppend(&bomb, "k", i, ": &a", i, " [*a", i - 1, ", *a", i - 1,
                    "]\n");
  }
  EXPECT_TRUE(FailsWith(Open(bomb), "limit of 4000000 values"));
}

TEST_F(XcomMaps, MissingOrShortFilesAreNamedWithTheirRecord) {
  const auto with = [&](const std::string& file, const std::string& bytes) {
    std::filesystem::remove_all(folder.path() / "mod");
    folder.Write("mod/" + file, bytes);
    return OpenWith("[game]", "[game, mod]");
  };
  EXPECT_TRUE(FailsWith(with("TERRAIN/BARN.MCD", Zeros(100)),
                        "BARN.MCD: record 1 is cut short"));
  EXPECT_TRUE(FailsWith(with("TERRAIN/LOFTEMPS.DAT", Zeros(64)),
                        "barn.mcd: record 1 needs template 2"));
  EXPECT_TRUE(FailsWith(with("TERRAIN/LOFTEMPS.DAT", Zeros(70)),
                        "LOFTEMPS.DAT: template 2 is cut short"));
  EXPECT_TRUE(
      FailsWith(with("MAPS/SCOUT.MAP", Zeros(13, {{0, 10}, {1, 10}, {2, 1}})),
                "SCOUT.MAP: tile record 2 is cut short"));
  EXPECT_TRUE(
      FailsWith(with("MAPS/SCOUT.MAP", Zeros(7, {{0, 1}, {1, 1}, {2, 1}})),
                "SCOUT.MAP: its header says 1 by 1"));
  EXPECT_TRUE(FailsWith(with("a.rul",
                             "MCDPatches: [{type: HULL, data: [{MCDIndex: 4, "
                             "TUWalk: 1}]}]"),
                        "HULL.MCD: the rules patch record 4"));
  EXPECT_TRUE(FailsWith(with("a.rul", "\nunits: 3"),
                        "a.rul: line 2: units must be a list"));
  for (const char* file :
       {"TERRAIN/HULL.MCD", "TERRAIN/BLANKS.MCD", "GEODATA/LOFTEMPS.DAT"}) {
    std::filesystem::remove(folder.path() / "game" / file);
    EXPECT_TRUE(FailsWith(Open(), absl::StrCat(file, " is in no data folder")));
  }
}

TEST_F(XcomMaps, ASavedGameKeepsItsDoorsAndUnits) {
  ASSERT_OK_AND_ASSIGN(const Map map, OpenSave());
  const scan::Battle& battle = *map.voxels;
  EXPECT_EQ(battle.grid().size, (Vec3i{4, 3, 2}));
  const scan::TileShape& shape = battle.ShapeAt({1, 2, 1});
  EXPECT_EQ(shape.contents.parts[kWestWall], *battle.FindPart("BARN", 2));
  ASSERT_EQ(shape.boxes.size(), 1);  // The hull is no door, whatever its flag.
  EXPECT_EQ(shape.SlotOfBox(0), kNorthWall);

  const auto& units = battle.roster().units;
  ASSERT_EQ(units.size(), 2);
  EXPECT_EQ(units[0].type, "STR_SOLDIER");
  EXPECT_EQ(units[0].unit.tile, (Vec3i{1, 2, 0}));
  EXPECT_EQ(units[0].unit.direction, 3);
  EXPECT_EQ(units[0].unit.build.height, 16);
  EXPECT_EQ(units[0].unit.build.templates[0], 2);
  EXPECT_EQ(units[1].unit.id, 1000000);
  EXPECT_EQ(units[1].unit.build.size, 2);
  EXPECT_EQ(units[1].faction, scan::Faction::kHostile);

  ASSERT_OK_AND_ASSIGN(
      const Map old,
      OpenSave("totalTiles: 1",
               "tiles: [{position: [1, 2, 1], mapDataID: [-1, 2, 0, -1], "
               "mapDataSetID: [-1, 1, 3, -1], openDoorWest: true}]"));
  EXPECT_EQ(old.hash, map.hash);
}

TEST_F(XcomMaps, BadSavedGamesAreRefused) {
  const std::array<std::array<const char*, 3>, 8> cases{{
      {"battleGame", "geoscape", "not saved during a battle"},
      {"totalTiles: 1", "totalTiles: 2", "has 1 whole records"},
      {"height: 2", "height: 1", "record 0 is outside the map"},
      {"\\x04", "\\x02", "tileIndexSize must be 4"},
      {"BARN, BLANKS, HULL", "BARN", "needs data set 3"},
      {"BARN,", "HULL,", "needs record 2 of TERRAIN/HULL.MCD"},
      {"SUIT", "CAPE", "Ambush.sav: unit 7: the rules have no armor \"CAPE\""},
      {"[{id: 7", "[{id: 8", "soldier 7, who is in no base"},
  }};
  for (const auto& [from, to, message] : cases) {
    EXPECT_TRUE(FailsWith(OpenSave(from, to), message));
  }
  EXPECT_TRUE(FailsWith(LoadMap(folder.path() / "saves/Ambush.sav"),
                        "\"save: Ambush.sav\""));
}

}  // namespace
}  // namespace hullcast::maps
