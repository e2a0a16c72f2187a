#include "core/maps/xcom/formats.h"

#include <array>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "core/base/status.h"
#include "core/maps/content_hash.h"
#include "core/maps/files.h"
#include "core/maps/xcom/game_data.h"
#include "core/maps/xcom/layout.h"
#include "core/maps/xcom/saved_game.h"
#include "core/scan/voxels/as_solids.h"
#include "core/scan/voxels/battle.h"

namespace hullcast::maps {
namespace {

namespace fs = std::filesystem;

// Of all that an answer can depend on.
uint64_t HashOf(const scan::Terrain& terrain, const scan::Roster& roster) {
  ContentHash hash;
  hash.Add(terrain.grid.size).Add(terrain.bare_ground);
  hash.AddAll(terrain.templates).AddAll(terrain.tiles);
  for (const scan::Part& part : terrain.parts) {
    hash.Add(part.layers)
        .Add(std::array<int, 9>{part.rise, part.no_floor, part.impassable,
                                part.grav_lift, part.sliding_door,
                                part.hinged_door, part.when_destroyed,
                                part.when_opened, part.slot});
  }
  for (const scan::PartSet& set : terrain.sets) {
    hash.AddAll(absl::AsciiStrToLower(set.name)).Add(set.count);
  }
  for (const scan::UnitType& type : roster.types) {
    hash.AddAll(absl::AsciiStrToLower(type.name));
    hash.Add(type.standing).Add(type.kneeling_height);
  }
  for (const scan::SavedUnit& saved : roster.units) {
    const scan::TileUnit& unit = saved.unit;
    hash.AddAll(absl::AsciiStrToLower(saved.type));
    hash.Add(unit.id).Add(unit.tile).Add(unit.build);
    hash.Add(unit.direction.value_or(-1))
        .Add(saved.kneeling)
        .Add(saved.faction);
  }
  return hash.value();
}

// A mod may leave a type half defined. Only using that one is an error.
scan::Roster RosterOf(const xcom::Rules& rules) {
  scan::Roster roster;
  for (const auto& [name, rule] : rules.units) {
    auto type = xcom::UnitTypeOf(rules, name, rule.armor);
    if (type.ok()) roster.types.push_back(*std::move(type));
  }
  return roster;
}

absl::StatusOr<Map> LoadSavedGame(const fs::path& path,
                                  const xcom::GameData& data,
                                  const Settings& settings) {
  HULLCAST_ASSIGN_OR_RETURN(const std::string text, ReadTextFile(path));
  scan::Roster roster = RosterOf(data.rules());
  HULLCAST_ASSIGN_OR_RETURN(auto terrain,
                            xcom::RestoreSavedGame(text, data, roster));
  return MakeVoxelMap(std::move(terrain), std::move(roster), settings);
}

absl::StatusOr<Map> LoadLayout(const xcom::Layout& layout, const fs::path& path,
                               xcom::Depth depth, const Settings& settings) {
  std::vector<fs::path> folders;
  folders.reserve(layout.data.size());
  for (const std::string& folder : layout.data) {
    folders.push_back(xcom::Resolve(path.parent_path(), folder));
  }
  HULLCAST_ASSIGN_OR_RETURN(const auto data,
                            xcom::GameData::Open(folders, depth));
  if (!layout.save.empty()) {
    const fs::path save = xcom::Resolve(path.parent_path(), layout.save);
    absl::StatusOr<Map> map = LoadSavedGame(save, data, settings);
    if (!map.ok()) return Prefixed(map.status(), save.native(), ": ");
    return map;
  }
  HULLCAST_ASSIGN_OR_RETURN(auto terrain, xcom::Assemble(layout, data));
  return MakeVoxelMap(std::move(terrain), RosterOf(data.rules()), settings);
}

absl::StatusOr<Map> LoadBattle(const fs::path& path,
                               const ReadOptions& options) {
  const Settings& settings = options.settings;
  HULLCAST_RETURN_IF_ERROR(settings.AllowOnly({"gravity"}, "a voxel map"));
  HULLCAST_ASSIGN_OR_RETURN(const std::string text, ReadTextFile(path));
  HULLCAST_ASSIGN_OR_RETURN(const xcom::Layout layout, xcom::ParseLayout(text));
  absl::StatusOr<Map> map =
      LoadLayout(layout, path, xcom::Depth::kAny, settings);
  if (map.ok() || layout.version > 1) return map;
  // Version 1 was defined without subfolders, so nothing in one may keep such a
  // file from opening.
  absl::StatusOr<Map> shallow =
      LoadLayout(layout, path, xcom::Depth::kTop, settings);
  if (!shallow.ok()) return map;
  shallow->warning = absl::StrCat(
      "opened as version 1, without the rulesets in subfolders, because of ",
      map.status().message());
  return shallow;
}

absl::StatusOr<std::vector<MapSource>> ExplainSavedGame(const fs::path& path) {
  return NotAMap(absl::StrCat(
      "a saved game needs the game's data: serve a .battle file that says "
      "\"data: FOLDER\" and \"save: ",
      path.filename().native(), "\""));
}

}  // namespace

std::vector<Format> XcomFormats() {
  return {{".battle", ListOne<LoadBattle>}, {".sav", ExplainSavedGame}};
}

absl::StatusOr<Map> MakeVoxelMap(scan::Terrain terrain, scan::Roster roster,
                                 const Settings& settings) {
  uint64_t hash = HashOf(terrain, roster);
  std::optional<Vec3f> gravity;
  if (settings.gravity) {
    gravity = Vec3f{0, 0, 0 - *settings.gravity};
    hash = ContentHash().Add(hash).Add(*gravity).value();
  }
  HULLCAST_ASSIGN_OR_RETURN(
      auto battle, scan::Battle::Make(std::move(terrain), std::move(roster)));
  Map map = {.hash = hash,
             .voxels = std::make_shared<scan::Battle>(std::move(battle))};
  if (auto solids = scan::SolidsOf(*map.voxels, gravity)) {
    map.voxel_solids = std::make_shared<solids::World>(*std::move(solids));
  }
  return map;
}

}  // namespace hullcast::maps
