#include "core/maps/xcom/game_data.h"

#include <algorithm>
#include <functional>
#include <system_error>
#include <utility>

#include "absl/strings/match.h"
#include "core/base/status.h"
#include "core/maps/files.h"
#include "core/scan/voxels/battle.h"

namespace hullcast::maps::xcom {

namespace fs = std::filesystem;

fs::path Resolve(const fs::path& folder, const fs::path& relative) {
  fs::path path = folder.empty() ? "." : folder;
  for (const fs::path& name : relative) {
    fs::path next = path / name;
    if (std::error_code ignored; !fs::exists(next, ignored)) {
      for (const fs::path& entry :
           ListFolder(path).value_or(std::vector<fs::path>())) {
        if (absl::EqualsIgnoreCase(entry.filename().native(), name.native())) {
          next = entry;
        }
      }
    }
    path = std::move(next);
  }
  return path;
}

absl::StatusOr<GameData> GameData::Open(absl::Span<const fs::path> folders,
                                        Depth depth) {
  GameData data;
  for (const fs::path& folder : folders) {
    HULLCAST_ASSIGN_OR_RETURN(auto files, ListDataFolder(folder, depth));
    HULLCAST_RETURN_IF_ERROR(data.AddFiles(std::move(files)));
  }
  return data;
}

absl::Status GameData::AddFiles(std::vector<DataFile> files) {
  for (const DataFile& file : files) files_[file.name] = file;
  // OXCE reads a mod's rulesets from the last path to the first.
  std::ranges::sort(files, std::greater(), &DataFile::name);
  for (const DataFile& file : files) {
    if (ExtensionOf(file.name) != ".rul") continue;
    const absl::StatusOr<std::string> text = file.read();
    HULLCAST_RETURN_IF_ERROR(
        Prefixed(text.ok() ? AddRuleset(*text, rules_) : text.status(),
                 file.path, ": "));
  }
  return absl::OkStatus();
}

absl::StatusOr<GameData::File> GameData::Read(const std::string& name) const {
  const auto found = files_.find(name);
  if (found == files_.end()) {
    return absl::NotFoundError(absl::StrCat(name, " is in no data folder"));
  }
  const std::string& path = found->second.path;
  absl::StatusOr<std::string> bytes = found->second.read();
  if (!bytes.ok()) return Prefixed(bytes.status(), path, ": ");
  return File{path, *std::move(bytes)};
}

absl::StatusOr<scan::Terrain> GameData::StartTerrain(Vec3i size) const {
  HULLCAST_RETURN_IF_ERROR(scan::CheckSize(size));
  HULLCAST_ASSIGN_OR_RETURN(
      const File file,
      Read(files_.contains("TERRAIN/LOFTEMPS.DAT") ? "TERRAIN/LOFTEMPS.DAT"
                                                   : "GEODATA/LOFTEMPS.DAT"));
  auto templates = ParseTemplates(file.bytes);
  if (!templates.ok()) return Prefixed(templates.status(), file.path, ": ");
  scan::Terrain terrain{.grid = {size}, .templates = *std::move(templates)};
  terrain.tiles.resize(terrain.grid.tile_count());
  return terrain;
}

absl::StatusOr<std::vector<scan::PartSet>> GameData::UseSets(
    absl::Span<const std::string> names, scan::Terrain& terrain) const {
  if (names.size() > kMaxDataSets) {
    return OverLimit("needs ", names.size(), " data sets; the limit is ",
                     kMaxDataSets);
  }
  std::vector<scan::PartSet> sets;
  for (const std::string& name : names) {
    const auto known = std::ranges::find_if(terrain.sets, [&](const auto& set) {
      return absl::EqualsIgnoreCase(set.name, name);
    });
    if (known != terrain.sets.end()) {
      sets.push_back(*known);
      continue;
    }
    HULLCAST_ASSIGN_OR_RETURN(const File file,
                              Read(absl::StrCat("TERRAIN/", name, ".MCD")));
    absl::Span<const Patch> patches;
    if (rules_.patches.contains(name)) patches = rules_.patches.at(name);
    HULLCAST_RETURN_IF_ERROR(Prefixed(
        AddPartSet(name, file.bytes, patches, terrain), file.path, ": "));
    sets.push_back(terrain.sets.back());
    if (absl::EqualsIgnoreCase(name, "BLANKS") && sets.back().count > 1) {
      terrain.bare_ground = sets.back().first + 1;
    }
  }
  return sets;
}

absl::StatusOr<Block> GameData::ReadBlock(const BlockRule& rule) const {
  HULLCAST_ASSIGN_OR_RETURN(const File file,
                            Read(absl::StrCat("MAPS/", rule.name, ".MAP")));
  absl::StatusOr<Block> block = ParseBlock(file.bytes);
  if (!block.ok()) return Prefixed(block.status(), file.path, ": ");
  const Vec3i size = block->grid.size;
  if (size.x != rule.width || size.y != rule.length) {
    return Invalid(file.path, ": its header says ", size.x, " by ", size.y,
                   " tiles, and the rules say ", rule.width, " by ",
                   rule.length);
  }
  return block;
}

}  // namespace hullcast::maps::xcom
