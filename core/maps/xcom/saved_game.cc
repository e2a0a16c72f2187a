#include "core/maps/xcom/saved_game.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/escaping.h"
#include "core/base/status.h"
#include "core/maps/scanning.h"
#include "core/maps/yaml.h"
#include "core/scan/voxels/battle.h"

namespace hullcast::maps::xcom {
namespace {

constexpr int kMaxInt = std::numeric_limits<int>::max();

// Where a binary tile record keeps what.
constexpr int kRecordsAt = 4;
constexpr int kSetsAt = 12;
constexpr int kFlagsAt = 22;
constexpr int kLeastTileBytes = 23;
constexpr int kWestDoorOpen = 1 << 3;
constexpr int kNorthDoorOpen = 1 << 4;

struct SavedGame {
  struct Tile {
    Vec3i position;
    // All by slot. A set is a position in `data_sets`; -1 is an empty slot.
    std::array<int, 4> records{};
    std::array<int, 4> sets{};
    std::array<bool, 4> open{};
  };
  struct Unit {
    // All but its build, which the rules give.
    scan::SavedUnit saved;
    std::string armor{};
  };

  Vec3i size;
  std::vector<std::string> data_sets;
  std::vector<Tile> tiles;
  // Only those that take up space.
  std::vector<Unit> units;
};

void CheckFieldWidths(const Field& battle) {
  static constexpr std::array<std::pair<const char*, char>, 6> kWidths{
      {{"tileIndexSize", 4},
       {"tileIDSize", 2},
       {"tileSetIDSize", 2},
       {"tileSmokeSize", 1},
       {"tileFireSize", 1},
       {"tileBoolFieldsSize", 1}}};
  for (const auto& [key, width] : kWidths) {
    const Field field = battle[key];
    // The game writes each as the character with that code.
    if (field && field.Text() != std::string(1, width) &&
        field.Text() != std::to_string(width)) {
      field.Refuse(absl::StrCat("must be ", std::to_string(width)));
    }
  }
}

std::vector<SavedGame::Tile> ReadBinaryTiles(const Field& battle,
                                             const scan::Grid& grid) {
  CheckFieldWidths(battle);
  const Field encoded = battle["binTiles"];
  std::string bytes;
  if (!absl::Base64Unescape(encoded.Text(), &bytes)) {
    encoded.Refuse("is not base64");
  }
  const size_t stride =
      battle["tileTotalBytesPer"].IntIn(kLeastTileBytes, UINT8_MAX);
  const size_t count = battle["totalTiles"].IntIn(0, grid.tile_count());
  if (bytes.size() / stride != count) {
    encoded.Refuse(absl::StrCat("has ", bytes.size() / stride,
                                " whole records, and totalTiles is ", count));
  }
  std::vector<SavedGame::Tile> tiles(count);
  for (size_t i = 0; i < count; ++i) {
    const char* const record = &bytes[i * stride];
    const auto index = LoadValue<int32_t>(record);
    if (index < 0 || index >= grid.tile_count()) {
      encoded.Refuse(absl::StrCat("record ", i, " is outside the map"));
    }
    SavedGame::Tile& tile = tiles[i];
    tile.position = grid.TileAt(index);
    using BySlot = std::array<int16_t, 4>;
    std::ranges::copy(LoadValue<BySlot>(record + kRecordsAt),
                      tile.records.begin());
    std::ranges::copy(LoadValue<BySlot>(record + kSetsAt), tile.sets.begin());
    tile.open[scan::kWestWall] = (record[kFlagsAt] & kWestDoorOpen) != 0;
    tile.open[scan::kNorthWall] = (record[kFlagsAt] & kNorthDoorOpen) != 0;
  }
  return tiles;
}

// As very old versions saved it.
SavedGame::Tile ReadListedTile(const Field& entry) {
  const auto by_slot = [](const Field& list) {
    const std::vector<Field> items = list.Items();
    if (items.size() != scan::kSlots.size()) list.Refuse("must have 4 numbers");
    return std::array{items[0].Int(), items[1].Int(), items[2].Int(),
                      items[3].Int()};
  };
  SavedGame::Tile tile{.position = entry["position"].Triple(),
                       .records = by_slot(entry["mapDataID"]),
                       .sets = by_slot(entry["mapDataSetID"])};
  tile.open[scan::kWestWall] = entry["openDoorWest"].Flag();
  tile.open[scan::kNorthWall] = entry["openDoorNorth"].Flag();
  return tile;
}

// The battle calls every soldier SOLDIER. The campaign knows each one's type.
std::map<int, std::string> ReadSoldierTypes(const Field& file) {
  std::map<int, std::string> types;
  for (const Field& base : file["bases"].Items()) {
    for (const Field& soldier : base["soldiers"].Items()) {
      std::string& type = types[soldier["id"].Int()];
      type = "STR_SOLDIER";  // The only one, before saves recorded it.
      soldier["type"].Update(type);
    }
  }
  return types;
}

std::vector<SavedGame::Unit> ReadUnits(const Field& file) {
  constexpr int kFirstNonSoldier = 1'000'000;
  constexpr int kDead = 6;
  constexpr int kUnconscious = 7;
  constexpr int kRemoved = 10;
  const std::map<int, std::string> soldier_types = ReadSoldierTypes(file);
  std::vector<SavedGame::Unit> units;
  for (const Field& entry : file["battleGame"]["units"].Items()) {
    const int status = entry["status"] ? entry["status"].Int() : 0;
    if (status == kDead || status == kUnconscious || status == kRemoved) {
      continue;
    }
    const int id = entry["id"].IntIn(0, kMaxInt);
    if (id < kFirstNonSoldier && !soldier_types.contains(id)) {
      entry.Refuse(absl::StrCat("is soldier ", id, ", who is in no base"));
    }
    SavedGame::Unit& unit = units.emplace_back();
    unit.saved = {
        .unit = {.id = static_cast<uint32_t>(id),
                 .tile = entry["position"].Triple(),
                 .direction = entry["direction"].IntIn(0, 7)},
        .type = id < kFirstNonSoldier ? soldier_types.at(id)
                                      : entry["genUnitType"].Text(),
        .kneeling = entry["kneeled"].Flag(),
        .faction = static_cast<scan::Faction>(entry["faction"].IntIn(0, 2))};
    entry["genUnitArmor"].Update(unit.armor);
  }
  return units;
}

SavedGame ReadSavedGame(const Field& file) {
  const Field battle = file["battleGame"];
  if (!battle) battle.Refuse("is missing: it was not saved during a battle");
  SavedGame game;
  game.size = {battle["width"].Int(), battle["length"].Int(),
               battle["height"].Int()};
  if (const absl::Status size = scan::CheckSize(game.size); !size.ok()) {
    battle.Refuse(size.message());
  }
  game.data_sets = battle["mapdatasets"].Texts();
  if (const Field listed = battle["tiles"]) {
    for (const Field& entry : listed.Items()) {
      game.tiles.push_back(ReadListedTile(entry));
    }
  } else {
    game.tiles = ReadBinaryTiles(battle, {game.size});
  }
  game.units = ReadUnits(file);
  return game;
}

absl::Status RestoreTile(const SavedGame::Tile& tile,
                         const std::vector<scan::PartSet>& sets,
                         scan::Terrain& terrain) {
  HULLCAST_RETURN_IF_ERROR(scan::CheckTile(terrain.grid, tile.position));
  scan::TileParts& contents =
      terrain.tiles[terrain.grid.IndexOf(tile.position)];
  for (const scan::Slot slot : scan::kSlots) {
    const int record = tile.records[slot];
    const int set = tile.sets[slot];
    if (record == -1 || set == -1) continue;
    if (set < 0 || set >= std::ssize(sets)) {
      return Invalid(scan::Describe(tile.position), " needs data set ", set,
                     ", and mapdatasets has ", sets.size());
    }
    if (record < 0 || record >= sets[set].count) {
      return Invalid(scan::Describe(tile.position), " needs record ", record,
                     " of TERRAIN/", sets[set].name, ".MCD, which has ",
                     sets[set].count);
    }
    contents.parts[slot] = sets[set].first + record;
    contents.open[slot] =
        tile.open[slot] && terrain.parts[contents.parts[slot]].sliding_door;
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<scan::Terrain> RestoreSavedGame(absl::string_view text,
                                               const GameData& data,
                                               scan::Roster& roster) {
  HULLCAST_ASSIGN_OR_RETURN(const SavedGame game,
                            ReadYaml(text, 2, ReadSavedGame));
  HULLCAST_ASSIGN_OR_RETURN(scan::Terrain terrain,
                            data.StartTerrain(game.size));
  HULLCAST_ASSIGN_OR_RETURN(const auto sets,
                            data.UseSets(game.data_sets, terrain));
  for (const SavedGame::Tile& tile : game.tiles) {
    HULLCAST_RETURN_IF_ERROR(
        Prefixed(RestoreTile(tile, sets, terrain), "tile "));
  }
  for (const auto& [saved, armor] : game.units) {
    // The game parks units that have yet to appear off the map.
    if (!terrain.grid.Contains(saved.unit.tile)) continue;
    const auto type = UnitTypeOf(data.rules(), saved.type, armor);
    if (!type.ok()) {
      return Prefixed(type.status(), "unit ", saved.unit.id, ": ");
    }
    roster.units.emplace_back(saved).unit.build =
        type->BuildWhen(saved.kneeling);
  }
  return terrain;
}

}  // namespace hullcast::maps::xcom
