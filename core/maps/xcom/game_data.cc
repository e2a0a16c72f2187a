#include "core/maps/xcom/game_data.h"

#include <algorithm>
#include <functional>
#include <system_error>
#include <utility>

#include "absl/strings/match.h"
#include "core/base/status.h"
#include "core/maps/files.h"
#include "core/scan/battle.h"

namespace hullcast::maps::xcom {
namespace {

namespace fs = std::filesystem;

bool Exists(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

absl::StatusOr<std::vector<fs::path>> List(const fs::path& folder) {
  absl::StatusOr<std::vector<fs::path>> entries = ListFolder(folder);
  if (!entries.ok()) return Prefixed(entries.status(), folder.native(), ": ");
  return entries;
}

}  // namespace

fs::path Resolve(const fs::path& folder, const fs::path& relative) {
  fs::path path = folder.empty() ? "." : folder;
  for (const fs::path& name : relative) {
    fs::path next = path / name;
    if (!Exists(next)) {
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

absl::StatusOr<GameData> GameData::Open(absl::Span<const fs::path> folders) {
  GameData data;
  for (const fs::path& folder : folders) {
    HULLCAST_RETURN_IF_ERROR(data.AddFolder(folder));
  }
  return data;
}

absl::Status GameData::AddFolder(const fs::path& folder) {
  HULLCAST_ASSIGN_OR_RETURN(const auto entries, List(folder));
  std::vector<fs::path> rulesets = entries;
  for (const fs::path& entry : entries) {
    const std::string name = absl::AsciiStrToUpper(entry.filename().native());
    if (name == "RULESET") {
      HULLCAST_ASSIGN_OR_RETURN(const auto files, List(entry));
      rulesets.insert(rulesets.end(), files.begin(), files.end());
    } else if (name == "GEODATA" || name == "TERRAIN" || name == "MAPS") {
      HULLCAST_ASSIGN_OR_RETURN(const auto files, List(entry));
      for (const fs::path& file : files) {
        files_[name / file.filename()] = file;
      }
    }
  }
  // OXCE reads a mod's rulesets from the last path to the first.
  std::ranges::sort(rulesets, std::greater(), &fs::path::native);
  return AddRulesets(rulesets);
}

absl::Status GameData::AddRulesets(absl::Span<const fs::path> entries) {
  for (const fs::path& file : entries) {
    // macOS leaves a hidden file of other bytes beside each that it copies.
    if (ExtensionOf(file) != ".rul" ||
        file.filename().native().starts_with('.')) {
      continue;
    }
    const absl::StatusOr<std::string> text = ReadTextFile(file);
    HULLCAST_RETURN_IF_ERROR(
        Prefixed(text.ok() ? AddRuleset(*text, rules_) : text.status(),
                 file.native(), ": "));
  }
  return absl::OkStatus();
}

absl::StatusOr<GameData::File> GameData::Read(const std::string& name) const {
  const auto found = files_.find(name);
  if (found == files_.end()) {
    return absl::NotFoundError(absl::StrCat(name, " is in no data folder"));
  }
  const std::string& path = found->second.native();
  absl::StatusOr<std::string> bytes = ReadFile(path);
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
